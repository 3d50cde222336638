"""A solved problem: the model of kind `solution`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from kanlp import models
from kanlp.errors import KanlpError, near_match
from kanlp.fields import as_texts
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.files.reading import Reading
from kanlp.files.terminal import visible
from kanlp.kan import KAN
from kanlp.kan.splines import Vector
from kanlp.science.pde.problem import outside
from kanlp.science.pde.summary import Summary
from kanlp.science.pde.views import View
from kanlp.science.predictions import Estimate, Line
from kanlp.science.rows import numbers, read_rows
from kanlp.sections import Section, overview, picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE, PANELS = "solution.png", "panels.safetensors"


@dataclass(repr=False)
class Solution:
    kind: ClassVar[str] = "solution"
    format_version: ClassVar[int] = 1

    network: KAN
    summary: Summary
    view: View
    #: The equation and its constants, as the user wrote them.
    statement: list[str]
    #: The plain KAN, if there was a comparison. It is in the saved picture, but is not saved itself.
    plain: "Solution | None" = None

    def __repr__(self) -> str:
        return str(self.show()[0])

    def predict(self, points: Any, derivative: Sequence[str] = ()) -> Vector:
        """The values [rows] at an array [rows, variables], a frame or a dict of columns.

        `derivative` names up to two variables to differentiate by.
        """
        variables = self.view.variables
        by = as_texts(derivative)
        for name in set(by).difference(variables):
            raise KanlpError(f"The solution has no variable {name!r}.{near_match(str(name), variables)}")
        if isinstance(points, Mapping):
            for name in sorted(set(variables).difference(points)):
                raise KanlpError(f"The points lack the variable {name!r}.")
            points = np.stack([part.ravel() for part in np.broadcast_arrays(*(points[n] for n in variables))], axis=1)
        return self.network.derivatives(points, [tuple(map(variables.index, by))])[:, 0, 0]

    def predict_table(self, tables: Any, why: bool = False, **reading: Any) -> list[Estimate]:
        """The values at a table's rows, and the variables in which a row leaves the box."""
        if why:
            raise KanlpError("Only rules have proofs. `kanlp show` tells how well a solution meets its equation.")
        how, variables = Reading.of(**reading), self.view.variables
        records = read_rows(tables, how)
        points = np.stack([numbers(records, name, how) for name in variables], axis=1)
        for row, column in np.argwhere(~np.isfinite(points))[:1]:
            raise KanlpError(f"{records.table.place(records.numbers[row])}: {variables[column]!r} needs a number.")
        flags = (
            [name for name, past in zip(variables, row, strict=True) if past] for row in outside(self.view.box, points)
        )
        values = zip(self.predict(points).tolist(), flags, strict=True)
        return [Estimate(row, value, tuple(flagged)) for row, (value, flagged) in enumerate(values, 1)]

    def show(self, predicate: str | None = None) -> list[Line]:
        domain = dict(zip(self.view.variables, self.view.box.T.tolist(), strict=True))
        ranges = ", ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in domain.items())
        fields = {"function": self.view.function, "domain": domain, "statement": self.statement}
        lines = map(visible, [f"{self.view.function} for {ranges}", *(f"  {line}" for line in self.statement)])
        return [Line("\n".join([*lines, str(self.summary)]), fields | asdict(self.summary))]

    def plot(self, path: models.PathLike | None = None) -> "Figure":
        """Draw the solution, its error and its residual, and save that if given a path."""
        from kanlp.science.pde.plots import draw

        return models.save_picture(draw({each.summary.model: each.view for each in (self, self.plain) if each}), path)

    def sections(self) -> Iterable[Section]:
        summary = self.summary
        tiles = {
            "converged": "yes" if summary.converged else "no",
            "largest relative residual": f"{summary.residual:.0e}",
        }
        yield overview(tiles | {f"{name}, inferred": f"{value:.4g}" for name, value in summary.unknowns.items()}, self)
        yield picture("Solution and errors", "The residual is how far the equation is from holding.", self.plot())
        yield from self.network.sections()[1:]

    def save(self, path: models.PathLike) -> None:
        """Write a model folder, which `kanlp.load` opens."""
        models.save(self, path)

    def write(self, folder: Path) -> Mapping[str, Any]:
        view = self.view
        save_arrays(folder / PANELS, view.panels)
        self.plot(folder / PICTURE)
        about = {"function": view.function, "variables": view.variables, "box": view.box.tolist()}
        return {**self.network.write(folder), **about, "statement": self.statement, "summary": asdict(self.summary)}

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        network = KAN.read(folder, manifest)
        variables, box = network.names(manifest["variables"]), np.array(manifest["box"], dtype=object)
        if box.shape != (2, len(variables)) or not all(isinstance(end, float) for end in box.flat):
            raise KanlpError(f"{folder}: the model is damaged (its box does not fit its variables).")
        view = View(manifest["function"], variables, box.astype(float), dict(load_arrays(folder / PANELS)))
        return cls(network, Summary(**manifest["summary"]), view, list(manifest.get("statement", [])))
