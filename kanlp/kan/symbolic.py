"""Putting named functions in the place of splines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.kan.checks import check_amount, check_count
from kanlp.kan.functions import FUNCTIONS, function
from kanlp.kan.grids import as_array, copy_curve
from kanlp.kan.imitation import Imitation
from kanlp.kan.importance import measure
from kanlp.kan.matching import Match, match
from kanlp.kan.network import Network
from kanlp.kan.splines import Vector

POINTS = 96  # Quantiles of an edge's input, at which its curve is matched.


class Fixing(NamedTuple):
    """What `auto_symbolic` did, by (layer, i, j)."""

    fixed: dict[tuple[int, int, int], Match]
    left: dict[tuple[int, int, int], Match]  # Still splines, with their best matches.
    moved: float  # How far the output moved, as a share of its standard deviation.


def suggest_symbolic(
    network: Network, layer: int, i: int, j: int, x: Any = None, *, functions: Sequence[str] | None = None, top: int = 5
) -> list[Match]:
    """The functions that match an edge, best first. A simple one goes before one that is only a little closer."""
    found = _ranked(_curve(network, layer, i, j, network.scaled_sample(x)), functions)
    return [_in_users_units(network, layer, i, one) for one in found[: check_count("top", top, 1)]]


def fix_symbolic(network: Network, layer: int, i: int, j: int, f: str, x: Any = None) -> Match:
    """Make an edge c f(ax + b) + d, as close to its present curve as can be. `fit` then trains these four."""
    rows = network.scaled_sample(x) if network.memory.count else network.any_rows(x)
    found = match(f, *_curve(network, layer, i, j, rows))
    _fix(network, layer, i, j, found)
    return _in_users_units(network, layer, i, found)


@torch.no_grad()
def unfix_symbolic(network: Network, layer: int, i: int, j: int) -> None:
    """Make a fixed edge a spline again, with the curve that it has now."""
    owner = network.layer_of(layer, i, j)
    if (i, j) not in owner.symbols:
        raise KanlpError(f"Edge ({layer}, {i}, {j}) is not fixed.")
    owner.coefficients[i, :, j] = copy_curve(owner, i, j)
    owner.mask[i, j] = True
    owner.set_fixed({edge: fixed for edge, fixed in owner.fixed().items() if edge != (i, j)})


@torch.no_grad()
def auto_symbolic(
    network: Network, x: Any = None, *, functions: Sequence[str] | None = None, tolerance: float = 0.1
) -> Fixing:
    """Fix each spline to its best match, while the output moves by at most this share of its standard deviation.

    A small network is retrained after each layer, so that a curve no longer makes up for flaws in those before it.
    """
    tolerance, earlier = check_amount("tolerance", tolerance), Imitation(network, network.scaled_sample(x))
    done = Fixing({}, {}, 0.0)
    for depth, layer in enumerate(network.layers):
        scores, count = measure(network, earlier.x).edges[depth], len(done.fixed)
        best = {
            (i, j): _ranked(_curve(network, depth, i, j, earlier.x), functions)[0]
            for i, j in layer.mask.nonzero().tolist()
        }
        for i, j in sorted(best, key=lambda edge: (1 - best[edge].r2) * float(scores[edge]) ** 2):
            weight, others = layer.weight[i, :, j].clone(), layer.fixed()
            _fix(network, depth, i, j, best[i, j])
            close = earlier.moved(network) <= tolerance
            (done.fixed if close else done.left)[depth, i, j] = _in_users_units(network, depth, i, best[i, j])
            if not close:
                layer.weight[i, :, j], layer.mask[i, j] = weight, True
                layer.set_fixed(others)
        if len(done.fixed) > count and depth + 1 < len(network.layers):
            earlier.retrain(network)
    return Fixing(dict(sorted(done.fixed.items())), dict(sorted(done.left.items())), earlier.moved(network))


@torch.no_grad()
def _curve(network: Network, depth: int, i: int, j: int, x: Tensor) -> tuple[Vector, Vector]:
    layer = network.layer_of(depth, i, j)
    if not layer.live()[i, j]:
        raise KanlpError(f"Edge ({depth}, {i}, {j}) is cut, so it has no curve.")
    inputs = next(inputs for other, inputs in network.walk(x) if other is layer)
    points = inputs.new_tensor(np.quantile(as_array(inputs[:, i]), np.linspace(0, 1, POINTS), method="nearest"))
    return as_array(points), as_array(layer.edge(i, j, points))


def _ranked(curve: tuple[Vector, Vector], names: Sequence[str] | None) -> list[Match]:
    names = list(FUNCTIONS) if names is None else as_texts(names)
    check_count("The number of functions", len([function(name) for name in names]), 1)
    return sorted((match(name, *curve) for name in names), key=lambda found: -found.merit)


@torch.no_grad()
def _fix(network: Network, depth: int, i: int, j: int, found: Match) -> None:
    layer = network.layers[depth]
    layer.weight[i, :, j] = 0
    layer.set_fixed({**layer.fixed(), (i, j): (found.function, torch.tensor(found[2:], dtype=torch.float64))})


def _in_users_units(network: Network, depth: int, i: int, found: Match) -> Match:
    """For an edge that reads one of the user's columns, a and b apply to the column as the user has it."""
    if depth or network.rotation is not None:
        return found
    shift, spread = network.input_scale.get_extra_state()[:, network.used_columns()[i]].tolist()
    return found._replace(a=found.a / spread, b=found.b - found.a * shift / spread)
