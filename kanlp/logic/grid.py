"""Where conditions hold, on a grid of head atoms: rows of bound arguments by every name for one free one.

The learner's table and the evaluator's answers both come from here, so they cannot disagree. An atom's
key is `row * width + name`. Nothing here is as large as the grid.
"""

import copy
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kanlp.kernels import Bools, Ints
from kanlp.logic import join
from kanlp.logic.clauses import Literal, Variable, variables
from kanlp.logic.keys import KeyIndex
from kanlp.logic.rules import Condition, head_variables
from kanlp.logic.store import Store

# Which of an atom's arguments some literals read.
BOUND, FREE, BOTH = range(3)
#: How many cells stay in memory for reuse, at 12 bytes each.
CACHED_CELLS = 16_000_000


class Cells(NamedTuple):
    """Counts of groundings that are not zero. `at` holds rows, names or keys, as `reads` says."""

    reads: int
    at: Ints
    counts: Ints

    def take(self, kept: Bools) -> "Cells":
        return Cells(self.reads, self.at[kept], self.counts[kept])


class Grid:
    """With `rows=None`, the one bound argument takes every name. A join of more than `work` steps raises TooLarge."""

    def __init__(
        self,
        store: Store,
        bound: Sequence[Variable],
        rows: Ints | None,
        free: Variable | None,
        work: int = join.UNLIMITED,
        cached: int = CACHED_CELLS,
    ) -> None:
        self.store, self.bound, self.free, self.work = store, tuple(bound), free, work
        self._every_name = rows is None
        self.rows = np.arange(len(store.names), dtype=np.int32)[:, None] if rows is None else rows
        self.width = 1 if free is None else len(store.names)
        self._cells: dict[tuple[Literal, ...], Cells] = {}
        self._held, self._cached = 0, cached
        self._lock = threading.Lock()
        self._whole: Grid | None = None
        self._kept: Mapping[int, Bools] = {}

    def part(self, kept: Mapping[int, Bools], work: int) -> "Grid":
        """The same grid with only some rows, or names, by side. Keys stay, and joins start from those rows alone."""
        part = copy.copy(self)
        part._whole, part._kept, part.work = self, kept, min(work, self.work)
        part._cells, part._held, part._lock = {}, 0, threading.Lock()
        vars(part).pop("_members", None)
        return part

    @cached_property
    def _members(self) -> tuple[Ints, Ints]:
        """The numbers of the rows, and the names."""
        sizes = len(self.rows), self.width
        rows, names = (np.flatnonzero(self._kept[s]) if s in self._kept else np.arange(n) for s, n in enumerate(sizes))
        return rows, names

    def atoms(self, keys: Ints) -> Ints:
        """The arguments of some atoms [keys, arity], the free one last."""
        rows, names = np.divmod(keys, self.width)
        return self.rows[rows] if self.free is None else np.column_stack([self.rows[rows], names])

    def reads(self, literals: tuple[Literal, ...]) -> int:
        if cached := self._cells.get(literals):
            return cached.reads
        used = variables(literals)
        return BOUND if self.free not in used else BOTH if any(v in used for v in self.bound) else FREE

    def cells(self, literals: tuple[Literal, ...]) -> Cells:
        if cached := self._cells.get(literals):
            return cached
        reads, store, work = self.reads(literals), self.store, self.work
        if reads == BOTH:
            numbers = self._members[BOUND]
            seeds = self.rows[numbers] if self._kept else self.rows
            rows, names, counts = join.tally(store, literals, self.bound, seeds, self.free, work=work)
            cells = Cells(reads, numbers[rows] * self.width + names, counts.copy())
            if FREE in self._kept:
                cells = cells.take(self._kept[FREE][names])
        elif self._whole:
            cells = self._whole.cells(literals)
            if reads not in self._kept:
                return cells
            cells = cells.take(self._kept[reads][cells.at])
        elif reads == FREE or (self._every_name and self.bound[0] in variables(literals)):
            by = self.free if reads == FREE else self.bound[0]
            _, names, counts = join.tally(store, literals, by=by, work=work)
            cells = Cells(reads, names.astype(np.int64), counts.copy())
        else:
            rows, _, counts = join.tally(store, literals, self.bound, self.rows, work=work)
            cells = Cells(reads, rows.astype(np.int64), counts.copy())
        with self._lock:
            if literals not in self._cells:
                self._cells[literals] = cells
                self._held += len(cells.at)
            while self._held > self._cached:
                self._held -= len(self._cells.pop(next(iter(self._cells))).at)
        return cells

    def counts(self, literals: tuple[Literal, ...]) -> Ints:
        """The counts of literals that read one side only, for every row or for every name."""
        cells = self.cells(literals)
        counts = np.zeros(len(self.rows) if cells.reads == BOUND else self.width, dtype=np.int32)
        counts[cells.at] = cells.counts
        return counts

    def side(self, conditions: Sequence[Condition], reads: int, among: Ints | None = None) -> Ints:
        """The rows, or the names, that meet all the conditions that read only them."""
        members = among
        for condition in conditions:
            if self.reads(condition.literals) != reads:
                continue
            if members is not None:
                members = members[condition.holds(self.counts(condition.literals)[members])]
            elif condition.low > 0:
                cells = self.cells(condition.literals)
                members = cells.at[condition.holds(cells.counts)]
            else:
                members = self._members[reads]
                members = members[condition.holds(self.counts(condition.literals)[members])]
        return self._members[reads] if members is None else members

    def linking(self, conditions: Sequence[Condition]) -> Condition | None:
        """A condition that holds only where a join links both sides."""
        return next((c for c in conditions if c.low > 0 and self.reads(c.literals) == BOTH), None)

    def candidates(self, conditions: Sequence[Condition], most: int) -> Ints | None:
        """Keys among which are all that meet the conditions. None for a product of two sides above `most`."""
        if link := self.linking(conditions):
            cells = self.cells(link.literals)
            return cells.at if link.is_plain else cells.at[link.holds(cells.counts)]
        rows = self.side(conditions, BOUND)
        if not len(rows):
            return rows
        names = self.side(conditions, FREE)
        return (rows[:, None] * self.width + names).ravel() if len(rows) * len(names) <= most else None


class Frame:
    """Some atoms of a grid, numbered in the order of their distinct keys."""

    def __init__(self, grid: Grid, keys: Ints) -> None:
        self.grid = grid
        self.keys = keys
        self._sides = np.divmod(keys, grid.width)

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.keys)

    def __len__(self) -> int:
        return len(self.keys)

    def counts(self, literals: tuple[Literal, ...], among: Ints | slice = slice(None)) -> Ints:
        """How many groundings the literals have at the atoms with these numbers."""
        cells = self.grid.cells(literals)
        if cells.reads != BOTH:
            return self.grid.counts(literals)[self._sides[cells.reads][among]]
        counts = np.zeros(len(self) + 1, dtype=np.int32)  # the last takes the cells outside the frame
        counts[self.index.find(cells.at)] = cells.counts
        return counts[:-1][among]

    def meeting(self, conditions: Sequence[Condition], narrowed: bool = False) -> tuple[Ints, Ints]:
        """The numbers of the atoms that meet the conditions, and the first condition's counts there.

        `narrowed` says that the frame holds only the grid's candidates for these conditions.
        """
        found: Ints
        if not conditions:
            return np.arange(len(self)), np.ones(len(self), dtype=np.int32)
        first = conditions[0]
        if self.grid.linking([first]):
            cells = self.grid.cells(first.literals)
            found = self.index.find(cells.at)
            inside = np.flatnonzero(found >= 0)
            found, counts = found[inside], cells.counts[inside]
        elif not narrowed and (keys := self.grid.candidates(conditions, len(self) // 4)) is not None:
            found = self.index.find(keys)
            found = found[found >= 0]
            counts = self.counts(first.literals, found) if len(found) else found
        else:
            found, counts = np.arange(len(self), dtype=np.int32), self.counts(first.literals)
        keep: Bools = first.holds(counts)
        for condition in conditions[1:]:
            if len(found):
                keep &= condition.holds(self.counts(condition.literals, found))
        return (found, counts) if keep.all() else (found[keep], counts[keep])


def ground_frame(store: Store, rows: Ints) -> Frame:
    """The head atoms that have these rows of codes as their arguments."""
    return Frame(Grid(store, head_variables(rows.shape[1]), rows, None), np.arange(len(rows)))
