"""How finely a table was written down, and whether a formula's misses are no more than that."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.fitting import Sample

FLOAT64 = 2e-14  # The relative error allowed to a formula's own arithmetic and to constants of 15 digits.
FLOAT32 = 3  # Steps of float32 that count as one, since such a table was often computed in float32 too.
COARSEST = 3e-4  # As a share of a column's spread. Coarser steps could hide a wrong formula, so they count as exact.
USUAL, WORST = 1.5, 8  # The root mean square and the largest of the misses, in standard deviations of rounding.
LOOKED_AT = 4000  # Rows from which the number of digits is judged.


def _written_steps(values: Vector) -> Vector:
    """The step to which each value seems to have been rounded, or zeros."""
    decades = 10 ** np.floor(np.log10(np.where(values == 0, 1e-300, abs(values))))
    some = np.flatnonzero(values)[:LOOKED_AT]
    found = np.zeros(len(values))
    if not len(some):
        return found
    # Significant digits give each value its own step, and decimal places give all the same.
    for tops in (decades, np.full(len(values), decades.max())):
        for digits in range(14):
            units = values[some] / tops[some] * 10.0**digits
            if (abs(units - np.round(units)) <= 8e-16 * abs(units)).all():
                found = np.maximum(found, tops / 10.0**digits)
                break
    single = values[some].astype(np.float32)
    if (single == values[some]).all() or (single.astype(str).astype(float) == values[some]).all():
        found = np.maximum(found, FLOAT32 * np.spacing(abs(values).astype(np.float32)))
    return found


def _steps(values: Vector) -> Vector:
    """The same, unless the steps are too coarse to allow for."""
    found, spread = _written_steps(values), np.subtract(*np.quantile(values, [0.9, 0.1]))
    return found if np.median(found) <= COARSEST * spread else np.zeros(len(values))


class Precision:
    def __init__(self, x: Vector, y: Vector) -> None:
        """For columns x [columns, rows]. If y has all its digits, it was computed from x as written."""
        self.x, self.y, self.y_steps = x, y, _steps(y)
        self.x_steps = np.array([_steps(u) for u in x]) if self.y_steps.any() else np.broadcast_to(0.0, x.shape)
        # What a row can tell, which is little if y takes a few whole values.
        self.digits = math.log10(2 + np.ptp(y) / max(np.median(_written_steps(y[:LOOKED_AT])), 1e-16 * np.ptp(y)))

    def floor(self, sample: Sample) -> float:
        """A generous guess at the true formula's error on a sample of the first rows."""
        rows = slice(sample.rows)
        inputs = (self.x_steps[:, rows] / (abs(sample.x) + sample.x.std(1)[:, None] + 1e-300)).sum(0)
        shares = self.y_steps[rows] / np.hypot(sample.y, sample.knee) + 2 * inputs + FLOAT64
        return math.sqrt(np.mean(shares**2)) / min(sample.spread, 1)

    def explains(self, formula: Callable[[Vector], Vector], used: Sequence[int], rows: slice) -> bool:
        """Whether the formula's misses on some rows are those of rounding, in y and through each x that it uses."""
        x, y = self.x[:, rows], self.y[rows]
        values, scale = formula(x), np.median(abs(y)) or abs(y).max() or 1.0
        variance = (self.y_steps[rows] / scale) ** 2 / 12 + FLOAT64**2 * ((y / scale) ** 2 + 1)
        for i in used:
            moved = x.copy()
            moved[i] += self.x_steps[i, rows] / math.sqrt(12) + FLOAT64 * x[i]
            variance += np.nan_to_num((formula(moved) - values) / scale, posinf=0, neginf=0) ** 2
        misses = abs(values - y) / scale / np.sqrt(variance)
        return bool(np.mean(misses**2) <= USUAL**2 and misses.max() <= WORST)
