"""Judging trees on held-out rows: whether one is exact, and otherwise which few to offer."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import sympy
from scipy.spatial import KDTree

from kanlp.kan.splines import Vector
from kanlp.kernels import Bools
from kanlp.science.expressions import compiled
from kanlp.science.formulas.candidates import Formula
from kanlp.science.formulas.disguises import fits_any_levels, hides_a_sum
from kanlp.science.formulas.fitting import Flat, Sample, fit, is_tame, refit
from kanlp.science.formulas.growth import Entry
from kanlp.science.formulas.precision import FLOAT64, Precision
from kanlp.science.formulas.trees import (
    Tree,
    constant,
    is_linear,
    length,
    opened,
    removals,
    shape,
    size,
    terms,
    used_columns,
)
from kanlp.science.formulas.writing import expressions, tidied
from kanlp.science.magnitudes import rms

HELD_OUT, MOST_ROWS = 0.25, 3000  # The share of rows that no fit sees, and the most that one does.
ROUGH, FINE = 0.01, 0.5  # The share of the squared error that a simple number is worth, in a rough fit and a close one.
MEAN = "the mean"
RUNGS = 5  # Formulas on offer when none is exact.
SIGNIFICANT = 2  # Standard errors by which a formula must be worse to count as worse.
# An approximation gains a digit or two with each part, where a law gains all at once with its last part.
# So a formula is exact only if it is short for the digits it gets right, or if no part of it is a mere correction.
SYMBOLS_A_DIGIT, CLIFF = 2.0, 1000
PLAIN_CLIFF = 30  # Is enough if no number was left free to fit.
DIGITS_AN_EXPONENT = 2.5  # That an odd exponent must earn, since a few of them bend to any smooth curve.
SPARE_DIGITS = 8  # That the rows must hold beyond those that it takes to write the formula.
TRIVIAL = 6  # The length of a formula that is too short to be a coincidence, such as a product of columns.
NEIGHBOURS, TELLING = 6, 3.5  # Rows whose misses are compared, and the standard errors at which they agree.
MARGIN = 0.99  # A longer formula is offered only if its error is at most this share of the last one's.
LONGEST = 60  # Of a formula that is offered without being exact, unless it is a weighted sum.


class Rung(NamedTuple):
    formula: Formula
    losses: Vector  # On each held-out row.
    cost: float


class Judge:
    def __init__(self, x: Vector, y: Vector, symbols: Sequence[Any]) -> None:
        """For shuffled rows, with x as [columns, rows]. The last rows are held out."""
        self.x, self.y, self.precision = x, y, Precision(x, y)
        # A column that is negative throughout is searched with its sign turned, so that it can take any power.
        signs = np.where((x < 0).all(1), -1, 1)
        self.symbols, self._signed = symbols, [int(sign) * symbol for sign, symbol in zip(signs, symbols, strict=True)]
        rows = min(len(y) - math.ceil(HELD_OUT * len(y)), MOST_ROWS)
        self.held = slice(rows, None)
        self.sample = Sample(x[:, :rows] * signs[:, None], y[:rows], np.asarray((x > 0).all(1) | (signs < 0)))
        self.floor = self.precision.floor(self.sample)
        self._tried: set[object] = set()

    def exact(self, entry: Entry) -> Formula | None:
        near_floor = 30 * self.floor + 1e-9
        if entry.error > near_floor or (mark := (shape(entry.tree, 6), f"{entry.error:.0e}")) in self._tried:
            return None
        self._tried.add(mark)
        if not fit(entry.tree, self.sample, "odd").error <= near_floor:
            return None
        # Rounding errors are uneven, so a fit can favour 0.99999 over 1. The bolder tidying goes first.
        trees = dict.fromkeys(tidied(entry.tree, self.sample, slack) for slack in (FINE, ROUGH))
        return next(filter(None, (self._proved(tree, entry.route) for tree in trees if self._convincing(tree))), None)

    def _proved(self, tree: Tree, route: str) -> Formula | None:
        for written in expressions(tree, self._signed, exact=True):
            compute = self._compiled(written)
            if all(self.precision.explains(compute, used_columns(tree), rows) for rows in (self.held, slice(None))):
                rmse = rms(compute(self.x[:, self.held]) - self.y[self.held])
                return Formula(written, rmse, True, True, route)
        return None

    def _convincing(self, tree: Tree) -> bool:
        error = max(fit(tree, self.sample, "none", 0).error, FLOAT64)
        digits, cost = -math.log10(error), length(tree) + 2 * _loose_numbers(tree)
        levels = np.unique(self.x[used_columns(tree), :MOST_ROWS], axis=1).shape[1]
        spare = (levels - len(list(terms(tree)))) * min(digits, self.precision.digits)
        if cost > TRIVIAL and spare < SPARE_DIGITS + cost:
            return False
        numbers, few = Flat.of(tree), self.sample.head(400)
        odd = numbers.free(few, "odd") & ~numbers.coefficients
        loose = odd | (numbers.coefficients & _loose(numbers.numbers))
        if hides_a_sum(tree, few, error) or fits_any_levels(numbers, loose, few):
            return False
        if loose.any():
            slopes = refit(numbers, numbers.numbers, loose, few, 0).jacobian
            slopes = np.nan_to_num(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))
            if np.linalg.svd(slopes, compute_uv=False).min() < math.sqrt(error):
                return False  # Its numbers can stand in for each other, as those of a series do.
        if cost <= SYMBOLS_A_DIGIT * digits:
            return True
        if size(tree) > 1 and len(np.unique(abs(numbers.numbers[odd]))) > digits / DIGITS_AN_EXPONENT:
            return False
        cliff = CLIFF if loose.any() else PLAIN_CLIFF
        return all(fit(opened(less) or less, few, steps=60).error > cliff * error for less in removals(tree))

    def best(self, entries: Sequence[Entry]) -> Entry:
        """By the Bayesian information criterion on the fitted rows."""
        fits = [(fit(entry.tree, self.sample, "odd", 15), entry) for entry in entries]
        found, entry = min(fits, key=lambda pair: self._criterion(pair[0].error, pair[1].tree))
        return entry._replace(tree=found.tree, error=found.error)

    def front(self, entries: Sequence[Entry], most: int) -> list[Entry]:
        """The trees that beat all shorter ones on the fitted rows: the best, and then by their margins."""
        front: list[tuple[float, Entry]] = []
        lowest = math.inf
        for entry in sorted(entries, key=lambda entry: length(entry.tree)):
            found = fit(entry.tree, self.sample, "odd", 15)
            if (
                found.error < lowest
                and (length(found.tree) <= LONGEST or is_linear(found.tree))
                and is_tame(found.tree, self.sample)
            ):
                front.append((found.error / lowest, entry._replace(tree=found.tree, error=found.error)))
                lowest = found.error
        entries = [entry for _, entry in sorted(front, key=lambda pair: pair[0])]
        first = [min(entries, key=lambda entry: self._criterion(entry.error, entry.tree))] if entries else []
        return (first + [entry for entry in entries if entry is not first[0]])[:most]

    def _criterion(self, error: float, tree: Tree) -> float:
        rows: int = self.sample.rows
        return rows * math.log(max(error, self.floor)) + math.log(rows) * length(tree) / 3

    def reweigh(self, tree: Tree) -> None:
        """Move the knee to where the tree's misses are likeliest: high if noise is added, low if it multiplies."""
        values, old = self.sample.values(tree), self.sample
        sizes = abs(values[values != 0])
        if len(sizes) and np.isfinite(values).all():
            knees = [*np.quantile(sizes, [0.1, 0.5, 0.9]), 30 * sizes.max()]
            scales = [np.hypot(values, knee) for knee in knees]
            surprises = [np.log(rms((old.y - values) / scale) + 1e-300) + np.log(scale).mean() for scale in scales]
            self.sample = Sample(old.x, old.y, old.positive, float(knees[np.argmin(surprises)]))

    def leaves_noise(self, tree: Tree) -> bool:
        """Whether a row's miss says nothing about those of the rows near it, in x or in the tree's value."""
        sample = self.sample
        misses = fit(tree, sample, "none", 0).misses
        ranks = np.argsort(
            np.argsort(np.vstack([sample.x, sample.values(tree), misses]), axis=1, kind="stable"), axis=1
        )
        scores = ranks[-1] - ranks[-1].mean()
        for view in (ranks[:-2], ranks[used_columns(tree)], *ranks[:-1, None]):
            if len(view) and sample.rows > 1:
                near = np.asarray(KDTree(view.T).query(view.T, min(NEIGHBOURS + 1, sample.rows))[1])[:, 1:]
                agreement = np.mean(scores[:, None] * scores[near]) / scores.var()
                if not agreement * math.sqrt(near.size / 2) < TELLING:
                    return False
        return True

    def ladder(self, entries: Sequence[Entry], deadline: float) -> list[Formula]:
        """A few formulas from simple to accurate. Past the deadline, the later entries are left out."""
        mean = self.sample.y.mean() / (step := 10.0 ** np.floor(np.log10(np.ptp(self.y)) - 3))
        rungs = [self._rung((constant(float(round(mean) * step), self.sample.width),), MEAN)]
        for entry in entries:
            if used_columns(entry.tree) and (time.monotonic() < deadline or len(rungs) < 4):
                # Where the misses are not noise, every number seems significant, so it must earn its digits.
                slack = 0 if self.leaves_noise(entry.tree) else ROUGH if entry.error > 0.03 else FINE
                rungs.append(self._rung(tidied(entry.tree, self.sample, slack), entry.route))
        front: list[Rung] = []
        for rung in sorted(filter(None, rungs), key=lambda rung: rung.cost):
            if not front or rung.formula.rmse < MARGIN * front[-1].formula.rmse:
                front.append(rung)
        best = min(front, key=lambda rung: rung.losses.mean())
        chosen = next(rung for rung in front if not _worse(rung.losses, best.losses))
        if len(front) > 1 and front[0] is not chosen:
            del front[0]
        while len(front) > RUNGS:  # Drop the rung that gains least on the one before it.
            spare = [k for k in range(1, len(front) - 1) if front[k] is not chosen]
            del front[min(spare, key=lambda k: front[k - 1].formula.rmse / (front[k].formula.rmse + 1e-300))]
        return [replace(rung.formula, chosen=rung is chosen) for rung in front]

    def _rung(self, tree: Tree, route: str) -> Rung | None:
        (written,) = expressions(tree, self._signed, exact=False)
        if not np.isfinite(values := self._compiled(written)(self.x)).all():
            return None
        values, y, knee = values[self.held], self.y[self.held], self.sample.knee
        formula = Formula(written, rms(values - y), False, False, route)
        return Rung(
            formula, (np.arcsinh(values / knee) - np.arcsinh(y / knee)) ** 2, length(tree) + _loose_numbers(tree)
        )

    def _compiled(self, written: Any) -> Callable[[Vector], Vector]:
        """What is judged is the expression that the user gets, and not the tree."""
        if written.has(sympy.I, sympy.zoo, sympy.nan):
            return lambda x: np.full(x.shape[1], np.nan)
        compute = compiled(written, self.symbols)
        return lambda x: compute(*x)


def _loose(numbers: Vector) -> Bools:
    """Which are no small whole numbers or simple fractions."""
    return (abs(numbers) > 1000) | ~np.isclose(numbers * 12, np.round(numbers * 12), rtol=1e-14, atol=0)


def _loose_numbers(tree: Tree) -> int:
    return int(_loose(np.array([term.coefficient for term in terms(tree)])).sum())


def _worse(losses: Vector, best: Vector) -> bool:
    """On a few uneven rows a paired test has no power, so a gap that no chance could explain counts too."""
    gaps, rows = losses - best, len(losses)
    return bool(gaps.mean() > SIGNIFICANT * gaps.std() / math.sqrt(rows) or gaps.mean() > (1 + 20 / rows) * best.mean())
