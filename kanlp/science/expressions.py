"""Formulas that users type. They are read as syntax trees, so none of their text ever runs."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from kanlp.errors import KanlpError, near_match

DEEPEST = 60  # Brackets and calls within each other. SymPy's own recursion ends not far past this.
MOST_DIGITS = 400  # Of a power of two numbers, which SymPy works out exactly. A float holds less.

_NAMED_ALIKE = "sqrt exp log sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh coth sech asinh acosh atanh"
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in [*_NAMED_ALIKE.split(), "erf", "erfc", "sign", "floor", "ceiling"]},
    **{name: getattr(sympy, name) for name in ("Abs", "Min", "Max", "Heaviside", "besselj", "bessely", "gamma")},
    **{f"arc{name}": getattr(sympy, f"a{name}") for name in ("sin", "cos", "tan")},
    **{name.lower(): getattr(sympy, name) for name in ("Abs", "Min", "Max", "Heaviside")},
    "ln": sympy.log,
    "log10": lambda x: sympy.log(x, 10),
}
CONSTANTS = {"pi": sympy.pi, "\N{GREEK SMALL LETTER PI}": sympy.pi, "e": sympy.E}

_TYPOGRAPHY = {
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "\N{DOT OPERATOR}": "*",
    "\N{SUPERSCRIPT TWO}": "**2",
    "\N{SUPERSCRIPT THREE}": "**3",
    "^": "**",
}
_WORD = re.compile(r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>[^\W\d]\w*)|\S")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def parse(
    text: str,
    names: Mapping[str, sympy.Expr],
    where: str,
    functions: Mapping[str, Callable[..., sympy.Expr]] | None = None,
) -> sympy.Expr:
    """The formula over `names`, which may call further `functions`. Messages start with `where`."""
    reader = _Reader([], {**CONSTANTS, **names}, {**FUNCTIONS, **(functions or {})}, where)
    source = reader.disguised(text.translate(str.maketrans(_TYPOGRAPHY)))
    try:
        with warnings.catch_warnings(action="ignore"):
            expression = reader.read(ast.parse(source, mode="eval").body, 0)
    except SyntaxError:
        raise KanlpError(f"{where}: {_shown(text)} is not a formula. Check its brackets and signs.") from None
    except (RecursionError, MemoryError):
        raise KanlpError(f"{where}: the formula is too long, or nested too deeply.") from None
    if expression.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo, sympy.I):
        raise KanlpError(f"{where}: {_shown(text)} has no real, finite value.")
    return expression


def compiled(expression: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Callable[..., np.ndarray]:
    """A function of one array for each symbol. It gives floats of their common shape, and NaN where undefined."""
    # SymPy writes source code, so no name of the user's may reach it.
    stand_ins = [sympy.Symbol(f"a{n}", real=True) for n in range(len(symbols))]
    plain = sympy.sympify(expression, strict=True).xreplace(dict(zip(symbols, stand_ins, strict=True)))
    for stranger in sorted(map(str, plain.free_symbols - set(stand_ins))):
        raise KanlpError(f"The formula needs a value for {stranger!r}.")
    plain = plain.replace(sympy.DiracDelta, lambda *_: sympy.S.Zero)  # Derivatives of steps.
    for slope in plain.atoms(sympy.Derivative):
        raise KanlpError(f"The formula needs a derivative of {slope.expr.func}, and none is known.")
    # NumPy takes no whole number past 64 bits, and SymPy would print a float with too few digits.
    awkward = [n for n in plain.atoms(sympy.Number) if n.is_Float or (n.is_Integer and abs(n) >= 2**63)]
    plain = plain.xreplace({number: sympy.Float(number, 20) for number in awkward})
    function = sympy.lambdify(stand_ins, plain, ["scipy", "numpy"], docstring_limit=0)

    def evaluate(*columns: Any) -> np.ndarray:
        arrays = [np.asarray(column, dtype=np.float64) for column in columns]
        with np.errstate(all="ignore"):
            try:
                values = np.asarray(function(*arrays))
            except OverflowError:
                values = np.asarray(np.nan)
        if np.iscomplexobj(values):
            values = np.where(values.imag == 0, values.real, np.nan)
        return np.broadcast_to(values, np.broadcast_shapes(*(array.shape for array in arrays))).astype(np.float64)

    return evaluate


@dataclass
class _Reader:
    words: list[str]
    names: Mapping[str, sympy.Expr]
    functions: Mapping[str, Callable[..., Any]]
    where: str

    def disguised(self, text: str) -> str:
        """The text with each name and number as `w<place>`, since Python refuses `lambda` and respells some letters."""
        parts: list[str] = []
        before: re.Match[str] | None = None
        for word in _WORD.finditer(text):
            operand = word.lastgroup is not None
            if not operand and word[0] not in "+-*/(),":
                raise KanlpError(f"{self.where}: a formula cannot hold {word[0]!r}.")
            opens = before and (operand or (word[0] == "(" and before.lastgroup != "name"))
            if opens and before and (before.lastgroup or before[0] == ")"):
                raise KanlpError(f"{self.where}: put a sign between {before[0]!r} and {word[0]!r}, such as *.")
            parts.append(f"w{len(self.words)}" if operand else word[0])
            self.words.append(word[0])
            before = word
        if not parts:
            raise KanlpError(f"{self.where}: the formula is empty.")
        return "".join(parts)

    def read(self, node: ast.expr, depth: int) -> sympy.Expr:
        if depth > DEEPEST:
            raise RecursionError
        match node:
            case ast.Name(id=place):
                return self._value(self.words[int(place[1:])])
            case ast.UnaryOp(op=sign, operand=operand):
                return self.read(operand, depth + 1) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return self._power(self.read(left, depth + 1), self.read(right, depth + 1))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                # A long sum leans to the left, which is no nesting to its writer.
                return _OPERATORS[type(sign)](self.read(left, depth), self.read(right, depth + 1))
            case ast.Call(func=ast.Name(id=place), args=arguments, keywords=[]):
                return self._call(self.words[int(place[1:])], [self.read(part, depth + 1) for part in arguments])
        raise SyntaxError

    def _value(self, word: str) -> sympy.Expr:
        if word[0] in "0123456789.":
            return self._checked(int(word) if word.isdigit() and len(word) < MOST_DIGITS else float(word))
        if word in self.names:
            return self.names[word]
        if word in self.functions:
            raise KanlpError(f"{self.where}: {word!r} needs brackets, as in {word}(x).")
        raise KanlpError(f"{self.where}: unknown symbol {word!r}.{near_match(word, self.names)}")

    def _call(self, name: str, arguments: list[sympy.Expr]) -> sympy.Expr:
        if name not in self.functions:
            hint = f" To multiply, write {name}*(...)." if name in self.names else near_match(name, self.functions)
            raise KanlpError(f"{self.where}: unknown function {name!r}.{hint}")
        if name == "gamma":  # SymPy would work out any factorial.
            arguments = [argument.evalf() for argument in arguments]
        try:
            return self._checked(self.functions[name](*arguments))
        except KanlpError:
            raise
        except (TypeError, ValueError):
            raise KanlpError(f"{self.where}: {name} cannot take these {len(arguments)} arguments.") from None

    def _power(self, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        factor = base.as_independent(*base.free_symbols, as_Add=False)[0] if base.free_symbols else base
        if exponent.is_number and factor.is_number and factor.is_finite and exponent.is_finite and factor != 0:
            digits = math.log10(max(abs(factor.p), factor.q)) if factor.is_Rational else abs(sympy.log(abs(factor), 10))
            if (digits * abs(exponent)).evalf() > MOST_DIGITS:
                if abs((sympy.log(abs(factor), 10) * exponent).evalf()) > MOST_DIGITS:
                    raise KanlpError(f"{self.where}: a power is too large to compute.")
                base = base.evalf()
        return base**exponent

    def _checked(self, value: Any) -> sympy.Expr:
        value = sympy.sympify(value, strict=True)
        if value.is_number and value is not sympy.zoo and abs(complex(value.evalf())) == math.inf:
            raise KanlpError(f"{self.where}: a number is too large to compute.")
        return value


def _shown(text: str) -> str:
    text = " ".join(text.split())
    return repr(text if len(text) <= 80 else text[:77] + "...")
