"""Propose bodies for a target: grow tables where they promise most, and search each for what is still unexplained."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.induce.beam import Beam, Found, Shared, information
from kanlp.ilp.induce.bits import Focus, size, unpack
from kanlp.ilp.induce.directions import direction_bodies
from kanlp.ilp.induce.extras import chain_bodies, count_conditions, matrix_bodies, step_bodies
from kanlp.ilp.induce.forms import conditions_of, in_order, solved
from kanlp.ilp.induce.language import ATOM
from kanlp.ilp.induce.pool import Candidate, Pool
from kanlp.ilp.induce.substitutions import Substitutions
from kanlp.ilp.induce.values import add_value_columns
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Literal, Predicate
from kanlp.logic.join import TooLarge
from kanlp.logic.rules import Condition, Conditions

#: Tables hold at most this many examples. Proposals are then scored on all.
SAMPLE = 2500
#: The beam's width in the most promising tables, how many those are, and its width in the others.
WIDE, LEADERS, NARROW = 24, 4, 4
#: The most columns in one conjunction. With what they need, a body may be twice as long.
DEPTH = 7
#: How many conditions from other tables are columns of the first table, and of each other one.
SHARED_AT_ROOT, SHARED = 400, 16
#: How many bodies of all tables are scored exactly for each aim, and how many of those are then improved.
SCORED, IMPROVED = 12, 2
#: How many single columns of the first table are offered for weighing at a time.
OFFERED = 60
#: How many columns of the first table count as its simplest, and of each of the next few.
SIMPLEST_AT_ROOT, SIMPLEST = 240, 40


@dataclass
class _Node:
    beam: Beam
    #: How many atoms that add rows it took to get here.
    depth: float
    #: The best saving found in it, as a share of the best of all tables.
    merit: float = 1.0


class Explorer:
    """With `required`, each body that it proposes reads one of those predicates."""

    def __init__(
        self, pool: Pool, random: np.random.Generator, clock: Clock, required: frozenset[Predicate] = frozenset()
    ) -> None:
        self.pool, self.random, self.clock, self.required = pool, random, clock, required
        self.language, self.target = pool.language, pool.target
        self.spent = 0.0
        self.nodes: list[_Node] = []
        #: The first rule matrix that was trained.
        self.matrix: Conjunctions | None = None
        self._tried: set[tuple[Literal, ...]] = set()
        self.examples = self._sample(np.zeros(len(self.target.rows), dtype=np.bool_))
        self._build((), 0)

    @property
    def effort(self) -> float:
        """The work so far, in about seconds. It is counted and not timed, so that one seed gives one program."""
        beams = [node.beam for node in self.nodes]
        searching = sum(2e-10 * beam.words + 1.2e-7 * beam.scored + 3e-4 * beam.levels for beam in beams)
        scoring = len(self.pool.covers) * (1.5e-4 + 4e-8 * len(self.target.rows)) + 1e-4 * len(self.pool.candidates)
        return self.spent + searching + scoring

    def resample(self, hard: Bools) -> None:
        """Build the best tables anew, if they hold few of these examples."""
        if np.count_nonzero(hard[self.examples]) >= min(int(hard.sum()), SAMPLE // 10) / 2:
            return
        before = self.effort
        nodes = [self.nodes[0], *sorted(self.nodes[1:], key=lambda node: -node.merit)[: 2 * LEADERS]]
        self.examples, self.nodes, self._tried = self._sample(hard), [], set()
        self.spent += before - self.effort
        for node in nodes:
            self._build(node.beam.table.body, node.depth)

    def grow(self, focus: Focus, effort: float) -> bool:
        """Build more tables for about this much work. False if there are none left to build."""
        until, count = self.effort + effort, len(self.nodes)
        queue = [entry for node in self.nodes for entry in self._branches(node, focus)]
        while queue and self.effort < until and not self.clock.late:
            queue.sort(key=lambda entry: -entry[0])
            _, node, number = queue.pop()
            table = node.beam.table
            branch = table.branches[number]
            if child := self._build((*table.literals([], branch.needs), branch.atom), node.depth + 1):
                child.merit = node.merit
                queue += self._branches(child, focus)
                until -= 2e-10 * child.beam.sets.size * NARROW * DEPTH  # It will have to be searched, too.
        return len(self.nodes) > count

    def propose(self, focus: Focus, depth: int = DEPTH, refine: bool = False) -> list[Candidate]:
        """Search all tables. With `refine`, the best imperfect body becomes a table of its own."""
        settings = self.language.settings
        if not focus.totals(self.examples)[0]:
            return []
        found: list[Candidate | None] = []
        if settings.proposals:
            found += self._search(self.nodes, focus, depth, refine)
            if len(self.nodes) > 1:  # The first table now has the others' conditions to conjoin.
                found += self._search(self.nodes[:1], focus, depth, False)
        for node in (self.nodes[:1] if settings.proposals else self.nodes) if settings.matrix else ():
            shared = self._shared(focus, SHARED)
            bodies, matrix = matrix_bodies(node.beam, focus, shared, self.required, self.random, self.clock)
            found += [self.pool.add(body, Origin.MATRIX) for body in bodies]
            self.matrix = self.matrix or matrix
            self.spent += 0.01
        return [candidate for candidate in found if candidate]

    def survey(self, focus: Focus) -> None:
        """Propose what no beam finds: chains in bulk, counts, and steps along a direction."""
        if not self.language.settings.proposals:
            return
        steps = step_bodies(self.language, self.target, focus, self.required)
        for body in (*chain_bodies(self.language, self.target, focus, self.random), *steps):
            self.pool.add(body, Origin.CHAIN)
        if self.required:
            return
        for node in self.nodes[1 : 1 + LEADERS] if self.language.settings.counts else ():
            for condition in count_conditions(node.beam, focus):
                self.pool.add((condition,), Origin.COUNT)
        for body in direction_bodies(self.nodes[0].beam.table, focus):
            self.pool.add(body, Origin.DIRECTION)

    def offer_columns(self, focus: Focus) -> None:
        """Propose the single columns that tell most, for the target or against it."""
        for node in sorted(self.nodes, key=lambda node: (node is not self.nodes[0], -node.merit))[:LEADERS]:
            beam, table = node.beam, node.beam.table
            right, wrong = focus.of_rows(table.blocks, beam.sets)
            gains = np.abs(information(right, wrong, focus.totals(table.examples)))
            order = np.argsort(beam.lengths / ATOM - gains, kind="stable")
            for i in order[: OFFERED // (4 if table.body else 1)].tolist():
                self.pool.add(conditions_of(self.target.head, table.literals([beam.columns[i]])), Origin.BEAM)

    def simplest(self) -> list[Candidate]:
        """The shortest columns of the first tables, chosen without a look at the labels."""
        found = (
            self.pool.add(conditions_of(self.target.head, beam.table.literals([column])), Origin.BEAM)
            for beam in (node.beam for node in self.nodes[:LEADERS])
            for column in beam.columns[: SIMPLEST if beam.table.body else SIMPLEST_AT_ROOT]
        )
        return list({candidate.cover.tobytes(): candidate for candidate in reversed([*found]) if candidate}.values())

    def _search(self, nodes: list[_Node], focus: Focus, depth: int, refine: bool) -> list[Candidate | None]:
        leaders = sorted(nodes, key=lambda node: -node.merit)[:LEADERS]
        shared, everywhere = self._shared(focus, SHARED_AT_ROOT), self._shared(focus, SHARED)
        found: list[tuple[Found, _Node]] = []
        bar, savings = (-math.inf, 0.0), []
        for node in nodes:
            if self.clock.late and found:
                break
            table = node.beam.table
            # A table of fewer examples is scaled up to compete, but its luck sets no bar for the others.
            scale = len(self.examples) / len(table.examples)
            own = node.beam.search(
                focus._replace(unit=focus.unit * scale),
                everywhere if table.body else shared,
                WIDE if node in leaders or not table.body else NARROW,
                depth,
                bar,
                self.required,
            )
            found += [(body, node) for body in own]
            savings.append(max((body.saving + body.bits / 2 for body in own), default=0))
            if scale == 1 and own:
                bar = max(bar[0], *(body.saving for body in own)), max(bar[1], *(body.flawless for body in own))
        for node, saving in zip(nodes, savings if len(nodes) > 1 else [], strict=False):
            node.merit = max(saving, 0) / max(*savings, 1)
        scored = []
        for aim in (lambda f: -f[0].saving, lambda f: (-f[0].flawless, f[0].bits)):
            best = sorted(found, key=aim)[:SCORED]
            own_scored = [self.pool.add(self._conditions(node, body), Origin.BEAM) for body, node in best]
            for candidate in filter(None, own_scored[:IMPROVED]):
                self.pool.improve(candidate, focus)
            scored += own_scored
        imperfect = [(body, node) for body, node in found if not body.flawless and body.columns]
        for body, node in sorted(imperfect, key=lambda f: -f[0].saving)[: refine * 2]:
            if node.beam.table.branches:
                self._build(tuple(node.beam.table.literals(body.columns)), node.depth / 2)
        return scored

    def _conditions(self, node: _Node, body: Found) -> Conditions | None:
        own = conditions_of(self.target.head, node.beam.table.literals(body.columns))
        return None if own is None else own + body.conditions

    def _shared(self, focus: Focus, count: int) -> Shared:
        """The conditions, and the denials of them, that tell most."""
        pool = self.pool
        known = [condition for condition, cover in pool.covers.items() if cover is not None]
        if self.language.settings.exceptions:
            plain = (c for c in known if c.is_plain and self.language.is_stated(c))
            known = list(dict.fromkeys([*known, *(Condition(c.literals, 0, 1) for c in plain)]))
        if not known:
            return Shared([], np.empty(0), np.empty((0, len(self.target.rows)), dtype=np.bool_))
        covers, bits = np.array([pool.cover((c,)) for c in known]), np.array(list(map(pool.bits, known)))
        right, wrong = focus.of_sets(covers)
        best = np.argsort(bits - information(right, wrong, focus.totals()) + 1e9 * (right == 0), kind="stable")[:count]
        return Shared([known[i] for i in best], bits[best], unpack(covers[best], len(self.target.rows)))

    def _branches(self, node: _Node, focus: Focus) -> Iterator[tuple[float, _Node, int]]:
        """Each way to go on from a table, with how far back in the queue it belongs."""
        table = node.beam.table
        totals = focus.totals(table.examples)
        if not table.branches or not totals[0]:
            return
        right, wrong = focus.of_rows(table.blocks, np.array([branch.rows for branch in table.branches]))
        perfect = max(float(information(totals[0], 0 * totals[1], totals)), 1)
        telling = np.abs(information(right, wrong, totals)) / perfect
        rows = int(size(table.rows)) / len(table.examples)
        for number, branch in enumerate(table.branches):
            if right[number]:
                place = node.depth + branch.needs.bit_count() / 2 + math.log2(max(rows, 1) * branch.fan_out) / 2
                place -= math.log2(right[number] / totals[0]) + 3 * telling[number] + node.merit
                yield place - 2 * (branch.atom.predicate in self.required), node, number

    def _build(self, body: tuple[Literal, ...], depth: float) -> _Node | None:
        ordered = in_order(self.target.head, solved(self.target.head, list(body)))
        if ordered is None or ordered in self._tried:
            return None
        self._tried.add(ordered)
        self.spent += 1e-3
        with suppress(TooLarge):
            table = Substitutions(self.language, self.target, ordered, self.examples)
            if table.values.size:
                add_value_columns(table)
                self.spent += (
                    2e-4 * table.joins + 3e-8 * table.look_ups + len(table.sets) * (1e-5 + 4e-8 * len(table.rows))
                )
                self.nodes.append(_Node(Beam(table), depth))
                return self.nodes[-1]
        return None

    def _sample(self, hard: Bools) -> Ints:
        """Half of each label where there are so many, of which half are hard ones, in random order."""
        labels, lots = self.target.labels, self.random.random(len(self.target.rows))
        for side in (labels, ~labels):
            first = np.flatnonzero(side & hard)
            lots[first[np.argsort(lots[first])[: SAMPLE // 4]]] = 0
            own = np.flatnonzero(side)
            lots[own] = np.argsort(np.argsort(lots[own], kind="stable"))
        return self.random.permutation(np.argsort(lots, kind="stable")[:SAMPLE])
