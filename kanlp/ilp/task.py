"""One target predicate and its examples. An example never counts as evidence for itself."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from kanlp.ilp.budget import Budget
from kanlp.ilp.types import Types
from kanlp.kernels import Bools, Ints
from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Literal, Predicate, Term, Variable, atoms_of
from kanlp.logic.grid import CACHED_CELLS, Frame, Grid
from kanlp.logic.rules import A, Condition, Rule, X, Y, head_constants, head_of, head_variables, reads
from kanlp.logic.store import Store

#: A body whose join takes more steps than this for each fact, plus the spare ones, passes hubs and is dropped.
JOIN_STEPS, SPARE_JOIN_STEPS = 300, 10_000_000
#: The same for each example of a sample.
SAMPLE_JOIN_STEPS = 1000


class World:
    """The facts that all targets share, with their types and their cached joins."""

    def __init__(
        self,
        facts: Store,
        types: Types,
        store: Store | None = None,
        derived: Mapping[Predicate, Ints] | None = None,
        budget: Budget | None = None,
    ) -> None:
        """`store` holds all that a user's rules read. Without it, bodies are the learner's, and their joins limited.

        `derived` relations count as facts.
        """
        self.occurrences = facts.occurrences()
        facts = facts.with_relations(derived) if derived else facts
        self.facts, self.types = facts, types
        self.store = types.added_to(facts) if store is None else store
        work = JOIN_STEPS * len(facts) + SPARE_JOIN_STEPS if store is None else join.UNLIMITED
        limits = (min(work, budget.cells), budget.cached) if budget else (work, CACHED_CELLS)
        self.grids = {1: Grid(self.store, (), join.NO_SEEDS, X, *limits), 2: Grid(self.store, (X,), None, Y, *limits)}
        self._members: dict[str, Ints] = {}

    def members(self, kind: str) -> Ints:
        if kind not in self._members:
            self._members[kind] = self.types.members(kind, self.facts)
        return self._members[kind]


class Task:
    """The atoms of a unary or binary target. An atom's key is `x * names + y`, or `y` alone."""

    def __init__(
        self,
        world: World,
        predicate: Predicate,
        barred: frozenset[Predicate] = frozenset(),
        sample: Mapping[int, Bools] | None = None,
    ) -> None:
        """No learned body may read what is `barred`.

        With a `sample`, the task's atoms are only those of some names. Bodies still read all facts.
        """
        self.barred, self.sample = barred, sample or {}
        self.world, self.predicate, self.head = world, predicate, head_of(*predicate)
        self.variables = head_variables(predicate[1])
        self.store, self.grid = world.store, world.grids[predicate[1]]
        self.rows = self.within(world.facts.rows(predicate))
        #: The share of the target's facts that are examples.
        self.share = len(self.rows) / len(world.facts.rows(predicate)) if sample else 1.0
        if sample:
            sides = {position - predicate[1] + 2: names for position, names in sample.items()}
            self.grid = self.grid.part(sides, SAMPLE_JOIN_STEPS * len(self.rows) + SPARE_JOIN_STEPS)
        self.examples = Frame(self.grid, self.keys(self.rows))
        self.types = [world.types.at(predicate, i) for i in range(predicate[1])]

    def within(self, rows: Ints) -> Ints:
        """The atoms that are in the sample."""
        for position, names in self.sample.items():
            rows = rows[names[rows[:, position]]]
        return rows

    def keys(self, rows: Ints) -> Ints:
        return np.asarray(rows[:, -1] + rows[:, :-1].sum(axis=1, dtype=np.int64) * self.grid.width)

    @cached_property
    def domains(self) -> tuple[Ints, Ints]:
        """The grid's rows and names that have the types of the target's arguments."""
        members = [self.world.members(name) for name in self.types]
        *rows, names = (own[self.sample[i][own]] if i in self.sample else own for i, own in enumerate(members))
        return rows[0] if rows else np.zeros(1, dtype=np.int64), names

    @cached_property
    def base_rate(self) -> float:
        return len(self.rows) / (len(self.domains[0]) * len(self.domains[1]))

    @cached_property
    def _mentioned_elsewhere(self) -> Bools:
        """Without its example, a name that stands nowhere else would not even have a type."""
        own = (self.rows[:, :, None] == self.rows[:, None, :]).sum(axis=2)
        return np.asarray((self.world.occurrences[self.rows] > own).all(axis=1))

    def covered(self, conditions: Sequence[Condition], plain: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        """The examples that meet the conditions when each is hidden, and the first condition's counts.

        `plain` is the same with nothing hidden.
        """
        fixed = head_constants(conditions)
        reading = [c for c in conditions if self._may_read_example(c.literals, fixed)]
        if not reading:
            found, counts = plain
            keep = self._mentioned_elsewhere[found]
            return found[keep], counts[keep]
        found = np.flatnonzero(self._mentioned_elsewhere)
        counts = found
        for condition in sorted(conditions, key=lambda c: (c == conditions[0], c in reading)):
            if condition in reading and self._is_degree(condition.literals):
                counts = self.examples.counts(condition.literals, found) - 1  # A join would walk a hub for each fact.
            elif condition in reading:
                tally = join.tally(self.store, condition.literals, self.variables, self.rows[found], hidden=self.head)
                counts = np.zeros(len(found), dtype=np.int32)
                counts[tally.seeds] = tally.counts
            else:
                counts = self.examples.counts(condition.literals, found)
            keep = condition.holds(counts)
            found, counts = found[keep], counts[keep]
        return found, counts

    def may_learn(self, conditions: Sequence[Condition]) -> bool:
        return not self.barred or self.barred.isdisjoint(reads(Rule(self.head, tuple(conditions))))

    def reads_target(self, conditions: Sequence[Condition]) -> bool:
        return any(atom.predicate == self.predicate for c in conditions for atom in atoms_of(c.literals))

    def arguments_read(self, conditions: Sequence[Condition]) -> tuple[int, ...]:
        """The positions of the head's arguments whose own facts of the target the conditions look at."""
        own = [atom for c in conditions for atom in atoms_of(c.literals) if atom.predicate == self.predicate]
        return tuple(i for i, variable in enumerate(self.variables) if any(variable in atom.args for atom in own))

    def _is_degree(self, literals: tuple[Literal, ...]) -> bool:
        """Whether they count one argument's facts of the target, the example among them."""
        return len(self.variables) == 2 and literals in [(Atom(self.head.name, args),) for args in ((X, A), (A, Y))]

    def _may_read_example(self, literals: tuple[Literal, ...], fixed: dict[Variable, str]) -> bool:
        def apart(term: Term, variable: Variable) -> bool:
            constant = fixed.get(variable)
            if isinstance(term, str) and isinstance(constant, str):
                return term != constant
            return Comparison(term, "\\=", variable) in literals or Comparison(variable, "\\=", term) in literals

        return any(
            atom.predicate == self.predicate and not any(map(apart, atom.args, self.variables))
            for atom in atoms_of(literals)
        )
