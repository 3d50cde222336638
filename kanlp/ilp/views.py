"""The table as training sees it. Known facts are more complete than what a program will be asked about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kanlp.ilp.bodies import Shape
from kanlp.ilp.filters import Scored
from kanlp.ilp.tabulate import Table, draw
from kanlp.ilp.task import Task
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Atom
from kanlp.logic.keys import KeyIndex
from kanlp.logic.rules import A

#: The share of rows that `with_a_fact_missing` changes.
MISSING_SHARE = 0.25
#: `as_if_new` takes, for each argument, this share of the rows that a rule of this precision fits.
NEW_SHARE, WELL_EXPLAINED = 0.3, 0.4
#: `as_newcomers` takes this share of the rows of their peers.
NEWCOMER_SHARE = 0.5


def with_a_fact_missing(task: Task, table: Table, seed: int) -> Table:
    """The table in which some rows see each of their arguments with one fact of the target fewer.

    A fact's row already lacks that fact. If no other row lacked one, then where everyone has two parents, "has just one
    parent" would seem to make anyone at all the second.
    """
    if len(task.variables) == 1:
        return table
    levels, sides = table.levels.copy(), np.divmod(table.keys, task.grid.width)
    for position, args in enumerate([(task.variables[0], A), (A, task.variables[1])]):
        degree = (Atom(task.head.name, args),)
        short = _some(table.keys, np.ones(len(table.keys), dtype=np.uint8), MISSING_SHARE, seed + (3 + position << 40))
        for number, body in enumerate(table.bodies):
            if body.conditions[0].literals == degree and body.shape is not Shape.FIXED:
                cells = np.arange(table.starts[number], table.starts[number + 1])
                cells = cells[short[table.rows[cells]]]
                counts = task.grid.counts(degree)[sides[position][table.rows[cells]]]
                levels[cells] = body.levels(np.maximum(counts - 1 - (table.rows[cells] < table.examples), 0))
    return replace(table, levels=levels)


def as_if_new(task: Task, table: Table, columns: Sequence[Scored], seed: int) -> Table:
    """The table in which some rows look as if one of their names had no facts of the target yet.

    These are rows that a rule explains well without such facts. Where only one of two equally good
    rules can stay, this keeps the one that also speaks of new entities.
    """
    new: list[Bools] = []  # for each argument, the rows in which it is new
    reading = [task.arguments_read(body.conditions) for body in table.bodies]
    for position in range(len(task.variables)):
        explained = np.zeros(len(table.keys), dtype=np.uint8)
        for column, read in zip(columns, reading, strict=True):
            if position not in read and column.body.as_rule and column.n_r[1] >= WELL_EXPLAINED * (column.n_b[1] + 1):
                explained[table.column(column.body)[0]] = 1
        new.append(_some(table.keys, explained, NEW_SHARE, seed + (1 + position << 40)))
    return _without_own_facts(table, reading, new)


def as_newcomers(task: Task, table: Table, peers: Mapping[int, Bools], seed: int) -> Table:
    """The table in which some rows of the newcomers' peers look like theirs.

    A fact is best explained by other facts of the same name, which a newcomer lacks. These rows need other rules.
    """
    new = [np.zeros(len(table.keys), dtype=np.bool_) for _ in task.variables]
    for position, names in peers.items():
        eligible = names[np.divmod(table.keys, task.grid.width)[position]].astype(np.uint8)
        new[position] = _some(table.keys, eligible, NEWCOMER_SHARE, seed + (5 + position << 40))
    return _without_own_facts(table, [task.arguments_read(body.conditions) for body in table.bodies], new)


def _without_own_facts(table: Table, reading: Sequence[tuple[int, ...]], new: Sequence[Bools]) -> Table:
    """`reading` has the arguments whose facts each body reads, and `new` the rows in which each argument has none."""
    if not np.any(new):
        return table
    hidden = {read: np.any([new[position] for position in read], axis=0) for read in set(reading) if read}
    rows, levels = [], []
    for body, read in zip(table.bodies, reading, strict=True):
        fitted, level = table.column(body)
        if read:
            kept = ~hidden[read][fitted]
            bare = np.flatnonzero(hidden[read]) if body.shape is Shape.FALLING else fitted[:0]  # fewer than anything
            level = np.concatenate([level[kept], body.levels(np.zeros_like(bare))])
            fitted = np.concatenate([fitted[kept], bare], dtype=np.int32)
        rows.append(fitted)
        levels.append(level)
    starts = np.cumsum([0, *map(len, rows)])
    return replace(table, starts=starts, rows=np.concatenate(rows), levels=np.concatenate(levels))


def _some(keys: Ints, eligible: Ints, share: float, seed: int) -> Bools:
    return KeyIndex(draw(keys, eligible, np.array([0, share]), seed)).holds(keys)
