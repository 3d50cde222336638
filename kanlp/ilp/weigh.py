"""Step 5. Weigh all bodies together, as a two-layer KAN that is the same thing as the program.

Each body has an edge into `a` and an edge into `b`, and log P = log(1 - exp(-a)) - b. An edge is a
staircase over the body's level, and a step of height w is one clause of probability 1 - exp(-w).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.descent import MAX_WEIGHT, Rows, cross_entropy, minimise
from kanlp.ilp.merge import merged_rows
from kanlp.ilp.sweep import survivals_of, sweep
from kanlp.ilp.tabulate import Table
from kanlp.kan.splines import Spline, staircase
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.rules import probability

#: What a clause must add to the log-likelihood to stay: a base, and a share for each example, so that
#: a large target does not collect thousands of slight clauses. More gives shorter programs that fit less well.
CLAUSE_COST, CLAUSE_COST_PER_EXAMPLE = 0.15, 4e-5
#: A squared penalty, for rules and for exceptions, sets in above this L1 penalty. On noisy facts it ranks
#: better by spreading weight over similar rules. On clean ones it would only blur the program.
RIDGES, RIDGE_FROM = np.array([12, 0.2]), 0.5
#: Without the squared penalty, it is the cost of a clause that keeps noise out.
CLEAN_CLAUSE_COST = 4
#: What a clause that names an entity must add, where the penalty is harder on constants.
CONSTANT_COST = 1.0
#: Added to `a` in training, over the base rate, so that an example that no rule covers has a finite loss.
LEAK = 0.01
#: A fit ends when its steps gain less than this much log-likelihood for each example.
TOLERANCE = 1e-5
#: Elimination takes a fit for each step, and pays only in a program that is short already.
MAX_ELIMINATED = 30
#: The weight of a probability of one half.
TALL = math.log(2)
MAX_SWEEPS, MAX_STEPS = 10, 300
# ProbLog takes a probability under 1e-9 for 0.
MIN_WEIGHT = 1e-8


class Penalty(NamedTuple):
    strength: float
    #: What multiplies it further for a body that names an entity.
    on_constants: float = 1.0
    #: What a clause must add for each unit of its price. Unless set, the strength decides that for all alike.
    cost: float = 0.0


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
        sums = np.zeros((2, len(table.keys)))
        for (body, exception), edge in self.edges().items():
            rows, levels = table.column(body)
            sums[int(exception), rows] += edge.coefficients[levels]
        return sums

    def __call__(self, table: Table) -> Floats:
        return probability(*self.hidden(table))

    def __or__(self, other: "Network") -> "Network":
        return Network({**self.heights, **other.heights})


NO_STEPS = Network({})


def weigh(
    table: Table,
    allowed: Bools,
    start: Network,
    penalty: Penalty,
    base_rate: float,
    clock: Clock,
    fixed: Network = NO_STEPS,
) -> Network:
    """Minimise the penalised cross-entropy over the `allowed` steps [columns, 2, LEVELS].

    Nearly all steps end at zero, so only a working set is optimised. Sweeps over the whole table add
    the steps that would help, until none would.

    The `fixed` steps, on bodies of the table, keep their heights and are not returned. A rule of infinite
    height is certain: nothing is learned from the rows where it fires.
    """
    problem = Problem(table, allowed, penalty, base_rate, fixed)
    heights = problem.heights(start)
    problem.settle(heights)
    for _ in range(MAX_SWEEPS):
        if clock.late or not problem.raise_steps(heights):
            break
        problem.settle(heights)
    if not problem.ridges.any() and 1 < len(problem.learned(heights)[0]) <= MAX_ELIMINATED and not clock.late:
        problem.eliminate(heights)
    return problem.network(heights)


def clause_probability(height: float) -> float:
    """1 - exp(-height), to three significant digits, or to as many as tell it from 1."""
    digits = 3 if height < 2.3 else 2 + math.floor(height / math.log(10))
    return float(f"{-math.expm1(-height):.{digits}g}")


def _readable(height: float) -> float:
    """The network takes the program's rounding, so that the two agree exactly."""
    return -math.log1p(-clause_probability(height))


def _without_rows(table: Table, rows: list[Ints]) -> Table:
    """The table in which no body fits these rows, so that their loss is constant."""
    kept = ~np.isin(table.rows, np.concatenate(rows), kind="table")
    starts = np.concatenate([[0], np.cumsum(kept)])[table.starts]
    return replace(table, starts=starts, rows=table.rows[kept], levels=table.levels[kept])


class Problem:
    """The loss on one table. Its methods take the heights of all steps [columns, 2, LEVELS], and change them."""

    def __init__(self, table: Table, allowed: Bools, penalty: Penalty, base_rate: float, fixed: Network) -> None:
        certain = [table.firing(s) for s, height in fixed.heights.items() if height == math.inf and not s.exception]
        self.table = _without_rows(table, certain) if certain else table
        self.fixed = np.minimum(self._placed(fixed), MAX_WEIGHT)
        self.allowed = allowed & (self.fixed == 0)
        strength, on_constants, cost = penalty
        extra = np.where([body.has_constant for body in table.bodies], on_constants, 1.0)[:, None, None]
        self.penalties = np.where(self.allowed, strength * extra * table.prices, np.where(self.fixed, 0, np.inf))
        self.ridges, self.leak = RIDGES * strength * max(strength - RIDGE_FROM, 0), LEAK * base_rate
        #: What any clause must add, and what each column's must.
        self.cost = (CLAUSE_COST if self.ridges.any() else CLEAN_CLAUSE_COST) + CLAUSE_COST_PER_EXAMPLE * table.examples
        self.costs = np.where(extra[:, 0, 0] > 1, max(self.cost, CONSTANT_COST), self.cost)
        self.priced = cost > 0
        if self.priced:
            self.cost, self.costs = cost, cost * table.prices[:, 0, 1]
        self.tolerance = TOLERANCE * table.examples + 1e-3
        #: A sweep or a pruning that changes the loss by less is not worth another fit.
        self.slight = 100 * self.tolerance

    def heights(self, start: Network) -> Floats:
        return np.asarray(self._placed(start) * self.allowed + self.fixed)

    def learned(self, heights: Floats) -> tuple[Ints, ...]:
        """The places of the steps that are neither flat nor fixed."""
        return np.nonzero(heights * self.allowed)

    def network(self, heights: Floats) -> Network:
        return Network(
            {
                Step(self.table.bodies[number], level, bool(exception)): _readable(heights[number, exception, level])
                for number, exception, level in np.transpose(self.learned(heights)).tolist()
            }
        )

    def raise_steps(self, heights: Floats) -> bool:
        """Raise the flat steps that would help, unless they would help too little."""
        table, raised = self.table, heights.copy()
        cells = table.starts, table.rows, table.levels
        survivals = survivals_of(*cells, heights, len(table.keys), self.leak)
        state = *cells, table.weights, table.examples, self.penalties, raised, survivals
        # A step enters on half its cost, since the others have not yet made room for it.
        gains = sweep(*state, np.arange(len(heights)), math.inf)
        gains[gains <= self.costs / 2] = 0
        order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
        gains = sweep(*state, order, self.cost / 2)
        if gains[gains > self.cost].sum() < self.slight:
            return False
        heights[:] = raised
        return True

    def settle(self, heights: Floats) -> None:
        """Optimise the steps that are not flat, and flatten those that do not pay for a clause."""
        while len(self.learned(heights)[0]):
            steps, rows, penalties, fixed = self._working_set(heights)
            weights = heights[steps]
            loss, curvatures = self._minimise(rows, weights, fixed, penalties)
            worth = curvatures * weights**2 / 2
            idle = ((worth < self.costs[steps[0]]) | (weights < MIN_WEIGHT)) & ~fixed
            if not self.ridges.any():
                # The estimate is far too low for a tall step, and here a rule of few facts would be lost by it.
                for step in np.flatnonzero(idle & (weights > TALL)).tolist():
                    worth[step] = self._loss_without(step, rows, weights, penalties) - loss
                    # The longer a body and the more facts, the more ways there are to fit a few of them by luck.
                    price = self.table.prices[steps[0][step], 0, steps[2][step]]
                    bar = self.cost * max(price - 1, 1) + math.log(self.table.examples)
                    idle[step] = worth[step] < (self.costs[steps[0][step]] if self.priced else bar)
            heights[steps] = np.where(idle, 0, weights)
            if worth[idle].sum() < 3 * self.slight:
                return

    def eliminate(self, heights: Floats) -> None:
        """Flatten each step, the dearest first, whose work the others can take over when they are fitted again."""
        steps, rows, penalties, fixed = self._working_set(heights)
        weights = heights[steps]
        loss, _ = self._minimise(rows, weights, fixed, penalties)
        for step in (step for step in np.lexsort([weights, -penalties[:, 0]]).tolist() if not fixed[step]):
            without, trial, barred = self._fit_without(step, rows, weights, fixed, penalties)
            if without < loss + (self.costs[steps[0][step]] if self.priced else self.cost):
                weights, penalties, loss = trial, barred, without
        heights[steps] = np.where((weights < MIN_WEIGHT) & ~fixed, 0, weights)

    def appraise(self, heights: Floats, few: int) -> tuple[float, Floats]:
        """Optimise the steps. Returns the loss, and what it would rise by without each of the `learned` ones.

        Up to `few` steps are each judged by a fit of the others.
        """
        steps, rows, penalties, fixed = self._working_set(heights)
        weights = heights[steps]
        loss, curvatures = self._minimise(rows, weights, fixed, penalties)
        alive = np.flatnonzero((weights >= MIN_WEIGHT) & ~fixed)
        worth = curvatures * weights**2 / 2
        for step in alive.tolist():
            if len(alive) <= few:
                worth[step] = self._fit_without(step, rows, weights, fixed, penalties)[0] - loss
            elif weights[step] > TALL:
                worth[step] = self._loss_without(step, rows, weights, penalties) - loss
        heights[steps] = np.where((weights < MIN_WEIGHT) & ~fixed, 0, weights)
        return loss, worth[alive]

    def _placed(self, network: Network) -> Floats:
        heights = np.zeros((len(self.table.bodies), 2, LEVELS))
        for step, height in network.heights.items():
            if step.body in self.table.numbers:
                heights[self.table.numbers[step.body], int(step.exception), step.level] = height
        return heights

    def _working_set(self, heights: Floats) -> tuple[tuple[Ints, ...], Rows, Floats, Bools]:
        steps = np.nonzero(heights)
        return (
            steps,
            merged_rows(self.table, heights > 0),
            np.column_stack([self.penalties[steps], self.ridges[steps[1]]]),
            self.fixed[steps] > 0,
        )

    def _loss_without(self, step: int, rows: Rows, weights: Floats, penalties: Floats) -> float:
        flat = np.where(np.arange(len(weights)) == step, 0, weights)
        return cross_entropy(rows, flat, self.leak, penalties, np.empty((len(flat), 2)))

    def _fit_without(
        self, step: int, rows: Rows, weights: Floats, fixed: Bools, penalties: Floats
    ) -> tuple[float, Floats, Floats]:
        """The loss and the weights when the others are fitted again, and the penalties that keep the step flat."""
        trial, barred = weights.copy(), penalties.copy()
        trial[step], barred[step, 0] = 0, 1e30
        return self._minimise(rows, trial, fixed, barred)[0], trial, barred

    def _minimise(self, rows: Rows, weights: Floats, fixed: Bools, penalties: Floats) -> tuple[float, Floats]:
        return minimise(rows, weights, fixed, self.leak, penalties, self.tolerance, MAX_STEPS)
