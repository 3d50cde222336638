"""Facts of any arity as integer-coded sorted arrays, with indexes that are built on demand."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Atom, Predicate
from kanlp.logic.keys import distinct_rows
from kanlp.logic.names import value_of

TextRelations = Mapping[str, Sequence[tuple[str, ...]]]


class Index(NamedTuple):
    """A relation sorted by some order of its columns, as it lies in the store's arena.

    Column c starts at `columns + c * size`. The directory gives the first row for each value of
    `code >> shift` in the leading column, so a look-up is direct in a large relation, and a small
    relation over many names takes little memory.
    """

    columns: int
    size: int
    directory: int
    shift: int


class Store:
    """Relations over one list of names. A name's code is its place in that list."""

    def __init__(self, names: Sequence[str] = (), relations: Mapping[Predicate, Ints] | None = None) -> None:
        self.names = names
        self.relations: dict[Predicate, Ints] = {}
        #: Every index in one array, since a compiled join cannot take a list of arrays cheaply.
        self.arena = np.empty(1 << 16, dtype=np.int32)
        self._used = 0
        self._replaced = 0
        self._indexes: dict[Predicate, dict[tuple[int, ...], Index]] = {}
        self._spreads: dict[Predicate, list[int]] = {}
        self._lock = threading.Lock()
        #: Holds `codes` once they are asked for. Stores over the same names share it.
        self._coding: list[dict[str, int]] = []
        for predicate, rows in (relations or {}).items():
            self.put(predicate, rows)

    def __len__(self) -> int:
        return sum(map(len, self.relations.values()))

    def __reduce__(self) -> tuple[type["Store"], tuple[Sequence[str], Mapping[Predicate, Ints]]]:
        return Store, (self.names, self.relations)

    @property
    def codes(self) -> dict[str, int]:
        if not self._coding:
            self._coding.append(dict(zip(self.names, range(len(self.names)), strict=True)))
        return self._coding[0]

    @cached_property
    def numbers(self) -> Floats:
        """Each name's value in a comparison: NaN unless it is a number."""
        return np.array(list(map(value_of, self.names)), dtype=np.float64)

    def encode(self, facts: Sequence[tuple[str, ...]], arity: int) -> Ints:
        """Rows of codes [facts, arity], with -1 for a name that the store lacks."""
        codes = map(self.codes.get, chain.from_iterable(facts), repeat(-1))
        return np.fromiter(codes, np.int32, len(facts) * arity).reshape(len(facts), arity)

    def row_of(self, atom: Atom) -> Ints:
        """The codes of a ground atom [1, arity]."""
        return self.encode([tuple(map(str, atom.args))], len(atom.args))

    def decode(self, row: Ints) -> tuple[str, ...]:
        return tuple([self.names[code] for code in row.tolist()])

    def with_facts(self, relations: TextRelations, names: Sequence[str] = ()) -> "Store":
        """A store that also holds these facts and names. Codes stay, and do not depend on the facts' order."""
        mentioned = set(chain(names, chain.from_iterable(chain.from_iterable(relations.values()))))
        new = sorted(mentioned.difference(self.codes))
        store = Store([*self.names, *new], self.relations) if new else self.with_relations({})
        for name, facts in sorted(relations.items()):
            store.add((name, len(facts[0])), store.encode(facts, len(facts[0])))
        return store

    def with_relations(self, relations: Mapping[Predicate, Ints]) -> "Store":
        """A store over the same names, with these relations added or in place of its own."""
        store = Store(self.names)
        store.relations, store._coding = dict(self.relations), self._coding
        for predicate, rows in relations.items():
            store.put(predicate, rows)
        return store

    def occurrences(self) -> Ints:
        """How often each name stands in a fact."""
        counts = np.zeros(len(self.names), dtype=np.int64)
        for rows in self.relations.values():
            np.add.at(counts, rows.ravel(), 1)
        return counts

    def rows(self, predicate: Predicate) -> Ints:
        """The facts of a predicate [facts, arity], in lexical order."""
        rows = self.relations.get(predicate)
        return np.empty((0, predicate[1]), dtype=np.int32) if rows is None else rows

    def add(self, predicate: Predicate, rows: Ints) -> None:
        self.put(predicate, np.concatenate([self.rows(predicate), rows]))

    def put(self, predicate: Predicate, rows: Ints) -> None:
        """Set a relation. No join may be running on the store."""
        self.relations[predicate] = distinct_rows(rows.astype(np.int32, copy=False))
        self._spreads.pop(predicate, None)
        self._replaced += sum(index.size * (predicate[1] + 1) for index in self._indexes.pop(predicate, {}).values())
        if 4 * self._replaced > self._used:
            # Forward chaining replaces relations again and again, so their old indexes must not pile up.
            self._indexes.clear()
            self._used = self._replaced = 0

    def spread(self, predicate: Predicate) -> list[int]:
        """How many distinct values each column has, for planning joins."""
        if predicate not in self._spreads:
            columns = np.sort(self.rows(predicate), axis=0).T
            self._spreads[predicate] = [int(np.count_nonzero(np.diff(column))) + 1 for column in columns]
        return self._spreads[predicate]

    def index(self, predicate: Predicate, order: tuple[int, ...]) -> Index:
        """The relation sorted by its columns in this order. Read `arena` after asking, as it may move."""
        known = self._indexes.get(predicate, {}).get(order)
        if known is not None:
            return known
        with self._lock:
            indexes = self._indexes.setdefault(predicate, {})
            if order not in indexes:
                indexes[order] = self._build(distinct_rows(self.rows(predicate)[:, order]))
            return indexes[order]

    def _build(self, rows: Ints) -> Index:
        size = len(rows)
        shift = (len(self.names) // max(16 * size, 1 << 16)).bit_length()
        buckets = np.bincount(rows[:, :1].ravel() >> shift, minlength=(len(self.names) >> shift) + 1)
        block = np.concatenate([rows.T.ravel(), [0], np.cumsum(buckets, dtype=np.int64)])
        start, end = self._used, self._used + len(block)
        if end > len(self.arena):
            arena = np.empty(2 * end, dtype=np.int32)
            arena[:start] = self.arena[:start]
            self.arena = arena
        self.arena[start:end] = block
        self._used = end
        return Index(start, size, start + rows.size, shift)
