"""How large the solution and its derivatives are. Each residual is divided by the size of its own terms.

So no weight is left to the user, and a change of units changes nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import rms
from kanlp.science.pde.corners import Jumps
from kanlp.science.pde.notation import Order
from kanlp.science.pde.residuals import Guess, Role, Rows, finite

WAVENUMBER = 2.0  # The least that a derivative is taken to be: so many spreads over half the variable's range.
GAIN = 3.0  # A solution may be so much larger than its problem suggests, before it is held to more.
ROUNDING = 1e-12
SMALLEST = 1e-3  # No size is taken to be less than this share of a related one, lest rounding decide a verdict.


@dataclass(frozen=True)
class Scales:
    reach: Vector  # Half of each variable's range.
    level: float = 0.0
    spread: float = 1.0
    least: float = 0.0  # What no solution's spread is taken to be under.
    #: The size of what drives the solution: the conditions' values for them, and any data for the equation.
    drives: Mapping[Role, float] = field(default_factory=dict)
    sizes: Mapping[Order, float] = field(default_factory=dict)  # Of the derivatives.
    jumps: Jumps = field(default_factory=Jumps)

    @classmethod
    def suggested(cls, box: Vector, groups: Sequence[Rows], constants: Vector) -> Self:
        """From how far a constant function is from satisfying each relation."""
        unit = cls((box[1] - box[0]) / 2)
        valued = (rows for rows in groups if rows.role != "equation" and rows.orders == [()] and len(rows.points) == 1)
        implied = [rows.implied(constants) for rows in valued]
        level = float(np.mean([values.mean() for values in implied])) if implied else 0.0

        def largest(misses: Iterable[Vector]) -> float:
            return max((size for size in map(rms, misses) if size > ROUNDING * abs(level)), default=0.0)

        stated, flat = largest(values - level for values in implied), [(rows, rows.level(level)) for rows in groups]
        needed = largest(finite(rows.residuals(at, constants)) / unit._terms(rows, at, constants) for rows, at in flat)
        measured = stated * any(rows.role == "measurements" for rows in groups)
        spread = measured or needed or abs(level) or 1.0
        drives: dict[Role, float] = {"condition": stated or abs(level) or GAIN * spread, "equation": GAIN * spread}
        return replace(unit, level=level, spread=spread, least=measured or SMALLEST * spread, drives=drives)

    def updated(self, guess: Guess, inside: Rows) -> Self:
        """From a solution, at the points of the equation."""
        orders, clear = [(), *filter(None, inside.orders)], self.jumps.clearance(self.reach, inside.points[0])
        values, *others = guess.network.derivatives(inside.points[0], orders)[:, 0].T
        sizes = {order: rms(clear**2 * other) for order, other in zip(orders[1:], others, strict=True)}
        return replace(
            self, level=float(values.mean()), spread=max(rms(values - values.mean()), self.least), sizes=sizes
        )

    def of(self, rows: Rows, values: Vector, constants: Vector) -> Vector:
        """What each row's residual is divided by."""
        if rows.role == "measurements":
            return self._terms(rows, values, constants)
        # A solution far larger than what drives it magnifies errors as much, so its size is no excuse for them.
        strictness = min(max(self.drives[rows.role] / self.spread, SMALLEST), 1)
        clear = self.jumps.clearance(self.reach, rows.points[0]) ** (2 if rows.role == "equation" else 1)
        return self._terms(rows, values, constants) * strictness / clear

    def _terms(self, rows: Rows, values: Vector, constants: Vector) -> Vector:
        least = [self.spread * np.prod(WAVENUMBER / self.reach[list(order)]) for order in rows.orders]
        sizes = np.maximum(least, [self.sizes.get(order, 0) for order in rows.orders])
        own = (np.abs(finite(rows.slopes(values, constants))) * sizes).max(axis=(0, 2))
        # A row's own size tames a coefficient such as 1/r, and the median stands in where coefficients vanish.
        return np.asarray(np.maximum(own, np.median(own) or own.max() or self.spread))
