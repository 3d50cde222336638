"""The five steps for one target: propose, tabulate, rule matrix, filter, weigh.

They run in rounds. Each round starts from the last one's network and ends with a whole set of rules,
so learning can stop after any of them.
"""

import math
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Origin, Shape, Step
from kanlp.ilp.budget import Budget
from kanlp.ilp.calibration import tally
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions, conjoin_bodies, conjoin_literals, literals_over
from kanlp.ilp.crisp import crisp_cover
from kanlp.ilp.dropped import Drops, record_drops
from kanlp.ilp.filters import Scored, allowed_steps, best_forms, counts_of, distinct, score
from kanlp.ilp.findings import Finding, by_usefulness, record_of
from kanlp.ilp.fixed import Fixed
from kanlp.ilp.holdout import POWERS, ranking_likelihoods
from kanlp.ilp.matrix import MAX_COLUMNS
from kanlp.ilp.newcomers import NEWCOMER_PENALTY, peers_of_newcomers
from kanlp.ilp.propose.evidence import Evidence, best_of, merit
from kanlp.ilp.propose.stages import LENGTHS, Proposer
from kanlp.ilp.settings import Settings
from kanlp.ilp.shift import exceptions_for_links, is_link
from kanlp.ilp.tabulate import Table, tabulate
from kanlp.ilp.task import Task
from kanlp.ilp.trim import Weighed
from kanlp.ilp.views import as_if_new, as_newcomers, with_a_fact_missing
from kanlp.ilp.weigh import RIDGE_FROM, Network, Penalty, clause_probability, weigh
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.clauses import Predicate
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
class Fit:
    """A target's network at one penalty."""

    network: Network = field(default_factory=lambda: Network({}))
    #: Its steps as clauses, most useful first.
    findings: Mapping[Step, Finding] = field(default_factory=dict)
    #: How well it ranks the held-out facts, as `ranking_likelihoods` gives it.
    held_out: Floats = field(default_factory=lambda: np.zeros((len(POWERS), 0)))
    #: How many of them, and of all unknown atoms, it puts at each level of probability.
    levels: Floats | None = None
    #: What trimming needs, and what makes a fit of its result. They hold the table, so only `--max-rules` keeps them.
    trimming: tuple[Weighed, Callable[[Task, Network], "Fit"]] | None = None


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
    settings: Settings
    proposer: Proposer
    targets: Collection[Predicate]
    clock: Clock
    spread: Spread
    budget: Budget
    #: The height of the exceptions that `shift` asks for.
    shunned: float

    def improve(
        self,
        task: Task,
        fixed: Fixed,
        draft: Draft,
        number: int,
        penalties: Sequence[Penalty],
        held_out: Ints,
        screen: Callable[[], Task | None],
    ) -> Draft:
        """Round `number`. The search follows the first penalty, and the others are fitted beside it."""
        self.clock.check()
        settings, proposer = self.settings, self.proposer
        random = np.random.default_rng([settings.seed, number, zlib.crc32(repr(task.predicate).encode())])
        last, matrices = draft.fits[penalties[0]], draft.matrices if number else ()
        if self._wants_literal_matrix(task, number):
            found = conjoin_literals(task, proposer.chains, settings.rule_filter, random, self.clock)
            matrices += (found,) if found else ()
        standing = proposer.standing(task)
        best = list(dict.fromkeys(step.body for step in last.findings if not step.exception))
        new = proposer.new(task, number, draft.evidence or Evidence.none(task), best, random)
        if new and (sample := screen()):
            new = self._screened(sample, new, standing, last.network)
        bodies = [
            *(step.body for step in last.findings),
            *standing,
            *draft.spare,
            *new,
            *(body for matrix in matrices for body in matrix.bodies),
        ]
        columns, allowed, drops = self._filter(task, self._scored(task, bodies, draft.scores), draft.drops)
        links = [number for number, column in enumerate(columns) if self.shunned and is_link(column.body)]
        allowed[links] = False
        # What holds in a sample need not always hold.
        cover = None if task.sample or links else crisp_cover(task, columns, self.targets, fixed.certain)
        # If nothing is missing from this target, weighing would only share out these rules among their likes.
        complete = number == ROUNDS - 1 and len(task.rows) >= COMPLETE and not len(held_out) and cover is not None
        if complete:
            columns = cover or []
            allowed = np.zeros((len(columns), 2, LEVELS), dtype=np.bool_)
            allowed[:, 0, 1] = True
        every = [*columns, *fixed.columns.values()]
        allowed = np.pad(fixed.without_repeats(columns, allowed), [(0, len(fixed.columns)), (0, 0), (0, 0)])
        seed = zlib.crc32(str(settings.seed).encode())
        table = tabulate(task, every, seed, self.clock, held_out)
        training = with_a_fact_missing(task, table, seed)
        fit_of = partial(_fit, table, columns, fixed.network, held_out, [columns[n].body for n in links], self.shunned)
        peers = {} if complete else peers_of_newcomers(task)
        if peers:
            # From here on, proposals too are judged by what they add for newcomers.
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
            fits[penalty] = fit_of(task, network)
            if settings.max_rules:
                weighed = Weighed(seen, allowed, network, applied, rate, fixed.network)
                fits[penalty] = replace(fits[penalty], trimming=(weighed, fit_of))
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
        scores = _smallest([c for c in columns if c.body in staying], self.budget.kept * len(task.rows))
        evidence = Evidence.of(task, table, predicted, random)
        return Draft(fits, evidence, spare, matrices, None if cover is None else crisp, scores, drops)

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

    def _wants_literal_matrix(self, task: Task, number: int) -> bool:
        """Alone it starts afresh in each round. Beside proposals it runs once, if all literals fit in it."""
        if not self.settings.matrix or number >= len(LENGTHS):
            return False
        return not self.settings.proposals or (number == 1 and len(literals_over(task)) <= MAX_COLUMNS)

    def _scored(self, task: Task, bodies: list[Body], known: Mapping[Body, Scored]) -> dict[Body, Scored | None]:
        """None for a body whose join is too large."""

        def scored(body: Body) -> Scored | None:
            self.clock.check()
            try:
                return known.get(body) or score(task, body)
            except TooLarge:
                return None

        bodies = distinct(body for body in bodies if task.may_learn(body.conditions))
        scores: list[Scored | None] = []
        room = self.budget.cells
        for start in range(0, len(bodies), BATCH):
            for column in self.spread(scored, bodies[start : start + BATCH]):
                cells = len(column.others[0]) if column and column.others else 0
                fits = cells <= max(room, NARROW * self.budget.cells)
                scores.append(column if fits else None)
                room -= cells * fits
        return dict(zip(bodies, scores, strict=True))

    def _filter(
        self, task: Task, scores: Mapping[Body, Scored | None], earlier: Drops
    ) -> tuple[list[Scored], Bools, Drops]:
        fitting = [c for c in scores.values() if c and c.n_b[1]]
        columns = best_forms(task, fitting)
        heavy = (body for body, found in scores.items() if found is None)
        bar = task.base_rate if self.settings.soundness is None else self.settings.soundness
        drops = record_drops(task, earlier, heavy, fitting, {c.body.conditions for c in columns}, bar)
        allowed = allowed_steps(task, columns, self.settings)
        kept = allowed.any(axis=(1, 2))
        return [columns[i] for i in np.flatnonzero(kept)], allowed[kept], drops


def _fit(
    table: Table,
    columns: list[Scored],
    fixed: Network,
    held_out: Ints,
    links: Sequence[Body],
    shunned: float,
    task: Task,
    learned: Network,
) -> Fit:
    network = learned | exceptions_for_links(table, links, learned(table), shunned) if links else learned
    findings = {}
    for step in by_usefulness(network, table, fixed):
        rule = Rule(task.head, step.conditions, clause_probability(network.heights[step]), step.exception)
        record = record_of(task, columns[table.numbers[step.body]], step.level, step.exception)
        proposed_as_rule = step.exception and step.body.origin is not Origin.MATRIX
        findings[step] = Finding(rule, Origin.EXCEPTION if proposed_as_rule else step.body.origin, record)
    if not len(held_out):
        return Fit(learned, findings)
    predicted = (network | fixed)(table)
    likelihoods = ranking_likelihoods(task, table, predicted, held_out)
    return Fit(learned, findings, likelihoods, tally(table, predicted, held_out))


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
