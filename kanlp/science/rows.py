"""One table from a file, a frame or a mapping of columns, and its columns as arrays."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.cells import NUMERAL, Table, column_table
from kanlp.files.columns import NUMBER, column_numbers, column_type
from kanlp.files.frames import frame_table, is_frame
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, is_missing, read_records
from kanlp.files.tables import one_table
from kanlp.kan.splines import Vector


def read_rows(source: Any, reading: Reading, keep_blanks: bool = False) -> Records:
    """Without a header, the columns are called `column 1` and so on."""
    return read_records(_headed(_table(source, reading), reading), keep_blanks)


def numbers(records: Records, heading: str, reading: Reading) -> Vector:
    """A column that must hold numbers, with NaN where one is missing."""
    heading = records.needed(heading)
    return np.array(column_numbers(records, heading, column_type(records, heading, reading, NUMBER), reading))


def _table(source: Any, reading: Reading) -> Table:
    if isinstance(source, list | tuple) and source and all(isinstance(item, os.PathLike | str) for item in source):
        if len(source) > 1:
            raise KanlpError(f"This model takes one table at a time, not {len(source)}.")
        source = source[0]
    if isinstance(source, str | os.PathLike):
        return one_table(Path(source), reading)
    if is_frame(source):
        return frame_table(source, "the frame", "rows", reading.decimal)
    if isinstance(source, Mapping):
        columns = [np.atleast_1d(np.asarray(column, dtype=object)).tolist() for column in source.values()]
        if len(lengths := {len(column) for column in columns}) > 1:
            raise KanlpError(f"The columns must be equally long, and have {min(lengths)} to {max(lengths)} values.")
        return column_table("the columns", "rows", list(map(str, source)), columns, reading.decimal)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        return column_table("the array", "rows", None, source.T.tolist(), reading.decimal)
    raise KanlpError(
        f"Expected a table as a path, a frame, a dict of columns or a 2-D array, not a {type(source).__name__}."
    )


def _headed(table: Table, reading: Reading) -> Table:
    if (first := next(table.rows, None)) is None:
        return table
    header = table.has_header(reading.header)
    if header is None and not (header := not all(NUMERAL.fullmatch(cell) or is_missing(cell) for cell in first[1])):
        note(f"{table.place(first[0])}: this row holds only numbers, so the columns are called 'column 1' and so on.")
    blank = [] if header else [(0, [""] * len(first[1]))]
    return replace(table, rows=chain(blank, [first], table.rows), header=True)
