"""Fitting a tree's numbers to rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.kernels import Bools, Ints
from kanlp.science.formulas import marquardt
from kanlp.science.formulas.trees import FUNCTIONS, Factor, Term, Tree, terms

Moving = Literal["all", "odd", "none"]  # Which exponents a fit may move.
STEEPEST, WIDEST_TURN = 20, 80  # The largest exponent, and radians of a wave over the rows, that seem meant.
MOST_EXPONENTS = 70  # That a fit moves. Past that it moves those of the columns in use, or of each term's own.
_CODES = {name: code for code, name in enumerate(FUNCTIONS)}


class Sample:
    """Rows to fit. Errors count as absolute where y is below the knee, and as relative above it."""

    def __init__(self, x: Vector, y: Vector, positive: Bools | None = None, knee: float | None = None) -> None:
        self.x, self.y = np.ascontiguousarray(x), np.ascontiguousarray(y)  # [columns, rows], [rows]
        self.width, self.rows = x.shape
        self.positive = np.asarray((x > 0).all(1)) if positive is None else positive
        self.logs = np.log(np.where(self.x == 0, 1, np.abs(self.x)))
        self.centres = self.logs.mean(1)
        if knee is None:
            sizes = np.abs(y[y != 0])
            knee = float(np.quantile(sizes, 0.5 if y.min() <= 0 <= y.max() else 0.1)) if len(sizes) else 1.0
        self.knee = knee
        self.target = np.arcsinh(self.y / knee)
        self.spread = float(self.target.std()) or 1.0

    def head(self, rows: int) -> "Sample":
        return Sample(self.x[:, :rows], self.y[:rows], self.positive, self.knee)

    def values(self, tree: Tree) -> Vector:
        flat = Flat.of(tree)
        return np.asarray(
            marquardt.evaluate(flat.numbers, flat.homes, flat.factors, self.x, self.logs, self.positive)[1][0]
        )


@dataclass(frozen=True)
class Flat:
    """A tree as `marquardt` takes it."""

    tree: Tree
    numbers: Vector
    homes: Ints
    factors: Ints

    @staticmethod
    def of(tree: Tree) -> "Flat":
        numbers: list[float] = []
        homes: list[int] = []
        powers, factors = [1.0], [(0, -1)]

        def visit(inner: Tree, home: int) -> None:
            for term in inner:
                owner = len(homes)
                homes.append(home)
                numbers.append(term.coefficient)
                numbers.extend(term.exponents)
                for factor in term.factors:
                    factors.append((_CODES[factor.function], owner))
                    powers.append(factor.power)
                    visit(factor.inner, len(factors) - 1)

        visit(tree, 0)
        return Flat(tree, np.array(numbers + powers, dtype=float), np.array(homes), np.array(factors))

    def rebuilt(self, numbers: Vector) -> Tree:
        first = len(numbers) - len(self.factors)
        rows: Iterator[list[float]] = iter(numbers[:first].reshape(len(self.homes), -1).tolist())
        powers: Iterator[float] = iter(numbers[first + 1 :].tolist())

        def visit(term: Term) -> Term:
            row, factors = next(rows), []
            for factor in term.factors:
                power = next(powers)
                factors.append(Factor(factor.function, tuple(map(visit, factor.inner)), power))
            return Term(row[0], tuple(row[1:]), tuple(factors))

        return tuple(map(visit, self.tree))

    @cached_property
    def coefficients(self) -> Bools:
        """Which numbers are coefficients."""
        mask = np.zeros(len(self.numbers), dtype=bool)
        first = len(self.numbers) - len(self.factors)
        mask[: first : first // len(self.homes)] = True
        return mask

    def free(self, sample: Sample, exponents: Moving) -> Bools:
        """The numbers that a fit may move. An "odd" exponent is one that is no multiple of a twelfth."""
        count, first = len(self.homes), len(self.numbers) - len(self.factors)
        mask = (self.numbers * 12 % 1 != 0) if exponents != "none" else np.zeros(len(self.numbers), dtype=bool)
        table, brackets = mask[:first].reshape(count, -1), self.factors[:, 0] == 0
        if exponents == "all":
            own = self.numbers[:first].reshape(count, -1)[:, 1:] != 0
            choices = np.ones_like(own), np.broadcast_to(own.any(0), own.shape), own
            table[:, 1:] |= sample.positive & next((c for c in choices if c.sum() <= MOST_EXPONENTS), own)
            mask[first + 1 :] |= brackets[1:]
        table[:, 0] = True
        # A bracket can trade any monomial with the term that it multiplies, so its first term stays.
        for f in np.flatnonzero(brackets[1:]) + 1:
            held = (self.homes == f).argmax()
            table[held, 0] = False
            table[held, 1:] &= ~sample.positive
        return mask


@dataclass(frozen=True)
class Fit:
    flat: Flat  # Its numbers are those from before the fit.
    numbers: Vector
    free: Bools
    error: float  # As a share of the target's spread; infinite if the tree is not finite on every row.
    misses: Vector
    jacobian: Vector
    pulls: Vector
    sum_pulls: Vector

    @cached_property
    def tree(self) -> Tree:
        return self.flat.rebuilt(self.numbers)


def fit(tree: Tree, sample: Sample, exponents: Moving = "all", steps: int = 30) -> Fit:
    flat = Flat.of(tree)
    return refit(flat, flat.numbers, flat.free(sample, exponents), sample, steps)


def refit(flat: Flat, numbers: Vector, free: Bools, sample: Sample, steps: int = 30) -> Fit:
    rows = sample.x, sample.logs, sample.centres, sample.positive, sample.target, sample.knee
    numbers, misses, *slopes = marquardt.descend(numbers, np.flatnonzero(free), flat.homes, flat.factors, *rows, steps)
    error = math.sqrt(misses @ misses / sample.rows) / sample.spread
    usable = math.isfinite(error + slopes[0].sum() + numbers.sum())
    return Fit(flat, numbers, free, error if usable else math.inf, misses, *slopes)


def is_tame(tree: Tree, sample: Sample) -> bool:
    """A wild power or a very fast wave fits single rows, and says nothing about the space between them."""
    for term in terms(tree):
        if max(map(abs, (*term.exponents, *(factor.power for factor in term.factors)))) > STEEPEST:
            return False
        if any(
            np.ptp(sample.values(f.inner)) > 2 * WIDEST_TURN
            for f in term.factors
            if f.function in ("sin", "cos", "tan")
        ):
            return False
    return True
