"""Where no crisp rules fit: weigh a target's candidates together, and propose more for what they get wrong."""

import os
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
from kanlp.logic.clauses import Comparison, is_numeric
from kanlp.logic.rules import Rule

#: The L1 penalty and the cost of a clause, in log-likelihood, for each two atoms' worth of description.
PENALTY = Penalty(float(os.environ.get("PEN", 0.1)), cost=float(os.environ.get("COST", 0.5)))
#: The cost that makes a fit the shortest description, and the bits for a weight and for one more step on an edge.
BRIEF, WEIGHT_BITS, STEP_BITS = Penalty(0.02, cost=3.0), 3.0, 6.0
#: How many candidates are weighed at once, and in how many rounds new ones are proposed.
COLUMNS, ROUNDS = 400, int(os.environ.get("ROUNDS", 4))
#: The most columns in a body that is proposed for the errors. Longer ones fit their noise.
DEPTH = int(os.environ.get("DEPTH", 2))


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
        return self._fit(rules, NO_STEPS, BRIEF._replace(cost=1e-3), exceptions=False)

    def run(self, patience: float) -> tuple[Weighed, float]:
        """The network that should predict best, and the length of the briefest description by one."""
        explorer, labels, settings = self.explorer, self.target.labels, self.pool.language.settings
        penalty = PENALTY._replace(strength=settings.penalty or PENALTY.strength)
        focus = Focus.of(labels / self.base_rate, ~labels / (1 - self.base_rate))
        self.pool.add((), Origin.BASE)
        explorer.offer_columns(Focus.of(labels, ~labels))
        fitted = self._fit(self._columns(focus, NO_STEPS), NO_STEPS, penalty)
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
        brief = self._fit((self.bodies[step.body] for step in fitted.network.heights), fitted.network, BRIEF)
        return fitted, self._description(brief)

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

    def _fit(
        self, candidates: Iterable[Candidate], start: Network, penalty: Penalty, exceptions: bool = True
    ) -> Weighed:
        chosen = {Body(c.conditions, c.origin, price=max(c.bits - ATOM, ATOM) / (2 * ATOM)): c for c in candidates}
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

    def _description(self, fitted: Weighed) -> float:
        predicted = self.predictions(fitted).clip(0.5 / len(self.order), 1 - 0.5 / len(self.order))
        total, edges = -float(np.log2(np.where(self.target.labels, predicted, 1 - predicted)).sum()), set()
        for step in fitted.network.heights:
            # Steps of one edge differ only in a threshold or a count.
            edge = tuple(
                x.left if is_numeric(x) and isinstance(x, Comparison) else x
                for c in step.conditions
                for x in c.literals
            )
            total += WEIGHT_BITS + (STEP_BITS if edge in edges else self.bodies[step.body].bits)
            edges.add(edge)
        return total
