"""A fitted tree as a person would write it."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import sympy
from sympy.simplify.fu import TR10i

from kanlp.science.formulas.constants import DECIMAL_EXPONENTS, DECIMALS, NAMED, written, written_exponent
from kanlp.science.formulas.fitting import Flat, Sample, fit
from kanlp.science.formulas.rounding import rounded, simplified, twelfths, whole
from kanlp.science.formulas.trees import (
    Factor,
    Term,
    Tree,
    call,
    constant,
    is_linear,
    length,
    opened,
    skeleton,
    taken_out,
    terms,
)

CHANCE = 9  # Rows' worth of squared error that a simple number may cost: three standard errors.


def tidied(tree: Tree, sample: Sample, slack: float = 0) -> Tree:
    """The tree refitted, with numbers as simple as the rows allow."""
    slack, floor = slack + CHANCE / sample.rows, 4e-15 * max(1, 1 / sample.spread)
    found = rounded(
        simplified(tree, sample, slack, floor, "none" if is_linear(tree) else "all"), sample, twelfths, slack, floor
    )
    arranged = fit(opened(_arranged(opened(found.tree) or found.tree, sample)) or found.tree, sample, "odd")
    found = arranged if arranged.error <= 1.01 * found.error + floor else found
    found = rounded(found, sample, whole, slack, floor)
    # Exponents go first, since moving one moves its term's coefficient.
    for aims, share in ((DECIMAL_EXPONENTS, 0.5), (NAMED, 1), (DECIMALS, 0.5)):
        for aim in aims:
            found = rounded(found, sample, aim, slack * share, floor)
    return found.tree


def _arranged(tree: Tree, sample: Sample) -> Tree:
    """The shortest of the ways to write each factor."""
    result = []
    for term in _phased(tree):
        new = term._replace(factors=())
        for factor in _merged(term.factors):
            ways = _ways(factor._replace(inner=_arranged(factor.inner, sample)), new, sample)
            new = min((new.times(way) for way in ways), key=_awkwardness)
        result.append(new)
    return tuple(result)


def _phased(tree: Tree) -> Tree:
    """With a sin(u) + b cos(u) as one wave."""
    for (i, sine), (j, cosine) in permutations(enumerate(tree), 2):
        if [f[::2] for f in sine.factors + cosine.factors] == [("sin", 1), ("cos", 1)] and sine.factors:
            inner, a, b = sine.factors[0].inner, sine.coefficient, cosine.coefficient
            if cosine.factors and sine.exponents == cosine.exponents and _same(inner, cosine.factors[0].inner):
                phase = constant(math.atan2(b, a), len(sine.exponents))
                wave = Term(math.hypot(a, b), sine.exponents, (Factor("sin", (*inner, phase)),))
                return _phased((wave, *(term for k, term in enumerate(tree) if k not in (i, j))))
    return tree


def _merged(factors: tuple[Factor, ...]) -> list[Factor]:
    """With all exponentials as one, and a repeated factor as a power."""
    merged: list[Factor] = []
    for factor in factors:
        for k, other in enumerate(merged):
            if other.function == factor.function == "exp" and other.power == factor.power:
                merged[k] = other._replace(inner=other.inner + factor.inner)
                break
            if other.function == factor.function and _same(other.inner, factor.inner):
                merged[k] = other._replace(power=other.power + factor.power)
                break
        else:
            merged.append(factor)
    return [factor for factor in merged if factor.power]


def _same(a: Tree, b: Tree) -> bool:
    first, second = Flat.of(a), Flat.of(b)
    return skeleton(a) == skeleton(b) and bool(np.allclose(first.numbers, second.numbers, rtol=1e-3, atol=0))


def _awkwardness(term: Term) -> float:
    inside = list(terms((term,)))
    odd = sum(
        not any(np.isfinite(aim(np.array([t.coefficient]), np.ones(1, dtype=bool)))[0] for aim in NAMED) for t in inside
    )
    small = sum(abs(t.coefficient) < 0.99 for t in inside[1:])
    return (
        length((term,))
        + odd
        + 0.3 * (term.coefficient < 0)
        + 0.1 * small
        + 0.2 * sum(a < 0 for t in inside[1:] for a in t.exponents)
    )


def _ways(factor: Factor, outside: Term, sample: Sample) -> Iterator[Term]:
    function, inner, power = factor
    if function in ("sin", "cos") and power % 1 == 0:
        # Whole quarter turns leave the phase, for a sign and a choice of sin or cos.
        phase = sum(term.coefficient for term in inner if term.is_constant)
        quarters, rest = round(phase / (math.pi / 2)), tuple(term for term in inner if not term.is_constant)
        if quarters and rest:
            left = phase - quarters * math.pi / 2
            shifted = (*rest, constant(left, sample.width)) if abs(left) > 1e-12 else rest
            quarters += function == "cos"
            yield call(("sin", "cos")[quarters % 2], shifted, power).scaled(-1 if quarters // 2 * power % 2 else 1)
            return
    if function == "Abs" and (values := sample.values(inner)).min() * values.max() >= 0:
        function, inner = "", tuple(term.scaled(math.copysign(1, values.sum())) for term in inner)
    if function:
        yield call(function, inner, power)
        return
    table = np.array([term.exponents for term in inner])
    absorbed = -np.array(outside.exponents) / power
    for exponents in (table.min(0), *table, absorbed, 0 * absorbed):
        movable = tuple((exponents * (sample.positive | (power % 1 == 0))).tolist())
        for k, term in enumerate(inner):
            scale = term.coefficient if power % 1 == 0 else abs(term.coefficient)
            yield taken_out(Term(scale, movable), (term, *inner[:k], *inner[k + 1 :]), power)


def expressions(tree: Tree, symbols: Sequence[Any], exact: bool) -> list[Any]:
    """Ways to write a tree, from the shortest. An exact formula is worth some algebra.

    Taking a square out of a root may turn a sign, so each way must be checked on the rows.
    """
    plain = _sum(tree, symbols)
    if not exact:
        return [plain]
    forms = [plain, TR10i(plain), sympy.powsimp(plain, combine="exp")]
    if not plain.atoms(sympy.Float) and length(tree) < 60:
        forms += [sympy.factor_terms(form, clear=False) for form in forms]
        forms += [sympy.factor(plain)] if plain.is_rational_function() else []
        unrooted = plain.replace(lambda part: part.is_Pow and part.base.is_Add and (2 * part.exp).is_odd, _unrooted)
        forms += [unrooted, -unrooted] if unrooted != plain else []
    return sorted(dict.fromkeys(forms), key=sympy.count_ops)


def _unrooted(root: Any) -> Any:
    return sympy.powdenest(sympy.factor(root.base) ** root.exp, force=True)


def _sum(tree: Tree, symbols: Sequence[Any]) -> Any:
    return sympy.Add(*(_product(term, symbols) for term in tree))


def _product(term: Term, symbols: Sequence[Any]) -> Any:
    powers = [symbol ** written_exponent(a) for symbol, a in zip(symbols, term.exponents, strict=True) if a]
    return sympy.Mul(*powers, *(_factor(factor, symbols) for factor in term.factors), written(term.coefficient))


def _factor(factor: Factor, symbols: Sequence[Any]) -> Any:
    inner = _sum(factor.inner, symbols)
    logs = [part for part in sympy.Mul.make_args(inner) if isinstance(part, sympy.log)]
    if factor.function == "exp" and len(logs) == 1:
        inner = logs[0].args[0] ** (inner / logs[0])
    elif factor.function:
        inner = getattr(sympy, factor.function)(inner)
    return inner ** written_exponent(factor.power)
