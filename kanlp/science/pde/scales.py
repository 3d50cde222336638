"""How large the solution and its derivatives are. Each residual is divided by the size of its own terms.

So no weight is left to the user, and a change of units changes nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.pde.notation import Order
from kanlp.science.pde.residuals import Guess, Rows, finite, rms

WAVENUMBER = 2.0  # The least that a derivative is taken to be: so many spreads over half the variable's range.
SMALLEST = 1e-3  # No size is taken to be less than this share of a related one, lest rounding decide a verdict.


@dataclass(frozen=True)
class Scales:
    reach: Vector  # Half of each variable's range.
    level: float
    spread: float
    stated: float  # The size of the values that the conditions give, or 0.
    least: float  # What no solution's spread is taken to be under.
    sizes: Mapping[Order, float] = field(default_factory=dict)

    @classmethod
    def suggested(cls, box: Vector, groups: Sequence[Rows], constants: Vector) -> Self:
        """From how far a constant function is from satisfying each relation."""
        unit = cls((box[1] - box[0]) / 2, 0.0, 1.0, 0.0, 1.0)
        valued = [rows for rows in groups if rows.role != "equation" and rows.orders == [()] and len(rows.points) == 1]
        with np.errstate(all="ignore"):
            implied = [
                finite(-r.residuals(r.level(0), constants) / r.slopes(r.level(0), constants)[0, :, 0]) for r in valued
            ]
            level = float(np.mean([values.mean() for values in implied])) if implied else 0.0
            stated = max((rms(values - level) for values in implied), default=0.0)
            stated = stated if stated > 1e-12 * abs(level) else 0.0
            needs = [
                rms(finite(rows.residuals(at := rows.level(level), constants) / unit._terms(rows, at, constants)))
                for rows in groups
            ]
        measured = stated * any(rows.role == "measurements" for rows in groups)
        spread = measured or max(needs) * (max(needs) > 1e-12 * abs(level)) or abs(level) or 1.0
        return replace(
            unit, level=level, spread=spread, stated=stated or abs(level), least=measured or SMALLEST * spread
        )

    def updated(self, guess: Guess, inside: Rows) -> Self:
        """From a solution, at the points of the equation."""
        orders = [(), *filter(None, inside.orders)]
        values, *others = guess.network.derivatives(inside.points[0], orders)[:, 0].T
        spread = max(rms(values - values.mean()), self.least)
        sizes = dict(zip(orders[1:], map(rms, others), strict=True))
        return replace(self, level=float(values.mean()), spread=spread, sizes=sizes)

    def of(self, rows: Rows, values: Vector, constants: Vector) -> Vector:
        """What each row's residual is divided by."""
        sizes = self._terms(rows, values, constants)
        if rows.role == "condition" and self.stated:
            # A solution that grows a thousandfold must still meet the small value that it starts from.
            sizes *= np.clip(self.stated / self.spread, SMALLEST, 1)
        return sizes

    def _terms(self, rows: Rows, values: Vector, constants: Vector) -> Vector:
        least = [self.spread * np.prod(WAVENUMBER / self.reach[list(order)]) for order in rows.orders]
        sizes = np.maximum(least, [self.sizes.get(order, 0) for order in rows.orders])
        own = (np.abs(finite(rows.slopes(values, constants))) * sizes).max(axis=(0, 2))
        # A row's own size tames a coefficient such as 1/r, and the median stands in where coefficients vanish.
        return np.asarray(np.maximum(own, np.median(own) or own.max() or self.spread))
