"""A state dict's shapes, checked and taken over. Training and simplifying change them, so a new model has others."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from kanlp.kan.functions import function

if TYPE_CHECKING:
    from kanlp.kan.layer import Layer
    from kanlp.kan.network import Network

State = Mapping[str, Any]


def as_tensor(plain: Any) -> Tensor:
    """Names and counts as bytes, since many tools expect a state dict to hold only tensors."""
    return torch.tensor(list(json.dumps(plain).encode()), dtype=torch.uint8, device="cpu")


def from_tensor(data: Tensor) -> Any:
    return json.loads(bytes(data.tolist()))


def adopt_layer(layer: "Layer", state: State, prefix: str, resize: bool = False) -> None:
    """Take the grid and the fixed edges, and with `resize` the numbers of inputs and outputs too."""
    if any(prefix + name not in state for name in ("weight", "knots", "_extra_state")):
        return
    weight, fixed = state[prefix + "weight"], from_tensor(state[prefix + "_extra_state"])
    _require(weight.ndim == 3 and weight.numel() > 0 and weight.shape[1] > layer.degree + 1, f"{prefix}weight")
    inputs, depth, outputs = weight.shape
    _require(resize or (inputs, outputs) == layer.mask.shape, f"{prefix}weight")
    _require(state[prefix + "knots"].shape == (inputs, depth + layer.degree), f"{prefix}knots")
    _require(all(i in range(inputs) and j in range(outputs) and function(f) for i, j, f in fixed), f"{prefix}fixed")
    _reshape(layer, "weight", weight.shape, layer.bias)
    _reshape(layer, "affine", (len(fixed), 4) if fixed else None, layer.bias)
    layer.knots, layer.bias = state[prefix + "knots"].to(layer.bias, copy=True), layer.bias.new_zeros(outputs)
    layer.mask, layer.symbols = layer.mask.new_ones(inputs, outputs), {(i, j): f for i, j, f in fixed}


def adopt_network(network: "Network", state: State, prefix: str) -> None:
    """The inputs, the outputs, the depth and the degree must be the same. All else follows the state."""
    if prefix + "_extra_state" not in state:
        return
    products, columns = from_tensor(state[prefix + "_extra_state"]), state.get(prefix + "columns")
    for name, count in (("input_scale", network.in_features), ("output_scale", network.out_features)):
        scale = state[f"{prefix}{name}._extra_state"]
        _require(scale.shape == (2, count) and (scale[1] > 0).all(), prefix + name)
    _require(state[f"{prefix}memory._extra_state"].shape[1:] == (network.in_features,), prefix + "memory")
    _require(columns is None or ((columns >= 0) & (columns < network.in_features)).all(), prefix + "columns")
    _require(len(products) == len(network.layers), "the number of layers")
    rotation = state.get(prefix + "rotation")
    nodes = rotation.shape[-1] if rotation is not None else network.in_features if columns is None else len(columns)
    shape = None if rotation is None else (network.in_features, nodes)
    for depth, count in enumerate(products):
        inputs, *_, outputs = state[f"{prefix}layers.{depth}.weight"].shape
        _require(inputs == nodes and count in range(outputs // network.arity + 1), f"layer {depth}")
        nodes = outputs - (network.arity - 1) * count
    _require(nodes == network.out_features, "the last layer")
    for depth, layer in enumerate(network.layers):
        adopt_layer(layer, state, f"{prefix}layers.{depth}.", resize=True)
    like = network.layers[0].bias
    _reshape(network, "rotation", shape, like)
    network.columns = None if columns is None else columns.to(like.device, torch.long, copy=True)


def _reshape(module: nn.Module, name: str, shape: tuple[int, ...] | None, like: Tensor) -> None:
    """A parameter of the right shape stays the same object, so that an optimiser goes on working."""
    if getattr(getattr(module, name), "shape", None) != shape:
        setattr(module, name, None if shape is None else nn.Parameter(like.new_zeros(shape)))


def _require(holds: object, what: str) -> None:
    if not holds:
        raise RuntimeError(f"The state does not fit the model, or itself: see {what}.")
