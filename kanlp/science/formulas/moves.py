"""The trees that are one step from a fitted one.

Thousands of atoms are screened at every place in the tree by how much of the error they would remove,
to first order, with all of the tree's numbers free to make room. Only the best are then fitted.
"""

from collections.abc import Iterator

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.atoms import Stock
from kanlp.science.formulas.fitting import Fit, Sample
from kanlp.science.formulas.pursuit import gains, span
from kanlp.science.formulas.trees import Term, Tree, call, column, constant, removals, sites

SHORTLIST = 30  # The best atoms at a place, from which one more is drawn by chance.
_ALIKE = {"sin": ("cos", "tanh"), "cos": ("sin",), "tanh": ("atan", "sin"), "atan": ("tanh",), "asin": ("tan",)}


def neighbours(found: Fit, sample: Sample, stock: Stock, random: np.random.Generator) -> Iterator[Tree]:
    tree, basis = found.tree, span(found.jacobian)
    yield from removals(tree)

    def best(values: Vector, pull: Vector, misses: Vector = found.misses) -> list[tuple[int, float]]:
        if not len(values):
            return []
        gain, coefficients = gains(values, pull, basis, misses)
        order = np.argsort(-gain)[:SHORTLIST]
        picks = {order[0], order[int(len(order) * random.random() ** 2)]}
        return [(int(k), float(coefficients[k])) for k in sorted(picks) if coefficients[k]]

    def additions(pull: Vector) -> Iterator[tuple[Term, Vector]]:
        for atoms in (stock.monomials, stock.curves):
            yield from ((atoms.terms[k].scaled(c), c * atoms.values[k]) for k, c in best(atoms.values, pull))

    factors, homes = stock.curves + stock.brackets + stock.nested, set()
    logs = np.log(np.abs(factors.values) + 1e-3)
    for t, (term, put) in enumerate(sites(tree)):
        if (home := int(found.flat.homes[t])) not in homes:
            homes.add(home)
            pull = found.sum_pulls[home]
            yield from (put((term, atom)) for atom, _ in additions(pull))
            yield put((term, constant(0.05 / (float(np.sqrt(np.mean(pull**2))) or 1), sample.width)))
        for atom, values in additions(found.pulls[t]):
            yield put((term, term.times(atom)))
            yield from (put((term.times(bend),)) for bend in _bends(atom, values, random))
        for k, power in best(logs, found.pulls[t]):
            yield put((term.times(factors.terms[k].raised(round(power) or np.sign(power))),))
        # A factor that changes sign is no small step, so it is screened in the place of the whole term.
        room = span(np.delete(found.pulls, t, axis=0)[np.delete(found.flat.homes, t) == home])
        gain, coefficients = gains(factors.values, found.pulls[t], room, found.misses + found.pulls[t])
        for k in np.argsort(-gain)[[0, int(random.integers(1, 6))]] if len(gain) > 6 else ():
            yield put((term.times(factors.terms[k].scaled(float(coefficients[k]))),))
        for changed in _changes(term, sample, random):
            yield put(changed)
    if len(tree) > 1:
        yield (call("", tree),)
        for atom, values in additions(found.sum_pulls[0] * sample.values(tree)):
            yield from ((call("", tree).times(bend),) for bend in _bends(atom, values, random))


def _bends(atom: Term, values: Vector, random: np.random.Generator) -> Iterator[Term]:
    """Factors that are about 1 + atom, or that bend as it does."""
    one, low, high = constant(1.0, len(atom.exponents)), float(values.min()), float(values.max())
    yield call("", (one, atom))
    yield call("", (one, atom.scaled(-min(1, 0.8 / high) if high > 0 else -1)), -1)
    yield call("exp", [atom.scaled(min(1, 3 / max(high, -low)))])
    if atom.factors or atom.is_constant:
        return
    reach = high if high > -low else low
    unit = atom.scaled(1 / reach)  # At most 1.
    yield call("", (one, unit.scaled(-random.uniform(0.3, 0.9))), random.choice([-0.5, 0.5, -2]))
    yield call("", (one, unit.scaled(random.uniform(1, 10))), random.choice([-1, -0.5, 0.5]))
    if low * high < 0:
        return
    inner = unit.raised(random.choice([1, 1, 0.5, -1])) if atom.exponents == tuple(map(abs, atom.exponents)) else unit
    inner = inner.scaled(random.uniform(0.5, 3))
    name = str(random.choice(["tanh", "sin", "atan"]))
    yield call(name, (inner,)).times(inner.raised(-1))
    power = random.choice([1, -1])
    yield call("", (one, call("exp", (inner.scaled(random.choice([1, -1])),)).scaled(random.choice([1, -1]))), power)
    yield call("log", (one, inner)).times(inner.raised(-1))


def _changes(term: Term, sample: Sample, random: np.random.Generator) -> Iterator[Tree]:
    """Changes that a fit cannot make by small steps."""
    for f, factor in enumerate(term.factors):
        others = term._replace(factors=term.factors[:f] + term.factors[f + 1 :])
        for name in _ALIKE.get(factor.function, ()):
            yield (others.times(call(name, factor.inner, factor.power)),)
        if factor.function in ("sin", "cos"):
            yield (others.times(call(factor.function, factor.inner, 3 - factor.power or 1)),)
            yield (others.times(call(factor.function, factor.inner, -factor.power)),)
            yield (others.times(call("sin", [part.scaled(0.5) for part in factor.inner], 2)),)
            yield (others.times(call("tan", [part.scaled(0.5) for part in factor.inner])),)
        elif factor.function == "exp":
            one = constant(1.0, sample.width)
            for power in (1, -1):
                yield (others.times(call("", (one, *(part.scaled(power) for part in factor.inner)), power)),)
        elif not factor.function and factor.power == 1:
            yield tuple(others.times(part) for part in factor.inner)
        elif not factor.function:
            yield (others.times(call("log", factor.inner)),)
    # A column that is measured from the wrong origin.
    for i in random.permutation(np.flatnonzero(term.exponents))[:2]:
        shift = constant(float(np.std(sample.x[i]) * random.choice([-0.3, 0.3])), sample.width)
        exponent, plain = term.exponents[i], column(i, sample.width)
        yield (term.times(plain.raised(-exponent)).times(call("", (plain, shift), exponent)),)
    for i in np.argsort(random.random(sample.width) + sample.positive)[: 2 + 2 * (not sample.positive.all())]:
        for step in (1, -1) if term.exponents[i] > 0 or sample.positive[i] else (1,):
            yield (term._replace(exponents=tuple(a + step * (j == i) for j, a in enumerate(term.exponents))),)
