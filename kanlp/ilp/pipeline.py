"""The five steps for one target: propose, tabulate, rule matrix, filter, weigh.

They run in rounds. Each round starts from the last one's network and ends with a whole set of rules,
so learning can stop after any of them.
"""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Origin, Shape, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions, conjoin_bodies, conjoin_literals, literals_over
from kanlp.ilp.crisp import crisp_cover
from kanlp.ilp.dropped import Drops, record_drops
from kanlp.ilp.filters import Scored, allowed_steps, best_forms, counts_of, distinct, score
from kanlp.ilp.findings import Finding, record_of
from kanlp.ilp.fits import Fit, Recorder
from kanlp.ilp.fixed import Fixed
from kanlp.ilp.matrix import MAX_COLUMNS
from kanlp.ilp.newcomers import NEWCOMER_PENALTY, peers_of_newcomers
from kanlp.ilp.propose.evidence import Evidence, best_of, merit
from kanlp.ilp.propose.stages import LENGTHS
from kanlp.ilp.shift import is_link
from kanlp.ilp.study import Site
from kanlp.ilp.tabulate import Table, tabulate
from kanlp.ilp.task import Task
from kanlp.ilp.trim import Weighed
from kanlp.ilp.views import as_if_new, as_newcomers, with_a_fact_missing
from kanlp.ilp.weigh import RIDGE_FROM, Network, Penalty, weigh
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.join import TooLarge
from kanlp.logic.rules import Rule

#: A round for each stage of proposals, and one for what the rule matrix made of them.
ROUNDS = len(LENGTHS) + 1
#: Bodies without weight get another chance in later rounds, while their cells number this many at most.
SPARE_CELLS, SPARE_CELLS_PER_EXAMPLE = 300_000, 20
#: From this many facts on, a crisp cover is taken for the truth about a target, and not for luck.
COMPLETE = 20
#: Screening weighs at this penalty, and passes any body that fits at most so many atoms for each example.
SCREEN_PENALTY, CHEAP = Penalty(1.0), 1
#: Bodies are scored so many at a time. Once their cells have used the budget, only those with this share of it stay.
BATCH, NARROW = 16, 1e-4

#: `map`, or its like on several cores. Joins take the most time, and one target may have most of them.
Spread = Callable[[Callable[[Body], Scored | None], Sequence[Body]], Iterable[Scored | None]]


@dataclass(frozen=True)
class Draft:
    """What one round hands to the next."""

    fits: Mapping[Penalty, Fit]
    evidence: Evidence | None = None
    spare: Sequence[Body] = ()
    matrices: tuple[Conjunctions, ...] = ()
    #: A few rules that explain every fact, with the given ones, if there are such.
    crisp: Sequence[Finding] | None = None
    #: The scores that take little room, for the next round to reuse.
    scores: Mapping[Body, Scored] = field(default_factory=dict)
    drops: Drops = field(default_factory=dict)


@dataclass(frozen=True)
class Pipeline:
    """One round of one target."""

    site: Site
    task: Task
    fixed: Fixed
    #: The keys of the held-out facts on which the fits are judged.
    held_out: Ints
    clock: Clock
    spread: Spread

    def improve(self, draft: Draft, number: int, penalties: Sequence[Penalty]) -> Draft:
        """Round `number`. The search follows the first penalty, and the others are fitted beside it."""
        self.clock.check()
        task, fixed, settings = self.task, self.fixed, self.site.settings
        proposer = self.site.proposer(task.barred)
        random = self.site.random(task.predicate, number)
        last, matrices = draft.fits[penalties[0]], draft.matrices if number else ()
        if self._wants_literal_matrix(number):
            found = conjoin_literals(task, proposer.chains, settings.rule_filter, random, self.clock)
            matrices += (found,) if found else ()
        standing = proposer.standing(task)
        best = list(dict.fromkeys(step.body for step in last.findings if not step.exception))
        new = proposer.new(task, number, draft.evidence or Evidence.none(task), best, random)
        if new and (sample := self.site.screen(task)):
            new = self._screened(sample, new, standing, last.network)
        bodies = [
            *(step.body for step in last.findings),
            *standing,
            *draft.spare,
            *new,
            *(body for matrix in matrices for body in matrix.bodies),
        ]
        columns, allowed, drops = self._filter(task, self._scored(task, bodies, draft.scores), draft.drops)
        links = {i: column.body for i, column in enumerate(columns) if self._shunned and is_link(column.body)}
        allowed[list(links)] = False
        # What holds in a sample need not always hold.
        cover = None if task.sample or links else crisp_cover(task, columns, self.site.targets, fixed.certain)
        # If nothing is missing from this target, weighing would only share out these rules among their likes.
        complete = number == ROUNDS - 1 and len(task.rows) >= COMPLETE and not len(self.held_out) and cover is not None
        if complete:
            columns = cover or []
            allowed = np.zeros((len(columns), 2, LEVELS), dtype=np.bool_)
            allowed[:, 0, 1] = True
        table, fits = self._weigh(columns, allowed, list(links.values()), last, penalties, complete)
        if last.findings and self.clock.late:
            return draft  # A fit that was cut short may be worse than the one before it.

        last = fits[penalties[0]]
        predicted = (last.network | fixed.network)(table)
        if settings.matrix and number == len(LENGTHS) - 1:
            steps = _matrix_columns(task, columns, last)
            found = conjoin_bodies(task, table, steps, predicted, settings.rule_filter, random, self.clock)
            matrices += (found,) if found else ()
        crisp = [
            Finding(Rule(task.head, c.body.conditions), c.body.origin, record_of(task, c, 1, False))
            for c in cover or []
        ]
        spare = [*(column.body for column in cover or []), *_runners_up(task, columns, last)]
        staying = {*spare, *standing, *(step.body for step in last.findings)}
        scores = _smallest([c for c in columns if c.body in staying], self.site.budget.kept * len(task.rows))
        evidence = Evidence.of(task, table, predicted, random)
        return Draft(fits, evidence, spare, matrices, None if cover is None else crisp, scores, drops)

    def _weigh(
        self,
        columns: list[Scored],
        allowed: Bools,
        links: list[Body],
        last: Fit,
        penalties: Sequence[Penalty],
        complete: bool,
    ) -> tuple[Table, dict[Penalty, Fit]]:
        """The table on which the next proposals are judged, and a fit for each penalty."""
        task, fixed, settings = self.task, self.fixed, self.site.settings
        every = [*columns, *fixed.columns.values()]
        allowed = np.pad(fixed.without_repeats(columns, allowed), [(0, len(fixed.columns)), (0, 0), (0, 0)])
        seed = zlib.crc32(str(settings.seed).encode())
        table = tabulate(task, every, seed, self.clock, self.held_out)
        training = with_a_fact_missing(task, table, seed)
        recorder = Recorder(table, columns, fixed.network, self.held_out, links, self._shunned)
        peers = {} if complete else peers_of_newcomers(task)
        if peers:
            table = training = as_newcomers(task, training, peers, seed)
        fits: dict[Penalty, Fit] = {}
        for penalty in penalties:
            start = fits[min(fits, key=lambda done: abs(np.log(done.strength / penalty.strength)))] if fits else last
            strength = min(penalty.strength, RIDGE_FROM) if complete else penalty.strength
            if peers and not settings.penalty:
                strength = max(strength, NEWCOMER_PENALTY)
            seen = training if strength > RIDGE_FROM or complete or peers else as_if_new(task, training, every, seed)
            rate, applied = task.base_rate, penalty._replace(strength=strength)
            network = weigh(seen, allowed, start.network, applied, rate, self.clock, fixed.network)
            fits[penalty] = recorder.fit(task, network)
            if settings.max_rules:
                weighed = Weighed(seen, allowed, network, applied, rate, fixed.network)
                fits[penalty] = replace(fits[penalty], trimming=(weighed, recorder))
        return table, fits

    @cached_property
    def _shunned(self) -> float:
        """The height of the exceptions that `shift` asks for. They are not written if they cannot spare given rules."""
        return 0.0 if self.fixed.sparing is None else self.site.shunned.get(self.task.predicate, 0.0)

    def _screened(self, sample: Task, new: list[Body], standing: list[Body], network: Network) -> list[Body]:
        """The new bodies, less the costly ones that get no weight on a sample."""

        def is_general(body: Body) -> bool:
            return body.origin is not Origin.CONSTANT

        tried = [*(step.body for step in network.heights), *standing, *new]
        scores = self._scored(sample, list(filter(is_general, tried)), {})
        sizes = {body: column.n_b[1] for body, column in scores.items() if column}
        columns, allowed, _ = self._filter(sample, scores, {})
        table = tabulate(sample, columns, 0, self.clock, sample.examples.keys[:0])
        weighed = weigh(table, allowed, network, SCREEN_PENALTY, sample.base_rate, self.clock)
        passed = {step.body for step in weighed.heights}
        cheap = CHEAP * len(sample.rows)
        return [body for body in new if body in passed or not is_general(body) or sizes.get(body, math.inf) <= cheap]

    def _wants_literal_matrix(self, number: int) -> bool:
        """Alone it starts afresh in each round. Beside proposals it runs once, if all literals fit in it."""
        settings = self.site.settings
        if not settings.matrix or number >= len(LENGTHS):
            return False
        return not settings.proposals or (number == 1 and len(literals_over(self.task)) <= MAX_COLUMNS)

    def _scored(self, task: Task, bodies: list[Body], known: Mapping[Body, Scored]) -> dict[Body, Scored | None]:
        """None for a body whose join is too large. The task is the target's, or a sample of it."""

        def scored(body: Body) -> Scored | None:
            self.clock.check()
            try:
                return known.get(body) or score(task, body)
            except TooLarge:
                return None

        bodies = distinct(body for body in bodies if task.may_learn(body.conditions))
        scores: list[Scored | None] = []
        room = self.site.budget.cells
        for start in range(0, len(bodies), BATCH):
            for column in self.spread(scored, bodies[start : start + BATCH]):
                cells = len(column.others[0]) if column and column.others else 0
                fits = cells <= max(room, NARROW * self.site.budget.cells)
                scores.append(column if fits else None)
                room -= cells * fits
        return dict(zip(bodies, scores, strict=True))

    def _filter(
        self, task: Task, scores: Mapping[Body, Scored | None], earlier: Drops
    ) -> tuple[list[Scored], Bools, Drops]:
        fitting = [c for c in scores.values() if c and c.n_b[1]]
        columns = best_forms(task, fitting)
        heavy = (body for body, found in scores.items() if found is None)
        settings = self.site.settings
        bar = task.base_rate if settings.soundness is None else settings.soundness
        drops = record_drops(task, earlier, heavy, fitting, {c.body.conditions for c in columns}, bar)
        allowed = allowed_steps(task, columns, settings)
        kept = allowed.any(axis=(1, 2))
        return [columns[i] for i in np.flatnonzero(kept)], allowed[kept], drops


def _smallest(columns: list[Scored], room: int) -> dict[Body, Scored]:
    sizes = np.array([len(c.examples[0]) + (len(c.others[0]) if c.others else 0) for c in columns], dtype=np.int64)
    order = np.argsort(sizes, kind="stable")
    return {columns[i].body: columns[i] for i in order[sizes[order].cumsum() <= room].tolist()}


def _merits(task: Task, columns: list[Scored]) -> Floats:
    n_r, n_b = counts_of(columns)
    return merit(n_r[:, 1], n_b[:, 1], task.base_rate)


def _runners_up(task: Task, columns: list[Scored], fit: Fit) -> list[Body]:
    """The best of the bodies without weight. One may gain it later, or be half of a conjunction."""
    weighted = {step.body for step in fit.findings}
    idle = [c for c in columns if c.others is not None and c.body not in weighted and len(c.body.conditions) == 1]
    room = SPARE_CELLS + SPARE_CELLS_PER_EXAMPLE * len(task.rows)
    spare = []
    for column in (idle[i] for i in np.argsort(-_merits(task, idle), kind="stable")):
        if (cells := int(column.n_b[1]) + len(task.grid.rows) // 2) <= room:
            spare.append(column.body)
            room -= cells
    return spare


def _matrix_columns(task: Task, columns: list[Scored], fit: Fit) -> list[Step]:
    """The most useful rules, and the bodies that stand out most on their own."""
    half = MAX_COLUMNS // 2
    plain = [c for c in columns if len(c.body.conditions) == 1 and c.body.shape is not Shape.FALLING]
    useful = [step for step in fit.findings if not step.exception and len(step.body.conditions) == 1]
    alone = [Step(plain[i].body, 1, False) for i in best_of(_merits(task, plain), half).tolist()]
    return list(dict.fromkeys([*useful[:half], *alone]))
