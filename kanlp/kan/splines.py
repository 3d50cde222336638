"""The one definition of a spline, for layers, rules and profiles. It needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from kanlp.errors import KanlpError

Vector = NDArray[np.float64]


def interval(x: ArrayLike, knots: Vector, degree: int) -> NDArray[np.intp]:
    """Which interval of the grid holds each x, which is also its first live coefficient.

    A knot belongs to the interval on its right. The outer intervals reach to infinity.
    """
    return np.searchsorted(knots[degree + 1 : len(knots) - degree - 1], x, side="right")


def basis(x: ArrayLike, knots: Vector, degree: int) -> tuple[NDArray[np.intp], Vector]:
    """The B-splines that are not zero at each x: the first one's index [...] and their values [..., k + 1].

    Only k + 1 of them live on an interval, so the cost does not grow with the grid. Past the grid
    they follow their tangents, where the textbook basis would fall to zero.
    """
    points = np.asarray(x, dtype=np.float64)
    first = interval(points, knots, degree)
    inside = np.clip(points, knots[degree], knots[-degree - 1])
    return first, _cox_de_boor(points, inside, knots[first[..., None] + np.arange(1, 2 * degree + 1)])


def _cox_de_boor(points: Vector, inside: Vector, near: Vector) -> Vector:
    """The live B-splines' tangents at `inside` [...], read at `points`. `near` [..., 2k] has k knots on each side."""
    degree = near.shape[-1] // 2
    points, inside = points[..., None], inside[..., None]  # [..., 1]
    values = np.ones(np.broadcast_shapes(inside.shape, (*near.shape[:-1], 1)))
    for order in range(1, degree + 1):
        # Each B-spline of the order below is shared out between two neighbours.
        left, right = near[..., degree - order : degree], near[..., degree : degree + order]  # [..., order]
        share = values / (right - left)
        # The derivative has the same form with x weighted by the order, which gives the tangent.
        at = inside + order * (points - inside) if order == degree else inside
        values = np.zeros((*share.shape[:-1], order + 1))
        values[..., :-1] += share * (right - at)
        values[..., 1:] += share * (at - left)
    return values


class Pieces(NamedTuple):
    """The basis of some grids as polynomials in t = (x - centre) * zoom, for code that must be fast.

    A grid of G intervals has G + 2 pieces: the first and the last are the tangents past its ends.
    """

    bounds: Vector  # [grids, G + 3], from -inf to inf
    centres: Vector  # [grids, G + 2]
    zooms: Vector  # [grids, G + 2]
    powers: Vector  # [grids, G + 2, power, live B-spline]


def pieces(knots: Vector, degree: int) -> Pieces:
    """The polynomials of `basis`, for strictly increasing knots [grids, G + 2k + 1]."""
    count = knots.shape[1] - 2 * degree - 1
    edges = knots[:, degree : degree + count + 1]
    home = np.clip(np.arange(-1, count + 1), 0, count - 1)  # The interval whose B-splines a piece uses.
    radii = np.diff(edges)[:, home] / 2
    centres = np.concatenate([edges[:, :1], edges[:, :-1] + radii[:, 1:-1], edges[:, -1:]], axis=1)
    near = knots[:, home[:, None] + np.arange(1, 2 * degree + 1)]
    near = ((near - centres[..., None]) / radii[..., None])[:, :, None]  # [grids, G + 2, 1, 2k], in units of t
    nodes = np.cos(np.pi * (np.arange(degree + 1) + 0.5) / (degree + 1))
    powers = np.zeros((*centres.shape, degree + 1, degree + 1))
    powers[:, 1:-1] = np.linalg.inv(np.vander(nodes, increasing=True)) @ _cox_de_boor(nodes, nodes, near[:, 1:-1])
    ends = _cox_de_boor(np.array([0.0, 1.0]), np.zeros(2), near[:, [0, -1]])
    powers[:, [0, -1], :2] = np.diff(ends, axis=2, prepend=0)[:, :, : degree + 1]
    return Pieces(np.pad(edges, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf)), centres, 1 / radii, powers)


def extended(edges: Vector, degree: int) -> Vector:
    """The knots of grids [..., G + 1]: k more on each side, spaced like the outer intervals."""
    steps = np.arange(1, degree + 1)
    below = edges[..., :1] - (edges[..., 1:2] - edges[..., :1]) * steps[::-1]
    above = edges[..., -1:] + (edges[..., -1:] - edges[..., -2:-1]) * steps
    return np.concatenate([below, edges, above], axis=-1)


def greville(knots: Vector, degree: int) -> Vector:
    """Where each coefficient acts [..., G + k]. As coefficients, these give the spline y = x from degree 1 up."""
    windows = sliding_window_view(knots[..., 1:-1], degree, -1) if degree else sliding_window_view(knots, 2, -1)
    return np.asarray(windows.mean(axis=-1))


@dataclass(frozen=True)
class Spline:
    """sum_i c_i B_i(x), with G + k coefficients and G + 2k + 1 knots for a grid of G intervals."""

    knots: Vector
    coefficients: Vector
    degree: int = 3

    def __post_init__(self) -> None:
        if self.degree < 0 or len(self.coefficients) <= self.degree:
            raise KanlpError(f"A spline of degree {self.degree} needs more coefficients than its degree.")
        if len(self.knots) != len(self.coefficients) + self.degree + 1:
            raise KanlpError(
                f"{len(self.coefficients)} coefficients of degree {self.degree} need "
                f"{len(self.coefficients) + self.degree + 1} knots, not {len(self.knots)}."
            )
        gaps = np.diff(self.knots)
        if not ((gaps >= 0).all() and gaps[self.degree] > 0 and gaps[-self.degree - 1] > 0):
            raise KanlpError("Knots must not decrease, and the grid's outer intervals must not be empty.")

    def __call__(self, x: ArrayLike) -> Vector:
        first, values = basis(x, self.knots, self.degree)
        live = self.coefficients[first[..., None] + np.arange(self.degree + 1)]  # [..., k + 1]
        return np.asarray((live * values).sum(axis=-1))


def step_knots(thresholds: ArrayLike) -> Vector:
    """The knots of a spline of degree 0 that may jump at each of some increasing thresholds."""
    return np.concatenate([[-np.inf], np.asarray(thresholds, dtype=np.float64), [np.inf]])


def staircase(thresholds: ArrayLike, heights: ArrayLike) -> Spline:
    """The spline of degree 0 that starts at zero and rises by `heights[i]` where x reaches `thresholds[i]`."""
    return Spline(step_knots(thresholds), np.concatenate([[0.0], np.cumsum(heights)]), degree=0)
