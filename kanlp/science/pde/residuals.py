"""A problem's equation, conditions and measurements as weighted rows of a least-squares problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.kan import KAN, Equations
from kanlp.kan.splines import Vector
from kanlp.science.expressions import compiled
from kanlp.science.pde.conditions import Relation
from kanlp.science.pde.notation import Order
from kanlp.science.pde.problem import Measurements, Problem

Role = Literal["equation", "condition", "measurements"]


class Guess(NamedTuple):
    network: KAN
    constants: Vector  # The unknown ones.

    def at(self, points: Vector, order: Order = ()) -> Vector:
        """The solution's values [rows], or those of one derivative."""
        return self.network.derivatives(points, [order])[:, 0, 0]


@dataclass(frozen=True)
class Rows:
    """One relation at some points. Its functions take the derivatives [sites, rows, orders] and the unknowns."""

    name: str
    role: Role
    points: Vector  # [sites, rows, variables]
    orders: Sequence[Order]
    residuals: Callable[[Vector, Vector], Vector]
    slopes: Callable[[Vector, Vector], Vector]  # By the derivatives, in their shape.
    slopes_by_constants: Callable[[Vector, Vector], Vector]  # [rows, unknowns]

    def derivatives(self, network: KAN) -> Vector:
        sites, rows, _ = self.points.shape
        return network.derivatives(np.concatenate(self.points), self.orders).reshape(sites, rows, -1)

    def level(self, value: float) -> Vector:
        """The derivatives of a constant function."""
        return np.zeros((*self.points.shape[:2], 1)) + [0 if order else value for order in self.orders]

    def implied(self, constants: Vector) -> Vector:
        """The values that a condition on the value alone asks for, to first order."""
        with np.errstate(all="ignore"):
            return finite(-self.residuals(self.level(0), constants) / self.slopes(self.level(0), constants)[0, :, 0])

    def weighted(self, weights: Vector, units: Vector) -> Equations:
        """The engine's constants are the unknowns in these units."""

        def residuals(values: Vector, constants: Vector) -> Vector:
            return weights * self.residuals(values[:, :, 0], units * constants)

        def slopes(values: Vector, constants: Vector) -> tuple[Vector, Vector]:
            at = values[:, :, 0], units * constants
            by_values, by_constants = finite(self.slopes(*at)), finite(self.slopes_by_constants(*at))
            return (weights[:, None] * by_values)[:, :, None], weights[:, None] * by_constants * units

        return Equations(self.points, self.orders, residuals, slopes)


class Compiled:
    """A relation with its partial derivatives, as functions of arrays."""

    def __init__(self, relation: Relation, problem: Problem) -> None:
        self.relation, self.problem, self.sites = relation, problem, relation.sites
        self.orders = sorted({term.order for term in relation.terms.values()})
        self.places = [(self.sites.index(term.site), self.orders.index(term.order)) for term in relation.terms.values()]
        residual, unknowns = relation.residual, problem.unknown_symbols
        arguments = [*problem.notation.symbols, *relation.terms, *unknowns]
        self.residual = compiled(residual, arguments)
        self.by_terms = [compiled(residual.diff(symbol), arguments) for symbol in relation.terms]
        self.by_unknowns = [compiled(residual.diff(symbol), arguments) for symbol in unknowns]

    def at(self, points: Vector) -> Rows:
        def arguments(values: Vector, constants: Vector) -> list[Vector]:
            return [*points[0].T, *(values[site, :, order] for site, order in self.places), *constants]

        def slopes(values: Vector, constants: Vector) -> Vector:
            found = np.zeros_like(values)
            for (site, order), slope in zip(self.places, self.by_terms, strict=True):
                found[site, :, order] = slope(*arguments(values, constants))
            return found

        def slopes_by_constants(values: Vector, constants: Vector) -> Vector:
            found = [slope(*arguments(values, constants)) for slope in self.by_unknowns]
            return np.reshape(found, (len(constants), points.shape[1])).T

        role: Role = "equation" if self.relation is self.problem.equation else "condition"
        name = self.relation.name
        return Rows(
            name, role, points, self.orders, lambda *at: self.residual(*arguments(*at)), slopes, slopes_by_constants
        )


def measured(measurements: Measurements) -> Rows:
    points, targets = measurements
    return Rows(
        "measurements",
        "measurements",
        points[None],
        [()],
        lambda values, _: values[0, :, 0] - targets,
        lambda values, _: np.ones_like(values),
        lambda _, constants: np.zeros((len(targets), len(constants))),
    )


def check_defined(rows: Rows, problem: Problem, trials: Sequence[Vector], constants: Vector) -> None:
    """Refuse a relation that has no value at some point, whichever of some derivatives it is given."""
    undefined = np.all([~np.isfinite(rows.residuals(values, constants)) for values in trials], axis=0)
    for point in rows.points[0, undefined][:1]:
        what = "the equation" if rows.role == "equation" else f"condition {rows.name!r}"
        place = problem.notation.place(tuple(enumerate(point)))
        raise KanlpError(f"{problem.source}: {what} has no real, finite value at {place}.")


def finite(values: Vector) -> Vector:
    return np.where(np.isfinite(values), values, 0)
