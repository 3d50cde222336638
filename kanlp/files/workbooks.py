"""The sheets of Excel and OpenDocument workbooks."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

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
from kanlp.files.extents import check_archive, check_extent
from kanlp.files.notes import listed, note
from kanlp.files.numerals import COMMA
from kanlp.files.reading import Reading
from kanlp.files.text import composed, stem

# The names that programs give a sheet, which say less than the file's name.
_UNNAMED = re.compile(
    r"(sheet|data|export|table|tabelle|feuil|feuille|hoja|blad|foglio|planilha|arkusz|лист|工作表|シート)[ _]?\d*", re.I
)
_PROSE = re.compile(r"read ?me|notes?|about|info|cover|legend|instructions", re.IGNORECASE)
# What Excel shows and saves as text. The digits beyond are the noise of its arithmetic.
_DIGITS = 15


def read_sheets(data: bytes, path: Path, reading: Reading) -> list[Table]:
    """The sheets that are wanted, or else those that are visible and hold a table."""
    extents = check_archive(data, path)

    def filled(book: CalamineWorkbook, names: list[str]) -> Iterator[CalamineSheet]:
        for name in names:
            check_extent(extents.get(name, (0, 0)), len(data), source := _source(path, name))
            if end := (sheet := _sheet(book, name)).end:
                check_extent((end[0] + 1, end[1] + 1), len(data), source)  # The binary formats show it only now.
                yield sheet

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            about = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = [sheet.name for sheet in about]
            chosen = _chosen(names, reading.sheets, path)
            hidden = {sheet.name for sheet in about if sheet.visible != SheetVisibleEnum.Visible}
            aside = [] if chosen else [name for name in names if name in hidden or _PROSE.fullmatch(name.strip())]
            sheets = list(filled(book, [name for name in chosen or names if name not in aside]))
            if sheets and aside:
                note(f"{path}: passed over the hidden or explanatory {listed(aside)}. --sheet reads any sheet.")
            sheets = sheets or list(filled(book, aside))
    except PasswordError:
        raise KanlpError(f"{path}: the workbook has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise KanlpError(f"{path}: this is a damaged workbook, or an archive to unpack first ({error}).") from None
    unnamed = len(sheets) == 1 and _UNNAMED.fullmatch(sheets[0].name)
    return [_table(sheet, path, stem(path) if unnamed else sheet.name.strip(), reading.decimal) for sheet in sheets]


def _chosen(names: list[str], wanted: list[str], path: Path) -> list[str]:
    """The wanted sheets, as the workbook spells them."""
    missing = {name.strip().casefold(): name for name in wanted}
    chosen = [name for name in names if missing.pop(name.strip().casefold(), None) is not None]
    for name in missing.values():
        fault = f"{path}: there is no sheet {name!r}, only {listed(names)}.{near_match(name, names)}"
        # The option may be meant for another of the command's workbooks.
        if not chosen and len(names) > 1:
            raise KanlpError(fault)
        note(fault)
    return chosen


def _source(path: Path, sheet: str) -> str:
    return f"{path}, sheet {sheet!r}"


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # In OpenDocument.
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _table(sheet: CalamineSheet, path: Path, name: str, decimal: str | None) -> Table:
    source = _source(path, sheet.name)
    values: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    blank = [""] * len(values[0])
    filled = {number: row for number, row in enumerate(values, 1) if row != blank}
    errors = ((number, cell.value) for number, row in filled.items() for cell in row if isinstance(cell, CellError))
    if error := next(errors, None):
        note(f"{source}, row {error[0]}: a formula failed with {error[1]}. Such errors are read as text.")
    rows = {number: [_text(value, decimal) for value in row] for number, row in filled.items()}
    if not all(cell.isascii() for row in rows.values() for cell in row):
        # A workbook cannot hold a NUL, so the sheet can be put in one form at once, with one note.
        cells = iter(composed("\0".join(cell for row in rows.values() for cell in row), source).split("\0"))
        rows = {number: [next(cells) for _ in row] for number, row in rows.items()}
    try:
        merged = sheet.merged_cell_ranges
    except (MergedCellsNotSupported, MergedCellsNotLoaded):
        merged = []
    # A cell that is merged downwards speaks for each of its rows. One merged across is a title.
    for (top, left), (bottom, right) in merged:
        if left == right < len(blank) and top + 1 in rows:
            for number in range(top + 2, min(bottom + 1, len(values)) + 1):
                if any(rows.get(number, ())):
                    rows[number][left] = rows[top + 1][left]
    numbered = ((number, rows.get(number, blank)) for number in range(1, len(values) + 1))
    return Table(source, name, numbered, commas=decimal == COMMA)


def _text(value: object, decimal: str | None) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and not value.is_integer():
        value = float(f"{value:.{_DIGITS}g}")
    return (cell_text(value, decimal) or "").replace("\r\n", "\n")
