"""Decimal commas, as spreadsheets write them where the semicolon separates cells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kanlp.files.cells import Row, Table
from kanlp.files.notes import note

_GROUPED = r"[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+"
_WITH_COMMA = re.compile(rf"[-+]?(?:(?:0|[1-9]\d*|{_GROUPED}),\d+(?:[eE][-+]?\d+)?|{_GROUPED})", re.ASCII)
_WITH_POINT = re.compile(r"[-+]?[\d,]*\d\.\d+(?:[eE][-+]?\d+)?")
# `1,234` and `1.234` are each a little over one, or over a thousand.
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_RESPELL = str.maketrans(",", ".", ". \xa0\u202f")


def with_points(table: Table) -> Table:
    """The table with each number like `1.234,5` spelled `1234.5`."""
    rows = (
        (number, [cell.translate(_RESPELL) if _WITH_COMMA.fullmatch(cell) else cell for cell in cells])
        for number, cells in table.rows
    )
    return replace(table, rows=rows)


def with_points_if_plain(table: Table) -> Table:
    """The same, if some number can only have a decimal comma and none can only have a decimal point."""

    def rows() -> Iterator[Row]:
        read = list(table.rows)
        whole = replace(table, rows=iter(read))
        found = [(number, cell) for number, cells in read for cell in cells if "," in cell or "." in cell]
        commas = [(number, cell) for number, cell in found if "," in cell and _WITH_COMMA.fullmatch(cell)]
        plain = [(number, cell) for number, cell in commas if not _EITHER.fullmatch(cell)]
        if plain and not any(_WITH_POINT.fullmatch(cell) and not _EITHER.fullmatch(cell) for _, cell in found):
            number, cell = plain[0]
            note(
                f"{table.place(number)}: read {cell} as {cell.translate(_RESPELL)}, and other numbers likewise. "
                "--decimal point keeps them as written."
            )
            whole = with_points(whole)
        elif commas:
            number, cell = commas[0]
            note(
                f"{table.place(number)}: kept {cell} as written, as its comma may not be a decimal one. "
                "Give --decimal comma if it is, or --decimal point."
            )
        yield from whole.rows

    return replace(table, rows=rows())
