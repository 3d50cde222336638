"""Decimal commas, as spreadsheets write them where the semicolon separates cells."""

import re
from dataclasses import replace

from kanlp.errors import KanlpError
from kanlp.files.cells import Table
from kanlp.files.notes import note
from kanlp.files.numerals import COMMA, EITHER, POINT, WITH_COMMA, may_tell, read_numeral, shown_marks, with_point

_MARKED = re.compile(r"[.,](?<=\d.)\d")


def with_points(table: Table) -> Table:
    """The table with each number like `1.234,5` spelled `1234.5`."""
    return replace(table, rows=((number, list(map(with_point, cells))) for number, cells in table.rows), commas=True)


def has_marked_number(text: str) -> bool:
    """Whether a point or a comma stands between digits. If not, `with_own_mark` need not hold all the rows."""
    return bool(_MARKED.search(text))


def with_own_mark(table: Table) -> Table:
    """The table with points, if some number can only have a decimal comma and none can only have a decimal point."""
    rows = list(table.rows)
    table = replace(table, rows=iter(rows))
    # Each cell with its first line.
    found: dict[str, int] = {}
    for number, cells in rows:
        for cell in cells:
            if "," in cell or "." in cell:
                found.setdefault(cell, number)
    telling = list(filter(may_tell, found))
    pointed = any(POINT in shown_marks([read_numeral(cell)]) for cell in telling if "." in cell)
    comma = next((cell for cell in telling if "," in cell and WITH_COMMA.fullmatch(cell)), None)
    if comma and not pointed:
        note(
            f"{table.place(found[comma])}: read {comma} as {with_point(comma)}, and other numbers likewise. "
            "--decimal point keeps them as written."
        )
        return with_points(table)
    if comma := next((cell for cell in found if "," in cell and WITH_COMMA.fullmatch(cell)), None):
        note(
            f"{table.place(found[comma])}: kept {comma} as written, as its comma may not be a decimal one. "
            "Give --decimal comma if it is, or --decimal point."
        )
    doubts = ((number, cell) for cell, number in found.items() if "." in cell and EITHER.fullmatch(cell))
    return table if pointed else replace(table, doubt=next(doubts, None))


def check_settled(table: Table) -> None:
    """For a reader that takes cells as they are written, and whose rules would compare `62.000` as 62."""
    if table.doubt:
        raise unsettled(table.place(table.doubt[0]), table.doubt[1])


def unsettled(where: str, cell: str) -> KanlpError:
    numeral = read_numeral(cell)
    assert numeral
    return KanlpError(
        f"{where}: {cell} may be {numeral.point} or {numeral.comma}, and the other numbers do not settle which. "
        f"Give --decimal {POINT} for the first, or --decimal {COMMA} for the second."
    )
