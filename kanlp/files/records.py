"""An ordinary table, with a heading for each column and a record in each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice

from kanlp.errors import KanlpError, near_match
from kanlp.files.cells import SAMPLE, Row, Table
from kanlp.files.margins import is_dashes
from kanlp.files.notes import listed, note, shown
from kanlp.files.numerals import may_tell, read_numeral, shown_marks

_MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "?", "null", "\\n", "nan", "nat"})
_DASHES = frozenset({"-", "--", "\u2013", "\u2014", "."})
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
#: So many cells show whether a column holds numbers.
_GLANCE = 20


@dataclass(frozen=True)
class Records:
    table: Table
    #: The line or row number of each record.
    numbers: Sequence[int]
    #: The cells under each heading. A column without one is called `column 3`.
    columns: dict[str, Sequence[str]]

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, heading: str, cell: str) -> str:
        """Where a column first holds this cell."""
        return self.table.place(self.numbers[self.columns[heading].index(cell)])

    def find(self, heading: str) -> str | None:
        """This table's spelling of a heading, which may differ in case and spacing."""
        return find_heading(heading, list(self.columns))

    def needed(self, heading: str) -> str:
        """The same for a heading that it must have."""
        if (found := self.find(heading)) is None:
            hint = near_match(heading, self.columns) or f" Its columns are {listed(list(self.columns))}."
            raise KanlpError(f"{self.table.source}: there is no column {heading!r}.{hint}")
        return found

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that the columns of numbers show, for a column that does not show its own."""
        return set().union(*map(_shown_mark, self.columns.values()))


def _shown_mark(column: Sequence[str]) -> set[str]:
    mark = next(filter(None, (shown_marks([read_numeral(cell)]) for cell in filter(may_tell, column))), set())
    # Among words or lists, `1,2` is no number.
    first = list(islice(filterfalse(is_missing, column), _GLANCE)) if mark else []
    return mark if 2 * sum(map(bool, map(read_numeral, first))) > len(first) else set()


def find_heading(wanted: str, headings: Sequence[str]) -> str | None:
    if wanted in headings:
        return wanted
    return next((heading for heading in headings if _loose(heading) == _loose(wanted)), None)


def is_missing(cell: str, among_numbers: bool = True) -> bool:
    """Whether a cell says that there is no value. Among words, a dash may be a value, as the opposite of `+`."""
    return cell.casefold() in _MISSING or (among_numbers and cell in _DASHES)


def read_records(table: Table, keep_blanks: bool = False) -> Records:
    """The first row names the columns. `keep_blanks` keeps rows whose cells are all empty."""
    rows = list(table.rows)
    if not rows:
        raise KanlpError(f"{table.source}: the table is empty.")
    if table.header is False:
        raise KanlpError(f"{table.source}: the columns need names.")
    top, first = rows[0]
    headings = [heading or f"column {number}" for number, heading in enumerate(first, 1)]
    if len(set(headings)) < len(headings):
        twice = next(heading for heading in headings if headings.count(heading) > 1)
        raise KanlpError(f"{table.place(top)}: two columns are headed {twice!r}. Rename or remove one.")
    body = [row for row in rows[1:] if row[1] != first]  # Files that were joined end to end repeat their header.
    if body and _gives_units(body[0][1], body[1:SAMPLE]):
        top, units = body.pop(0)
        note(f"{table.place(top)}: passed over {shown(list(filter(None, units)))}, as a row of units.")
    if keep_blanks and (blanks := [number for number in table.blanks if number > top]):
        note(f"{table.place(blanks[0])}: kept this row, though all its cells are empty.")
        body = sorted(body + [(number, [""] * len(first)) for number in blanks])
    if not body:
        note(f"{table.source}: there are no rows below the header.")
    columns: list[Sequence[str]] = list(zip(*(cells for _, cells in body), strict=True)) or [()] * len(first)
    return Records(table, [number for number, _ in body], dict(zip(headings, columns, strict=True)))


def _gives_units(cells: list[str], below: list[Row]) -> bool:
    """Whether a row has words above numbers, and nothing that could be data. A dash is a column without a unit."""
    dashes = is_dashes(cells)
    if dashes and any(len(cell) > 2 for cell in cells):  # A line that is drawn under the header.
        return True
    above_numbers = False
    for index, cell in enumerate(cells):
        if not cell or (is_missing(cell) and not dashes):
            continue
        column = [row[index] for _, row in below if not is_missing(row[index])]
        if cell in column or read_numeral(cell):
            return False
        if column and all(map(read_numeral, column)):
            above_numbers = True
        elif any(map(str.isdigit, cell)) and not _BRACKETED.fullmatch(cell):
            return False
    return above_numbers


def _loose(heading: str) -> str:
    return re.sub(r"[\s_.-]", "", heading).casefold()
