"""The one join engine, for learning, scoring and querying.

A join runs once for each seed, a row of values for the given variables. It backtracks through sorted
indexes, so it holds only its result in memory.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.kernels import Floats, Ints, inlined, lean_kernel
from kanlp.logic import plan as p
from kanlp.logic.clauses import Atom, Literal, Variable
from kanlp.logic.store import Store

#: The most rows that one join may return, about 1 GB.
MAX_ROWS = 50_000_000

NO_SEEDS = np.empty((1, 0), dtype=np.int32)
UNLIMITED = 1 << 62
_NO_NUMBERS = np.empty(0)
_DONE, _FULL, _SPENT = range(3)


class TooLarge(KanlpError):
    """A join would pass its limit of work or of rows."""


class Tally(NamedTuple):
    """How many groundings each seed has with each value of a variable. Seeds come in order."""

    seeds: Ints
    values: Ints
    counts: Ints


def tally(
    store: Store,
    literals: Sequence[Literal],
    given: Sequence[Variable] = (),
    seeds: Ints = NO_SEEDS,
    by: Variable | None = None,
    *,
    hidden: Atom | None = None,
    work: int = UNLIMITED,
) -> Tally:
    """Count groundings. Zero counts are left out, and values are 0 without `by`.

    `hidden` is an atom over the given variables: each seed's join runs as if that one fact were
    missing. `work` bounds the number of facts visited.
    """
    wanted = () if by is None else (by,)
    found = _join(store, p.plan(store, literals, given, wanted, hidden), seeds, 0, work)
    return Tally(found[0], found[1], found[2])


def groundings(
    store: Store,
    literals: Sequence[Literal],
    wanted: Sequence[Variable],
    given: Sequence[Variable] = (),
    seeds: Ints = NO_SEEDS,
    *,
    most: int = UNLIMITED,
    hidden: Atom | None = None,
    work: int = UNLIMITED,
) -> tuple[Ints, Ints]:
    """Up to `most` groundings of each seed: the seed's number [n] and the wanted values [n, wanted]."""
    found = _join(store, p.plan(store, literals, given, wanted, hidden), seeds, most, work)
    return found[0], found[1:].T


def _join(store: Store, plan: p.Plan, seeds: Ints, most: int, work: int) -> Ints:
    seeds = np.ascontiguousarray(seeds, dtype=np.int32)
    if seeds.size and seeds.min() < 0:
        raise AssertionError("a seed has no code")  # the kernel would read outside its arrays
    numbers = _NO_NUMBERS if plan.sums is None else store.numbers
    width = 1 + len(plan.wanted) if most else 3
    counts = np.zeros(len(store.names) if len(plan.wanted) and not most else 1, dtype=np.int64)
    found = np.empty((width, 4096), dtype=np.int32)
    ranges = np.empty((len(plan.steps), 3), dtype=np.int64)  # of each step: next row, end, hidden row
    seed = size = 0
    while True:
        status, seed, size, work = _search(
            store.arena, numbers, *plan, seeds, seed, found, size, counts, ranges, most, work
        )
        if status == _DONE:
            return found[:, :size]
        if status == _SPENT or found.shape[1] >= MAX_ROWS:
            raise TooLarge(f"A join needs more than {MAX_ROWS:,} rows. Bind more of the goal's arguments.")
        larger = np.empty((width, min(8 * found.shape[1], MAX_ROWS)), dtype=np.int32)
        larger[:, :size] = found[:, :size]
        found = larger


@inlined
def _matches(arena: Ints, steps: Ints, step: int, args: Ints, first: int, bound: int, slots: Ints) -> tuple[int, int]:
    """The range of a step's rows whose leading columns equal the slots `args[first : first + bound]`."""
    low, high = 0, steps[step, p.SIZE]
    for column in range(bound):
        value = slots[args[first + column]]
        if column == 0:
            bucket = steps[step, p.DIRECTORY] + (value >> steps[step, p.SHIFT])
            low, high = arena[bucket], arena[bucket + 1]
            if steps[step, p.SHIFT] == 0:
                continue
        start = steps[step, p.COLUMNS] + column * steps[step, p.SIZE]
        end = high
        while low < end:
            middle = (low + end) >> 1
            if arena[start + middle] < value:
                low = middle + 1
            else:
                end = middle
        while end < high and arena[start + end] == value:
            end += 1
        high = end
    return low, high


@inlined
def _passes(tests: Ints, first: int, end: int, slots: Ints) -> bool:
    passes = True
    for i in range(np.uint64(first), np.uint64(end)):
        passes &= (slots[tests[i, 1]] == slots[tests[i, 2]]) == (tests[i, 0] == p.SAME)
    return passes


@inlined
def _sums_pass(sums: Floats, first: int, end: int, slots: Ints, numbers: Floats) -> bool:
    """Each product and each sum is rounded in turn, as in Prolog. NaN, a name's value, passes no test."""
    passes, left, total = True, 0.0, 0.0
    for i in range(np.uint64(first), np.uint64(end)):
        weight, slot, follows = sums[i, 0], int(sums[i, 1]), int(sums[i, 2])
        total += weight if slot == p.NO_SLOT else weight * numbers[slots[slot]]
        if follows == p.MORE:
            continue
        if follows == p.LESS:
            passes &= left < total
        elif follows == p.AT_MOST:
            passes &= left <= total
        elif follows == p.EQUAL:
            passes &= left == total
        elif follows == p.UNEQUAL:
            passes &= left < total or left > total
        left, total = total, 0.0
    return passes


@lean_kernel
def _search(
    arena: Ints,
    numbers: Floats,
    steps: Ints,
    args: Ints,
    tests: Ints,
    slots: Ints,
    wanted: Ints,
    sums: Floats | None,
    seeds: Ints,
    first_seed: int,
    found: Ints,
    size: int,
    counts: Ints,
    ranges: Ints,
    most: int,
    work: int,
) -> tuple[int, int, int, int]:
    """Append groundings to `found`, or tallies if `most` is 0. When it is full, say where to resume."""
    last, room = len(steps) - 1, found.shape[1]
    for seed in range(first_seed, len(seeds)):
        for column in range(seeds.shape[1]):
            slots[column] = seeds[seed, column]
        start, step, full = size, 0, False
        ranges[0, 0], ranges[0, 1], ranges[0, 2] = 0, 1, -1
        while step >= 0 and work >= 0:
            row, end, hidden = ranges[step, 0], ranges[step, 1], ranges[step, 2]
            columns, rows, first_arg = steps[step, p.COLUMNS], steps[step, p.SIZE], steps[step, p.ARGS]
            bound = steps[step, p.BOUND]
            arity = steps[step, p.ARITY] if steps[step, p.KIND] == p.SCAN else 0
            first_test, end_test = steps[step, p.TESTS], steps[step, p.TESTS_END]
            deeper = False
            while row < end:
                for column in range(bound, arity):
                    slots[args[np.uint64(first_arg + column)]] = arena[np.uint64(columns + column * rows + row)]
                row += 1
                if row - 1 == hidden or not _passes(tests, first_test, end_test, slots):
                    continue
                # Numba compiles a kernel without this branch for None, so other joins do not pay for it.
                if sums is not None:  # noqa: SIM102
                    if not _sums_pass(sums, steps[step, p.SUMS], steps[step, p.SUMS_END], slots, numbers):
                        continue
                if step < last:
                    deeper = True
                    break
                value = np.uint32(slots[wanted[0]] if len(wanted) else 0)
                if most == 0 and counts[value] > 0:
                    counts[value] += 1
                    continue
                full = size == room
                if not full:
                    found[0, size] = seed
                    if most == 0:
                        found[1, size], counts[value] = value, 1
                    else:
                        for column in range(len(wanted)):
                            found[1 + column, size] = slots[wanted[column]]
                    size += 1
                if full or size - start == most:
                    step = 0
                    break
            if not deeper:
                step -= 1
                continue
            ranges[step, 0] = row
            step += 1
            row, end = _matches(arena, steps, step, args, steps[step, p.ARGS], steps[step, p.BOUND], slots)
            hidden = -1
            if steps[step, p.HIDDEN] > 0:
                at, past = _matches(arena, steps, step, args, steps[step, p.HIDDEN], steps[step, p.ARITY], slots)
                hidden = at if at < past and row <= at < end else -1
            if steps[step, p.KIND] == p.ABSENT:
                row, end, hidden = 0, 1 if end - row == (hidden >= 0) else 0, -1
            ranges[step, 0], ranges[step, 1], ranges[step, 2] = row, end, hidden
            work -= 1 + end - row
        if most == 0:
            for i in range(start, size):
                found[2, i] = min(counts[found[1, i]], 0x7FFFFFFF)
                counts[found[1, i]] = 0
        if full or work < 0:
            return _FULL if full else _SPENT, seed, start, work
    return _DONE, len(seeds), size, work
