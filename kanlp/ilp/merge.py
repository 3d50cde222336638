"""Cut the table down to the steps in use, and merge the rows that then look alike."""

import numpy as np

from kanlp.ilp.descent import Rows
from kanlp.ilp.tabulate import Table
from kanlp.kernels import Bools, Ints, kernel
from kanlp.logic.keys import KeyIndex


def merged_rows(table: Table, active: Bools) -> Rows:
    """The rows over the `active` steps [columns, 2, LEVELS], each kind once with its count."""
    columns, sides, _ = np.nonzero(active)
    continues = np.diff(2 * columns + sides, prepend=-1) == 0
    numbers = np.where(active, np.cumsum(active).reshape(active.shape) - 1, -1)
    highest = np.maximum.accumulate(numbers, axis=2)  # the step that a cell of each level fires
    edges = np.argwhere(active.any(axis=2))
    marks = np.random.default_rng(0).integers(1 << 62, size=len(columns))
    cells = table.starts, table.rows, table.levels
    prints, sizes = _fingerprints(*cells, edges, highest, marks, len(table.keys))
    merged = KeyIndex(prints)
    kinds = merged.positions
    spokesman = np.empty(len(merged), dtype=np.int64)
    spokesman[kinds] = np.arange(len(kinds))
    bounds = np.concatenate([[0], np.cumsum(sizes[spokesman], dtype=np.int64)])
    cursors = np.full(sizes.shape, -1)
    cursors[spokesman] = bounds[:-1].reshape(-1, 2)
    return Rows(
        bounds,
        _fill(*cells, edges, highest, cursors, bounds[-1]),
        np.bincount(kinds[: table.examples], table.weights[: table.examples], minlength=len(merged)).astype(np.float64),
        np.bincount(kinds[table.examples :], table.weights[table.examples :], minlength=len(merged)).astype(np.float64),
        continues,
    )


@kernel
def _fingerprints(
    starts: Ints, rows: Ints, levels: Ints, edges: Ints, highest: Ints, marks: Ints, size: int
) -> tuple[Ints, Ints]:
    """For each row: a hash of the steps that it fires, and how many rules and exceptions those are."""
    prints, sizes = np.zeros(size, dtype=np.int64), np.zeros((size, 2), dtype=np.int32)
    for edge in range(len(edges)):
        column, side = edges[edge, 0], edges[edge, 1]
        for cell in range(starts[column], starts[column + 1]):
            step = highest[column, side, levels[cell]]
            if step >= 0:
                prints[rows[cell]] ^= marks[step]
                sizes[rows[cell], side] += 1
    return prints, sizes


@kernel
def _fill(starts: Ints, rows: Ints, levels: Ints, edges: Ints, highest: Ints, cursors: Ints, size: int) -> Ints:
    fired = np.empty(size, dtype=np.uint32)
    for edge in range(len(edges)):
        column, side = edges[edge, 0], edges[edge, 1]
        for cell in range(starts[column], starts[column + 1]):
            step, row = highest[column, side, levels[cell]], rows[cell]
            if step >= 0 and cursors[row, side] >= 0:
                fired[cursors[row, side]] = step
                cursors[row, side] += 1
    return fired
