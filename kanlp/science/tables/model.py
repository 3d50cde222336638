"""A fitted table, as users see it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.files.columns import ColumnType
from kanlp.files.reading import Reading
from kanlp.files.records import Records
from kanlp.kan.splines import Vector
from kanlp.science.predictions import Estimate, Line
from kanlp.science.rows import read_rows
from kanlp.science.tables.blend import Blend
from kanlp.science.tables.columns import Cells, Column, gaps_of, inputs_of, read_cells
from kanlp.science.tables.problem import labels_of, read_target
from kanlp.science.tables.scores import Scores
from kanlp.science.tables.summary import Summary
from kanlp.sections import Section

if TYPE_CHECKING:
    from kanlp.files.pictures import Picture
    from kanlp.kan import KAN

EFFECTS, NETWORK = "effects.png", "network.png"


@dataclass(frozen=True, repr=False)
class TableModel:
    """What `kanlp.fit` gives. docs/fit.md shows it in use."""

    kind: ClassVar[str] = "table"
    format_version: ClassVar[int] = 1

    summary: Summary
    columns: Sequence[Column]
    #: Those of the training table, by which a table without a header is read.
    headings: Sequence[str]
    target_type: ColumnType
    classes: Sequence[str]
    blend: Blend | None
    #: Over x0, x1 and so on. It predicts, if there is one.
    expression: str | None

    def __repr__(self) -> str:
        return str(self.summary)

    @property
    def networks(self) -> Sequence["KAN"]:
        return self.blend.networks if self.blend else ()

    @property
    def names(self) -> list[str]:
        """Of the networks' inputs."""
        return [name for column in self.columns for name in column.names]

    def predict(self, table: Any, **reading: Any) -> np.ndarray:
        """Each row's number or class, or NaN where a formula is undefined."""
        found = self._outputs(*self._read(table, Reading.of(**reading)))
        return np.array(self.classes)[found.argmax(1)] if self.classes else found[:, 0]

    def predict_table(self, table: Any, why: bool = False, **reading: Any) -> list[Estimate]:
        """The same with the classes' probabilities, and the columns in which a row leaves the training range."""
        if why:
            raise KanlpError("Only rules have proofs. `kanlp show` tells what a fitted table depends on.")
        records, cells = self._read(table, Reading.of(**reading))
        outside: list[tuple[str, ...]] = [()] * len(records)
        for column, values in zip(self.columns, cells, strict=True):
            for row in np.flatnonzero(column.is_outside(values)).tolist():
                outside[row] += (column.heading,)
        rows = enumerate(zip(self._outputs(records, cells).tolist(), outside, strict=True), 1)
        if not self.classes:
            return [Estimate(n, None if math.isnan(value) else value, flags) for n, ((value,), flags) in rows]
        return [
            Estimate(n, self.classes[p.index(max(p))], flags, dict(zip(self.classes, p, strict=True)))
            for n, (p, flags) in rows
        ]

    def evaluate(self, table: Any, filters: Sequence[Any] = (), **reading: Any) -> Scores:
        """On the rows that have a value of the target."""
        if filters:
            raise KanlpError("--filter is for test facts, and this model is of a table.")
        records, cells = self._read(table, how := Reading.of(**reading))
        y = read_target(records, records.needed(self.summary.target), self.target_type, how)
        if not (kept := ~gaps_of(y)).any():
            raise KanlpError(f"{records.table.source}: no row has a value of {self.summary.target!r}.")
        places = {label: n for n, label in enumerate(self.classes)}
        y = np.array([places.get(label, -1) for label in labels_of(y)]) if places else y
        found = self._outputs(records, cells)
        for row in np.flatnonzero(kept & np.isnan(found).any(1))[:1]:
            raise KanlpError(f"{records.table.place(records.numbers[row])}: the formula has no value for this row.")
        return Scores.of(found[kept], y[kept])

    def show(self, predicate: str | None = None) -> list[Line]:
        if predicate is not None:
            raise KanlpError(f"A fitted table has no predicates, so leave out {predicate!r}.")
        return [Line(str(self.summary), self.summary.as_dict())]

    def plot(self, path: models.PathLike | None = None) -> "Picture":
        """Draw the importances, the eigenvalues, and the target against the leading direction."""
        from kanlp.science.tables.plots import plot_effects

        return models.save_picture(plot_effects(self.summary, self.classes), path)

    def plot_curves(self, path: models.PathLike, predicate: str | None = None) -> None:
        self.plot(path)

    def sections(self) -> Iterable[Section]:
        from kanlp.science.tables.sections import table_sections

        return table_sections(self)

    def save(self, path: models.PathLike) -> None:
        """Write a model folder with its pictures, which `kanlp.load` opens."""
        models.save(self, path)

    def write(self, folder: Path) -> Mapping[str, Any]:
        from kanlp.science.tables.plots import short_names

        self.plot(folder / EFFECTS)
        for n, network in enumerate(self.networks):
            network.save(folder / "networks" / str(n))
        for network in self.networks[:1]:
            network.plot(folder / NETWORK, names=short_names(self.names))
        return {
            "summary": asdict(self.summary),
            "columns": list(map(asdict, self.columns)),
            "headings": self.headings,
            "target_type": asdict(self.target_type),
            "classes": self.classes,
            "weights": self.blend.weights if self.blend else [],
            "expression": self.expression,
        }

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        weights, classes = manifest["weights"], manifest["classes"]
        networks = [models.load(folder / "networks" / str(n)) for n in range(len(weights))]
        return cls(
            Summary.of(manifest["summary"]),
            list(map(Column.of, manifest["columns"])),
            manifest["headings"],
            ColumnType.of(manifest["target_type"]),
            classes,
            Blend(networks, weights, bool(classes)) if networks else None,
            manifest["expression"],
        )

    @cached_property
    def _function(self) -> Callable[[Vector], Vector]:
        if self.expression is None:
            assert self.blend is not None
            return self.blend
        from kanlp.science.tables.written import as_function

        return as_function(self.expression, len(self.names))

    def _read(self, table: Any, reading: Reading) -> tuple[Records, list[Cells]]:
        records = read_rows(table, reading, keep_blanks=True)
        if list(records.columns) == [f"column {n + 1}" for n in range(len(records.columns))]:
            others = [heading for heading in self.headings if heading != self.summary.target]
            for order in (self.headings, others, [column.heading for column in self.columns]):
                if len(order) == len(records.columns):
                    records = replace(records, columns=dict(zip(order, records.columns.values(), strict=True)))
                    break
        return records, [read_cells(records, records.needed(c.heading), c.type, reading) for c in self.columns]

    def _outputs(self, records: Records, cells: Sequence[Cells]) -> Vector:
        if not len(records):
            return np.empty((0, len(self.classes) or 1))
        found = self._function(inputs_of(self.columns, cells))
        return np.where(np.isfinite(found), found, np.nan)
