"""The names that a problem's formulas use: variables, constants, and the function with its derivatives."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, product
from typing import NamedTuple

import sympy

from kanlp.errors import KanlpError
from kanlp.science.expressions import parse

Order = tuple[int, ...]  # The variables to differentiate by, in rising order.
Site = tuple[tuple[int, float], ...]  # The variables that are held still, with their values.
TIMES = ("t", "time", "tau", "\N{GREEK SMALL LETTER TAU}")


class Term(NamedTuple):
    """The function or one of its derivatives, somewhere."""

    order: Order
    site: Site = ()


@dataclass
class Notation:
    function: str
    variables: Sequence[str]
    constants: dict[str, sympy.Expr] = field(default_factory=dict)  # An unknown one is its own symbol.
    terms: dict[sympy.Symbol, Term] = field(default_factory=dict)

    @property
    def symbols(self) -> list[sympy.Symbol]:
        return [sympy.Symbol(name, real=True) for name in self.variables]

    @property
    def time(self) -> int | None:
        return next((self.variables.index(name) for name in TIMES if name in self.variables), None)

    def name(self, order: Order) -> str:
        return f"{self.function}_{''.join(self.variables[i] for i in order)}" if order else self.function

    def place(self, site: Site) -> str:
        return ", ".join(f"{self.variables[i]} = {value:g}" for i, value in site)

    def symbol(self, term: Term) -> sympy.Symbol:
        symbol = sympy.Symbol(f"{self.name(term.order)} at {term}", real=True)
        self.terms[symbol] = term
        return symbol

    def terms_of(self, expression: sympy.Expr) -> dict[sympy.Symbol, Term]:
        used = expression.free_symbols
        return {symbol: term for symbol, term in self.terms.items() if symbol in used}

    def formula(self, given: object, where: str) -> sympy.Expr:
        """A number, or text that may use all the names."""
        if isinstance(given, bool) or not isinstance(given, str | int | float):
            raise KanlpError(f"{where}: expected a number or a formula in quotes, not {given!r}.")
        text = plain_primes(str(given))
        if len(self.variables) == 1:
            primed = re.compile(rf"(?<!\w){re.escape(self.function)}('+)")
            text = primed.sub(lambda found: self.name((0,) * len(found[1])), text)
        orders = self._orders()
        for higher in re.findall(
            rf"(?<!\w){re.escape(self.function)}_(?:{'|'.join(self.variables)}){{3,}}(?!\w)", text
        ):
            if higher not in orders and higher not in self.constants:
                raise KanlpError(f"{where}: derivatives go up to the second order, and {higher} is past it.")
        names = {name: self.symbol(Term(order)) for name, order in orders.items()}
        calls: dict[str, Callable[..., sympy.Expr]] = {n: partial(self._at, where, o) for n, o in orders.items()}
        calls |= {"diff": partial(self._diff, where), "laplacian": partial(self._laplacian, where)}
        return parse(
            text, {**names, **dict(zip(self.variables, self.symbols, strict=True)), **self.constants}, where, calls
        )

    def number(self, given: object, where: str) -> float:
        value = self.formula(given, where)
        if not (value.is_number and value.is_real):
            raise KanlpError(f"{where}: expected a real number, not {given!r}.")
        return float(value)

    def residual(self, given: object, where: str, left: str = "") -> sympy.Expr:
        """The left side less the right. A lone side is equal to `left`, or else to zero."""
        sides: list[object] = [*re.split("==?", given)] if isinstance(given, str) else [given]
        if len(sides) > 2:
            raise KanlpError(f"{where}: an equation has one =, and this has {len(sides) - 1}.")
        first, *second = (self.formula(side, where) for side in sides)
        if left and not second and not self.terms_of(first):
            return self.formula(left, where) - first
        return first - sum(second)

    def _orders(self) -> Mapping[str, Order]:
        count = range(len(self.variables))
        return {self.name(order): tuple(sorted(order)) for order in chain([()], product(count), product(count, count))}

    def _at(self, where: str, order: Order, *arguments: sympy.Expr) -> sympy.Expr:
        """As in u(0, t)."""
        pairs = list(zip(arguments, self.symbols, strict=False))
        if len(arguments) != len(self.variables) or not all(
            a == own or (a.is_number and a.is_real) for a, own in pairs
        ):
            form = f"{self.name(order)}({', '.join(self.variables)})"
            raise KanlpError(f"{where}: write {form} in the order of [domain], with a number in place of any variable.")
        return self.symbol(Term(order, tuple((i, float(a)) for i, a in enumerate(arguments) if a.is_number)))

    def _diff(self, where: str, expression: sympy.Expr, *by: sympy.Expr) -> sympy.Expr:
        """As in diff(k*u_x, x), diff(u, x, y) or diff(u, x, 2)."""
        by = (by[0],) * 2 if by[1:] == (2,) else by
        if not by or not set(by) <= set(self.symbols):
            raise KanlpError(
                f"{where}: diff takes a formula and variables, as in diff({self.function}, {self.variables[0]})."
            )
        for variable in by:
            total, i = expression.diff(variable), self.symbols.index(variable)
            for symbol, (order, site) in self.terms_of(expression).items():
                if len(order) == 2:
                    raise KanlpError(f"{where}: derivatives go up to the second order, and this is past it.")
                total += expression.diff(symbol) * self.symbol(Term(tuple(sorted((*order, i))), site))
            if total.has(sympy.Derivative) or any(_is_spike(total, delta) for delta in total.atoms(sympy.DiracDelta)):
                raise KanlpError(
                    f"{where}: diff is taken of a formula that jumps, which has no derivative there. "
                    "Smooth the step, as (1 + tanh(z/0.01))/2 does for heaviside(z)."
                )
            expression = total
        return expression

    def _laplacian(self, where: str, expression: sympy.Expr) -> sympy.Expr:
        return sum(self._diff(where, expression, x, x) for i, x in enumerate(self.symbols) if i != self.time)


def plain_primes(text: str) -> str:
    """As they were before a word processor or a typesetter curled them."""
    return re.sub("[\N{RIGHT SINGLE QUOTATION MARK}\N{PRIME}]", "'", text).replace("\N{DOUBLE PRIME}", "''")


def _is_spike(derivative: sympy.Expr, delta: sympy.Expr) -> bool:
    """Whether a step's infinite slope counts. Collocation points would miss it, and solve another equation.

    It does not count in z*heaviside(z), whose derivative has it times z.
    """
    mark = sympy.Dummy()
    height, place = derivative.xreplace({delta: mark}).diff(mark), delta.args[0]
    return bool(sympy.denom(sympy.cancel(height / place)).free_symbols & place.free_symbols)
