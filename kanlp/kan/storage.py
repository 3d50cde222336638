"""A network's files: its state dict in safetensors, and its settings in the model's manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch

from kanlp.errors import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.kan.checks import check_finite
from kanlp.kan.functions import UnknownFunction
from kanlp.kan.network import Network

ARRAYS = "network.safetensors"
TYPES = {str(dtype): dtype for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16)}
N = TypeVar("N", bound=Network)


def write(network: Network, folder: Path) -> dict[str, Any]:
    state = {
        name: value.float() if value.dtype == torch.bfloat16 else value for name, value in network.state_dict().items()
    }
    save_arrays(folder / ARRAYS, {name: value.cpu().numpy() for name, value in state.items()})  # NumPy has no bfloat16.
    first = network.layers[0]
    settings = {
        "degree": first.degree,
        "residual": bool(first.residual),
        "arity": network.arity,
        "knots": network.knots,
    }
    return {"network": {**settings, "dtype": str(network.dtype), "input_names": network.input_names}}


def read(kind: type[N], folder: Path, manifest: Mapping[str, Any]) -> N:
    saved = manifest["network"]
    state = {name: torch.from_numpy(array) for name, array in load_arrays(folder / ARRAYS).items()}
    try:
        for name, value in state.items():
            check_finite(value, name)
        inputs, outputs = (state[f"{side}_scale._extra_state"].shape[1] for side in ("input", "output"))
        hidden = [1] * (sum(name.endswith(".knots") for name in state) - 1)
        settings = {name: saved[name] for name in ("degree", "residual", "arity", "knots")}
        network = kind([inputs, *hidden, outputs], grid=1, seed=0, dtype=TYPES[saved["dtype"]], **settings)
        network.load_state_dict(state)
        network.input_names = saved["input_names"] and network.names(saved["input_names"])
    except UnknownFunction:
        raise
    except (RuntimeError, ValueError) as error:
        raise KanlpError(f"{folder}: the model is damaged ({' '.join(str(error).split())}).") from None
    return network
