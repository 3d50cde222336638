"""How a table's columns become a network's inputs, for training and for new rows alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kanlp.files.columns import TEXT, ColumnType, column_numbers, column_values
from kanlp.files.reading import Reading
from kanlp.files.records import Records, is_missing
from kanlp.kan.splines import Vector

#: The commonest categories of a column get an input each. More would cost time, and have few rows to learn from.
CATEGORIES = 64

#: A column's numbers with NaN for a gap, or its categories with "" for one.
Cells = np.ndarray[Any, Any]


def read_cells(records: Records, heading: str, kind: ColumnType, reading: Reading) -> Cells:
    if kind.kind != TEXT:
        return np.array(column_numbers(records, heading, kind, reading))
    values = column_values(records, heading, kind, reading)
    # `NA` may be Namibia, so it stays a category, which serves as well as a gap would.
    return np.array([values.get(cell, "") for cell in records.columns[heading]], dtype=object)


def gaps_of(cells: Cells) -> Cells:
    return np.asarray(cells == "" if cells.dtype == object else np.isnan(cells))


@dataclass(frozen=True)
class Column:
    """A number is one input, with its median in a gap. A category is an input of 0 or 1."""

    heading: str
    type: ColumnType
    #: Whether training saw a gap, which then has an input of its own.
    gaps: bool
    low: float = 0.0
    median: float = 0.0
    high: float = 0.0
    #: The categories that have an input.
    levels: tuple[str, ...] = ()

    @classmethod
    def learned(cls, heading: str, kind: ColumnType, cells: Cells) -> Self:
        gaps = gaps_of(cells)
        if kind.kind != TEXT:
            kind = kind.sized(cells.tolist())
            return cls(heading, kind, bool(gaps.any()), *np.quantile(cells[~gaps], [0, 0.5, 1]).tolist())
        counts = Counter(cells[~gaps].tolist())
        common = sorted(counts, key=lambda level: (-counts[level], level))[:CATEGORIES]
        # Of two categories, one says it all.
        levels = common[1:] if len(counts) == 2 else [level for level in common if counts[level] > 1]
        return cls(heading, kind, bool(gaps.any()), levels=tuple(sorted(levels)))

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{**saved, "type": ColumnType.of(saved["type"]), "levels": tuple(saved["levels"])})

    @property
    def is_text(self) -> bool:
        return self.type.kind == TEXT

    @property
    def names(self) -> list[str]:
        values = [f"{self.heading}={level}" for level in self.levels] if self.is_text else [self.heading]
        return values + [f"{self.heading} is missing"] * self.gaps

    def inputs(self, cells: Cells) -> Vector:
        """[rows, names]"""
        gaps = gaps_of(cells)
        values = [cells == level for level in self.levels] if self.is_text else [np.where(gaps, self.median, cells)]
        return np.stack(values + [gaps] * self.gaps, axis=1).astype(np.float64)

    def is_outside(self, cells: Cells) -> Cells:
        """Which cells are unlike all those of training."""
        if self.is_text:
            known = {"", *self.type.categories}
            strange = np.array([cell not in known and not (self.gaps and is_missing(cell)) for cell in cells], bool)
        else:
            strange = (cells < self.low) | (cells > self.high)
        return np.asarray(strange | (gaps_of(cells) & (not self.gaps)))


def inputs_of(columns: Sequence[Column], cells: Sequence[Cells]) -> Vector:
    return np.hstack([column.inputs(values) for column, values in zip(columns, cells, strict=True)])


def spans_of(columns: Sequence[Column]) -> list[slice]:
    """Which inputs are each column's."""
    ends = np.cumsum([len(column.names) for column in columns]).tolist()
    return [slice(end - len(column.names), end) for column, end in zip(columns, ends, strict=True)]
