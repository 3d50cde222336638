"""The one definition of a spline, for layers, rules and profiles. It needs no torch."""

from dataclasses import dataclass

import numpy as np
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
    inside = np.clip(points, knots[degree], knots[-degree - 1])[..., None]  # [..., 1]
    values = np.ones_like(inside)
    for order in range(1, degree + 1):
        # Cox-de Boor: each B-spline of the order below is shared out between two neighbours.
        ends = first[..., None] + degree + 1 + np.arange(order)  # [..., order]
        left, right = knots[ends - order], knots[ends]
        share = values / (right - left)
        # The derivative has the same form with x weighted by the order, which gives the tangent.
        at = inside + order * (points[..., None] - inside) if order == degree else inside
        values = np.zeros((*first.shape, order + 1))
        values[..., :-1] += share * (right - at)
        values[..., 1:] += share * (at - left)
    return first, values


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
