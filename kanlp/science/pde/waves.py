"""The strongest plane waves in scattered measurements, from their periodogram.

A coarse network sees many periods as noise, so its gradients, from which asKAN takes directions, show nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kanlp.kan.splines import Vector
from kanlp.science.pde.focus import centred
from kanlp.science.pde.problem import Measurements

STEP = 1.2  # Radians over half a range, between the wavenumbers tried. A peak is about three wide.
MOST_TRIED = 1_000_000  # Wave vectors.
MOST_PERIODS, FEWEST_PERIODS = 50, 3  # Along one variable; and across the box, under which any network finds the wave.
MOST_ROWS = 1000
LEAST_SHARE = 0.1  # Of the variance, that the first wave must explain.
DISTINCT = 1e-3  # Waves that differ less are fitted as one, lest they cancel at great heights.
CLIMB = 12  # Halvings of the step, about the peak.


class Waves(NamedTuple):
    """level + spread * Re sum_j amplitude_j exp(i vector_j . x), where x runs from -1 to 1 across the box."""

    vectors: Vector  # [waves, variables]
    amplitudes: NDArray[np.complex128]
    level: float
    spread: float


def plane_waves(box: Vector, measurements: Measurements, count: int, rng: np.random.Generator) -> Waves | None:
    """Each is found in what the earlier ones leave."""
    kept = rng.permutation(len(measurements.values))[:MOST_ROWS]
    x, y = centred(box, measurements.points[kept]), measurements.values[kept]
    by_chance = 4 * np.log(MOST_TRIED) / len(y)  # Twice the highest peak to expect from noise.
    if not y.std() or by_chance > 1:
        return None
    level, spread = float(y.mean()), float(y.std())
    y = (y - level) / spread
    first, share = _strongest(x, y)
    if share < max(LEAST_SHARE, by_chance) or np.abs(first).sum() < np.pi * FEWEST_PERIODS:
        return None
    vectors = first[None]
    while True:
        curves = np.hstack([np.cos(x @ vectors.T), -np.sin(x @ vectors.T), np.ones((len(y), 1))])
        parts = np.linalg.lstsq(curves, y, rcond=DISTINCT)[0]
        if len(vectors) == count:
            return Waves(vectors, parts[:count] + 1j * parts[count:-1], level + spread * parts[-1], spread)
        left = y - curves @ parts
        wave, share = _strongest(x, left / (left.std() or 1))
        # Where only noise is left, a neighbour of the first wave serves best.
        vectors = np.vstack([vectors, wave if share > by_chance else first + STEP * rng.normal(size=len(first))])


def _strongest(x: Vector, y: Vector) -> tuple[Vector, float]:
    side = min((MOST_TRIED ** (1 / x.shape[1]) - 1) / 2 * STEP, np.pi * MOST_PERIODS)
    # Samples on a lattice cannot tell a wave from its aliases.
    reach = [int(min(side, np.pi / 2 * (len(np.unique(column)) - 1)) / STEP) for column in x.T]
    # A wave and its opposite are one, so the first wavenumber need not be negative.
    wave, share = _peak(
        x, y, [STEP * np.arange(-most * bool(i), most + 1, dtype=float) for i, most in enumerate(reach)]
    )
    for halving in range(1, CLIMB):
        wave, share = _peak(x, y, [k + STEP / 2**halving * np.arange(-1, 2) for k in wave])
    return wave, share


def _peak(x: Vector, y: Vector, axes: list[Vector]) -> tuple[Vector, float]:
    """The best wave on a lattice, and its share of the variance. A wave is a product over the variables."""
    halves = [y[:, None].astype(complex), np.ones((len(y), 1), complex)]
    for i, (column, wavenumbers) in enumerate(zip(x.T, axes, strict=True)):
        half = int(2 * i >= len(axes))
        halves[half] = (halves[half][:, :, None] * np.exp(1j * np.outer(column, wavenumbers))[:, None]).reshape(
            len(y), -1
        )
    sums = np.abs(halves[0].T @ halves[1])
    best = np.unravel_index(sums.argmax(), [len(axis) for axis in axes])
    return np.array([axis[n] for axis, n in zip(axes, best, strict=True)]), 2 * float(sums.max() / len(y)) ** 2
