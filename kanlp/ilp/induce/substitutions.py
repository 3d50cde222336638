"""A table with the substitutions of a few atoms as rows, and every literal that could follow as a column.

An atom that gives each row at most one value for its new variables adds no rows. So such atoms are
followed several steps ahead, and a column on their values brings them along only when it is chosen.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice, product
from typing import NamedTuple

import numpy as np

from kanlp.ilp.induce.bits import Blocks, Focus, Words, pack, size, unpack
from kanlp.ilp.induce.language import ATOM, NEGATION, Language, Target
from kanlp.ilp.types import Position
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic import join
from kanlp.logic.clauses import ANONYMOUS, Atom, Literal, Negation, Predicate, Variable, variables

#: A table has at most this many rows: beyond that it takes fewer examples, but never under the least.
MAX_ROWS, LEAST_EXAMPLES = 40_000, 100
#: Looking ahead ends at this many variables of one kind, and at this many atoms for one variable.
VARIABLES_OF_A_KIND, MAX_STEPS = 14, 5
#: The most atoms that are followed. A position of few names is an attribute, and is always followed from the body.
MAX_FOLLOWED, FEW_NAMES = 1000, 64
#: The most look-ups for one table, and for one predicate in it.
LOOK_UPS, LOOK_UPS_OF_A_PREDICATE = 3_000_000, 400_000
#: A look-up is given up after so many steps for each row, plus the spare ones.
STEPS, SPARE_STEPS = 40, 2_000_000
#: An atom that multiplies the rows by more than this passes through a hub.
MAX_FAN_OUT, MAX_FAN_OUT_OF_A_VALUE = 100, 8


class Slot(NamedTuple):
    """A variable of the table. `needs` has a bit for each followed atom that it takes to give it a value."""

    variable: Variable
    position: Position
    needs: int


class Column(NamedTuple):
    literals: tuple[Literal, ...]
    needs: int
    #: The description length, but for the atoms that it needs.
    bits: float


class Branch(NamedTuple):
    """An atom that would add rows, with the set of rows that it fits."""

    atom: Atom
    needs: int
    fan_out: float
    rows: Words


class Substitutions:
    def __init__(self, language: Language, target: Target, body: tuple[Literal, ...], examples: Ints) -> None:
        """`examples` come in random order. Raises TooLarge if too few of them fit in a table."""
        self.language, self.target, self.body = language, target, body
        own = [v for v in variables(x for x in body if isinstance(x, Atom)) if v not in target.variables]
        seeds, found = self._groundings(own, examples)
        self.examples = examples[: len(examples) if len(seeds) < MAX_ROWS else seeds[-1] + 1]
        self.blocks, places = Blocks.of(examples[seeds])
        #: Each slot's name in each row, or -1.
        self.values = np.full((len(target.variables) + len(own), 64 * self.blocks.starts[-1]), -1, dtype=np.int32)
        self.values[:, places] = np.column_stack([target.rows[examples[seeds]], found]).T
        real = np.zeros(self.values.shape[1], dtype=np.bool_)
        real[places] = True
        self.rows = pack(real)
        homes = {
            term: (atom.predicate, i)
            for atom in (*reversed(body), target.head)
            if isinstance(atom, Atom)
            for i, term in enumerate(atom.args)
        }
        self.slots = [Slot(variable, homes[variable], 0) for variable in (*target.variables, *own)]
        self.followed: list[Atom] = []
        self.columns: list[Column] = []
        self.sets: list[Words] = []
        self.branches: list[Branch] = []
        self.look_ups = self.joins = 0
        self._fresh = (f".{i}" for i in count())
        done = 0
        while done < len(self.slots) and len(seeds):
            first, done = done, len(self.slots)
            self._follow([found for predicate in language.predicates for found in self._try(predicate, first)])

    def literals(self, columns: Sequence[Column], needs: int = 0) -> list[Literal]:
        """The body with these columns, and with the atoms that they need."""
        for column in columns:
            needs |= column.needs
        ahead = [atom for bit, atom in enumerate(self.followed) if needs >> bit & 1]
        return [*self.body, *ahead, *(literal for column in columns for literal in column.literals)]

    def add(self, column: Column, rows: Words) -> None:
        self.columns.append(column)
        self.sets.append(rows)

    def kind(self, slot: Slot) -> int:
        return self.language.kinds.of[slot.position]

    def in_focus(self, focus: Focus) -> tuple[Ints, Ints]:
        """The rows whose examples have some weight, and the example of each."""
        examples = self.blocks.of_bits()
        rows = np.flatnonzero(unpack(self.rows) & focus.weights[:, examples].any(axis=0))
        return rows, examples[rows]

    def numbers(self, codes: Ints) -> Floats:
        """Some of `values` as numbers, with NaN for a word and for none."""
        return np.where(codes < 0, np.nan, self.language.store.numbers[codes])

    def _groundings(self, own: list[Variable], examples: Ints) -> tuple[Ints, Ints]:
        """Those of as many examples as fit. Only the last one's can be cut short."""
        store, target = self.language.store, self.target
        parts: list[tuple[Ints, Ints]] = []
        start, room = 0, MAX_ROWS
        while start < len(examples) and room > 0:
            end = 4 * start + LEAST_EXAMPLES
            rows = target.rows[examples[start:end]]
            seeds, found = join.groundings(
                store, self.body, own, target.variables, rows, hidden=target.head, most=room, work=50 * MAX_ROWS
            )
            if len(seeds) > room and not start:
                raise join.TooLarge
            parts.append((seeds[:room] + start, found[:room]))
            start, room = end, room - len(seeds)
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def _try(self, predicate: Predicate, first: int) -> Iterator[tuple[Atom, int, Ints]]:
        """Add the predicate's atoms over some slot from `first` on. Yields those that could be followed."""
        language, arity = self.language, predicate[1]
        fitting = [
            [i for i, slot in enumerate(self.slots) if self.kind(slot) == language.kinds.of[predicate, position]]
            for position in range(arity)
        ]
        usable = [position for position in range(arity) if fitting[position]]
        width, spent = self.values.shape[1], self.look_ups
        for bound in (b for length in range(1, min(arity, 4) + 1) for b in combinations(usable, length)):
            if not self._is_worth_binding(predicate, bound):
                continue
            room = min(LOOK_UPS_OF_A_PREDICATE + spent, LOOK_UPS) - self.look_ups
            ways = (way for way in islice(product(*(fitting[p] for p in bound)), 20_000) if max(way) >= first)
            chosen = sorted(ways, key=max)[: max(4 * room // width, 0 if first else 8)]
            if predicate == self.target.predicate and (itself := tuple(range(arity))) in chosen:
                chosen.remove(itself)
            if chosen:
                yield from self._look_up(predicate, bound, np.array(chosen))

    def _is_worth_binding(self, predicate: Predicate, bound: tuple[int, ...]) -> bool:
        language = self.language
        if predicate in language.one_way and 0 not in bound:
            return False
        if len(bound) < predicate[1] or predicate[1] > 3:
            # An equation between values says the same, and looking things up by a measurement says nothing.
            if any((predicate, position) in language.kinds.measures for position in bound):
                return False
            keys = combinations(bound, len(bound) - 1) if len(bound) > 1 and predicate[1] > 3 else ()
            return all(language.fan_out(predicate, key) > 1 for key in keys)
        return True

    def _look_up(self, predicate: Predicate, bound: tuple[int, ...], ways: Ints) -> Iterator[tuple[Atom, int, Ints]]:
        """One join for all the `ways` [ways, bound] of putting slots in the bound positions."""
        language, target, width = self.language, self.target, self.values.shape[1]
        valued = np.asarray((self.values >= 0)[ways].all(axis=1))  # [ways, rows]
        way, row = np.nonzero(valued)
        seeds = self.values[ways[way], row[:, None]]
        args = tuple(Variable(f"#{position}") for position in range(predicate[1]))
        given, free = [args[p] for p in bound], [p for p in range(predicate[1]) if p not in bound]
        hidden = target.head if predicate == target.predicate else None
        if hidden:
            given, seeds = [*given, *target.variables], np.hstack([seeds, self.values[: predicate[1], row].T])
        asked = language.store, [Atom(predicate[0], args)], [args[p] for p in free], given, seeds
        try:
            hits, found = join.groundings(*asked, most=2, hidden=hidden, work=STEPS * len(seeds) + SPARE_STEPS)
        except join.TooLarge:
            self.look_ups += STEPS * len(seeds) // 4
            return
        self.look_ups += len(seeds) + valued.size // 8
        self.joins += 1
        holds: Bools = np.zeros(valued.shape, dtype=np.bool_)
        holds[way[hits], row[hits]] = True
        sets, possible = pack(holds), pack(valued)
        bounds = np.searchsorted(way[hits], np.arange(len(ways) + 1))
        single = size(sets) == np.diff(bounds)
        for n in np.flatnonzero(np.diff(bounds)).tolist():
            slots = {position: self.slots[i] for position, i in zip(bound, ways[n].tolist(), strict=True)}
            needs = 0
            for slot in slots.values():
                needs |= slot.needs
            atom = self._atom(predicate, slots, ANONYMOUS)
            self.add(Column((atom,), needs, ATOM), sets[n])
            if language.settings.exceptions and predicate not in language.derived:
                self.add(Column((Negation(atom),), needs, ATOM + NEGATION), possible[n] & ~sets[n])
            if free and single[n]:
                values = np.full((predicate[1], width), -1, dtype=np.int32)
                own = slice(bounds[n], bounds[n + 1])
                values[np.array(free)[:, None], row[hits[own]]] = found[own].T
                yield self._atom(predicate, slots, "V"), needs, values
            elif free and (fan_out := language.fan_out(predicate, bound)) <= self._widest(predicate, bound):
                self.branches.append(Branch(self._atom(predicate, slots, "V"), needs, fan_out, sets[n]))

    def _widest(self, predicate: Predicate, bound: tuple[int, ...]) -> int:
        """Going back from an attribute's value leads to things that merely share it."""
        is_attribute = 0 not in bound and self.language.fan_out(predicate, (0,)) == 1
        return MAX_FAN_OUT_OF_A_VALUE if is_attribute else MAX_FAN_OUT

    def _is_attribute(self, position: Position, needs: int) -> bool:
        kinds = self.language.kinds
        return (
            position in kinds.measures
            or position in kinds.ordered
            or (not needs and kinds.sizes[position] <= FEW_NAMES)
        )

    def _atom(self, predicate: Predicate, slots: dict[int, Slot], prefix: str) -> Atom:
        args = (slots[p].variable if p in slots else Variable(prefix + next(self._fresh)) for p in range(predicate[1]))
        return Atom(predicate[0], tuple(args))

    def _follow(self, atoms: list[tuple[Atom, int, Ints]]) -> None:
        """Give slots to the new variables of some atoms, those that most rows have first."""
        kinds, columns = self.language.kinds, list(self.values)
        room = dict.fromkeys(kinds.of.values(), VARIABLES_OF_A_KIND)
        for slot in self.slots:
            room[self.kind(slot)] -= 1
        seen = {(self.kind(slot), values.tobytes()) for slot, values in zip(self.slots, columns, strict=True)}
        for atom, needs, found in sorted(atoms, key=lambda entry: -np.count_nonzero(entry[2].max(axis=0) >= 0)):
            fits = found.max(axis=0) >= 0
            args, new, crowded = list(atom.args), [], False
            for position in np.flatnonzero(found.max(axis=1) >= 0).tolist():
                kind, values = kinds.of[atom.predicate, position], found[position]
                earlier = (i for i, s in enumerate(self.slots) if self.kind(s) == kind and not s.needs & ~needs)
                if (same := next((i for i in earlier if (columns[i] == values)[fits].all()), None)) is not None:
                    args[position] = self.slots[same].variable
                elif room[kind] <= 0 and not self._is_attribute((atom.predicate, position), needs):
                    crowded = True
                elif (kind, values.tobytes()) not in seen:
                    new.append((position, kind, values))
            spent = len(self.followed) == MAX_FOLLOWED or needs.bit_count() >= MAX_STEPS or self.look_ups > LOOK_UPS
            if (crowded and not new) or (new and spent):
                self.branches.append(Branch(atom, needs, math.e, pack(fits)))
            elif new:
                needs |= 1 << len(self.followed)
                self.followed.append(Atom(atom.name, tuple(args)))
                self.add(Column((), needs, 0), pack(fits))
                for position, kind, values in new:
                    self.slots.append(Slot(Variable(*args[position]), (atom.predicate, position), needs))
                    columns.append(values)
                    seen.add((kind, values.tobytes()))
                    room[kind] -= 1
        self.values = np.array(columns)
