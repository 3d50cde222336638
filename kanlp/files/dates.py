"""Dates as people save them, read as numbers that compare and that can be read: 20240131, or 20240131.0905."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from kanlp.files.numerals import number_text

_DATE = re.compile(
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/](?:\d\d){1,2}|\d\d?\.\d\d?\.(?:\d{4}|(?<=\d\d\.\d\d\.)\d\d)"
    r"|\d\d?[- ][a-z]{3,9}[- ](?:\d\d){1,2}|[a-z]{3,9}\.? \d\d?,? \d{4})"
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[ap]m)?"
    r"(?:Z|UTC|[-+]\d\d:?\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)
_NAMED = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_FORMATS = {"dmy": ("%d %m %Y", "%d %m %y", *_NAMED), "mdy": ("%m %d %Y", "%m %d %y", *_NAMED)}
ORDERS = tuple(_FORMATS)


def read_date(cell: str, order: str) -> str | None:
    """None if the cell is no date in this order. The time is that on the clock, whatever its zone."""
    found = _DATE.fullmatch(cell)
    if found is None or (day := _day(found["day"], order)) is None:
        return None
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):  # Meters end their day at 24:00.
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "pm")
    return number_text(float(f"{day}.{hour:02}{minute:02}{second:02}"))


def days(value: str) -> float:
    """The days from the start of 1970 to what `read_date` gave."""
    day, clock = f"{float(value):015.6f}".split(".")
    time = timedelta(hours=int(clock[:2]), minutes=int(clock[2:4]), seconds=int(clock[4:]))
    return (datetime.strptime(day, "%Y%m%d") - datetime(1970, 1, 1) + time) / timedelta(days=1)


@lru_cache(maxsize=1 << 16)
def _day(text: str, order: str) -> str | None:
    spaced = re.sub(r"[-/., ]+", " ", text)
    for form in _FORMATS["dmy" if "." in text else order]:  # Where dots are used, the day comes first.
        with suppress(ValueError):
            return f"{datetime.strptime(spaced, form):%Y%m%d}"
    return None
