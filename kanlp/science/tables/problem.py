"""From a table to arrays: which column is the target, which are inputs, and whether it has classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.files.columns import DATE, NUMBER, TEXT, ColumnType, column_type
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, is_missing
from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import check_magnitude
from kanlp.science.tables.codes import may_be_codes, name_classes
from kanlp.science.tables.columns import CATEGORIES, Cells, Column, gaps_of, inputs_of, read_cells
from kanlp.science.tables.settings import CLASSIFICATION, REGRESSION, Settings

FEWEST_ROWS = 10
MOST_CLASSES, MOST_INPUTS = 100, 2000
_ROW_NUMBER = re.compile(r"(.*[\W_])?(id|index|idx|row|rowid|no|nr|#)\.?|unnamed: 0|run|sample", re.I)


@dataclass(frozen=True)
class Problem:
    target: str
    target_type: ColumnType
    #: Empty for a quantity.
    classes: tuple[str, ...]
    columns: list[Column]
    #: All of the table's, in its order.
    headings: list[str]
    x: Vector
    #: Numbers, or places in `classes`.
    y: Vector

    @property
    def names(self) -> list[str]:
        return [name for column in self.columns for name in column.names]


def read_problem(records: Records, target: str | int, reading: Reading, settings: Settings) -> Problem:
    source, target = records.table.source, _heading(records, str(target))
    kind = column_type(records, target, reading, NUMBER if settings.task == REGRESSION else None)
    values = read_target(records, target, kind, reading)
    kept = ~gaps_of(values)
    if not kept.all():
        first = records.table.place(records.numbers[int(kept.argmin())])
        note(f"{first}: left out the rows that have no {target!r}, {int((~kept).sum()):,} in all.")
    if kept.sum() < FEWEST_ROWS:
        raise KanlpError(f"{source}: a fit needs {FEWEST_ROWS} rows with a value of {target!r}, not {kept.sum()}.")
    columns, cells = [], []
    for heading in _input_headings(records, target, reading, settings):
        found = column_type(records, heading, reading)
        column = read_cells(records, heading, found, reading)[kept]
        if reason := _useless(heading, column, chosen=bool(reading.chosen)):
            note(f"{source}: left out column {heading!r}, which {reason}.")
            continue
        if found.kind != TEXT:
            check_magnitude(column[~gaps_of(column)], f"{source}: column {heading!r}")
        columns.append(Column.learned(heading, found, column))
        cells.append(column)
        if found.kind == TEXT and len(found.categories) > CATEGORIES:
            note(f"{source}: only the {CATEGORIES} commonest categories of {heading!r} are told apart.")
    if not columns:
        raise KanlpError(f"{source}: no column is left from which to predict {target!r}.")
    if (count := sum(len(column.names) for column in columns)) > MOST_INPUTS:
        raise KanlpError(f"{source}: the columns make {count:,} inputs, over the limit of {MOST_INPUTS:,}.")
    x = inputs_of(columns, cells)
    classes, y = _targets(source, target, kind, x, values[kept], settings)
    check_magnitude(y, f"{source}: column {target!r}")
    return Problem(target, kind.sized(values.tolist()), classes, columns, list(records.columns), x, y)


def read_target(records: Records, heading: str, kind: ColumnType, reading: Reading) -> Cells:
    cells = read_cells(records, heading, kind, reading)
    if kind.kind == TEXT:
        cells[[is_missing(cell, among_numbers=False) for cell in cells]] = ""
    return cells


def labels_of(values: Cells) -> list[str]:
    return [value if isinstance(value, str) else f"{value:.15g}" for value in values.tolist()]


def _targets(
    source: str, target: str, kind: ColumnType, x: Vector, values: Cells, settings: Settings
) -> tuple[tuple[str, ...], Vector]:
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) == 1:
        raise KanlpError(f"{source}: column {target!r} has one value throughout, so there is nothing to fit.")
    if kind.kind == DATE:
        raise KanlpError(f"{source}: column {target!r} holds dates, and a target must be numbers or categories.")
    if kind.kind == TEXT and settings.formula:
        raise KanlpError(
            f"{source}: column {target!r} holds text, such as {distinct[-1]!r}, and a formula needs numbers."
        )
    if kind.kind != TEXT and settings.task != CLASSIFICATION:
        if settings.task or settings.formula or not (len(distinct) == 2 or may_be_codes(distinct, counts)):
            return (), values
        if not name_classes(target, x, values):
            note(f"{source}: took the numbers in {target!r} for amounts. For classes, give --task classification.")
            return (), values
        if len(distinct) > 2:
            note(f"{source}: took the numbers in {target!r} for classes. If they are amounts, give --task regression.")
    if len(distinct) > min(MOST_CLASSES, len(values) // 2):
        raise KanlpError(
            f"{source}: column {target!r} has {len(distinct):,} different values in {len(values):,} rows, which is "
            f"too many for classes. There can be {MOST_CLASSES}, with two rows each on average."
        )
    return tuple(labels_of(distinct)), places.astype(np.float64)


def _heading(records: Records, wanted: str) -> str:
    """By name, or else by number."""
    if wanted.isdecimal() and 1 <= int(wanted) <= len(records.columns) and not records.find(wanted):
        return list(records.columns)[int(wanted) - 1]
    return records.needed(wanted)


def _matching(records: Records, patterns: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for pattern in patterns:
        for part in [pattern] if records.find(pattern) else map(str.strip, pattern.split(",")):
            wild = [heading for heading in records.columns if fnmatchcase(heading, part)]
            found.update(wild if wild and not records.find(part) else [_heading(records, part)])
    return found


def _input_headings(records: Records, target: str, reading: Reading, settings: Settings) -> list[str]:
    ignored = _matching(records, as_texts(settings.ignore))
    chosen = _matching(records, reading.chosen) or set(records.columns)
    return [heading for heading in records.columns if heading in chosen - ignored and heading != target]


def _useless(heading: str, cells: Cells, chosen: bool) -> str | None:
    counts = Counter(cells[~gaps_of(cells)].tolist())
    if not counts:
        return "is empty"
    if len(counts) == 1 and counts.total() == len(cells):
        return "has one value throughout"
    if cells.dtype == object:
        repeated = sum(count for count in counts.values() if count > 1)
        return "is text that seldom repeats" if 2 * repeated < counts.total() else None
    whole = len(counts) == len(cells) and (cells == cells.round()).all()
    if whole and not chosen and _ROW_NUMBER.fullmatch(heading):
        return "looks like a row's number. Name it in --columns to keep it"
    return None
