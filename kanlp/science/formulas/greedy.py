"""First guesses by greedy linear regression: y as a product of atoms, or a function of y as their sum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.atoms import Atoms, Stock
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.trees import Term, Tree, call, constant

MOST_TERMS, MOST_FACTORS = 12, 4  # Longer guesses are seldom right, and slow to refit.
MOST_PRODUCTS = 4000  # Of a monomial and a curve, among which terms are chosen.


@dataclass(frozen=True)
class Link:
    """A function of y that may be simpler than y, and the way back."""

    forward: Callable[[Vector], Vector]
    back: Callable[[Tree], Tree]


def _undone_by(function: str, power: float = 1.0) -> Callable[[Tree], Tree]:
    return lambda tree: (call(function, tree, power),)


LINKS = (
    Link(lambda y: y, lambda tree: tree),
    Link(np.log, _undone_by("exp")),
    Link(lambda y: np.where(y >= 0, y**2, np.nan), _undone_by("", 0.5)),
    Link(lambda y: 1 / y, _undone_by("", -1)),
    Link(lambda y: np.where(y > 0, y**-2.0, np.nan), _undone_by("", -0.5)),
    Link(lambda y: np.where(abs(y) <= np.pi / 2, np.sin(y), np.nan), _undone_by("asin")),
    Link(lambda y: np.where(abs(y) < np.pi / 2, np.tan(y), np.nan), _undone_by("atan")),
    Link(np.arctanh, _undone_by("tanh")),
    Link(lambda y: np.where(abs(y) < 30, np.exp(y), np.nan), _undone_by("log")),
    Link(
        lambda y: np.log(1 / y - 1),
        lambda tree: (call("", (constant(1.0, len(tree[0].exponents)), call("exp", tree)), -1),),
    ),
)


def linked(sample: Sample) -> Iterator[tuple[Link, Vector]]:
    """The links that are defined on all rows, with their values."""
    for link in LINKS:
        values = link.forward(sample.y)
        if np.isfinite(values @ values) and values.std() > 0:
            yield link, values


def gains(atoms: Vector, weights: Vector, basis: Vector, misses: Vector) -> tuple[Vector, Vector]:
    """The squared error that each weighted atom would remove beside an orthonormal basis, and its coefficient."""
    misses = misses - basis @ (basis.T @ misses)
    products = atoms @ (np.column_stack([misses, basis]) * weights[:, None])
    whole = (
        np.einsum("ar,ar,r->a", atoms, atoms, weights**2) if np.ptp(weights) else (atoms**2).sum(1) * weights[0] ** 2
    )
    fresh = whole - np.einsum("ab,ab->a", products[:, 1:], products[:, 1:])
    coefficients = np.nan_to_num(np.where(fresh > 1e-12 * whole, products[:, 0] / fresh, 0))
    return np.nan_to_num(coefficients * products[:, 0]), coefficients


def span(vectors: Vector) -> Vector:
    """An orthonormal basis [rows, rank] of some vectors [count, rows]."""
    if not len(vectors):
        return vectors.T
    left, sizes, _ = np.linalg.svd(
        (vectors / (np.linalg.norm(vectors, axis=1)[:, None] + 1e-300)).T, full_matrices=False
    )
    return np.asarray(left[:, sizes > 1e-9])


def _select(atoms: Vector, target: Vector, given: Vector, most: int) -> Iterator[tuple[list[int], Vector]]:
    """Growing choices of atoms beside the given vectors, with the coefficients of both.

    After each addition, an atom that later ones have made nearly useless is dropped.
    """
    chosen: list[int] = []
    fresh = np.einsum("ar,ar->a", atoms, atoms)
    for _ in range(most):
        basis = span(np.concatenate([given, atoms[chosen]]))
        misses = target - basis @ (basis.T @ target)
        before = misses @ misses
        if before <= 1e-24 * (target @ target) or basis.shape[1] >= len(target) / 3:
            return
        products = atoms @ np.column_stack([misses, basis])
        rest = fresh - np.einsum("ab,ab->a", products[:, 1:], products[:, 1:])
        gain = np.where(rest > 1e-11 * fresh, products[:, 0] ** 2 / rest, 0)
        chosen.append(int(gain.argmax()))
        while True:
            design = np.concatenate([given, atoms[chosen]])
            inverse = np.linalg.pinv(design.T)
            solution = inverse @ target
            costs = (solution**2 / (inverse**2).sum(1))[len(given) : -1]
            after = ((target - solution @ design) ** 2).sum()
            if not len(costs) or not costs.min() < min(0.3 * (before - after), after) + 1e-22 * (target @ target):
                break
            del chosen[int(costs.argmin())]
        yield list(chosen), solution


def sums(sample: Sample, stock: Stock) -> Iterator[Tree]:
    monomials, curves = stock.monomials, stock.curves
    plain = [k for k, term in enumerate(monomials.terms) if all(a >= 0 and a % 1 == 0 for a in term.exponents)]
    polynomial = Atoms([monomials.terms[k] for k in plain], monomials.values[plain])
    few = sorted(plain, key=lambda k: sum(monomials.terms[k].exponents))[
        1 : 1 + MOST_PRODUCTS // (len(curves.terms) + 1)
    ]
    mixed = Atoms(
        [monomials.terms[k].times(curve) for k in few for curve in curves.terms],
        (monomials.values[few, None] * curves.values).reshape(-1, sample.rows),
    )
    pools = polynomial, monomials + curves, monomials + curves + mixed
    for index, (link, values) in enumerate(linked(sample)):
        weights = 1 / np.hypot(values, np.median(abs(values)) or values.std())
        for pool in pools[: 2 if index else 3]:
            most = MOST_TERMS * (2 if pool is polynomial else 1) // (2 if index else 1)
            choices = list(_select(pool.values * weights, values * weights, np.zeros((0, sample.rows)), most))
            for chosen, solution in choices[:3] + choices[3:][-1:]:
                yield link.back(tuple(pool.terms[k].scaled(float(c)) for k, c in zip(chosen, solution, strict=True)))


def products(sample: Sample, stock: Stock) -> Iterator[Tree]:
    """log |y| is linear in the logarithms of its factors, whatever their signs."""
    rows = (sample.y != 0) & ((sample.x != 0).all(0) | ((sample.x == 0).mean(1).max() > 0.2))
    if rows.sum() < sample.width + 4:
        return
    factors = stock.curves + stock.brackets
    logs = np.log(np.abs(factors.values[:, rows]) + 1e-300)
    exponentials = stock.monomials + stock.curves
    given, target = np.vstack([np.ones(rows.sum()), sample.logs[:, rows]]), np.log(np.abs(sample.y[rows]))
    yield (signed_product(np.linalg.lstsq(given.T, target)[0][1:], [], sample),)
    for atoms in (logs, np.concatenate([logs, exponentials.values[:, rows]])):
        for chosen, solution in _select(atoms, target, given, MOST_FACTORS):
            parts, exponent = [], []
            for k, power in zip(chosen, solution[len(given) :].tolist(), strict=True):
                if k >= len(logs):
                    exponent.append(exponentials.terms[k - len(logs)].scaled(power))
                else:
                    whole = factors.values[k].min() <= 0 or factors.terms[k].factors[0].function
                    parts.append(factors.terms[k].raised(round(power) if whole else power))
            parts += [call("exp", exponent)] if exponent else []
            yield (signed_product(solution[1 : len(given)], parts, sample),)


def signed_product(exponents: Vector, parts: list[Term], sample: Sample) -> Term:
    """The product of powers of the columns and of some parts, with the size and sign of y."""
    term = Term(1.0, tuple(np.where(sample.positive, exponents, np.round(exponents)).tolist()))
    for part in parts:
        term = term.times(part)
    ratios = sample.y / sample.values((term,))
    ratios = ratios[np.isfinite(ratios) & (ratios != 0)]
    return term.scaled(float(np.copysign(np.median(abs(ratios)), np.median(ratios)))) if len(ratios) else term
