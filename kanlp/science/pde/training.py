"""Training a network on a problem, and judging it on points that it was not trained on."""

import copy
import math
import time
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from kanlp.kan import KAN, Equations
from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import rms
from kanlp.science.pde.corners import Jumps
from kanlp.science.pde.focus import Focus, crowding
from kanlp.science.pde.points import filling, on_sites
from kanlp.science.pde.problem import Measurements, Problem
from kanlp.science.pde.residuals import Compiled, Guess, Rows, check_defined, measured
from kanlp.science.pde.scales import Scales

ROUND = 15  # Steps between two looks at the knots and the weights.
# Points inside, and for each condition. Fewer are faster, and let the residual grow between them.
POINTS = 3.0, 0.15  # For each parameter.
FEWEST, FRESH = (1000, 80), (4000, 500)
CONDITION_WEIGHT = 3.0  # An error in a condition passes into the solution whole, while the equation smooths its own.
MEASUREMENT_WEIGHT = 0.1  # Low, so that noise cannot bend the solution away from its equation.
HELD_OUT = 10  # One measurement in so many, where they stand in for conditions and so could be overfitted.


class Verdict(NamedTuple):
    """Root mean squares on fresh points, each as a share of the size of its terms."""

    residuals: dict[str, float]  # Of the equation and each condition.
    misfit: float | None  # Of the measurements.

    @property
    def worst(self) -> float:
        return max(self.residuals.values())

    @property
    def score(self) -> float:
        """The root of the loss that training lowers."""
        equation, *conditions = self.residuals.values()
        return math.hypot(equation, CONDITION_WEIGHT * math.hypot(*conditions), MEASUREMENT_WEIGHT * (self.misfit or 0))


class Trainer:
    def __init__(self, problem: Problem, seed: int, seconds: float) -> None:
        self.problem, self.rng, self.deadline = problem, np.random.default_rng(seed), time.monotonic() + seconds
        self.relations = [Compiled(relation, problem) for relation in (problem.equation, *problem.conditions)]
        self.box = problem.box  # Where points are drawn.
        self.filling, self.first_guesses = filling(problem.box), np.array([*problem.unknowns.values()])
        self.known, self.tested = self._split(problem.measurements)
        self.renew_fresh()
        self.probes = self.fresh[0].points[0, : FEWEST[0]]  # Where two guesses are compared.
        self.scales = Scales.suggested(problem.box, self._rows(*FEWEST, self.known, None), self.first_guesses)
        for rows in self.fresh:
            near = (self.scales.level + self.scales.spread * share for share in (0, 0.37, -0.37))
            trials = [rows.level(value) + shift for value in near for shift in (0, 0.1, -0.1)]
            check_defined(rows, problem, trials, self.first_guesses)
        jumps = Jumps.between(self.relations[0], self.relations[1:], self.first_guesses, self.scales.spread)
        self.scales = replace(self.scales, jumps=jumps)

    def until(self, variable: int, share: float) -> Self:
        """A trainer for the first part of a variable's range."""
        part, (low, high) = copy.copy(self), self.problem.box[:, variable]
        part.box = self.box.copy()
        part.box[1, variable] = low + share * (high - low)
        part.renew_fresh()
        return part

    def renew_fresh(self) -> None:
        self.fresh = self._rows(*FRESH, self.tested, None)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def train(
        self,
        start: Guess,
        steps: int,
        damping: float,
        focus: Focus = (),
        equation: bool = True,
        fewest: tuple[int, int] = FEWEST,
    ) -> Guess:
        """A trained copy. Without the `equation`, it only learns the conditions and the measurements."""
        size = count_parameters(start.network)
        inside, on_side = (max(int(share * size), least) for share, least in zip(POINTS, fewest, strict=True))
        groups = self._rows(inside, on_side, self.known, focus)
        return self._fit(start, groups[not equation :], steps, damping, focus)

    def imitate(
        self, start: Guess, model: Guess, steps: int, damping: float, focus: Focus = (), within: Vector | None = None
    ) -> Guess:
        """A copy with the constants of another guess, which has learned its values, held level outside a box."""
        (points,) = on_sites(self.problem.box, [()], 2 * count_parameters(start.network), self.rng, focus)
        nearest = points if within is None else points.clip(*within)
        values = Measurements(points, model.at(nearest))
        rows = replace(measured(values), role="equation")
        return self._fit(Guess(start.network, model.constants), [rows], steps, damping, ())

    def _fit(self, start: Guess, groups: list[Rows], steps: int, damping: float, focus: Focus) -> Guess:
        network, constants = copy.deepcopy(start.network), start.constants
        best, lowest = start, np.inf
        for done in range(0, steps, ROUND):
            network.cover(self.filling)
            units = np.where(constants == 0, 1, np.abs(constants))
            equations = [self._weighted(rows, Guess(network, constants), units, focus) for rows in groups]
            wanted = min(ROUND, steps - done)
            solved = network.solve(
                equations, constants=constants / units, steps=wanted, damping=damping, seconds=self.seconds_left
            )
            constants, damping = solved.constants * units, solved.damping
            if solved.loss[-1] < lowest:  # Moving the knots can lose more than a round wins back.
                best, lowest = Guess(copy.deepcopy(network), constants), solved.loss[-1]
            if len(solved.loss) <= wanted:
                break
        return best

    def judge(self, guess: Guess, own_scales: bool = False) -> Verdict:
        """Two guesses can be compared on the trainer's scales, and one is best described on its own."""
        scales = self.scales.updated(guess, self.fresh[0]) if own_scales else self.scales
        residuals, misfit = {}, None
        for rows in self.fresh:
            at = rows.derivatives(guess.network), guess.constants
            share = rms(np.nan_to_num(rows.residuals(*at) / scales.of(rows, *at), nan=np.inf, posinf=np.inf))
            if rows.role == "measurements":
                misfit = share
            else:
                residuals[rows.name] = share
        return Verdict(residuals, misfit)

    def rescale(self, guess: Guess) -> None:
        self.scales = self.scales.updated(guess, self.fresh[0])

    def _weighted(self, rows: Rows, guess: Guess, units: Vector, focus: Focus) -> Equations:
        sizes = self.scales.of(rows, rows.derivatives(guess.network), guess.constants)
        weight = {"equation": 1, "condition": CONDITION_WEIGHT, "measurements": MEASUREMENT_WEIGHT}[rows.role]
        # Crowded points count for less, so that the sum stays the mean that fresh points will measure.
        shares = (
            np.ones(len(sizes))
            if rows.role == "measurements"
            else 1 / crowding(self.problem.box, focus, rows.points[0])
        )
        return rows.weighted(weight * np.sqrt(shares / shares.sum()) / sizes, units)

    def _rows(self, inside: int, on_side: int, measurements: Measurements | None, focus: Focus | None) -> list[Rows]:
        """The equation comes first."""
        groups = [
            relation.at(on_sites(self.box, relation.sites, on_side if n else inside, self.rng, focus))
            for n, relation in enumerate(self.relations)
        ]
        return groups if measurements is None else [*groups, measured(measurements)]

    def _split(self, given: Measurements | None) -> tuple[Measurements | None, Measurements | None]:
        """The measurements to train on, and those to judge by."""
        if given is None or not self.problem.open_ended or len(given.values) < 3 * HELD_OUT:
            return given, given
        held = self.rng.permutation(len(given.values)) % HELD_OUT == 0
        return Measurements(*(part[~held] for part in given)), Measurements(*(part[held] for part in given))


def count_parameters(network: KAN) -> int:
    """Those that train."""
    layers = (layer for layer in network.layers if layer.weight.requires_grad)
    splines = sum((layer.weight if layer.residual else layer.coefficients).numel() for layer in layers)
    return splines + (
        network.rotation.numel() if network.rotation is not None and network.rotation.requires_grad else 0
    )
