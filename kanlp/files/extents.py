"""How far a workbook's sheets reach. Calamine holds every cell up to there, and ends the process if memory runs out."""

import fnmatch
import io
import re
import zlib
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from kanlp import limits
from kanlp.errors import KanlpError
from kanlp.files.text import check_unpacked

_CELL_BYTES = 32
# In .xlsx, each cell gives its place. These match the cells that hold something.
_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^>]*+(?<!/)>(?!</)')
_LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>]*+(?<!/)>(?!</)', re.DOTALL)
# In .ods, a row or a cell may stand for a run of them.
_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?![\w-])([^>]*)")
_REPEATED = re.compile(rb'-repeated="(\d{1,12})"')


def check_archive(data: bytes, path: Path) -> None:
    """Refuse a workbook that is over the limits, before it is loaded."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(part.file_size for part in archive.infolist()), len(data), path)
            for rows, columns in _extents(archive):
                check_extent(rows, columns, len(data), path)
    except KanlpError:
        raise
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        pass  # The older .xls is no archive, and calamine tells what is wrong with a damaged one.


def check_extent(rows: int, columns: int, size: int, path: Path) -> None:
    if _CELL_BYTES * rows * columns > limits.most_unpacked(size):
        raise KanlpError(
            f"{path}: a nearly empty sheet reaches to row {rows:,} and column {columns:,}, which is over the limit. "
            "Delete the cells that lie far from its table (Ctrl+End goes there), or save the table as CSV."
        )


def _extents(archive: ZipFile) -> Iterator[tuple[int, int]]:
    """The last row and the last column that hold something, for each sheet."""
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        if last := _LAST_ROW.match(xml := archive.read(name)):
            yield int(last[1]), max(map(_column_number, set(_COLUMN.findall(xml))))
    if "content.xml" in archive.namelist():
        yield from _opendocument_extents(archive.read("content.xml"))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _opendocument_extents(xml: bytes) -> Iterator[tuple[int, int]]:
    row = column = rows = columns = 0
    for tag, attributes in map(re.Match.groups, _PART.finditer(xml)):
        run = int(repeated[1]) if (repeated := _REPEATED.search(attributes)) else 1
        if tag == b"table":
            yield rows, columns
            row = rows = columns = 0
        elif tag == b"table-row":
            row, column = row + run, 0
        else:
            column += run
            if b"value-type" in attributes:
                rows, columns = row, max(columns, column)
    yield rows, columns
