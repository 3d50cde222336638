"""Formulas over a table's columns: as text for people and for SymPy, and as a function."""

import keyword
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from kanlp.kan.splines import Vector
from kanlp.science.expressions import compiled, parse
from kanlp.science.formulas.candidates import Formula

DIGITS = 6, 8, 10, 12
ROWS = 500  # On which shortened numbers are tried.
UNSEEN = 1e-5  # A change by this share of the formula's range goes unnoticed.


def _symbols(count: int) -> list[Any]:
    return [sympy.Symbol(f"x{n}") for n in range(count)]


def as_function(text: str, inputs: int) -> Callable[[Vector], Vector]:
    """`text` is over x0, x1 and so on. The function gives [rows, 1], with NaN where it is undefined."""
    symbols = _symbols(inputs)
    names = {"E": sympy.E} | {symbol.name: symbol for symbol in symbols}
    expression = parse(text, names, "The model's formula")
    used = [n for n, symbol in enumerate(symbols) if expression.has(symbol)]
    compute = compiled(expression, [symbols[n] for n in used])
    return lambda x: (compute(*x.T[used]) + np.zeros(len(x)))[:, None]


class _Printer(StrPrinter):  # type: ignore[misc]
    """A name that SymPy could not read, or would take for a function of the formula, is written as Symbol('...')."""

    def __init__(self, names: Sequence[str], expression: Any) -> None:
        super().__init__({"full_prec": False})
        self.names = dict(zip(_symbols(len(names)), names, strict=True))
        self.taken = {"sqrt", "exp", "Symbol", *(type(call).__name__ for call in expression.atoms(sympy.Function))}

    def _print_Symbol(self, symbol: Any) -> str:
        name = self.names[symbol]
        plain = name.isidentifier() and name.isascii() and not keyword.iskeyword(name) and name not in self.taken
        return name if plain else f"Symbol({name!r})"

    def _print_Exp1(self, _: Any) -> str:
        return "exp(1)"

    def _print_Pi(self, _: Any) -> str:
        return repr(np.pi) if "pi" in self.names.values() else "pi"


def sympy_text(expression: Any, names: Sequence[str]) -> str:
    return str(_Printer(names, expression).doprint(expression))


def plain_text(formula: Formula, names: Sequence[str], x: Vector) -> str:
    """With short numbers, and a name of several words in brackets."""
    labels = [sympy.Symbol(name if name.isidentifier() else f"[{name}]") for name in names]
    renamed = _shortened(formula, x[:ROWS]).xreplace(dict(zip(_symbols(len(names)), labels, strict=True)))
    return str(sympy.sstr(renamed, full_prec=False))


def _shortened(formula: Formula, x: Vector) -> Any:
    """Terms that nearly cancel, as powers of a year do, need more digits if a copy is to give the same values."""
    expression, symbols = formula.expression, _symbols(x.shape[1])
    values = compiled(expression, symbols)(*x.T)
    for digits in DIGITS:
        # Without a precision, SymPy would write out all the zeros of 6e23.
        numbers = {n: sympy.Float(f"{float(n):.{digits}g}", 15) for n in expression.atoms(sympy.Float)}
        short = expression.xreplace(numbers)
        if np.abs(compiled(short, symbols)(*x.T) - values).max() <= max(formula.rmse, UNSEEN * np.ptp(values)):
            return short
    return expression
