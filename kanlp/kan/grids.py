"""Moving, adding and extending knots while a layer keeps its curves."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy.interpolate import make_lsq_spline
from scipy.special import expit
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.kan.checks import as_rows, check_choice, check_count
from kanlp.kan.layer import MAX_DEGREE, Layer
from kanlp.kan.network import Knots, Network
from kanlp.kan.splines import Vector, basis, extended
from kanlp.kan.thinning import at_most

DATA_SHARE = 0.5  # Of fitted knots, this share follows the rows. The rest keeps sparse ends from having none.
BULK = 2.0  # In interquartile ranges.
ROWS_PER_QUANTILE = 50  # Fewer would make the spacing follow chance.
DEAD = 0.01  # A hidden node that varies less is on its way out, and is not blown up again.
TAIL = 3  # Of the values at each end, whose gaps give the margin.
MARGIN = 0.5  # The widest one, in intervals.
MOST_ROWS = 2048  # Of an input's values, when a curve is copied to new knots.
GAP_WEIGHT = 0.01  # How much places without rows count, when a curve is copied.
ROOM = 0.05  # `cover` leaves this share of a node's range free at each end. More wastes knots; less moves them often.
LOOSE = 0.6  # It also moves knots if a node uses less than this share of them.


@torch.no_grad()
def update_grid(network: Network, x: Any = None) -> None:
    """Fit each layer's knots to the values that reach it. The curves are copied by least squares."""
    for layer, inputs in network.walk(network.scaled_sample(x)):
        fit_knots(layer, as_array(inputs), network.knots)


@torch.no_grad()
def update_layer_grid(layer: Layer, x: Any, knots: Knots = "fitted") -> None:
    """Fit the knots to the rows of x, or space them evenly over its range. The curves are copied by least squares."""
    check_choice("knots", knots, ("fitted", "uniform"))
    rows = as_rows(x, layer.in_features, "x").reshape(-1, layer.in_features)
    check_count("The number of rows", len(rows), 1)
    fit_knots(layer, as_array(rows), knots)


def refine(network: Network, grid: int, degree: int | None = None) -> None:
    """Change the number of intervals, and the degree. A multiple of the present number keeps the function exactly."""
    for layer in network.layers:
        _respace(layer, grid, layer.degree if degree is None else check_count("degree", degree, 0, MAX_DEGREE))


def refine_layer(layer: Layer, grid: int) -> None:
    """Change the number of intervals. A multiple of the present number keeps the function exactly."""
    _respace(layer, grid, layer.degree)


@torch.no_grad()
def _respace(layer: Layer, grid: int, degree: int) -> None:
    places = np.linspace(0, layer.grid, check_count("grid", grid, 1) + 1)
    edges = np.stack([np.interp(places, np.arange(layer.grid + 1), old) for old in layer.grid_edges])
    _move(layer, extended(edges, degree), _curves(layer), degree=degree)


@torch.no_grad()
def set_curves(layer: Layer, edges: Any, curves: Callable[[int, Vector], Vector]) -> None:
    """Take the grids `edges` [in, G + 1], and make input i's splines follow `curves(i, points)` [points, out]."""
    edges = np.asarray(edges, dtype=np.float64)
    if edges.ndim != 2 or len(edges) != layer.in_features or edges.shape[1] < 2 or not (np.diff(edges) > 0).all():
        raise KanlpError(f"edges must have a row of increasing numbers for each of the {layer.in_features} inputs.")
    layer.base_weight.zero_()
    _move(layer, extended(edges, layer.degree), curves)


@torch.no_grad()
def cover(network: Network, x: Any) -> None:
    """Spread even knots a little past the values that reach each node, where they have left its grid or shrunk in it.

    Past a grid the curves are straight, so an equation's second derivatives need every node inside.
    """
    for layer, nodes in network.walk(network.scaled_sample(x)):
        values, edges = as_array(nodes), layer.grid_edges.copy()
        low, high = values.min(axis=0), values.max(axis=0)
        reach = np.maximum(high - low, DEAD)
        astray = (np.maximum(edges[:, 0] - low, high - edges[:, -1]) > 1e-9) | (reach < LOOSE * np.ptp(edges, axis=1))
        if astray.any():
            even = (low + high)[:, None] / 2 + reach[:, None] * (0.5 + ROOM) * np.linspace(-1, 1, layer.grid + 1)
            edges[astray] = even[astray]
            _move(layer, extended(edges, layer.degree), _curves(layer), values)


def fit_knots(layer: Layer, x: Vector, knots: Knots) -> None:
    edges = np.stack([_edges(column, layer.grid, knots, torch.finfo(layer.knots.dtype).eps) for column in x.T])
    _move(layer, extended(edges, layer.degree), _curves(layer), x)


@torch.no_grad()
def standardise(network: Network, x: Tensor, *, inputs: bool = False, untrained: bool = False) -> None:
    """Rescale each hidden node to run from -1 to 1 on the scaled rows x, and fit the knots to it.

    A node's scale is arbitrary, as the next curves can undo it. Penalties and step sizes need it to be known.
    The first layer's knots move only with `inputs`, or if a rotation feeds it.
    """
    for depth, (layer, nodes) in enumerate(network.walk(x)):
        values = as_array(nodes)
        shift, spread = np.zeros(layer.in_features), np.ones(layer.in_features)
        if depth or network.rotation is not None:
            shift, spread = _rescale_nodes(network, depth, values)
            nodes.copy_(torch.from_numpy(values := (values - shift) / spread))
        elif not inputs:
            continue
        # The model may go back to float32, which must still tell the knots apart.
        edges = np.stack([_edges(v, layer.grid, network.knots, float(np.finfo(np.float32).eps)) for v in values.T])
        if depth:
            edges[np.ptp(values, axis=0) <= DEAD] = np.linspace(-1, 1, layer.grid + 1)
        if untrained:
            # Random curves are best left as they lie on the grid, so that they change most where the rows are.
            layer.set_splines(torch.from_numpy(extended(edges, layer.degree)), layer.weight)
        else:
            _move(layer, extended(edges, layer.degree), _curves(layer, shift, spread), values)
        if layer.affine is not None:
            source = layer.fixed_at[0].cpu().numpy()
            layer.affine[:, 1] += layer.affine[:, 0] * layer.affine.new_tensor(shift[source])
            layer.affine[:, 0] *= layer.affine.new_tensor(spread[source])


def _rescale_nodes(network: Network, depth: int, values: Vector) -> tuple[Vector, Vector]:
    """Make what feeds a layer give (value - shift) / spread. Products and directions can only be stretched."""
    low, high = values.min(axis=0), values.max(axis=0)
    shift, spread = (low + high) / 2, np.where(high - low > DEAD, (high - low) / 2, 1)
    if depth == 0:
        assert network.rotation is not None
        network.rotation.div_(network.rotation.new_tensor(spread))
        return 0 * shift, spread
    before, sums = network.layers[depth - 1], network.width(depth - 1).sums
    shift[sums:] = 0
    factors = np.concatenate([spread[:sums], np.repeat(spread[sums:] ** (1 / network.arity), network.arity)])
    factor = before.bias.new_tensor(factors)
    # Edges share a node's constant evenly. Large ones that cancel would not survive float32.
    levels = before.coefficients.mean(1) * before.mask
    before.coefficients.sub_(levels[:, None])
    before.add_constants(levels.sum(0) - before.bias.new_tensor(np.pad(shift[:sums], (0, len(factors) - sums))))
    before.weight.div_(factor)
    before.bias /= factor
    if before.affine is not None:
        before.affine[:, 2:] /= factor[before.fixed_at[1], None]
    return shift, spread


@torch.no_grad()
def extend(layer: Layer, x: Vector) -> None:
    """Add intervals where x leaves the grid, at most doubling it on each side. Inside, the curves stay as they are."""
    edges, knots, degree = layer.grid_edges, layer.knot_array, layer.degree
    reach = np.stack([edges[:, 0] - x.min(axis=0), x.max(axis=0) - edges[:, -1]])  # [2, in]
    steps = np.diff(edges)[:, [0, -1]].T
    below, above = np.clip(np.ceil(reach / steps - 0.01).max(axis=1), 0, layer.grid).astype(int)
    if not below + above:
        return
    # The k outer knots become part of the grid, and keep their places.
    strides = np.maximum(steps, (reach - degree * steps) / np.maximum([[below - degree], [above - degree]], 1))
    lower = knots[:, :1] - strides[0, :, None] * np.arange(below, 0, -1)
    upper = knots[:, -1:] + strides[1, :, None] * np.arange(1, above + 1)
    weight = layer.weight[:, [*[0] * below, *range(layer.grid + degree), *[-2] * above, -1]]
    layer.set_splines(torch.from_numpy(np.concatenate([lower, knots, upper], axis=1)), weight)


def copy_curve(layer: Layer, i: int, j: int) -> Tensor:
    """The coefficients of the spline that is closest to an edge."""
    edges = layer.grid_edges[i]
    points = _spread_over(edges, 4 * (layer.degree + 1))
    values = as_array(layer.edge(i, j, layer.knots.new_tensor(points)))
    return layer.knots.new_tensor(make_lsq_spline(points, values, layer.knot_array[i], layer.degree).c)


def _spread_over(edges: Vector, each: int) -> Vector:
    return np.interp((np.arange((len(edges) - 1) * each) + 0.5) / each, np.arange(len(edges)), edges)


def as_array(tensor: Tensor) -> Vector:
    return tensor.detach().cpu().double().numpy()


def _edges(values: Vector, grid: int, knots: Knots, precision: float) -> Vector:
    low, high = values.min(), values.max()
    least = 16 * precision * grid * max(abs(low), abs(high))
    if high - low <= max(least, 1e-30):
        pad = max(least, 1.0) if high == low or not least else least
        return np.linspace(low - pad, high + pad, grid + 1)
    distinct = np.unique(values)  # Ties could otherwise gather several knots in one place.
    # New rows pass the extremes by about the gaps between the last few, so the grid reaches that far.
    gaps = distinct[[min(TAIL, len(distinct) - 1), -1]] - distinct[[0, max(-TAIL - 1, -len(distinct))]]
    low, high = np.array([low, high]) + np.minimum(gaps, MARGIN * (high - low) / grid) * [-1, 1]
    if knots == "uniform":
        return np.linspace(low, high, grid + 1)
    shares = np.linspace(0, 1, min(4 * grid, len(values) // ROWS_PER_QUANTILE + 1) + 1)
    anchors = np.concatenate([[low], np.quantile(distinct, shares[1:-1]), [high]])
    # The other knots are evenly spaced through the bulk, and ever wider toward outliers.
    lower, middle, upper = np.quantile(distinct, [0.25, 0.5, 0.75])
    bulk = max(BULK * (upper - lower), 1e-12 * (high - low))
    warped = np.arcsinh((anchors - middle) / bulk)
    mixed = DATA_SHARE * shares + (1 - DATA_SHARE) * (warped - warped[0]) / np.ptp(warped)
    edges = middle + bulk * np.sinh(np.interp(np.linspace(0, 1, grid + 1), mixed, warped))
    gaps = np.maximum(np.diff(edges), 16 * precision * np.maximum(np.abs(edges[1:]), np.abs(edges[:-1])))
    return np.concatenate([[low], low + np.cumsum(np.maximum(gaps, 1e-12 * (high - low)))])


def _curves(layer: Layer, shift: Vector | None = None, spread: Vector | None = None) -> Callable[[int, Vector], Vector]:
    """What the splines of input i must give at some points [points, out], if its scale changes as given."""
    knots, weight, degree = layer.knot_array, as_array(layer.spline_weight()), layer.degree

    def at(i: int, points: Vector) -> Vector:
        old = points if shift is None or spread is None else shift[i] + spread[i] * points
        first, values = basis(old, knots[i], degree)
        splines = np.einsum("pk,pko->po", values, weight[i, first[:, None] + np.arange(degree + 1)])
        return np.asarray(splines + layer.residual * np.outer(old * expit(old) - points * expit(points), weight[i, -1]))

    return at


def _move(
    layer: Layer,
    knots: Vector,
    curves: Callable[[int, Vector], Vector],
    x: Vector | None = None,
    degree: int | None = None,
) -> None:
    degree = layer.degree if degree is None else degree
    grid = knots.shape[1] - 2 * degree - 1
    knots = as_array(torch.from_numpy(knots).to(layer.knots.dtype))
    weight = np.empty((layer.in_features, grid + degree + 1, layer.out_features))
    weight[:, -1] = as_array(layer.spline_weight()[:, -1])
    each = (degree + 1) * -(-layer.grid // grid)
    for i, edges in enumerate(knots[:, degree : degree + grid + 1]):
        # Some points in every interval settle all the coefficients, wherever the rows lie.
        points = _spread_over(edges, each)
        weights = np.full(len(points), GAP_WEIGHT / len(points))
        if x is not None:
            rows = np.sort(x[:, i])[at_most(MOST_ROWS, len(x))].clip(edges[0], edges[-1])
            points, weights = np.append(points, rows), np.append(weights, np.full(len(rows), 1 / len(rows)))
        order = np.argsort(points, kind="stable")
        weight[i, :-1] = make_lsq_spline(
            points[order], curves(i, points[order]), knots[i], degree, weights[order] ** 0.5
        ).c
    layer.degree = degree
    layer.set_splines(torch.from_numpy(knots), torch.from_numpy(weight))
