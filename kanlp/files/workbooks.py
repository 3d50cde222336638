"""The sheets of Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kanlp.errors import KanlpError, near_match
from kanlp.files.cells import Table, cell_text
from kanlp.files.notes import listed, note
from kanlp.files.text import check_unpacked, composed, stem

# The names that programs give a sheet, which say less than the file's name.
_UNNAMED = re.compile(
    r"(sheet|data|export|table|tabelle|feuil|feuille|hoja|blad|foglio|planilha|arkusz|лист|工作表|シート)[ _]?\d*", re.I
)
_PROSE = re.compile(r"read ?me|notes?|about|info|cover|legend|instructions", re.IGNORECASE)
# What Excel shows and saves as text. The digits beyond are the noise of its arithmetic.
_DIGITS = 15


def read_sheets(data: bytes, path: Path, wanted: list[str]) -> list[Table]:
    """The sheets that are wanted, or else those that are visible and hold a table."""
    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:  # The older .xls is no archive.
        check_unpacked(sum(part.file_size for part in archive.infolist()), len(data), path)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in about]
            chosen = [name for name in names if name.strip().casefold() in {n.strip().casefold() for n in wanted}]
            for name in wanted:
                if name.strip().casefold() not in {found.strip().casefold() for found in chosen}:
                    fault = f"{path}: there is no sheet {name!r}, only {listed(names)}.{near_match(name, names)}"
                    # The option may be meant for another of the command's workbooks.
                    if not chosen and len(names) > 1:
                        raise KanlpError(fault)
                    note(fault)
            sheets = [_sheet(book, name) for name in chosen or names]
    except PasswordError:
        raise KanlpError(f"{path}: the workbook has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise KanlpError(f"{path}: this is a damaged workbook, or an archive to unpack first ({error}).") from None
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not chosen:
        hidden = {sheet.name for sheet in about if sheet.visible != SheetVisibleEnum.Visible}
        aside = [sheet.name for sheet in sheets if sheet.name in hidden or _PROSE.fullmatch(sheet.name.strip())]
        if 0 < len(aside) < len(sheets):
            note(f"{path}: passed over the hidden or explanatory {listed(aside)}. --sheet reads any sheet.")
            sheets = [sheet for sheet in sheets if sheet.name not in aside]
    return [
        _table(sheet, path, stem(path) if len(sheets) == 1 and _UNNAMED.fullmatch(sheet.name) else sheet.name.strip())
        for sheet in sheets
    ]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In OpenDocument.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _table(sheet: CalamineSheet, path: Path, name: str) -> Table:
    source = f"{path}, sheet {sheet.name!r}"
    values: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    errors = [(n, cell.value) for n, line in enumerate(values, 1) for cell in line if isinstance(cell, CellError)]
    if errors:
        note(f"{source}, row {errors[0][0]}: a formula failed with {errors[0][1]}. Such errors are read as text.")
    rows = [[_text(value) for value in row] for row in values]
    if not all(cell.isascii() for row in rows for cell in row):
        # A workbook cannot hold a NUL, so the sheet can be put in one form at once, with one note.
        cells = iter(composed("\0".join(cell for row in rows for cell in row), source).split("\0"))
        rows = [[next(cells) for _ in row] for row in rows]
    try:
        merged = sheet.merged_cell_ranges
    except (MergedCellsNotSupported, MergedCellsNotLoaded):
        merged = []
    # A cell that is merged downwards speaks for each of its rows. One merged across is a title.
    for (top, left), (bottom, right) in merged:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left] if any(row) else ""
    return Table(source, name, enumerate(rows, 1))


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and not value.is_integer():
        value = float(f"{value:.{_DIGITS}g}")
    return (cell_text(value) or "").replace("\r\n", "\n")
