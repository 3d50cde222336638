"""First guesses by greedy linear regression: y as a product of atoms, or a function of y as their sum."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations_with_replacement, starmap

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.atoms import Stock
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.pursuit import gains, pair_gains, pursue, span
from kanlp.science.formulas.trees import Term, Tree, call, constant, skeleton, terms

MOST_TERMS, MOST_FACTORS = 12, 4  # Longer guesses are seldom right, and slow to refit.
MOST_FOR_PAIRS = 1200  # Atoms, up to which every pair is tried.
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


def sums(sample: Sample, stock: Stock) -> Iterator[Tree]:
    monomials, curves = stock.monomials, stock.curves
    plain = [k for k, term in enumerate(monomials.terms) if all(a >= 0 and a % 1 == 0 for a in term.exponents)]
    polynomial = monomials.at(plain)
    few = sorted(plain, key=lambda k: sum(monomials.terms[k].exponents))[1:]
    waves = curves.where(lambda atom: all(abs(part.coefficient) in (1, 2) for part in atom.factors[0].inner))
    mixed = monomials.at(few[: MOST_PRODUCTS // (len(curves.terms) + 1)]) * curves
    pairs = waves.at(range(len(waves.terms))[: MOST_PRODUCTS // (len(waves.terms) + 1)]) * waves
    pools = polynomial, monomials + curves + stock.nested, monomials + curves + mixed + pairs
    # With lines and squares in hand from the start, no curve is taken to stand in for one of them.
    lines = [k for k in plain if sum(exponents := monomials.terms[k].exponents) == max(exponents) <= 2]
    for index, (link, values) in enumerate(linked(sample)):
        weights = 1 / np.hypot(values, np.median(abs(values)) or values.std())
        for pool in pools[: 2 if index > 2 * (sample.width < 5) else 3]:
            most = MOST_TERMS * (2 if pool is polynomial else 1) // (2 if index else 1)
            select = partial(pursue, pool.values * weights, values * weights, np.zeros((0, sample.rows)), most)
            for chosen, solution in chain(select(), select(lines) if pool is pools[1] and not index else ()):
                yield link.back(tuple(pool.terms[k].scaled(float(c)) for k, c in zip(chosen, solution, strict=True)))


def products(sample: Sample, stock: Stock) -> Iterator[Tree]:
    """log |y| is linear in the logarithms of its factors, whatever their signs."""
    rows = (sample.y != 0) & ((sample.x != 0).all(0) | ((sample.x == 0).mean(1).max() > 0.2))
    if rows.sum() < sample.width + 4:
        return
    factors, exponentials = stock.curves + stock.brackets + stock.nested, stock.monomials + stock.curves
    weights = abs(sample.y[rows]) / np.hypot(sample.y[rows], sample.knee)  # Noise swamps the logarithm of a small y.
    logs = np.log(np.abs(factors.values[:, rows]) + 1e-300) * weights
    given = np.vstack([np.ones(rows.sum()), sample.logs[:, rows]]) * weights
    target = np.log(np.abs(sample.y[rows])) * weights
    yield (signed_product(np.linalg.lstsq(given.T, target)[0][1:], [], sample),)

    def product(chosen: list[int], solution: Vector) -> Tree:
        parts, exponent = [], []
        for k, power in zip(chosen, solution[len(given) :].tolist(), strict=True):
            if k >= len(logs):
                exponent.append(exponentials.terms[k - len(logs)].scaled(power))
            else:
                whole = factors.values[k].min() <= 0 or factors.terms[k].factors[0].function not in ("", "exp")
                parts.append(factors.terms[k].raised((round(power) or np.sign(power)) if whole else power))
        parts += [call("exp", exponent)] if exponent else []
        return (signed_product(solution[1 : len(given)], parts, sample),)

    for atoms in (logs, np.concatenate([logs, exponentials.values[:, rows] * weights])):
        yield from starmap(product, pursue(atoms, target, given, MOST_FACTORS))
    basis = span(given)
    choices = [[k] for k in _varied(factors.terms, gains(logs, np.ones(len(target)), basis, target)[0])]
    if 3 < len(logs) <= MOST_FOR_PAIRS:
        gain = np.triu(pair_gains(logs - logs @ basis @ basis.T, target)[0])
        choices += [list(divmod(int(k), len(logs))) for k in np.sort(np.argpartition(-gain, 6, axis=None)[:6])]
    for chosen in choices:
        yield product(chosen, np.linalg.lstsq(np.vstack([given, logs[chosen]]).T, target)[0])


def singles(sample: Sample, stock: Stock) -> Iterator[Tree]:
    """One atom of each form, plus a constant."""
    atoms, weights = stock.curves + stock.nested, 1 / np.hypot(sample.y, sample.knee)
    gain, coefficients = gains(atoms.values, weights, span(weights[None]), sample.y * weights)
    for k in _varied(atoms.terms, gain):
        shift = np.average(sample.y - coefficients[k] * atoms.values[k], weights=weights**2)
        yield atoms.terms[k].scaled(float(coefficients[k])), constant(float(shift), sample.width)


def doubles(sample: Sample, stock: Stock) -> Iterator[Tree]:
    """The best pair of atoms of each two forms, which one step at a time misses when both look alike."""
    atoms, weights = stock.monomials + stock.curves + stock.nested, 1 / np.hypot(sample.y, sample.knee)
    if len(atoms.terms) > MOST_FOR_PAIRS:
        return
    gain, shares = pair_gains(atoms.values * weights, sample.y * weights)
    forms: dict[object, list[int]] = defaultdict(list)
    for k, atom in enumerate(atoms.terms):
        forms[skeleton((atom,))].append(k)
    # Atoms with no powers in them get a turn of their own, since a look-alike with powers often comes first.
    plain = [
        [k for k in form if {a for t in terms((atoms.terms[k],)) for a in t.exponents} <= {0, 1}]
        for form in forms.values()
    ]
    pairs = (combinations_with_replacement(filter(None, groups), 2) for groups in (list(forms.values()), plain))
    for first, second in chain(*pairs):
        a, b = divmod(int(gain[np.ix_(first, second)].argmax()), len(second))
        if gain[i := first[a], j := second[b]] > 0:
            yield atoms.terms[i].scaled(float(shares[i, j])), atoms.terms[j].scaled(float(shares[j, i]))


def _varied(atoms: list[Term], gain: Vector) -> list[int]:
    """The best two atoms of each form, since a fit can mend an atom's numbers but not its form."""
    forms: dict[object, list[int]] = defaultdict(list)
    for k in np.argsort(-gain)[: np.count_nonzero(gain)].tolist():
        signs = tuple(part.coefficient > 0 for part in terms(atoms[k].factors[0].inner))
        forms[skeleton((atoms[k],)), signs].append(k)
    return [k for best in forms.values() for k in best[:2]]


def signed_product(exponents: Vector, parts: list[Term], sample: Sample) -> Term:
    """The product of powers of the columns and of some parts, with the size and sign of y."""
    term = Term(1.0, tuple(np.where(sample.positive, exponents, np.round(exponents)).tolist()))
    for part in parts:
        term = term.times(part)
    ratios = sample.y / sample.values((term,))
    ratios = ratios[np.isfinite(ratios) & (ratios != 0)]
    return term.scaled(float(np.copysign(np.median(abs(ratios)), np.median(ratios)))) if len(ratios) else term
