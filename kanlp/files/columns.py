"""What a column holds, and one spelling for each of its values: numbers, dates or categories."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from kanlp.errors import KanlpError
from kanlp.files.categories import categories_of, category_values
from kanlp.files.dates import ORDERS, days, read_date
from kanlp.files.decimals import unsettled
from kanlp.files.notes import note
from kanlp.files.numerals import (
    COMMA,
    EITHER,
    PLAIN,
    POINT,
    Numeral,
    number_text,
    read_numeral,
    shown_marks,
    with_point,
)
from kanlp.files.reading import Reading
from kanlp.files.records import Records, is_missing

NUMBER, DATE, TEXT = KINDS = "number", "date", "text"
#: So few different numbers beside a word that recurs are grades, as in 1, 2, 3+.
_GRADES = 10
#: More different words than this are no slips, but codes of which some happen to be all digits.
_SLIPS = 5
_CODE = re.compile(r"0\d+")
# One letter that touches its number, as in 3A, is likelier part of a code.
_WITH_UNIT = re.compile(r"[-+\d.,eE]*\d(\s[^\W\d]\S{0,9}|\s?°\w?|[^\W\d]{2}\S{0,8})")
_FORTRAN = re.compile(r"[-+]?\d*\.\d+[dD][-+]\d{2,3}")
# 35.000 and 8.500 are likelier thousands than three decimal places that all end in 0.
_ROUND = re.compile(r"\.\d\d0(?!\d)")
#: By this factor, a later number may pass those of training and still be taken for one like them.
_REACH = 3

#: The value of each cell that has one.
Values = dict[str, str]


@dataclass(frozen=True)
class ColumnType:
    """What is needed to read the same column of a later table alike."""

    kind: str
    #: For dates that showed whether the day or the month is first.
    order: str | None = None
    percent: bool = False
    categories: tuple[str, ...] = ()
    #: What follows every number, as in `2.5 kg`.
    unit: str = ""
    #: Whether it came with decimal commas, and the least and greatest size of its numbers, zero aside.
    #: Together they tell what a later `62.125` means.
    commas: bool = False
    sizes: tuple[float, ...] = ()

    def sized(self, numbers: Iterable[float]) -> Self:
        """The type of a column that holds these numbers."""
        sizes = [abs(number) for number in numbers if abs(number) > 0] if self.kind == NUMBER else []
        return replace(self, sizes=(min(sizes), max(sizes))) if sizes else self

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> Self:
        """From what `asdict` gave. Anything else raises ValueError, TypeError or KeyError."""
        sizes = tuple(map(float, saved.get("sizes", ())))
        found = cls(**{**saved, "categories": tuple(saved["categories"]), "sizes": sizes})
        texts = all(isinstance(text, str) for text in (found.unit, *found.categories))
        if found.kind not in KINDS or found.order not in (None, *ORDERS) or len(sizes) not in (0, 2) or not texts:
            raise ValueError("a column has an unknown type")
        return found


def column_type(records: Records, heading: str, reading: Reading, kind: str | None = None) -> ColumnType:
    """`kind` overrules what the cells look like."""
    cells = Counter(records.columns[heading])
    table = records.table
    commas = table.commas or (table.separator not in (None, ",") and records.decimal_marks == {COMMA})
    if kind in (None, NUMBER) and (unit := _unit(_present(cells))):
        return ColumnType(NUMBER, unit=unit, commas=commas)
    kind = kind or _kind(records, heading, cells, reading.decimal)
    if kind == DATE:
        return ColumnType(kind, _order(records, heading, _present(cells), reading.dates))
    if kind == NUMBER:
        return ColumnType(kind, percent=any(cell.endswith("%") for cell in cells), commas=commas)
    return ColumnType(kind, categories=categories_of(records, heading, cells))


def column_values(records: Records, heading: str, kind: ColumnType, reading: Reading) -> Values:
    """A missing cell has no value, and one that is not of the column's type is refused."""
    cells = dict.fromkeys(records.columns[heading])
    if kind.unit:
        bare = _without_unit(records, heading, kind.unit, reading)
        found = column_values(bare, heading, replace(kind, unit=""), reading)
        return {c: found[b] for c, b in zip(records.columns[heading], bare.columns[heading], strict=True) if b in found}
    if kind.kind == TEXT:
        return category_values(records, heading, cells, kind.categories)
    present = _present(cells)
    if kind.kind == DATE:
        order = _order(records, heading, present, reading.dates, kind.order) or ORDERS[0]
        values = {cell: read_date(cell, order) for cell in present}
    else:
        _check_percent(records, heading, present, kind.percent)
        values = _numbers(records, heading, present, reading, kind)
    for cell in (cell for cell, value in values.items() if value is None):
        raise KanlpError(
            f"{records.place(heading, cell)}: column {heading!r} holds {kind.kind}s, and {cell!r} is not one "
            "like the others. Correct the cell, or empty it if the value is missing."
        )
    return {cell: value for cell, value in values.items() if value}


def column_numbers(records: Records, heading: str, kind: ColumnType, reading: Reading) -> list[float]:
    """Each row's number with all its digits, or NaN. A date is its days since the start of 1970."""
    if kind.unit:
        bare = _without_unit(records, heading, kind.unit, reading)
        return column_numbers(bare, heading, replace(kind, unit=""), reading)
    cells = records.columns[heading]
    plain = {cell: float(cell) for cell in set(cells) if PLAIN.fullmatch(cell)} if kind.kind == NUMBER else {}
    others = _present(set(cells).difference(plain))
    if others or kind.percent or _may_group(records, plain, kind) or not all(map(math.isfinite, plain.values())):
        values = column_values(records, heading, kind, reading)
        read = {cell: days(value) if kind.kind == DATE else float(value) for cell, value in values.items()}
        plain |= {cell: float(cell.lower().replace("d", "e")) for cell in others if _FORTRAN.fullmatch(cell)}
        # Values are spelled for ProbLog, which keeps few digits of a small number.
        plain = read | {cell: number for cell, number in plain.items() if abs(number) < 1}
    return [plain.get(cell, math.nan) for cell in cells]


def kind_of(cell: str) -> str:
    """What one cell looks like."""
    if PLAIN.fullmatch(cell):
        return TEXT if _CODE.fullmatch(cell) else NUMBER
    return DATE if any(read_date(cell, order) for order in ORDERS) else NUMBER if read_numeral(cell) else TEXT


def _unit(cells: Sequence[str]) -> str:
    """The one unit that all of several different cells have after a number, if they do."""
    first = _WITH_UNIT.fullmatch(cells[0]) if len(cells) > 1 else None
    unit = first[1].lstrip() if first else ""
    alike = unit and all(c.endswith(unit) and kind_of(c.removesuffix(unit).rstrip()) == NUMBER for c in cells)
    return unit if alike and kind_of(cells[0]) == TEXT else ""


def _without_unit(records: Records, heading: str, unit: str, reading: Reading) -> Records:
    spelled = with_point if records.table.commas or reading.decimal == COMMA else str
    cells = [
        spelled(cell.removesuffix(unit).rstrip()) if cell.endswith(unit) and not is_missing(cell) else cell
        for cell in records.columns[heading]
    ]
    return replace(records, columns=records.columns | {heading: cells})


def _present(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if not is_missing(cell)]


def _kind(records: Records, heading: str, cells: Counter[str], decimal: str | None) -> str:
    kinds = {cell: kind_of(cell) for cell in _present(cells)}
    if decimal == POINT:  # Then 2,3 is a list.
        kinds |= {cell: TEXT for cell in kinds if "," in cell and shown_marks([read_numeral(cell)]) == {COMMA}}
    counts: Counter[str] = Counter()
    for cell, kind in kinds.items():
        counts[kind] += cells[cell]
    usual = max(KINDS, key=counts.__getitem__)
    if usual == TEXT or any(map(_CODE.fullmatch, kinds)):
        return TEXT
    others = [cell for cell, kind in kinds.items() if kind != usual]
    grades = len(kinds) - len(others) <= _GRADES and all(cells[cell] > 1 for cell in others)
    if others and (grades or len(others) > _SLIPS):
        note(
            f"{records.place(heading, others[0])}: {others[0]!r} is no {usual}, so column {heading!r} is read as "
            f"categories. To compare its {usual}s, correct or empty such cells."
        )
        return TEXT
    return usual


def _numbers(
    records: Records, heading: str, cells: Collection[str], reading: Reading, kind: ColumnType
) -> dict[str, str | None]:
    plain = {cell: number_text(float(cell)) for cell in cells if PLAIN.fullmatch(cell)}
    rest = {cell: read_numeral(cell) for cell in cells if cell not in plain}
    mark = reading.decimal
    # In a table with decimal commas, these points are the reader's own.
    dotted = [] if records.table.commas else [cell for cell in plain if "." in cell]
    if mark is None and all(map(EITHER.fullmatch, dotted)):
        if shown_marks(rest.values()) or _may_group(records, dotted, kind):
            rest |= {cell: read_numeral(cell) for cell in dotted}
        mark = _mark(records, heading, rest, kind)
    return plain | {cell: numeral and numeral.under(mark or POINT) for cell, numeral in rest.items()}


def _may_group(records: Records, plain: Iterable[str], kind: ColumnType) -> bool:
    """Whether each point in these numbers may mark thousands, and there is some reason to think so."""
    table, dotted = records.table, [cell for cell in plain if "." in cell]
    if table.commas or not dotted or not all(map(EITHER.fullmatch, dotted)):
        return False
    if table.separator == ";" or all(map(_ROUND.search, dotted)):
        return True
    if table.separator is None:  # Other formats have typed numbers.
        return False
    return COMMA in records.decimal_marks | _by_size(filter(None, map(read_numeral, dotted)), kind)


def _by_size(numerals: Iterable[Numeral], kind: ColumnType) -> set[str]:
    """The one mark under which all these numbers are about as large as those of training.

    A number may well be unlike those, so its size alone is no reason to see a decimal comma where training had none.
    """
    marks = {POINT, COMMA} if (sizes := kind.sizes) else set()
    for numeral in numerals if sizes else ():
        marks = {m for m in marks if sizes[0] / _REACH <= abs(float(numeral.under(m) or 0)) <= sizes[1] * _REACH}
    return marks if marks == {POINT} or (marks == {COMMA} and kind.commas) else set()


def _mark(records: Records, heading: str, numerals: dict[str, Numeral | None], kind: ColumnType) -> str:
    """The decimal mark that a column shows, or else its training or its table, or else the point if that is safe."""
    if marks := shown_marks(numerals.values()):
        return COMMA if marks == {COMMA} else POINT
    unsure = {cell: numeral for cell, numeral in numerals.items() if numeral and numeral.point != numeral.comma}
    if not unsure:
        return POINT
    table, (cell, numeral) = records.table, next(iter(unsure.items()))
    trained = _by_size(unsure.values(), kind)
    marks = {COMMA} if table.commas else trained or records.decimal_marks
    if marks == {POINT}:
        return POINT
    if table.separator == ",":  # Here a comma in another column's numbers may as well set a list apart.
        doubtful = marks == {COMMA} and "." in cell and not (trained or table.commas)
    else:
        doubtful = marks != {COMMA} and (table.separator == ";" or all(map(_ROUND.search, unsure)))
    if doubtful:
        raise unsettled(f"{records.place(heading, cell)}, column {heading!r}", cell)
    mark, other = (COMMA, POINT) if marks == {COMMA} else (POINT, COMMA)
    note(
        f"{records.place(heading, cell)}: read {cell} as {numeral.under(mark)}, and the rest of column "
        f"{heading!r} likewise. --decimal {other} reads it the other way."
    )
    return mark


def _check_percent(records: Records, heading: str, cells: Iterable[str], percent: bool) -> None:
    """Beside `12%`, a bare 12 could be meant as 0.12. A bare 0.12 is how a workbook stores it."""
    for cell in cells:
        if cell.endswith("%") and not percent:
            note(f"{records.place(heading, cell)}: read {cell} in hundredths, though {heading!r} had no % in training.")
            return
        if percent and PLAIN.fullmatch(cell) and abs(float(cell)) > 1:
            raise KanlpError(
                f"{records.place(heading, cell)}: column {heading!r} holds percentages, and {cell} has no % sign. "
                "Add it."
            )


def _order(
    records: Records, heading: str, cells: Collection[str], given: str | None, earlier: str | None = None
) -> str | None:
    """Whether days or months come first. None if it makes no difference."""
    readings = {cell: [read_date(cell, order) for order in ORDERS] for cell in cells}
    unsure = [cell for cell, (one, other) in readings.items() if one != other]
    if given or not unsure:
        return given
    dates = [sum(found[index] is not None for found in readings.values()) for index in range(len(ORDERS))]
    if dates[0] != dates[1]:
        return ORDERS[dates.index(max(dates))]
    if earlier is None:
        raise KanlpError(
            f"{records.place(heading, unsure[0])}: in {unsure[0]!r}, the day or the month may come first. "
            "Give --dates dmy or --dates mdy."
        )
    return earlier
