"""Where no crisp rules fit: weigh a target's candidates together, and propose more for what they get wrong."""

from collections.abc import Iterable, Sequence

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Origin, Step
from kanlp.ilp.induce.beam import information
from kanlp.ilp.induce.bits import Focus, distinct, unpack
from kanlp.ilp.induce.explore import Explorer
from kanlp.ilp.induce.graded import Graded
from kanlp.ilp.induce.language import ATOM
from kanlp.ilp.induce.pool import Candidate
from kanlp.ilp.tabulate import Table
from kanlp.ilp.trim import Weighed
from kanlp.ilp.weigh import NO_STEPS, Network, Penalty, weigh
from kanlp.kernels import Floats
from kanlp.logic.rules import Rule

#: The L1 penalty and the cost of a clause, in log-likelihood, for each two atoms' worth of description.
PENALTY = Penalty(0.05, cost=0.15)
#: The same for bodies that are already chosen, and only lack their weights.
SLIGHT = Penalty(0.02, cost=1e-3)
#: Where labels are not smoothed, the cost of a clause must keep their noise out: a base, and more for each example.
NOISE_COST, NOISE_COST_PER_EXAMPLE = 0.7, 2e-4
#: With this many examples of the rarer label, the labels count as much as their smoothed values.
PLENTY = 600
#: How many candidates are weighed at once, and in how many rounds new ones are proposed.
COLUMNS, ROUNDS = 400, 4
#: The most columns in a body that is proposed for the errors. Longer ones fit their noise.
DEPTH = 3


class Weighing:
    """A noisy-OR rewards any body that makes no mistake, however lucky. So few examples are smoothed first."""

    def __init__(self, explorer: Explorer, given: Sequence[Rule], graded: Graded | None) -> None:
        self.explorer, self.pool, self.target, self.graded = explorer, explorer.pool, explorer.target, graded
        labels = self.target.labels
        #: How far the labels themselves are trusted.
        self.trust = 1 - 1 / (1 + (min(labels.sum(), (~labels).sum()) / PLENTY) ** 3) if graded else 1.0
        self.chances = self.trust * labels + (1 - self.trust) * (graded.chances if graded else 0)
        # A table has its positives first. An example in doubt stands on both sides.
        sides = [np.flatnonzero(side > 1e-3) for side in (self.chances, 1 - self.chances)]
        self.order, self.positives = np.concatenate(sides), len(sides[0])
        self.weights = np.concatenate([self.chances[sides[0]], 1 - self.chances[sides[1]]])
        self.base_rate = float(self.target.labels.mean())
        self.bodies: dict[Body, Candidate] = {}
        heights: dict[Step, float] = {}
        for rule in given:
            if (cover := self.pool.cover(rule.conditions)) is not None:
                body = Body(rule.conditions, Origin.PRIOR)
                self.bodies[body] = Candidate(rule.conditions, Origin.PRIOR, 0, cover, 0, 0)
                step = Step(body, 1, rule.exception)
                heights[step] = heights.get(step, 0) + rule.weight
        self.fixed = Network(heights)

    def run(self, crisp: Iterable[Candidate], patience: float) -> Weighed:
        """A target that is not graded just gets weights for its crisp rules."""
        if self.graded is None:
            return self._fit(crisp, NO_STEPS, SLIGHT, exceptions=False)
        base = self.pool.add((), Origin.BASE, loose=True)
        if self.graded.alone:
            return self._fit(filter(None, [base, *self.graded.bodies]), NO_STEPS, SLIGHT, exceptions=False)
        explorer, chances, settings = self.explorer, self.chances, self.pool.language.settings
        cost = PENALTY.cost + self.trust * (NOISE_COST + NOISE_COST_PER_EXAMPLE * len(chances))
        penalty = Penalty(settings.penalty or PENALTY.strength, cost=cost)
        explorer.offer_columns(Focus.of(chances, 1 - chances))
        focus = Focus.of(chances / self.base_rate, (1 - chances) / (1 - self.base_rate))
        fitted = self._fit([*self._columns(focus, NO_STEPS), *self.graded.bodies], NO_STEPS, penalty)
        until = explorer.effort + 1.5 * patience
        for _ in range(ROUNDS if self.trust > 0.1 else 0):
            if explorer.clock.late or explorer.effort > until:
                break
            predicted = self._predictions(fitted)
            focus = Focus.of(chances * (1 - predicted), (1 - chances) * predicted)
            explorer.offer_columns(focus)
            explorer.propose(focus, DEPTH)
            if settings.exceptions:
                explorer.propose(focus.reversed(), DEPTH)
            fitted = self._fit(self._columns(focus, fitted.network), fitted.network, penalty)
        return fitted

    def _predictions(self, fitted: Weighed) -> Floats:
        predicted = np.empty(len(self.chances))
        predicted[self.order] = (fitted.network | self.fixed)(fitted.table)
        return predicted

    def _columns(self, focus: Focus, network: Network) -> list[Candidate]:
        """Those in use, the steps along directions, and those that say most about the errors."""
        candidates = sorted(self.pool.candidates.values(), key=lambda c: c.bits)
        covers = np.array([c.cover for c in candidates])
        first = distinct(covers)
        right, wrong = focus.of_sets(covers[first])
        gains = np.abs(information(right, wrong, focus.totals()))
        best = first[np.argsort(np.array([candidates[i].bits for i in first]) / ATOM - gains, kind="stable")[:COLUMNS]]
        standing = (c for c in candidates if c.origin in (Origin.BASE, Origin.DIRECTION) or c.bits <= 2 * ATOM)
        return [*(self.bodies[step.body] for step in network.heights), *standing, *(candidates[i] for i in best)]

    def _price(self, candidate: Candidate) -> float:
        if candidate.origin == Origin.DIRECTION and len(candidate.conditions) == 1:
            return 1.0
        bare = self.pool.language.domains.bare(Rule(self.target.head, candidate.conditions))
        return max(sum(map(self.pool.bits, bare)) / (2 * ATOM), 1)

    def _fit(
        self, candidates: Iterable[Candidate], start: Network, penalty: Penalty, exceptions: bool = True
    ) -> Weighed:
        chosen = {Body(c.conditions, c.origin, price=self._price(c)): c for c in candidates}
        self.bodies |= chosen
        bodies = list(dict.fromkeys([*(step.body for step in self.fixed.heights), *chosen]))
        shape = len(bodies), self.target.sides.shape[1]
        covers = np.array([self.bodies[body].cover for body in bodies], dtype=np.uint64).reshape(shape)
        column, row = np.nonzero(unpack(covers)[:, self.order])
        starts = np.searchsorted(column, np.arange(len(bodies) + 1))
        table = Table(
            bodies, self.order, self.positives, self.weights, starts, row.astype(np.int32), np.ones(len(row), np.uint8)
        )
        allowed = np.zeros((len(bodies), 2, LEVELS), dtype=np.bool_)
        settings = self.pool.language.settings
        for own, body in zip(allowed, bodies, strict=True):
            _, origin, _, _, right, wrong = self.bodies[body]
            own[0, 1] = origin != Origin.PRIOR and right >= (settings.soundness or 0) * (right + wrong)
            own[1, 1] = origin not in (Origin.PRIOR, Origin.BASE) and exceptions and settings.exceptions
        network = weigh(table, allowed, start, penalty, self.base_rate, self.explorer.clock, self.fixed)
        return Weighed(table, allowed, network, penalty, self.base_rate, self.fixed)
