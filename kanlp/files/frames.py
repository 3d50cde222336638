"""pandas frames as tables, without importing pandas."""

import sys
from numbers import Integral
from typing import Any

from kanlp.files.cells import Table, column_table


def is_from(item: object, library: str, kind: str) -> bool:
    """Whether something is of a library's class. Whoever has such an object has imported the library."""
    return isinstance(item, getattr(sys.modules.get(library), kind, ()))


def is_frame(item: object) -> bool:
    return is_from(item, "pandas", "DataFrame")


def frame_table(frame: Any, source: str, name: str, decimal: str | None) -> Table:
    if any(level is not None for level in frame.index.names):  # A named index is data, as after `set_index`.
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for index in range(frame.shape[1]):
        column = frame.iloc[:, index]
        # By way of its text, a float32 0.1 does not become 0.10000000149011612.
        values = (column.astype(str).astype(float) if column.dtype == "float32" else column).tolist()
        columns.append([None if gap else value for value, gap in zip(values, column.isna(), strict=True)])
    numbered = all(isinstance(heading, Integral) for heading in frame.columns)
    return column_table(source, name, None if numbered else [str(h).strip() for h in frame.columns], columns, decimal)
