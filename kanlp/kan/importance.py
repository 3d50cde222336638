"""How much each edge, node and input matters to the output."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from kanlp.kan.layer import Layer
from kanlp.kan.network import Network, Stage

CELLS = 1 << 22  # Values of edges that are held at once.


class Importance(NamedTuple):
    """How far the output would move if a part gave its mean, to first order, in standard deviations of the output."""

    inputs: Tensor  # [in]
    nodes: list[Tensor]  # For each layer, its inputs.
    edges: list[Tensor]  # For each layer [in, out].


def importance(network: Network, x: Any = None) -> Importance:
    """Scores that do not depend on the scale of the inputs, the targets or any hidden node."""
    return measure(network, network.scaled_sample(x))


@torch.inference_mode(False)
@torch.no_grad()
def measure(network: Network, x: Tensor) -> Importance:
    stages: list[Stage] = []
    with torch.enable_grad():
        y = network.inner(x.detach().clone().requires_grad_(), stages)
    leverage = [torch.zeros_like(stage.outputs) for stage in stages]  # The squared gradient of y [rows, out].
    live = [
        (total, stage.outputs) for total, stage in zip(leverage, stages, strict=True) if stage.outputs.requires_grad
    ]
    for axis in torch.eye(y.shape[1]).to(y) if y.requires_grad else ():
        gradients = torch.autograd.grad(
            y, [outputs for _, outputs in live], axis.expand_as(y), True, materialize_grads=True
        )
        for (total, _), gradient in zip(live, gradients, strict=True):
            total += gradient**2
    edges = []
    for (layer, inputs, _), weights in zip(stages, leverage, strict=True):
        means, size = edge_means(layer, inputs), _chunk(layer)
        parts = zip(inputs.split(size), weights.split(size), strict=True)
        total = torch.stack([((layer.edges(rows) - means) ** 2 * w[:, None]).sum(0) for rows, w in parts]).sum(0)
        edges.append((total / len(x)).sqrt() / output_spread(y))
    nodes = [scores.norm(dim=1) for scores in edges]
    inputs = x.new_zeros(network.in_features)
    if network.rotation is not None:
        shares = (network.rotation * x.std(0, correction=0)[:, None]) ** 2
        inputs = (shares / shares.sum(0).clamp(min=1e-30) @ nodes[0] ** 2).sqrt()
    else:
        inputs[slice(None) if network.columns is None else network.columns] = nodes[0]
    return Importance(inputs, nodes, edges)


def output_spread(y: Tensor) -> float:
    return float((y - y.mean(0)).square().sum(1).mean().sqrt()) or 1.0


def edge_means(layer: Layer, x: Tensor) -> Tensor:
    """[in, out]"""
    total = x.new_zeros(layer.mask.shape)
    for rows in x.split(_chunk(layer)):
        total += layer.edges(rows).sum(0)
    return total / len(x)


def _chunk(layer: Layer) -> int:
    return max(16, CELLS // (layer.in_features * max(layer.weight.shape[1:])))
