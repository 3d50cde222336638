"""Where no crisp rules fit: weigh a target's candidates together, and propose more for what they get wrong."""

from collections.abc import Iterable, Sequence

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Origin, Step
from kanlp.ilp.induce.beam import information
from kanlp.ilp.induce.bits import Focus, fingerprints, unpack
from kanlp.ilp.induce.explore import Explorer
from kanlp.ilp.induce.language import ATOM
from kanlp.ilp.induce.pool import Candidate
from kanlp.ilp.tabulate import Table
from kanlp.ilp.trim import Weighed
from kanlp.ilp.weigh import NO_STEPS, Network, Penalty, weigh
from kanlp.kernels import Floats
from kanlp.logic.rules import Rule

#: The L1 penalty and the cost of a clause, in log-likelihood, for each two atoms' worth of description.
PENALTY = Penalty(0.2, cost=0.3)
GROWTH = 2.0
#: How many candidates are weighed at once, and in how many rounds new ones are proposed.
COLUMNS, ROUNDS = 400, 0
#: The most columns in a body that is proposed for the errors. Longer ones fit their noise.
DEPTH = 2


class Weighing:
    def __init__(self, explorer: Explorer, given: Sequence[Rule]) -> None:
        self.explorer, self.pool, self.target = explorer, explorer.pool, explorer.target
        self.order = np.argsort(~self.target.labels, kind="stable")  # A table has its positives first.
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

    def of_rules(self, rules: Iterable[Candidate]) -> Weighed:
        """Weights for just these."""
        return self._fit(rules, NO_STEPS, Penalty(0.02, cost=1e-3), exceptions=False)

    def run(self, patience: float) -> Weighed:

        explorer, labels, settings = self.explorer, self.target.labels, self.pool.language.settings
        penalty = PENALTY._replace(strength=settings.penalty or PENALTY.strength)
        focus = Focus.of(labels / self.base_rate, ~labels / (1 - self.base_rate))
        self.pool.add((), Origin.BASE)
        explorer.offer_columns(Focus.of(labels, ~labels))
        start = NO_STEPS
        fitted = self._fit(self._columns(focus, start), start, penalty)
        until = explorer.effort + 1.5 * patience
        for _ in range(ROUNDS):
            if explorer.clock.late or explorer.effort > until:
                break
            predicted = self.predictions(fitted)
            focus = Focus.of(labels * (1 - predicted), ~labels * predicted)
            explorer.offer_columns(focus)
            explorer.propose(focus, DEPTH)
            if settings.exceptions:
                explorer.propose(focus.reversed(), DEPTH)
            fitted = self._fit(self._columns(focus, fitted.network), fitted.network, penalty)
        return fitted

    def predictions(self, fitted: Weighed) -> Floats:
        return (fitted.network | self.fixed)(fitted.table)[np.argsort(self.order)]

    def _columns(self, focus: Focus, network: Network) -> list[Candidate]:
        """Those in use, the steps along directions, and those that say most about the errors."""
        candidates = sorted(self.pool.candidates.values(), key=lambda c: c.bits)
        covers = np.array([c.cover for c in candidates])
        first = np.sort(np.unique(fingerprints(covers), return_index=True)[1])
        gains = np.abs(information(*focus.of_sets(covers[first]), focus.totals()))
        best = first[np.argsort(np.array([candidates[i].bits for i in first]) / 6 - gains, kind="stable")[:COLUMNS]]
        standing = (c for c in candidates if c.origin in (Origin.BASE, Origin.DIRECTION) or c.bits <= 2 * ATOM)
        return [*(self.bodies[step.body] for step in network.heights), *standing, *(candidates[i] for i in best)]

    def _price(self, candidate: Candidate) -> float:
        """A long body is the pick of many more, so its price grows faster than its length."""
        if candidate.origin == Origin.DIRECTION and len(candidate.conditions) == 1:
            return 1.0
        bare = self.pool.language.domains.bare(Rule(self.target.head, candidate.conditions))
        return float((max(sum(map(self.pool.bits, bare)), 2 * ATOM) / (2 * ATOM)) ** GROWTH)

    def _fit(
        self, candidates: Iterable[Candidate], start: Network, penalty: Penalty, exceptions: bool = True
    ) -> Weighed:
        chosen = {Body(c.conditions, c.origin, price=self._price(c)): c for c in candidates}
        self.bodies |= chosen
        bodies = list(dict.fromkeys([*(step.body for step in self.fixed.heights), *chosen]))
        count = len(self.order)
        covers = np.array([self.bodies[body].cover for body in bodies], dtype=np.uint64).reshape(
            len(bodies), -(-count // 64)
        )
        column, row = np.nonzero(unpack(covers, count)[:, self.order])
        starts = np.searchsorted(column, np.arange(len(bodies) + 1))
        positives = int(self.target.labels.sum())
        table = Table(
            bodies, self.order, positives, np.ones(count), starts, row.astype(np.int32), np.ones(len(row), np.uint8)
        )
        allowed = np.zeros((len(bodies), 2, LEVELS), dtype=np.bool_)
        settings = self.pool.language.settings
        for own, body in zip(allowed, bodies, strict=True):
            _, origin, _, _, right, wrong = self.bodies[body]
            own[0, 1] = origin != Origin.PRIOR and right >= (settings.soundness or 0) * (right + wrong)
            own[1, 1] = origin not in (Origin.PRIOR, Origin.BASE) and exceptions and settings.exceptions
        network = weigh(table, allowed, start, penalty, self.base_rate, self.explorer.clock, self.fixed)
        return Weighed(table, allowed, network, penalty, self.base_rate, self.fixed)
