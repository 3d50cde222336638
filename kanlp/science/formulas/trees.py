"""Formulas as the search handles them: sums of terms, each a monomial times functions of further sums.

Which columns a term uses is a matter of its exponents, so least squares chooses them, and the search
is left to choose among the few shapes that a short formula can have.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

FUNCTIONS = ("", "exp", "log", "sin", "cos", "tanh", "atan", "asin", "tan", "Abs")  # As SymPy names them.
_STRAIGHT_AT_ZERO = ("sin", "tanh", "atan", "asin", "tan")


class Factor(NamedTuple):
    """function(inner) ** power. With no function it is a bracket."""

    function: str
    inner: "Tree"
    power: float = 1.0


class Term(NamedTuple):
    coefficient: float
    exponents: tuple[float, ...]  # One for each column.
    factors: tuple[Factor, ...] = ()

    def scaled(self, by: float) -> "Term":
        return Term(self.coefficient * by, self.exponents, self.factors)

    def times(self, other: "Term") -> "Term":
        exponents = tuple(a + b for a, b in zip(self.exponents, other.exponents, strict=True))
        return Term(self.coefficient * other.coefficient, exponents, self.factors + other.factors)

    def raised(self, power: float) -> "Term":
        """The coefficient keeps its sign unless the power is even."""
        sign = -1 if self.coefficient < 0 and power % 2 else 1
        factors = tuple(factor._replace(power=factor.power * power) for factor in self.factors)
        return Term(sign * _power(abs(self.coefficient), power), tuple(a * power for a in self.exponents), factors)

    @property
    def is_constant(self) -> bool:
        return not (self.factors or any(self.exponents))


Tree = tuple[Term, ...]


def _power(size: float, power: float) -> float:
    try:
        return float(size**power)
    except ArithmeticError:
        return float("inf")


def constant(value: float, width: int) -> Term:
    return Term(value, (0.0,) * width)


def monomial(powers: Mapping[int, float], width: int) -> Term:
    """The product of some columns, each to its power."""
    exponents = [0.0] * width
    for index, exponent in powers.items():
        exponents[index] = float(exponent)
    return Term(1.0, tuple(exponents))


def column(index: int, width: int, exponent: float = 1.0) -> Term:
    return monomial({index: exponent}, width)


def call(function: str, inner: Iterable[Term], power: float = 1.0) -> Term:
    inner = tuple(inner)
    return Term(1.0, (0.0,) * len(inner[0].exponents), (Factor(function, inner, float(power)),))


def terms(tree: Tree) -> Iterator[Term]:
    """Every term at any depth, each before those inside it."""
    for term in tree:
        yield term
        for factor in term.factors:
            yield from terms(factor.inner)


def sites(tree: Tree) -> Iterator[tuple[Term, Callable[[Tree], Tree]]]:
    """Each of `terms`, with a function that gives the whole tree with other terms in its place."""
    for t, term in enumerate(tree):

        def put(new: Tree, t: int = t) -> Tree:
            return tree[:t] + new + tree[t + 1 :]

        yield term, put
        for f, factor in enumerate(term.factors):
            for deeper, put_deeper in sites(factor.inner):

                def put_inside(new: Tree, t: int = t, f: int = f, inside: Callable[[Tree], Tree] = put_deeper) -> Tree:
                    inner, factors = inside(new), tree[t].factors
                    kept = (factors[f]._replace(inner=inner),) if inner else ()
                    return put((tree[t]._replace(factors=factors[:f] + kept + factors[f + 1 :]),), t)

                yield deeper, put_inside


def removals(tree: Tree) -> Iterator[Tree]:
    """The trees with one term, factor or function less."""
    for term, put in sites(tree):
        if smaller := put(()):
            yield smaller
        for f, factor in enumerate(term.factors):
            others = term._replace(factors=term.factors[:f] + term.factors[f + 1 :])
            yield put((others,))
            if factor.function in _STRAIGHT_AT_ZERO:
                yield put((others.times(call("", factor.inner, factor.power)),))


def used_columns(tree: Tree) -> list[int]:
    return sorted({i for term in terms(tree) for i, exponent in enumerate(term.exponents) if exponent})


def is_linear(tree: Tree) -> bool:
    return all(not term.factors and set(term.exponents) <= {0, 1} and sum(term.exponents) <= 1 for term in tree)


def size(tree: Tree) -> int:
    """Terms and functions."""
    return sum(1 + sum(bool(factor.function) for factor in term.factors) for term in terms(tree))


def length(tree: Tree) -> float:
    """Roughly the symbols that it takes to write. An exponent that is no simple number counts as several."""
    total = 0.0
    for term in terms(tree):
        total += 2 + sum(_exponent_length(a) for a in term.exponents if a)
        total += sum(_exponent_length(factor.power) - 1 + 2 * bool(factor.function) for factor in term.factors)
    return total


def _exponent_length(exponent: float) -> float:
    if abs(exponent) == 1:
        return 1
    return 1.5 if exponent in (2, -2, 0.5, -0.5) else 2 if exponent % 0.5 == 0 and abs(exponent) < 7 else 3.5


def shape(tree: Tree, digits: int) -> tuple[object, ...]:
    """What trees share if they differ only in coefficients and in order."""

    def of_term(term: Term) -> tuple[object, ...]:
        factors = sorted((f.function, round(f.power, digits), shape(f.inner, digits)) for f in term.factors)
        return tuple(round(a, digits) for a in term.exponents), tuple(factors)

    return tuple(sorted(map(of_term, tree)))


def skeleton(tree: Tree) -> tuple[object, ...]:
    """What trees share if they differ only in their numbers and in order."""
    return tuple(sorted(tuple(sorted((f.function, skeleton(f.inner)) for f in term.factors)) for term in tree))


def substituted(tree: Tree, columns: Sequence[Tree]) -> Tree:
    """The tree with a formula in the place of each of its columns."""
    result = []
    for term in tree:
        factors = tuple(factor._replace(inner=substituted(factor.inner, columns)) for factor in term.factors)
        new = constant(term.coefficient, len(columns[0][0].exponents))._replace(factors=factors)
        for exponent, inner in zip(term.exponents, columns, strict=True):
            new = new.times(call("", inner, exponent)) if exponent else new
        result.append(new)
    return opened(tuple(result))


def with_halves(tree: Tree) -> Tree:
    """Every exponent at the nearest multiple of a half."""
    return tuple(
        Term(
            term.coefficient,
            tuple(round(2 * a) / 2 for a in term.exponents),
            tuple(Factor(f.function, with_halves(f.inner), round(2 * f.power) / 2 or 1.0) for f in term.factors),
        )
        for term in tree
    )


def opened(tree: Tree) -> Tree:
    """The same formula without the brackets that it does not need, and without terms that are zero."""
    result: list[Term] = []
    for term in tree:
        new = term._replace(factors=())
        for factor in term.factors:
            if (inner := opened(factor.inner)) and factor.power:
                new = new.times(_bare(factor.function, inner, factor.power))
        if len(new.factors) == 1 and not any(new.exponents) and new.factors[0][::2] == ("", 1):
            result.extend(inner.scaled(new.coefficient) for inner in new.factors[0].inner)
        elif new.coefficient:
            result.append(new)
    return tuple(result)


def _bare(function: str, inner: Tree, power: float) -> Term:
    if function == "exp":
        shift = power * sum(term.coefficient for term in inner if term.is_constant)
        rest = [term.scaled(power) for term in inner if not term.is_constant]
        if abs(shift) < 300:
            return (call("exp", rest) if rest else constant(1.0, len(inner[0].exponents))).scaled(math.exp(shift))
    if function:
        return call(function, inner, power)
    if len(inner) == 1 and (power % 1 == 0 or _plain(inner[0])):
        return inner[0].raised(power)
    # A fit leaves a bracket's first term alone, so that term must hold no odd numbers.
    first = inner[0]
    return taken_out(Term(abs(first.coefficient), tuple(a * (a % 0.5 != 0) for a in first.exponents)), inner, power)


def taken_out(common: Term, inner: Tree, power: float) -> Term:
    """inner ** power, with a monomial moved out of the bracket."""
    inverse = common.raised(-1)
    return common.raised(power).times(call("", [term.times(inverse) for term in inner], power))


def _plain(term: Term) -> bool:
    """Whether a root of the term is the product of its parts' roots, which sqrt(x**2) is not."""
    return not term.factors and term.coefficient > 0 and all(a % 2 for a in term.exponents if a)
