"""What a small residual leaves open: how large the error is, and whether the unknown constants are settled."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import rms
from kanlp.science.pde.residuals import Guess, finite
from kanlp.science.pde.training import Trainer

#: A change of constants has no effect if that is under so many residuals, and within these bounds.
MARGIN, NO_EFFECT = 10, (1e-8, 1e-2)
INVOLVED = 0.1  # The least weight of a constant in a change that has no effect.


class Attempt(NamedTuple):
    values: Vector  # At points that all attempts share.
    score: float


def estimated_error(best: Attempt, others: Iterable[Attempt], spread: float, tolerance: float) -> float | None:
    """As a share of the solution's spread. Waves and instabilities can make it a hundred times the residual.

    The other attempts' distances show what their residuals cost them. Each is shrunk by the gain in the residual.
    """

    def estimate(other: Attempt) -> float:
        distance = min(1.0, rms(other.values - best.values) / spread)  # Past this, an attempt is merely lost.
        gain = best.score / other.score if other.score > best.score else 1.0
        # An attempt that is far off despite a small residual shows that errors fall more slowly than residuals here.
        return float(distance * gain ** (0.5 if other.score <= tolerance else 1))

    return max(map(estimate, others), default=None)


def interchangeable(trainer: Trainer, guess: Guess, residual: float) -> list[str]:
    """Unknown constants that can make up for each other, as two do that occur only as a ratio."""
    if len(guess.constants) < 2:
        return []
    parts = []
    for rows in trainer.fresh:
        at = rows.derivatives(guess.network), guess.constants
        parts.append(rows.slopes_by_constants(*at) / trainer.scales.of(rows, *at)[:, None] / len(at[0][0]) ** 0.5)
    slopes = finite(np.concatenate(parts))
    _, effects, changes = np.linalg.svd(slopes / (np.linalg.norm(slopes, axis=0) + 1e-300), full_matrices=False)
    weights = np.abs(changes[effects < np.clip(MARGIN * residual, *NO_EFFECT)]).max(axis=0, initial=0)
    return [name for name, weight in zip(trainer.problem.unknowns, weights, strict=True) if weight > INVOLVED]
