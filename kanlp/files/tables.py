"""The one reader of tables: delimited text, workbooks and Parquet. The content says which, not the ending."""

from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.files.cells import Row, Table
from kanlp.files.decimals import has_marked_number, with_own_mark, with_points
from kanlp.files.delimited import split_rows
from kanlp.files.margins import trimmed
from kanlp.files.notes import listed
from kanlp.files.numerals import COMMA
from kanlp.files.parquet import read_parquet
from kanlp.files.reading import Reading
from kanlp.files.text import composed, read_content, stem, text_of

# A zip archive, as .xlsx and .ods are, and the container of .xls.
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
#: The bytes of a first look: enough for the header and a few rows of a table with thousands of columns.
_GLANCE = 1 << 18


def read_table(path: Path, reading: Reading) -> list[Row]:
    """Each row of a file's one table, with its line or row number. A header, if there is one, is the first.

    All rows have one width, and a missing value is an empty cell.
    """
    return list(one_table(path, reading).rows)


def one_table(path: Path, reading: Reading) -> Table:
    tables = read_tables(path, reading)
    if len(tables) > 1:
        names = listed([table.name for table in tables])
        raise KanlpError(f"{path}: one table is needed, and there are the sheets {names}. Choose one with --sheet.")
    return tables[0] if tables else Table(str(path), stem(path), iter(()))


def read_tables(path: Path, reading: Reading) -> list[Table]:
    """A file's table, or one for each sheet."""
    data = read_content(path)
    tables = binary_tables(data, path, reading)
    return [text_table(text_of(data, path, reading.encoding), path, reading)] if tables is None else tables


def first_rows(path: Path, reading: Reading) -> list[Table]:
    """The start of a file's tables. Only a workbook, which is an archive, is read whole."""
    data = read_content(path, _GLANCE)
    if data.startswith(_WORKBOOK):
        return read_tables(path, reading)
    if _is_parquet(data):
        return [read_parquet(None, path)]
    if len(data) == _GLANCE and b"\0" not in data:  # UTF-16 can be cut anywhere, and UTF-8 between lines.
        data = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1]
    text = text_of(data, path, reading.encoding)
    return [text_table(text.rpartition("\n")[0] if len(data) == _GLANCE else text, path, reading)]


def _is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data  # PAR1 is also a gene.


def binary_tables(data: bytes, path: Path, reading: Reading) -> list[Table] | None:
    """The tables of a workbook or a Parquet file, or None for any other content."""
    if data.startswith(_WORKBOOK):
        from kanlp.files.workbooks import read_sheets

        return [trimmed(sheet) for sheet in read_sheets(data, path, reading)]
    return [read_parquet(data, path, reading.decimal)] if _is_parquet(data) else None


def text_table(text: str, path: Path, reading: Reading) -> Table:
    rows, separator = split_rows(composed(text, str(path)), str(path), reading.delimiter)
    table = trimmed(Table(str(path), stem(path), rows, separator))
    if reading.decimal == COMMA:
        return with_points(table)
    return with_own_mark(table) if reading.decimal is None and separator == ";" and has_marked_number(text) else table
