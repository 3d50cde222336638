"""Corners where two conditions disagree, as when a hot rod's ends are cooled at once.

The solution jumps there and its derivatives have no bound, so residuals count for less close by.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import rms
from kanlp.science.pde.focus import Focus, Stretch, centred
from kanlp.science.pde.notation import Site
from kanlp.science.pde.points import on_sites
from kanlp.science.pde.residuals import Compiled

JUMP = 1e-2  # In spreads. A smaller one is let pass.
WIDTH = 0.03  # Of the focus on a corner. A narrower one needs larger fans to pay off.
RADIUS = 1.0  # In half ranges. A wider one spares the network more of the jump, and checks it less.


@dataclass(frozen=True)
class Jumps:
    corners: Sequence[Site] = ()
    #: For each variable, the power that makes it a distance. Heat travels as the root of the time.
    powers: Sequence[float] = ()

    @classmethod
    def between(cls, equation: Compiled, conditions: Sequence[Compiled], constants: Vector, spread: float) -> Self:
        """Only conditions on the value itself are compared, each on one side."""
        valued = [each for each in conditions if each.orders == [()] and list(map(len, each.sites)) == [1]]
        box, corners = equation.problem.box, []
        for first, second in combinations(valued, 2):
            corner = tuple(sorted(first.sites[0] + second.sites[0]))
            if corner[0][0] != corner[1][0]:
                points = on_sites(box, [corner], 16, np.random.default_rng(0), ())
                if rms(first.at(points).implied(constants) - second.at(points).implied(constants)) > JUMP * spread:
                    corners.append(corner)
        orders = [max(equation.relation.order_in(i), 1) for i in range(len(box.T))]
        return cls(corners, [order / max(orders) for order in orders])

    def clearance(self, reach: Vector, points: Vector) -> Vector:
        """From 0 at the nearest corner to 1 at the radius and past it."""
        nearest = np.full(len(points), RADIUS)
        for corner in self.corners:
            apart = (np.abs((points[:, i] - value) / reach[i]) ** self.powers[i] for i, value in corner)
            nearest = np.minimum(nearest, np.hypot(*apart))
        return np.asarray(nearest.clip(min=1e-9) / RADIUS)

    def focus(self, box: Vector) -> Focus:
        held = sorted({place for corner in self.corners for place in corner})
        centres = (centred(ends, [at for j, at in held if j == i]) for i, ends in enumerate(box.T))
        return tuple(Stretch(tuple(own.tolist()), WIDTH) for own in centres) if held else ()
