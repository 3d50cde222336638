"""The rows of a delimited text. Every cell stays text: `007`, `NA` and `1e5` are names."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from kanlp.errors import KanlpError, place
from kanlp.files.reading import Reading
from kanlp.files.text import read_text

# On a tie the earlier one wins, as it is the less likely to be part of a name.
_SEPARATORS = {"\t": "tabs", "|": "'|'", ";": "semicolons", ",": "commas"}
# A first line that tells Excel the separator.
_STATED_SEPARATOR = re.compile(r"sep=([\t|;,]) *")
# Rows that vote on the separator: enough to outvote a run of odd names, few enough to cost nothing.
_SAMPLE = 1000
# A cell is quoted only if the quotes enclose all of it. The csv module would instead drop the quotes
# of `"Weird Al" Yankovic`, or in strict mode refuse both that and a space after a closing quote.
_CELL = {s: re.compile(rf'(?: *"((?:[^"]|"")*+)" *|([^{s}]*))[{s}]') for s in _SEPARATORS}


def read_rows(text: str, source: str, columns: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number. It must have `columns` cells, none of them empty."""
    lines = text.split("\n")
    if stated := _STATED_SEPARATOR.fullmatch(lines[0]):
        separator, lines[0] = stated[1], ""
    else:
        separator = _separator(lines, columns)
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if '"' not in line:
            cells = [cell.strip() for cell in line.split(separator)]
        elif separator in ",;" and _leaves_quote_open(line, separator):
            cells = _spanning_cells(line, numbered, separator, columns, place(source, number))
        else:
            cells = _cells(line, separator, columns)
        if len(cells) != columns or "" in cells:
            if not any(cells):
                continue
            if len(cells) < columns or any(cells[columns:]) or "" in cells[:columns]:
                raise KanlpError(f"{place(source, number)}: {_fault(cells, line, separator, columns)}")
            del cells[columns:]
        yield number, cells


def _separator(lines: list[str], columns: int) -> str:
    """The separator that gives the most rows of the right width, or failing that splits the most rows."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE))

    def votes(separator: str) -> tuple[int, int]:
        widths = [_width(_cells(line, separator, columns)) for line in sample if separator in line]
        return widths.count(columns), sum(width > 1 for width in widths)

    return max(_SEPARATORS, key=votes)


def _width(cells: list[str]) -> int:
    """The number of cells, less the empty ones at the end."""
    return max((index for index, cell in enumerate(cells, 1) if cell), default=0)


def _cells(line: str, separator: str, columns: int) -> list[str]:
    found = _CELL[separator].findall(line + separator)
    if separator in "\t|" and 1 < len(found) < columns == line.count(separator) + 1:
        # Two stray quotes in different names, which only look like one quoted cell.
        return [cell.strip() for cell in line.split(separator)]
    return [(bare or quoted.replace('""', '"')).strip() for quoted, bare in found]


def _leaves_quote_open(line: str, separator: str) -> bool:
    found = _CELL[separator].findall(line + separator)
    return any(bare.lstrip().startswith('"') and bare.count('"') % 2 for _, bare in found if bare)


def _spanning_cells(
    line: str, following: Iterator[tuple[int, str]], separator: str, columns: int, where: str
) -> list[str]:
    """A row with a line break inside a quoted cell. Takes the rest of the row from `following`."""
    taken = []

    def feed() -> Iterator[str]:
        for part in chain([line], (later for _, later in following)):
            taken.append(part)
            yield part + "\n"

    fault = KanlpError(
        f'{where}: a cell opens with " and does not close. To keep a quote in a name, '
        'double it and put the whole cell in quotes, as in """Tis".'
    )
    try:
        cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise fault from None
    # Lines that are whole rows by themselves were caught between two stray quotes.
    if all(part.count(separator) >= columns - 1 for part in taken if part.strip()):
        raise fault
    return [cell.strip() for cell in cells]


def _fault(cells: list[str], line: str, separator: str, columns: int) -> str:
    width = _width(cells)
    shown = repr(line if len(line) <= 80 else line[:77] + "...")
    advice = ""
    if width == 1:
        advice = " If this is a title or a note, remove it."
    elif width > columns:
        advice = " Remove any other column, or put double quotes around a name that holds the separator."
    if width <= columns <= len(cells):
        return f"cell {cells.index('') + 1} of {columns} is empty in {shown}.{advice}"
    # The tab also wins when no row holds any separator.
    name = "tabs, commas, '|' or semicolons" if width == 1 and separator == "\t" else _SEPARATORS[separator]
    return f"expected {columns} cells separated by {name}, but found {width} in {shown}.{advice}"


def read_table(path: Path, reading: Reading) -> list[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number. A header, if there is one, is the first."""
    text = read_text(path, reading.encoding)
    lines = text.split("\n")
    separator = _separator(lines, 2)
    return [(number, _cells(line, separator, 2)) for number, line in enumerate(lines, 1) if line.strip()]
