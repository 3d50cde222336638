"""Step 5. Weigh all bodies together, as a two-layer KAN that is the same thing as the program.

Each body has an edge into `a` and an edge into `b`, and log P = log(1 - exp(-a)) - b. An edge is a
staircase over the body's level, and a step of height w is one clause of probability 1 - exp(-w).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.descent import MAX_WEIGHT, Rows, minimise
from kanlp.ilp.tabulate import Table
from kanlp.kan.splines import Spline, staircase
from kanlp.kernels import Bools, Floats, Ints, kernel
from kanlp.logic.keys import KeyIndex
from kanlp.logic.rules import probability

import os
#: What a clause must add to the log-likelihood to stay. More gives shorter programs that fit less well.
CLAUSE_COST = float(os.environ.get("COST", 1.0))
#: A step enters on less, since the others have not yet made room for it.
ENTRY_GAIN = float(os.environ.get("ENTRY", 0.5))
MAX_SWEEPS = int(os.environ.get("SWEEPS", 6))
TOL = float(os.environ.get("TOL", 1e-5))
# ProbLog takes a probability under 1e-9 for 0.
MIN_WEIGHT = 1e-8


@dataclass(frozen=True)
class Network:
    """The height of each step that is not flat."""

    heights: Mapping[Step, float]

    def edges(self) -> dict[tuple[Body, bool], Spline]:
        """Each body's curve into `a`, and with True into `b`, over its level."""
        heights: dict[tuple[Body, bool], Floats] = {}
        for step, height in self.heights.items():
            heights.setdefault((step.body, step.exception), np.zeros(LEVELS))[step.level] = height
        return {edge: staircase(np.arange(1, LEVELS), rises[1:]) for edge, rises in heights.items()}

    def hidden(self, table: Table) -> Floats:
        """a and b for each row [2, rows]."""
        column = {body: number for number, body in enumerate(table.bodies)}
        sums = np.zeros((2, len(table.keys)))
        for (body, exception), edge in self.edges().items():
            rows, levels = table.column(column[body])
            sums[int(exception), rows] += edge.coefficients[levels]
        return sums

    def __call__(self, table: Table) -> Floats:
        return probability(*self.hidden(table))


def weigh(table: Table, allowed: Bools, start: Network, penalty: float, leak: float, clock: Clock) -> Network:
    """Minimise the cross-entropy over the `allowed` steps [columns, 2, LEVELS].

    Nearly all steps end at zero, so only a working set is optimised. Sweeps over the whole table add
    the steps that would help, until none would.
    """
    column = {body: number for number, body in enumerate(table.bodies)}
    heights = np.zeros(allowed.shape)
    for step, height in start.heights.items():
        if step.body in column:
            heights[column[step.body], int(step.exception), step.level] = height
    heights *= allowed
    tolerance = TOL * table.examples + 1e-3
    cells = table.starts, table.rows, table.levels
    for sweep in range(MAX_SWEEPS):
        survivals = _survivals(*cells, heights, len(table.keys), leak)
        state = *cells, table.weights, table.examples, allowed, heights, survivals, penalty
        gains = _sweep(*state, np.arange(len(heights)), math.inf)
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > ENTRY_GAIN)]
        gained = _sweep(*state, order, ENTRY_GAIN)
        if sweep and gained[gained > CLAUSE_COST].sum() < 100 * tolerance:
            heights = settled
            break
        _settle(table, heights, leak, penalty, tolerance, clock)
        settled = heights.copy()
        if clock.late:
            break
    return Network(
        {
            Step(table.bodies[number], level, bool(exception)): _readable(heights[number, exception, level])
            for number, exception, level in np.argwhere(heights).tolist()
        }
    )


def clause_probability(height: float) -> float:
    """1 - exp(-height), to three significant digits, or to as many as tell it from 1."""
    digits = 3 if height < 2.3 else 2 + math.floor(height / math.log(10))
    return float(f"{-math.expm1(-height):.{digits}g}")


def _readable(height: float) -> float:
    """The network takes the program's rounding, so that the two agree exactly."""
    return -math.log1p(-clause_probability(height))


def _settle(table: Table, heights: Floats, leak: float, penalty: float, tolerance: float, clock: Clock) -> None:
    """Optimise the steps that are not flat, and flatten those that do not pay for a clause."""
    while heights.any():
        steps = np.nonzero(heights)
        rows, weights = _merged_rows(table, heights > 0), heights[steps]
        slopes, taken = minimise(rows, weights, leak, penalty, tolerance, 300)
        STATS.append((len(rows.positives), len(rows.fired), len(weights), taken))
        worth = weights**2 * slopes[:, 1] / 2
        idle = (worth < CLAUSE_COST) & (weights < 1) | (weights < MIN_WEIGHT)
        heights[steps] = np.where(idle, 0, weights)
        if worth[idle].sum() < 300 * tolerance or clock.late:
            return

STATS = []

def _merged_rows(table: Table, active: Bools) -> Rows:
    """The table cut down to some steps [columns, 2, LEVELS]. Rows that then look alike merge."""
    columns, sides, _ = np.nonzero(active)
    continues = np.diff(2 * columns + sides, prepend=-1) == 0
    numbers = np.where(active, np.cumsum(active).reshape(active.shape) - 1, -1)
    highest = np.maximum.accumulate(numbers, axis=2)  # the step that a cell of each level fires
    edges = np.argwhere(active.any(axis=2))
    marks = np.random.default_rng(0).integers(1 << 62, size=len(columns))
    cells = table.starts, table.rows, table.levels
    prints, sizes = _fingerprints(*cells, edges, highest, marks, len(table.keys))
    merged = KeyIndex(prints)
    kinds = merged.positions
    spokesman = np.empty(len(merged), dtype=np.int64)
    spokesman[kinds] = np.arange(len(kinds))
    bounds = np.concatenate([[0], np.cumsum(sizes[spokesman], dtype=np.int64)])
    cursors = np.full(sizes.shape, -1)
    cursors[spokesman] = bounds[:-1].reshape(-1, 2)
    return Rows(
        bounds,
        _fill(*cells, edges, highest, cursors, bounds[-1]),
        np.bincount(kinds[: table.examples], minlength=len(merged)).astype(np.float64),
        np.bincount(kinds[table.examples :], table.weights[table.examples :], minlength=len(merged)).astype(np.float64),
        continues,
    )


@kernel
def _fingerprints(
    starts: Ints, rows: Ints, levels: Ints, edges: Ints, highest: Ints, marks: Ints, size: int
) -> tuple[Ints, Ints]:
    """For each row: a hash of the steps that it fires, and how many rules and exceptions those are."""
    prints, sizes = np.zeros(size, dtype=np.int64), np.zeros((size, 2), dtype=np.int32)
    for edge in range(len(edges)):
        column, side = edges[edge, 0], edges[edge, 1]
        for cell in range(starts[column], starts[column + 1]):
            step = highest[column, side, levels[cell]]
            if step >= 0:
                prints[rows[cell]] ^= marks[step]
                sizes[rows[cell], side] += 1
    return prints, sizes


@kernel
def _fill(starts: Ints, rows: Ints, levels: Ints, edges: Ints, highest: Ints, cursors: Ints, size: int) -> Ints:
    fired = np.empty(size, dtype=np.uint32)
    for edge in range(len(edges)):
        column, side = edges[edge, 0], edges[edge, 1]
        for cell in range(starts[column], starts[column + 1]):
            step, row = highest[column, side, levels[cell]], rows[cell]
            if step >= 0 and cursors[row, side] >= 0:
                fired[cursors[row, side]] = step
                cursors[row, side] += 1
    return fired


@kernel
def _survivals(starts: Ints, rows: Ints, levels: Ints, heights: Floats, size: int, leak: float) -> Floats:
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
def _sweep(
    starts: Ints,
    rows: Ints,
    levels: Ints,
    weights: Floats,
    examples: int,
    allowed: Bools,
    heights: Floats,
    survivals: Floats,
    penalty: float,
    columns: Ints,
    entry: float,
) -> Floats:
    """The most that one new step of each column would gain, with all else fixed.

    A step that gains more than `entry` is raised at once, so that its near copies no longer look useful.
    """
    gains = np.zeros(len(columns))
    sums = np.empty((LEVELS + 1, 5))
    for place, column in enumerate(columns):
        sums[:] = 0
        for cell in range(starts[column], starts[column + 1]):
            row, level = rows[cell], levels[cell]
            missed, spared = survivals[row, 0], survivals[row, 1]
            if row < examples:
                odds = missed / (1 - missed)
                sums[level, 0] += odds
                sums[level, 1] += odds * (1 + odds)
                sums[level, 2] += 1
            else:
                share = weights[row] * spared / (1 - spared + missed * spared + 1e-12)
                sums[level, 3] += missed * share
                sums[level, 4] += (1 - missed) * share
        best_side, best_level, best_height = 0, 0, 0.0
        for level in range(LEVELS - 1, 0, -1):
            for kind in range(5):
                sums[level, kind] += sums[level + 1, kind]
            pull, curve, push = sums[level, 0], sums[level, 1], sums[level, 3] + penalty
            facts, mistakes = sums[level, 2] + penalty, sums[level, 4]
            for side in range(2):
                if not allowed[column, side, level] or heights[column, side, level] > 0:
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
