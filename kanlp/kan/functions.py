"""The functions that an edge can be fixed to. Each is finite wherever it can be, so new inputs give no NaN."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

from kanlp.errors import KanlpError, near_match
from kanlp.kan.checks import check_amount

_NEAR_ZERO = 1e-12  # Stands in for the zero at a pole.


@dataclass(frozen=True)
class Function:
    compute: Callable[[Tensor], Tensor]
    write: Callable[[Any], Any]  # The same, on a SymPy expression.
    cost: float  # Each unit must be paid for by a closer fit.
    scale_free: bool = False  # f(s u) is an affine function of f(u) for s > 0, so a formula can drop s.


def _sympy() -> Any:
    return import_module("sympy")


def _off_zero(u: Tensor) -> Tensor:
    return u + _NEAR_ZERO * (u == 0).to(u.dtype)


def _named(name: str, cost: float) -> Function:
    return Function(getattr(torch, name), lambda u: getattr(_sympy(), name)(u), cost)


def _power(exponent: int, cost: float) -> Function:
    return Function(lambda u: (_off_zero(u) if exponent < 0 else u) ** exponent, lambda u: u**exponent, cost, True)


def _of_magnitude(compute: Callable[[Tensor], Tensor], write: Callable[[Any], Any], cost: float) -> Function:
    return Function(lambda u: compute(_off_zero(u).abs()), lambda u: write(abs(u)), cost, True)


FUNCTIONS = {
    "x": _power(1, 0),
    "x^2": _power(2, 1),
    "x^3": _power(3, 2),
    "x^4": _power(4, 2.5),
    "1/x": _power(-1, 2),
    "1/x^2": _power(-2, 2.5),
    "sqrt": _of_magnitude(torch.sqrt, lambda u: _sympy().sqrt(u), 2),
    "1/sqrt": _of_magnitude(torch.rsqrt, lambda u: 1 / _sympy().sqrt(u), 2.5),
    "log": _of_magnitude(torch.log, lambda u: _sympy().log(u), 1.5),
    "abs": Function(torch.abs, abs, 2, True),
    "exp": _named("exp", 1),
    "sin": _named("sin", 2),
    "cos": _named("cos", 2.01),  # It fits whatever sin fits, so the tie needs breaking.
    "tan": _named("tan", 3),
    "tanh": _named("tanh", 2.5),
    "cosh": _named("cosh", 3),
    "sinh": _named("sinh", 3),
    "atan": _named("atan", 3),
    "asin": Function(
        lambda u: u.clamp(-1, 1).asin(), lambda u: _sympy().asin(_sympy().Max(-1, _sympy().Min(1, u))), 3.5
    ),
    "gaussian": Function(lambda u: torch.exp(-u * u), lambda u: _sympy().exp(-(u**2)), 2.5),
}
_BUILT_IN = frozenset(FUNCTIONS)


class UnknownFunction(KanlpError):
    """No function has been added under a name."""


def function(name: str) -> Function:
    if name not in FUNCTIONS:
        raise UnknownFunction(
            f"There is no function {name!r}.{near_match(str(name), FUNCTIONS)} "
            f"Add it with add_function, or choose from {', '.join(FUNCTIONS)}."
        )
    return FUNCTIONS[name]


def add_function(
    name: str, compute: Callable[[Tensor], Tensor], write: Callable[[Any], Any], cost: float = 2.5
) -> None:
    """Offer a function to all models, as torch computes it and as SymPy writes it.

    A saved model holds only the name, so add the function again before loading.
    """
    if not isinstance(name, str) or name in _BUILT_IN:
        raise KanlpError(f"A new function needs a name that no built-in one has, not {name!r}.")
    sympy = _sympy()
    points = torch.tensor([-1.7, -0.6, 0.3, 0.8, 2.3], dtype=torch.float64)
    for point, value in zip(points.tolist(), compute(points).tolist(), strict=True):
        written = complex(sympy.N(write(sympy.Float(point))))
        if abs(written - value) > 1e-6 * (1 + abs(value)):
            raise KanlpError(f"The two forms of {name!r} differ at {point}: {value:g} and {written.real:g}.")
    FUNCTIONS[name] = Function(compute, write, check_amount("cost", cost))
