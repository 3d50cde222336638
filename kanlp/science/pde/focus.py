"""Stretching a variable where the solution is steep: in a boundary layer, at a front, or just after the start."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kanlp.kan.splines import Vector

EVEN_SHARE = 0.2  # Of the knots and points, this share stays evenly spread, for the rest of the solution.
HALVINGS = 45


@dataclass(frozen=True)
class Stretch:
    """A rising map of [-1, 1] onto itself, which is steepest within `width` of each centre."""

    centres: tuple[float, ...] = ()
    width: float = 1.0

    def __call__(self, x: Vector) -> Vector:
        if not self.centres:
            return x
        low, high = self._rise(np.array([-1.0, 1.0]))
        return np.asarray(EVEN_SHARE * x + (1 - EVEN_SHARE) * (2 * self._rise(x) - low - high) / (high - low))

    def slope(self, x: Vector) -> Vector:
        step = 1e-3 * self.width
        return (self(x + step) - self(x - step)) / (2 * step)

    def inverse(self, y: Vector) -> Vector:
        x = np.zeros_like(y)
        for halving in range(1, HALVINGS):
            x += np.sign(y - self(x)) / 2**halving
        return x

    def _rise(self, x: Vector) -> Vector:
        return np.asarray(np.arcsinh((x[:, None] - self.centres) / self.width).sum(axis=1))


Focus = tuple[Stretch, ...]  # One for each variable, or none at all.


def centred(box: Vector, points: ArrayLike) -> Vector:
    """Points as a stretch takes them, from -1 to 1 across the box or across one variable's two ends."""
    return np.asarray(2 * (points - box[0]) / (box[1] - box[0]) - 1)


def crowding(box: Vector, focus: Focus, points: Vector) -> Vector:
    """How many times closer together the focus puts points, at each of these."""
    slopes = (stretch.slope(x) for stretch, x in zip(focus, centred(box, points).T, strict=False))
    return np.asarray(np.prod([np.ones(len(points)), *slopes], axis=0))
