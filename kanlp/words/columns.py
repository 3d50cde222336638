"""The column of text in a table."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.records import find_heading
from kanlp.files.streams import delimited_rows, text_blocks
from kanlp.files.tables import read_tables
from kanlp.files.text import ending

_DELIMITED = ("csv", "tsv")
TABLES = (*_DELIMITED, "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet")
#: How many rows are looked at, how many of them may stand above the header, and the most words in a heading.
SAMPLE, MARGIN, HEADING = 200, 10, 4


def column_texts(path: Path, column: str | None, encoding: str | None) -> Iterator[str]:
    """Delimited text is streamed, which the one reader of tables cannot do."""
    if ending(path) not in _DELIMITED:
        for table in read_tables(path, Reading()):
            yield from _column((cells for _, cells in table.rows), column, table.source)
        return
    blocks = text_blocks(path, encoding)
    first = next(blocks)
    # Running text is full of commas, so only a line with short cells can tell.
    lines = [line for line in first.split("\n", MARGIN)[:MARGIN] if line]
    headers = ((s, line) for line in lines for s in "\t;,|" if _is_header(line.split(s)) and len(line.split(s)) > 1)
    separator = "\t" if ending(path) == "tsv" else next(headers, ",")[0]
    yield from _column(delimited_rows(chain([first], blocks), separator), column, str(path))


def _is_header(cells: list[str]) -> bool:
    return all(0 < len(cell.split()) <= HEADING and not cell.strip().isdigit() for cell in cells[1:] or cells)


def _column(rows: Iterator[list[str]], column: str | None, source: str) -> Iterator[str]:
    rows = (row for row in rows if any(row))
    sample = list(islice(rows, SAMPLE))
    # Titles and metadata are narrower than the table, or leave cells empty.
    width = min(map(len, sample[MARGIN:] or sample[-1:]), default=0)
    fitting = [i for i, row in enumerate(sample[:MARGIN]) if len(row) >= width and _is_header(row)]
    if column is not None:
        start = next((i for i, row in enumerate(sample[:MARGIN]) if find_heading(column, row)), None)
        if start is None:
            cells = (cell for row in sample[:MARGIN] for cell in row)
            raise KanlpError(f"{source}: there is no column {column!r}.{near_match(column, cells)}")
        place = sample[start].index(find_heading(column, sample[start]) or "")
    elif fitting and all(sum(map(bool, row)) < len(sample[fitting[0]]) or len(row) < 2 for row in sample[: fitting[0]]):
        start = fitting[0]
        words = [sum(len(row[i].split()) for row in sample if i < len(row)) for i in range(len(sample[start]))]
        place = words.index(max(words))
        if len(words) > 1:
            note(
                f"{source}: the text is taken from column {sample[start][place].strip()!r}, which has "
                f"{max(words) / sum(words):.0%} of the words. --column names another."
            )
    else:  # With no header, no cell is left out.
        yield from (", ".join(row) for row in chain(sample, rows))
        return
    for row in chain(sample[start + 1 :], rows):
        # Text that was typed without quotes spills over its separators.
        yield ", ".join(row[place : place + 1 + max(len(row) - len(sample[start]), 0)])
