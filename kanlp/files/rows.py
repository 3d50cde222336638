"""Rows of names, from a file, a frame or a list."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

from kanlp.errors import place
from kanlp.files.reading import Reading
from kanlp.files.tables import read_table

RowSource = str | os.PathLike[str] | Iterable[str | Sequence[str | int]]
PlacedRow = tuple[str, list[str]]  # Its place, and its cells.


def table_rows(table: RowSource, reading: Reading, what: str) -> list[PlacedRow]:
    """The rows of a file or a data frame, with any header first, or those of a list."""
    if isinstance(table, str | os.PathLike):
        return [(place(str(table), line), cells) for line, cells in read_table(Path(table), reading)]
    if hasattr(table, "itertuples") and hasattr(table, "columns"):
        named = all(isinstance(column, str) for column in table.columns)
        table = [*[list(table.columns)] * named, *table.itertuples(index=False)]
    rows = []
    for number, row in enumerate(table, 1):
        cells = [row] if isinstance(row, str) or not isinstance(row, Iterable) else list(row)
        rows.append(
            (f"item {number} of the {what}", [str(cell) if isinstance(cell, str | Integral) else "" for cell in cells])
        )
    return rows
