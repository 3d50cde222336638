"""Rows of text cells, as every format gives them, and one spelling for values that are not text."""

import datetime
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Integral, Real

from kanlp.errors import KanlpError
from kanlp.files.numerals import COMMA, with_point

Row = tuple[int, list[str]]  # Its line or row number, and its cells.
#: Rows that decide a table's form: enough to outvote a run of odd ones, few enough to cost nothing.
SAMPLE = 1000
NUMERAL = re.compile(r"[-+]?(\d[\d.,\xa0\u202f]*|\.\d+)([eE][-+]?\d+)?%?")


@dataclass(frozen=True)
class Table:
    source: str
    #: The name of its sheet or file.
    name: str
    #: Can be read once.
    rows: Iterator[Row]
    #: What separated the cells, if they come from a text.
    separator: str | None = None
    #: Whether the first row names the columns, where the format says so.
    header: bool | None = None
    #: The numbers of the rows whose cells are all empty, which `rows` leaves out. It fills as they are read.
    blanks: list[int] = field(default_factory=list)
    #: Whether it has decimal commas. Its bare numbers have then been given a point, but not those like `1,5 kg`.
    commas: bool = False
    #: The line of a number like `62.000`, and that number, if no bare number shows what its point means.
    doubt: tuple[int, str] | None = None

    def place(self, number: int) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {number}" if number else self.source

    def has_header(self, said: bool | None) -> bool | None:
        """What the format says, or else what the user said."""
        return said if self.header is None else self.header


def cell_text(value: object, decimal: str | None = None) -> str | None:
    """A value as a clean file would spell it: empty if missing, and None if it is no single value.

    The `decimal` mark is that of text. A typed 1.234 is a little over one under either.
    """
    if isinstance(value, str):
        return with_point(value.strip()) if decimal == COMMA else value.strip()
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        number = float(value)
        # Workbooks hold every number as a float, and so does a frame's column that has a gap.
        whole = number.is_integer() and abs(number) <= 2**53
        return "" if math.isnan(number) else str(int(number)) if whole else str(value)
    if isinstance(value, datetime.datetime) and value.tzinfo is None and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value) if isinstance(value, datetime.timedelta) else None


def column_table(
    source: str,
    name: str,
    headings: Sequence[str] | None,
    columns: Sequence[Iterable[object]],
    decimal: str | None = None,
) -> Table:
    """A table from typed columns. Its header is row 0, and a column of lists or the like is refused."""

    def texts(index: int) -> Iterator[str]:
        for number, value in enumerate(columns[index], 1):
            text = cell_text(value, decimal)
            if text is None:
                raise KanlpError(
                    f"{source}, row {number}: column {headings[index] if headings else index + 1!r} holds a "
                    f"{type(value).__name__}, and a cell must be text, a number or a date. Convert or remove it."
                )
            yield text

    def rows() -> Iterator[Row]:
        if headings is not None:
            yield 0, list(headings)
        for number, cells in enumerate(zip(*map(texts, range(len(columns))), strict=True), 1):
            if any(cells):
                yield number, list(cells)
            else:
                blanks.append(number)

    blanks: list[int] = []
    return Table(source, name, rows(), header=headings is not None, blanks=blanks, commas=decimal == COMMA)
