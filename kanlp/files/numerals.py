"""Numbers as people save them, and one spelling for each value."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

POINT, COMMA = "point", "comma"
PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|kr\.?|zł)"
_DECORATED = re.compile(
    rf"'?(?P<open>\()?(?P<sign>[-+]?)(?:{_CURRENCY} ?)?(?P<late>-?)(?P<digits>[\d.,][\d.,' ]*?)"
    rf"(?P<power>[eE][-+]?\d{{1,3}}|[dD][-+]\d{{2,3}})? ?(?:{_CURRENCY}|(?P<percent>%))?(?(open)\)|(?P<last>-?))",
    re.ASCII,
)
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019\xa0\u202f\u2009", "--'   ")
# The groups of two are India's.
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{decimal}](\d*))?")
    for mark, decimal, group in ((POINT, ".", ","), (COMMA, ",", "."))
}
_GROUPED = r"[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+"
WITH_COMMA = re.compile(rf"[-+]?(?:(?:0|[1-9]\d*|{_GROUPED}),\d+(?:[eE][-+]?\d+)?|{_GROUPED})", re.ASCII)
_RESPELL = str.maketrans(",", ".", ". \xa0\u202f")
#: `1,234` and `1.234` are each a little over one, or over a thousand.
EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
#: ProbLog rounds to this many places.
_PLACES = 15


class Numeral(NamedTuple):
    """What a cell means under each decimal mark, or None where it cannot have that mark."""

    point: str | None
    comma: str | None

    def under(self, mark: str) -> str | None:
        return self.point if mark == POINT else self.comma


def read_numeral(cell: str) -> Numeral | None:
    """None if the cell is no number. `12%` is 0.12, and `(5)` is negative, as in accounts."""
    found = _DECORATED.fullmatch(cell.translate(_TYPOGRAPHY))
    if found is None:
        return None
    sign = "-" if found["open"] or "-" in (found["sign"], found["late"], found["last"]) else ""
    power = int((found["power"] or "e0")[1:]) - 2 * bool(found["percent"])

    def value(mark: str) -> str | None:
        parts = _DIGITS[mark].fullmatch(found["digits"])
        if parts is None or not any(parts.groups()):
            return None
        whole = "".join(filter(str.isdigit, parts[1]))
        return number_text(float(f"{sign}{whole or 0}.{parts[2] or 0}e{power}"))

    numeral = Numeral(value(POINT), value(COMMA))
    return numeral if any(numeral) else None


def may_tell(cell: str) -> bool:
    """A quick test of whether a cell could show its decimal mark. `3.` is how Germans write `3rd`."""
    return ("." in cell or "," in cell) and not cell.endswith(".") and not EITHER.fullmatch(cell)


def with_point(cell: str) -> str:
    """A cell of a table with decimal commas, with a bare number like `1.234,5` spelled `1234.5`."""
    return cell.translate(_RESPELL) if WITH_COMMA.fullmatch(cell) else cell


def shown_marks(numerals: Iterable[Numeral | None]) -> set[str]:
    """The decimal marks that some of these numbers must have."""
    return {POINT if numeral.point else COMMA for numeral in numerals if numeral and not all(numeral)}


def number_text(number: float) -> str | None:
    """`1.5`, `2` or `-2.0`, since ProbLog takes a negative integer for a variable. None for infinity."""
    if not math.isfinite(number):
        return None
    if abs(number) >= 10**-_PLACES:
        number = round(number, _PLACES)
    if number.is_integer():
        return f"{int(number)}{'.0' * (number < 0)}"
    text = repr(number)
    return f"{Decimal(text):f}" if "e" in text else text
