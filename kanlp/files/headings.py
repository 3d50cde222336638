"""Telling a row of column names from a row of data."""

import re
from collections.abc import Sequence

from kanlp.files.cells import NUMERAL

# Words for what a column holds, which are seldom the name of one thing.
_WORDS = """
    subject object head tail source target src dst from to relation relationship predicate entity node edge
    id name label title type kind class category value key code item column col arg description
    date year time count amount score weight probability confidence
    person parent child user author product company country city drug compound disease gene protein
"""
_HEADING = re.compile(rf"(?:{'|'.join(_WORDS.split())})s?(?:id|name|label|type|code)?[12ab]?")


def folded(cell: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell).casefold()


def is_header(first: Sequence[str], body: Sequence[Sequence[str]]) -> bool | None:
    """Whether a row names the columns of the rows below it, or None if they do not show."""
    body = [cells for cells in body if cells != first]  # Files that were joined end to end repeat their header.
    if any(map(NUMERAL.fullmatch, first)):
        return False
    seen = {cell for cells in body for cell in cells}
    if any(cell in seen for cell in first if cell):
        return False
    worded = [bool(_HEADING.fullmatch(folded(cell))) for cell in first if cell]
    if all(worded) and not any(_HEADING.fullmatch(folded(cell)) for cells in body[:1] for cell in cells):
        return True
    alike = False
    for index, heading in enumerate(first):
        column = [cells[index] for cells in body if index < len(cells) and cells[index]]
        if heading and column and all(map(_has_digit, column)):
            if _has_digit(heading):
                alike = True
            elif len(column) > 2 or any(worded) or all(map(NUMERAL.fullmatch, column)):
                return True
    return False if alike and not any(worded) else None


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
