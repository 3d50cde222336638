"""Find the flat steps of the weighing network that would lower its loss if they rose."""

import numpy as np

from kanlp.ilp.bodies import LEVELS
from kanlp.ilp.descent import MAX_WEIGHT
from kanlp.kernels import Floats, Ints, kernel


@kernel
def survivals_of(starts: Ints, rows: Ints, levels: Ints, heights: Floats, size: int, leak: float) -> Floats:
    """exp(-a - leak) and exp(-b) for each row [rows, 2]."""
    survivals = np.ones((size, 2))
    for row in range(size):
        survivals[row, 0] = np.exp(-leak)
    factors = np.ones(LEVELS)
    for column in range(len(heights)):
        for side in range(2):
            for level in range(1, LEVELS):
                factors[level] = factors[level - 1] * np.exp(-heights[column, side, level])
            if factors[-1] < 1:
                for cell in range(starts[column], starts[column + 1]):
                    survivals[rows[cell], side] *= factors[levels[cell]]
    return survivals


@kernel
def sweep(
    starts: Ints,
    rows: Ints,
    levels: Ints,
    weights: Floats,
    examples: int,
    penalties: Floats,
    heights: Floats,
    survivals: Floats,
    columns: Ints,
    entry: float,
) -> Floats:
    """The most that one new step of each column would gain, with all else fixed.

    A step that gains more than `entry` is raised at once, so that its near copies no longer look useful.
    """
    gains = np.zeros(len(columns))
    # By level. Over facts: the pull on a rule, its curvature, and their weight. Over other atoms: the push against
    # a rule, and the pull on an exception.
    sums = np.empty((LEVELS + 1, 5))
    for place, column in enumerate(columns):
        sums[:] = 0
        for cell in range(starts[column], starts[column + 1]):
            row, level = rows[cell], levels[cell]
            missed, spared = survivals[row, 0], survivals[row, 1]
            if row < examples:
                odds = missed / (1 - missed)
                sums[level, 0] += weights[row] * odds
                sums[level, 1] += weights[row] * odds * (1 + odds)
                sums[level, 2] += weights[row]
            else:
                share = weights[row] * spared / (1 - spared + missed * spared + 1e-12)
                sums[level, 3] += missed * share
                sums[level, 4] += (1 - missed) * share
        best_side, best_level, best_height = 0, 0, 0.0
        for level in range(LEVELS - 1, 0, -1):
            for kind in range(5):
                sums[level, kind] += sums[level + 1, kind]
            pull, curve, push = sums[level, 0], sums[level, 1], sums[level, 3] + penalties[column, 0, level]
            facts, mistakes = sums[level, 2] + penalties[column, 1, level], sums[level, 4]
            for side in range(2):
                if heights[column, side, level] > 0:
                    continue
                if side == 0 and pull > push:
                    # As if the examples were pull^2 / curve alike ones, each with a = pull / curve.
                    gain = pull / curve * (pull * np.log(pull / push) - pull + push)
                    height = np.log1p(pull / curve * (pull / push - 1))
                elif side == 1 and mistakes > facts:
                    height = np.log(mistakes / facts)
                    gain = mistakes - facts - facts * height
                else:
                    continue
                if gain > gains[place]:
                    gains[place], best_side, best_level, best_height = gain, side, level, min(height, MAX_WEIGHT)
        if gains[place] > entry:
            heights[column, best_side, best_level] = best_height
            factor = np.exp(-best_height)
            for cell in range(starts[column], starts[column + 1]):
                if levels[cell] >= best_level:
                    survivals[rows[cell], best_side] *= factor
    return gains
