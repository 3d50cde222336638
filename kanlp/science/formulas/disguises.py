"""Ways in which a formula can meet every row and still not be their law."""

import numpy as np

from kanlp.kernels import Bools
from kanlp.science.formulas.fitting import Flat, Sample, refit
from kanlp.science.formulas.trees import Tree, terms, used_columns

NUDGE = 1e-6  # The share by which a column's levels are moved, up and down in turn.
LEFT = 1e-3  # If the numbers can undo all but this share of the effect, they can follow any levels.
BEND = 1 / 16  # Over a range r of z, exp(z) leaves the nearest straight line by this share of r**2.


def fits_any_levels(flat: Flat, loose: Bools, sample: Sample) -> bool:
    """Whether the fitted numbers only pass a curve through a column's few values, and could do so through others."""
    for i in used_columns(flat.tree):
        levels, places = np.unique(sample.x[i], return_inverse=True)
        is_switch = len(levels) == 2 and all(term.exponents[i] in (0, 1) for term in terms(flat.tree))
        if len(levels) <= loose.sum() and not is_switch:
            x = sample.x.copy()
            x[i] *= 1 + NUDGE * (-1.0) ** places
            moved = Sample(x, sample.y, sample.positive, sample.knee)
            before, after = (refit(flat, flat.numbers, loose, rows, 0) for rows in (sample, moved))
            span, effect = np.linalg.qr(before.jacobian.T).Q, after.misses - before.misses
            if np.linalg.norm(effect - span @ (effect @ span)) < LEFT * np.linalg.norm(effect):
                return True
    return False


def hides_a_sum(tree: Tree, sample: Sample, error: float) -> bool:
    """Whether some exp(z) or power varies so little that it only stands for 1 + z."""
    swings = []
    for term in terms(tree):
        swings += [abs(a) * np.ptp(logs) for a, logs in zip(term.exponents, sample.logs, strict=True) if a * 12 % 1]
        swings += [np.ptp(sample.values(factor.inner)) for factor in term.factors if factor.function == "exp"]
    return any(BEND * swing**2 < error * sample.spread for swing in swings)
