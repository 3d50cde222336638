"""The numbers that people write, and how a fitted one is recognised as one of them."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy

from kanlp.kan.splines import Vector
from kanlp.kernels import Bools
from kanlp.science.formulas.rounding import Aim

_UNITS = (1, sympy.pi, 1 / sympy.pi)
_RARE_UNITS = (
    *(sympy.sqrt(k) * sympy.pi**p for k in (2, 3) for p in (0, 1, -1)),
    *(sympy.sqrt(k * sympy.pi**p) for k in (1, 2) for p in (1, -1)),
    *(sympy.pi**p for p in (2, -2, 3, -3)),
    *(sympy.log(k) ** p for k in (2, 10) for p in (1, -1)),
    sympy.sqrt(5),
    sympy.E,
)
# Units, the largest numerator and denominator, and the share by which a number may move to reach one.
# The more numbers a tier has, the likelier one lies near by chance, and the closer it must be.
_TIERS = (
    ((1,), 100, 1, 0.05),
    ((1,), 3, 4, 0.02),
    (_UNITS, 4, 4, 4e-3),
    (_UNITS, 12, 12, 1e-4),
    (_UNITS + _RARE_UNITS, 4, 4, 1e-5),
    (_UNITS + _RARE_UNITS, 32, 64, 1e-9),
)


@cache
def _table(tier: int) -> tuple[Vector, list[tuple[int, int, Any]]]:
    """A tier's values in order, each with its numerator, denominator and unit."""
    units, top, bottom, _ = _TIERS[tier]
    ratios = [(p, q) for p in range(1, top + 1) for q in range(1, bottom + 1) if math.gcd(p, q) == 1]
    parts = [(p, q, unit) for unit in units for p, q in ratios]
    values = np.outer([float(unit) for unit in units], [p / q for p, q in ratios]).ravel()
    order = np.argsort(values)
    return values[order], [parts[k] for k in order]


def _nearest(tier: int, sizes: Vector) -> Any:
    values = _table(tier)[0]
    return np.searchsorted((values[1:] + values[:-1]) / 2, sizes)


def _named(tier: int) -> Aim:
    def aim(numbers: Vector, coefficients: Bools) -> Vector:
        near = np.copysign(_table(tier)[0][_nearest(tier, abs(numbers))], numbers)
        return np.where(coefficients & (abs(near / numbers - 1) <= _TIERS[tier][3]), near, np.nan)

    return aim


def _decimal(digits: int, of_coefficients: bool) -> Aim:
    def aim(numbers: Vector, coefficients: Bools) -> Vector:
        return np.where(coefficients == of_coefficients, [float(f"{n:.{digits}g}") for n in numbers], np.nan)

    return aim


NAMED = tuple(map(_named, range(len(_TIERS))))
DECIMAL_EXPONENTS, DECIMALS = (tuple(_decimal(digits, kind) for digits in range(1, 13)) for kind in (False, True))


def written(value: float) -> Any:
    """A whole number, fraction or named constant if the value is one, and otherwise a float of 15 digits."""
    if value == round(value) and abs(value) <= 1e6:
        return sympy.Integer(round(value))
    for tier in range(1, len(_TIERS)):
        values, parts = _table(tier)
        if abs(values[k := _nearest(tier, np.array(abs(value)))] / abs(value) - 1) < 2e-15:
            p, q, unit = parts[k]
            if unit != 1 or q < 5 or 1000 % q:  # People write 0.4 and 2.3, but 1/4 and 1/3.
                return sympy.Rational(p if value > 0 else -p, q) * unit
    return sympy.Float(f"{value:.15g}", 15)


def written_exponent(value: float) -> Any:
    near = Fraction(value).limit_denominator(4)
    return sympy.Rational(near) if abs(near - value) < 1e-14 else sympy.Float(f"{value:.15g}", 15)
