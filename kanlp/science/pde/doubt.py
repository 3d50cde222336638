"""How large the error may be. A residual does not tell, as waves and instabilities magnify it a hundredfold and more.

The search's earlier attempts do: their distances from the solution show what their residuals cost them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from kanlp.kan.splines import Vector
from kanlp.science.pde.residuals import rms


class Attempt(NamedTuple):
    values: Vector  # At points that all attempts share.
    score: float


def estimated_error(best: Attempt, others: Iterable[Attempt], spread: float, tolerance: float) -> float | None:
    """As a share of the solution's spread. Each other attempt's distance is shrunk by the gain in the residual."""

    def estimate(other: Attempt) -> float:
        distance = min(1.0, rms(other.values - best.values) / spread)  # Past this, an attempt is merely lost.
        gain = best.score / other.score if other.score > best.score else 1.0
        # An attempt that is far off despite a small residual shows that errors fall more slowly than residuals here.
        return float(distance * gain ** (0.5 if other.score <= tolerance else 1))

    return max(map(estimate, others), default=None)
