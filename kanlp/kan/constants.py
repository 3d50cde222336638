"""Making a formula's constants as simple as a tolerance allows."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from kanlp.kan.splines import Vector

USUAL = 0.98  # The share of rows that count.
DENOMINATOR = 12  # The largest in a fraction, or a multiple of pi, that counts as simple.


def simpler(expression: Any, symbols: Sequence[Any], rows: Vector, tolerance: float) -> Any:
    """The formula moves on the rows by at most `tolerance` times its standard deviation, in root mean square."""
    numbers = sorted(expression.atoms(sympy.Float), key=lambda number: (abs(number), number))
    holes = [sympy.Dummy() for _ in numbers]
    template = expression.xreplace(dict(zip(numbers, holes, strict=True)))
    compute = sympy.lambdify([*symbols, *holes], template, ["scipy", "numpy"], dummify=True, docstring_limit=0)
    values, chosen = np.array(numbers, dtype=float), dict(zip(holes, numbers, strict=True))
    with np.errstate(all="ignore"):
        exact = compute(*rows.T, *values) + np.zeros(len(rows))
        # Rows near a pole would swell the standard deviation, and so allow too much.
        usual = np.argsort(np.abs(exact - np.nanmedian(exact)))[: int(USUAL * len(rows))]
        columns, exact = rows[usual].T, exact[usual]
        allowed = tolerance * np.std(exact)
        # Whole numbers, fractions and multiples of pi have the first claim on the tolerance.
        for candidates in (_simple, _short):
            for n, hole in enumerate(holes):
                for candidate in candidates(values[n]) if chosen[hole] is numbers[n] else ():
                    trial = np.where(np.arange(len(values)) == n, float(candidate), values)
                    if np.sqrt(np.mean((compute(*columns, *trial) - exact) ** 2)) <= allowed:
                        values, chosen[hole] = trial, candidate
                        break
    return template.xreplace(chosen)


def _simple(value: float) -> Iterator[Any]:
    yield sympy.Integer(0)
    if abs(value) < 1e6:
        yield sympy.Integer(round(value))
        for unit in (1, sympy.pi):
            yield unit * sympy.Rational(
                Fraction(value / float(unit)).limit_denominator(DENOMINATOR if unit == 1 else 4)
            )


def _short(value: float) -> Iterator[Any]:
    if math.isfinite(value):
        yield from (sympy.Float(f"{value:.{digits}g}", 15) for digits in range(1, 15))
