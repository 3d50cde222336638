"""The small terms that a formula can grow by, with their values on the rows."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.fitting import WIDEST_TURN, Sample
from kanlp.science.formulas.trees import Term, Tree, call, column, constant, monomial

MOST = 1500  # Atoms of a kind. More find longer terms in one step, and slow every step.
RATES = (1, 2, 0.5, 3, math.pi, 2 * math.pi)  # Frequencies that people write, tried in the columns' own units.
# The exponents of monomials in one column, in two, and so on.
_EXPONENTS = ((1, 2, -1, 3, -2, 0.5, 4, -0.5, 5, -3, 6), (1, -1, 2, -2, 3), (1, -1, 2, -2), (1, -1), (1, -1))


@dataclass(frozen=True)
class Atoms:
    terms: list[Term]
    values: Vector  # [terms, rows]

    @staticmethod
    def of(terms: list[Term], sample: Sample) -> "Atoms":
        """Those that are finite and not zero throughout, scaled to a root mean square of 1."""
        values = np.array([sample.values((term,)) for term in terms]).reshape(-1, sample.rows)
        sizes = np.sqrt(np.mean(values**2, axis=1))
        kept = np.flatnonzero(np.isfinite(sizes) & (sizes > 0))
        return Atoms([terms[k].scaled(1 / float(sizes[k])) for k in kept], values[kept] / sizes[kept, None])

    def at(self, places: Sequence[int]) -> "Atoms":
        return Atoms([self.terms[k] for k in places], self.values[list(places)])

    def where(self, wanted: Callable[[Term], bool]) -> "Atoms":
        return self.at([k for k, term in enumerate(self.terms) if wanted(term)])

    def __mul__(self, other: "Atoms") -> "Atoms":
        values = (self.values[:, None] * other.values).reshape(-1, self.values.shape[1])
        return Atoms([a.times(b) for a in self.terms for b in other.terms], values)

    def __add__(self, other: "Atoms") -> "Atoms":
        return Atoms(self.terms + other.terms, np.concatenate([self.values, other.values]))


@dataclass(frozen=True)
class Stock:
    monomials: Atoms
    curves: Atoms  # Functions of a simple argument.
    brackets: Atoms  # Sums of two monomials, which matter as factors.
    nested: Atoms  # Two steps from a monomial, at several scales. Only a table of few columns can afford them.

    @staticmethod
    def of(sample: Sample) -> "Stock":
        kinds = _monomials(sample), _curves(sample), _brackets(sample), _nested(sample)
        return Stock(*(Atoms.of(list(islice(kind, MOST)), sample) for kind in kinds))


def _monomials(sample: Sample) -> Iterator[Term]:
    yield constant(1.0, sample.width)
    # Polynomial terms go first, so that a wide table keeps them.
    for highest, counts in ((1, (1, 2)), (6, (1,)), (2, (2,)), (1, (3,)), (3, (2,)), (1, (4,)), (2, (3,)), (1, (5,))):
        for count in counts:
            for exponents in product(_EXPONENTS[count - 1], repeat=count):
                top = max(map(abs, exponents))
                if top == highest or (highest == 6 and top != 1):
                    yield from _placed(exponents, sample)


def _placed(exponents: tuple[float, ...], sample: Sample) -> Iterator[Term]:
    for columns in combinations(range(sample.width), len(exponents)):
        powers = dict(zip(columns, exponents, strict=True))
        if all(a > 0 or sample.positive[i] or len(columns) < 3 for i, a in powers.items()):
            yield monomial(powers, sample.width)


def _pairs(sample: Sample) -> Iterator[Tree]:
    """Sums and differences of two columns."""
    for i, j in combinations(range(sample.width), 2):
        yield from ((column(i, sample.width), column(j, sample.width).scaled(sign)) for sign in (-1, 1))


def _curves(sample: Sample) -> Iterator[Term]:
    singles: list[Tree] = [(term,) for term in _placed((1,), sample)]
    for inner in singles:
        span, reach = float(np.ptp(values := sample.values(inner))) or 1.0, float(np.abs(values).max()) or 1.0
        yield from _waves(inner, span, RATES)
        # Close enough together that a fit reaches any frequency from one of them.
        yield from _waves(inner, span, tuple(np.arange(2, 48 if sample.width < 4 else 20, 2) / span))
        for rate in (-1 / span, 1 / span, -4 / span, 4 / span):
            yield call("exp", [inner[0].scaled(rate)])
        yield call("exp", [inner[0].raised(2).scaled(-3 / reach**2)])
        yield from (call(name, inner) for name in ("log", "Abs") if name == "log" or values.min() < 0)
        yield call("tanh", [inner[0].scaled(2 / reach)])
        if reach < math.pi / 2:
            yield from (call("tan", inner), call("cos", inner, -1), call("cos", inner, -2))
        if 0.05 < reach < 20:
            yield call("log", (constant(1.0, sample.width), *inner))
        if reach < 1:
            yield call("log", (constant(1.0, sample.width), inner[0].scaled(-1)))
    for inner in _pairs(sample):
        yield call("", inner, 2)
        yield from _waves(inner, float(np.ptp(sample.values(inner))), RATES[:1])
        if inner[1].coefficient < 0:
            yield call("Abs", inner)
    for exponents in ((1, 1), (1, -1), (-1, 1), (2,), (1, 1, 1), *sorted(set(permutations((1, 1, -1))))):
        for term in _placed(exponents, sample):
            yield from _waves((term,), float(np.ptp(sample.values((term,)))), RATES)
            if exponents == (1, -1):
                yield call("log", (term,))
    for pair, (term,) in product(_pairs(sample), singles):
        if not any(term.exponents[part.exponents.index(1)] for part in pair):
            inner = tuple(part.times(term) for part in pair)
            yield from _waves(inner, float(np.ptp(sample.values(inner))), RATES[:3])


def _waves(inner: Tree, span: float, rates: tuple[float, ...]) -> Iterator[Term]:
    for rate in rates:
        if 0.3 < rate * span < WIDEST_TURN:
            yield from (call(name, [term.scaled(float(rate)) for term in inner]) for name in ("sin", "cos"))


def _nested(sample: Sample) -> Iterator[Term]:
    if sample.width >= 4:
        return
    one = constant(1.0, sample.width)
    arguments = ((1,), (2,), (-1,), (0.5,)) if sample.width == 1 else ((1,), (1, 1), (1, -1), (-1, 1))
    for term in (term for exponents in arguments for term in _placed(exponents, sample)):
        reach = float(np.quantile(abs(sample.values((term,))), 0.98)) or 1.0
        for scale in (0.7, -0.7, 3, -3, 12, -12) if sample.width < 3 else (0.7, -0.7, 4, -4):
            u = term.scaled(scale / reach)
            yield from (call(name, (one, u), power) for name, power in (("", 1), ("", -1), ("log", 1), ("", 0.5)))
            yield from (call("", (one, call("exp", [u]).scaled(sign)), p) for sign in (1, -1) for p in (1, -1))
            yield call("exp", [u])
            if scale > 0:
                yield from (call(name, [u]) for name in ("tanh", "atan", "asin", "tan"))
                yield from (call("exp", [call("", (one, u), -1).scaled(sign)]) for sign in (1, -1))


def _brackets(sample: Sample) -> Iterator[Term]:
    one = constant(1.0, sample.width)
    yield from (call("", pair) for pair in _pairs(sample))
    for exponents in ((1,), (2,), (2, -2), (1, 1), (1, 1, -1), (1, -1, 1), (-1, 1, 1)):
        for term, sign in product(_placed(exponents, sample), (1, -1)):
            yield call("", (one, term.scaled(sign)))
    for i, name, sign in product(range(sample.width), ("sin", "cos"), (1, -1)):
        yield call("", (one, call(name, [column(i, sample.width)]).scaled(sign)))
