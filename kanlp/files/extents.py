"""How far a workbook's sheets reach. Calamine holds every cell up to there, and ends the process if memory runs out."""

import io
import re
import zlib
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from kanlp import limits
from kanlp.errors import KanlpError
from kanlp.files.text import check_unpacked

#: The last row and the last column that hold something.
Extent = tuple[int, int]
_CELL_BYTES = 32
# In .xlsx, each cell gives its place. These match the cells that hold something.
_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^>]*+(?<!/)>(?!</)')
_LAST_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d{1,9})"[^>]*+(?<!/)>(?!</)', re.DOTALL)
# In .ods, a row or a cell may stand for a run of them.
_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?![\w-])([^>]*)")
_REPEATED = re.compile(rb'-repeated="(\d{1,12})"')


def check_archive(data: bytes, path: Path) -> dict[str, Extent]:
    """Refuse a workbook that cannot be opened within the limits, and measure the sheets that load one by one."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(part.file_size for part in archive.infolist()), len(data), path)
            if "content.xml" in archive.namelist():  # OpenDocument is loaded whole.
                for extent in _opendocument_extents(archive.read("content.xml")):
                    check_extent(extent, len(data), str(path))
            return dict(_extents(archive))
    except KanlpError:
        raise
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError, ParseError):
        return {}  # The older .xls is no archive, and calamine tells what is wrong with a damaged one.


def check_extent(extent: Extent, size: int, source: str) -> None:
    rows, columns = extent
    if _CELL_BYTES * rows * columns > limits.most_unpacked(size):
        raise KanlpError(
            f"{source}: a nearly empty sheet reaches to row {rows:,} and column {columns:,}, which is over the limit. "
            "Delete the cells that lie far from its table (Ctrl+End goes there), or save the table as CSV."
        )


def _extents(archive: ZipFile) -> Iterator[tuple[str, Extent]]:
    """Those of an .xlsx, by the names of its sheets."""
    parts = {part.casefold(): part for part in archive.namelist()}
    book, links = (fromstring(archive.read(parts[p])) for p in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    for sheet in book.iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        part = parts.get(f"xl/{targets.get(link)}".casefold())
        if part and (last := _LAST_ROW.match(xml := archive.read(part))):
            yield sheet.get("name", ""), (int(last[1]), max(map(_column_number, set(_COLUMN.findall(xml)))))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _opendocument_extents(xml: bytes) -> Iterator[Extent]:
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
