"""Tables for spreadsheets to open."""

import csv
import io
from collections.abc import Iterable, Sequence

from kanlp.files.terminal import visible_lines

_STARTS_FORMULA = ("=", "+", "-", "@", "\t")


def csv_bytes(rows: Iterable[Sequence[str | float]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    # Without a byte-order mark, Excel takes UTF-8 for its local encoding.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "backslashreplace")


def _inert(cell: str | float) -> str | float:
    if not isinstance(cell, str) or not (cell := visible_lines(cell)).lstrip(" ").startswith(_STARTS_FORMULA):
        return cell
    return cell if cell.removeprefix("-").replace(".", "", 1).isdecimal() else f"'{cell}"
