"""Cutting edges, nodes and inputs. What is cut leaves its mean behind, so the output keeps its level."""

import bisect
import copy
import itertools
from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn

from kanlp.errors import KanlpError, near_match
from kanlp.kan.checks import check_amount, check_choice, check_index
from kanlp.kan.imitation import Imitation
from kanlp.kan.importance import edge_means, measure
from kanlp.kan.layer import Layer
from kanlp.kan.network import Network

TRIED_NODES = 3  # The weakest ones, in each round of pruning with retraining.


@torch.no_grad()
def prune(
    network: Network,
    tolerance: float = 0.03,
    x: Any = None,
    *,
    parts: Literal["edges", "nodes", "inputs"] = "edges",
    retrain: bool = True,
) -> float:
    """Cut the least important parts while the output moves by at most this share of its standard deviation.

    With `retrain`, a small network also loses the hidden nodes whose work the others can learn. Nodes and inputs
    that are left without edges go, and the rest are numbered anew. Returns the share that the output moved.
    """
    tolerance = check_amount("tolerance", tolerance, 1)
    check_choice("parts", parts, ("edges", "nodes", "inputs"))
    earlier = Imitation(network, network.scaled_sample(x))
    if retrain and tolerance and parts != "inputs" and earlier.can_retrain(network):
        _cut_weakest(network, earlier, tolerance, "nodes")
        while smaller := _without_a_node(network, earlier, tolerance):
            network.become(smaller)
    _cut_weakest(network, earlier, tolerance, parts)
    return earlier.moved(network)


def _cut_weakest(network: Network, earlier: Imitation, tolerance: float, parts: str) -> None:
    scores = measure(network, earlier.x)
    if parts == "edges":
        ranks = scores.edges
    else:
        ranks = [nodes[:, None].expand_as(edges) for nodes, edges in zip(scores.nodes, scores.edges, strict=True)]
        ranks = [rank if (depth == 0) == (parts == "inputs") else rank + torch.inf for depth, rank in enumerate(ranks)]
    levels = [level for level in torch.cat([rank.flatten() for rank in ranks]).unique().tolist() if level < torch.inf]

    def too_much(level: float) -> bool:
        trial = copy.deepcopy(network)
        cut(trial, [rank <= level for rank in ranks], earlier.x)
        return not earlier.moved(trial) <= tolerance

    if allowed := bisect.bisect_left(levels, True, key=too_much):
        cut(network, [rank <= levels[allowed - 1] for rank in ranks], earlier.x)
    compact(network, earlier.x)


def _without_a_node(network: Network, earlier: Imitation, tolerance: float) -> Network | None:
    nodes = measure(network, earlier.x).nodes
    spare = [
        (s, depth, i) for depth, row in enumerate(nodes) if depth and len(row) > 1 for i, s in enumerate(row.tolist())
    ]
    # A network that cannot learn its way out of a node's loss may still do without it from a new start.
    generator = torch.Generator().manual_seed(0)
    for afresh, (_, depth, node) in itertools.product((False, True), sorted(spare)[:TRIED_NODES]):
        trial = copy.deepcopy(network)
        _cut_at(trial, depth, node, earlier.x)
        compact(trial, earlier.x)
        for layer in trial.layers if afresh else ():
            layer.reset_parameters(generator)
        earlier.retrain(trial, afresh)
        if earlier.moved(trial) <= tolerance:
            return trial
    return None


def cut_edge(network: Network, layer: int, i: int, j: int, x: Any = None) -> None:
    """Cut the edge from input i to output j of a layer. No numbers change until `prune`."""
    network.layer_of(layer, i, j)
    _cut_at(network, layer, (i, j), network.any_rows(x))


def cut_node(network: Network, layer: int, i: int, x: Any = None) -> None:
    """Cut all edges from input i of a layer."""
    network.layer_of(layer, i, 0)
    _cut_at(network, layer, i, network.any_rows(x))


@torch.no_grad()
def cut_input(network: Network, column: int | str, x: Any = None) -> None:
    """Make the model ignore one of the user's columns, given by number or name."""
    if isinstance(column, str):
        if column not in (names := network.input_names or []):
            raise KanlpError(f"There is no input named {column!r}.{near_match(column, names)}")
        column = names.index(column)
    check_index("input", column, network.in_features)
    if network.rotation is not None:
        network.rotation[column] = 0  # Scaled inputs are centred, so it now counts as its median.
    elif column in (used := network.used_columns()):
        cut_node(network, 0, used.index(column), x)


def _cut_at(network: Network, depth: int, where: int | tuple[int, int], x: Tensor) -> None:
    chosen = [torch.zeros_like(layer.mask) for layer in network.layers]
    chosen[depth][where] = True
    cut(network, chosen, x)


@torch.no_grad()
def cut(network: Network, chosen: Sequence[Tensor], x: Tensor) -> None:
    """Cut each layer's chosen edges [in, out], with their means on the scaled rows x."""
    for (layer, inputs), edges in zip(network.walk(x), chosen, strict=True):
        if edges.any():
            means = (edge_means(layer, inputs) * edges).sum(0)
            layer.mask &= ~edges
            layer.weight.mul_(layer.mask[:, None])
            layer.add_constants(means)
            layer.set_fixed({edge: fixed for edge, fixed in layer.fixed().items() if not edges[edge]})


@torch.no_grad()
def compact(network: Network, x: Tensor) -> None:
    """Remove the nodes that nothing feeds or reads, and the inputs that nothing reads. Each layer keeps one."""
    layers = list(network.layers)
    for depth in range(1, len(layers)):
        fed = layers[depth - 1].live().any(0)
        chosen = [torch.zeros_like(layer.mask) for layer in layers]
        for node in range(layers[depth].in_features):
            chosen[depth][node] = not fed[list(network.outputs_of(depth - 1, node))].any()
        cut(network, chosen, x)
    for depth in reversed(range(len(layers))):
        kept = layers[depth].live().any(1).nonzero()[:, 0].tolist() or [0]
        keep_nodes(network, depth, kept)


@torch.no_grad()
def keep_nodes(network: Network, depth: int, kept: list[int]) -> None:
    """Keep only these inputs of a layer, and what feeds them."""
    layer = network.layers[depth]
    if len(kept) == layer.in_features:
        return
    if depth:
        before, sums = network.layers[depth - 1], network.width(depth - 1).sums
        _select(before, range(before.in_features), [j for node in kept for j in network.outputs_of(depth - 1, node)])
        network.products[depth - 1] = sum(node >= sums for node in kept)
    elif network.rotation is not None:
        network.rotation = nn.Parameter(network.rotation[:, kept], network.rotation.requires_grad)
    else:
        network.columns = torch.tensor(network.used_columns(), device=layer.mask.device)[kept]
    _select(layer, kept, range(layer.out_features))


def _select(layer: Layer, inputs: Sequence[int], outputs: Sequence[int]) -> None:
    inputs, outputs = list(inputs), list(outputs)
    fixed = {
        (inputs.index(i), outputs.index(j)): f for (i, j), f in layer.fixed().items() if i in inputs and j in outputs
    }
    layer.mask, layer.bias = layer.mask[inputs][:, outputs], layer.bias[outputs]
    layer.symbols = {}
    layer.set_splines(layer.knots[inputs], layer.weight[inputs][:, :, outputs])
    layer.set_fixed(fixed)
