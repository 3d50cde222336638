"""Moving a fit's numbers to simple values, as far as its error allows."""

import math
from collections.abc import Callable

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.kernels import Bools, Ints
from kanlp.science.formulas.fitting import Fit, Moving, Sample, fit, refit
from kanlp.science.formulas.trees import Tree, opened, removals, size

MOST_REFUSALS = 3  # Roundings that may fail their refit before the rest are left alone.
Aim = Callable[[Vector, Bools], Vector]  # From numbers, and which of them are coefficients, to simple values or NaN.


def whole(numbers: Vector, coefficients: Bools) -> Vector:
    return np.where(coefficients, np.nan, np.round(numbers))


def halves(numbers: Vector, coefficients: Bools) -> Vector:
    return np.where(coefficients, np.nan, np.round(numbers * 2) / 2)


def twelfths(numbers: Vector, coefficients: Bools) -> Vector:
    thirds, quarters = np.round(numbers * 3) / 3, np.round(numbers * 4) / 4
    return np.where(coefficients, np.nan, np.where(abs(thirds - numbers) < abs(quarters - numbers), thirds, quarters))


def rounded(found: Fit, sample: Sample, aim: Aim, slack: float, floor: float) -> Fit:
    """Fix numbers at their aims. Each may raise the squared error by the share `slack`, or to the floor."""
    refused = np.zeros(len(found.numbers), dtype=bool)
    while refused.sum() < MOST_REFUSALS and math.isfinite(found.error):
        plan = _plan(found, sample, aim, slack, floor, refused)
        if not plan:
            break
        while plan:
            free = found.free.copy()
            free[[index for index, _ in plan]] = False
            trial = refit(found.flat, plan[-1][1], free, sample)
            if trial.error**2 <= found.error**2 * (1 + slack * len(plan) ** 0.75) + floor**2:
                found = trial
                break
            refused[plan[0][0]] |= len(plan) == 1
            plan = plan[: len(plan) // 2]
    return found


def _plan(found: Fit, sample: Sample, aim: Aim, slack: float, floor: float, refused: Bools) -> list[tuple[int, Vector]]:
    """The cheapest roundings in turn, each with all numbers after it, by the linear model of Optimal Brain Surgeon."""
    places = np.flatnonzero(found.free)
    coefficients, norms = found.flat.coefficients[places], np.linalg.norm(found.jacobian, axis=1) + 1e-150
    unit = found.jacobian / norms[:, None]
    covariance = np.linalg.inv(unit @ unit.T + 1e-13 * np.eye(len(places)))  # Of numbers times their norms.
    allowed = (slack * found.error**2 + floor**2) * sample.spread**2 * sample.rows
    start, moved, waiting = found.numbers[places], np.zeros(len(places)), ~refused[places]
    fixed, plan = np.full(len(places), np.nan), []
    now = start
    while waiting.any():
        aims = aim(now, coefficients)
        gaps = (aims - now) / np.where(coefficients, start, 1) * norms
        costs = np.where(waiting & np.isfinite(gaps), gaps**2 / np.maximum(covariance.diagonal(), 1e-30), np.inf)
        if found.error < 1e-11:  # A number that others can wholly make up for is free, which the model cannot resolve.
            costs = np.where(np.isfinite(costs) & (covariance.diagonal() > 1e11) & (aims != 0), 0, costs)
        j = int(costs.argmin())
        if not costs[j] <= allowed:
            break
        lever = covariance[j] / max(covariance[j, j], 1e-30)
        moved += lever * gaps[j] / norms
        covariance -= np.outer(lever, covariance[j])
        waiting[j], fixed[j] = False, aims[j] + 0.0
        now = np.where(np.isnan(fixed), np.where(coefficients, start * (1 + moved), start + moved), fixed)
        plan.append((int(places[j]), _placed(found, places, now, sample)))
    return plan


def _placed(found: Fit, places: Ints, values: Vector, sample: Sample) -> Vector:
    """All numbers, with free coefficients making up for exponents' moves as they do in a fit."""
    numbers, first = found.numbers.copy(), len(found.flat.homes) * (sample.width + 1)
    numbers[places] = values
    turned = (numbers - found.numbers)[:first].reshape(-1, sample.width + 1)[:, 1:] @ sample.centres
    numbers[: first : sample.width + 1] *= np.exp(-turned * found.free[: first : sample.width + 1])
    return numbers


def simplified(tree: Tree, sample: Sample, slack: float, floor: float, exponents: Moving = "all") -> Fit:
    """The tree with simple exponents, and without the parts that it can spare."""
    found = fit(tree, sample, exponents, steps=60)
    while True:
        for aim in (whole, halves):
            found = rounded(found, sample, aim, slack, floor)
        allowed = found.error**2 * (1 + min(2 * slack, 0.5)) + floor**2
        trials = (fit(opened(smaller) or smaller, sample, "odd", 12) for smaller in (*removals(found.tree), found.tree))
        spared = next((t for t in trials if t.error**2 <= allowed and size(t.tree) < size(found.tree)), None)
        if spared is None or not math.isfinite(spared.error):
            return found
        found = fit(spared.tree, sample, exponents, steps=60)
