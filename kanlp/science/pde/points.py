"""The points at which equations are trained and tested."""

from itertools import product

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.pde.focus import Focus
from kanlp.science.pde.notation import Site

TOWARD_SIDES = 0.7  # From even spacing at 0 to Chebyshev's at 1. Splines, like polynomials, swing most near the sides.


def spread_out(count: int, dimensions: int, rng: np.random.Generator) -> Vector:
    """Points in the unit cube that leave no wide gaps: a Kronecker sequence on the generalised golden ratio."""
    ratio = 2.0
    for _ in range(50):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return (rng.random(dimensions) + np.arange(count)[:, None] / ratio ** np.arange(1, dimensions + 1)) % 1


def on_sites(box: Vector, sites: list[Site], count: int, rng: np.random.Generator, focus: Focus | None) -> Vector:
    """Points [sites, rows, variables] that agree in the free variables. With None as the focus, they are random."""
    free = [i for i in range(box.shape[1]) if i not in dict(sites[0])]
    count = count if free else 1
    if focus is None or not free:
        shares = rng.random((count, len(free)))
    else:
        shares = spread_out(count, len(free), rng)
        shares += TOWARD_SIDES * (np.sin(np.pi / 2 * shares) ** 2 - shares)
        for column, i in enumerate(free if focus else ()):
            shares[:, column] = (focus[i].inverse(2 * shares[:, column] - 1) + 1) / 2
    points = np.empty((len(sites), count, box.shape[1]))
    points[..., free] = box[0, free] + shares * (box[1, free] - box[0, free])
    for rows, site in zip(points, sites, strict=True):
        for i, value in site:
            rows[:, i] = value
    return points


def filling(box: Vector, count: int = 1024) -> Vector:
    """The corners, and points all over the box. They are the same each time."""
    inside = on_sites(box, [()], count, np.random.default_rng(0), ())[0]
    return np.concatenate([np.array(list(product(*box.T))), inside])
