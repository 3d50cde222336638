"""A network's files: its arrays in safetensors, and its shape in the model's manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from kanlp.errors import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.kan.checks import check_finite
from kanlp.kan.functions import function
from kanlp.kan.network import Network

ARRAYS = "network.safetensors"
N = TypeVar("N", bound=Network)


def write(network: Network, folder: Path) -> dict[str, Any]:
    """The sample of training rows stays behind."""
    state = {name: value.cpu() for name, value in network.state_dict().items()}
    arrays = {
        name: (value.float() if value.dtype == torch.bfloat16 else value).numpy() for name, value in state.items()
    }
    arrays |= {f"seen.{depth}": layer.seen for depth, layer in enumerate(network.layers) if layer.seen is not None}
    save_arrays(folder / ARRAYS, arrays)
    layers = [
        {"degree": layer.degree, "residual": bool(layer.residual), "fixed": [[*e, f] for e, f in layer.symbols.items()]}
        for layer in network.layers
    ]
    settings = {name: getattr(network, name) for name in ("widths", "arity", "knots", "input_names")}
    return {"network": {**settings, "layers": layers, "bfloat16": network.dtype == torch.bfloat16}}


def read(kind: type[N], folder: Path, manifest: Mapping[str, Any]) -> N:
    saved, arrays = manifest["network"], load_arrays(folder / ARRAYS)
    for layer in saved["layers"]:
        for _, _, name in layer["fixed"]:
            function(name)
    try:
        return _build(kind, saved, {name: torch.from_numpy(array) for name, array in arrays.items()})
    except (RuntimeError, ValueError) as error:
        raise KanlpError(f"{folder}: the model is damaged ({' '.join(str(error).split())}).") from None


def _build(kind: type[N], saved: Mapping[str, Any], state: dict[str, torch.Tensor]) -> N:
    """Sizes come from the arrays, so a manifest cannot ask for more memory than the file holds."""
    for name, value in state.items():
        check_finite(value, name)
    inputs, outputs = (state[f"{side}_scale._extra_state"].shape[1] for side in ("input", "output"))
    network = kind([inputs, 1], knots=saved["knots"], arity=saved["arity"], seed=0)
    network.input_names, network.columns = (
        saved["input_names"] and network.names(saved["input_names"]),
        state.get("columns"),
    )
    network.rotation = nn.Parameter(state["rotation"]) if "rotation" in state else None
    network.products = [0 if isinstance(width, int) else width[1] for width in saved["widths"][1:]]
    del network.layers[0]
    for depth, settings in enumerate(saved["layers"]):
        weight, degree = state[f"layers.{depth}.weight"], settings["degree"]
        shape = weight.shape[0], weight.shape[2], weight.shape[1] - degree - 1, degree
        layer = kind.layer_class(*shape, residual=settings["residual"], generator=torch.Generator(), dtype=weight.dtype)
        layer.set_fixed({(i, j): (name, torch.zeros(4)) for i, j, name in settings["fixed"]})
        layer.seen = state.pop(f"seen.{depth}").numpy() if f"seen.{depth}" in state else None
        network.layers.append(layer)
    network.load_state_dict(state)
    with torch.no_grad():
        if network.inner(torch.zeros(1, inputs, dtype=network.dtype)).shape[1] != outputs:
            raise ValueError("its layers do not fit together")
    return network.bfloat16() if saved["bfloat16"] else network  # NumPy lacks this type.
