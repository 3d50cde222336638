import numpy as np
import pytest
import sympy

from kanlp.errors import KanlpError
from kanlp.science.expressions import compiled, parse

x, wave, nu = sympy.symbols("x lambda ν", real=True)  # noqa: RUF001
NAMES = {str(symbol): symbol for symbol in (x, wave, nu)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + 2**3/4", 2 - x**2),
        ("sin(2*pi*x/lambda)", sympy.sin(2 * sympy.pi * x / wave)),
        (f"\N{MINUS SIGN}{nu}\N{MIDDLE DOT}x\N{SUPERSCRIPT TWO}", -nu * x**2),
        ("ln(x)\n  + abs(x)\n  + Max(x, 1)", sympy.log(x) + sympy.Abs(x) + sympy.Max(x, 1)),
        ("e^x * 1.5e-3", sympy.exp(x) * 0.0015),
        ("+".join(["x"] * 200), 200 * x),
    ],
)
def test_formulas_are_read(text, expected):
    assert parse(text, NAMES, "here") == expected


def test_a_name_shadows_a_constant():
    assert parse("E*e", {"E": x}, "here") == x * sympy.E


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x", "between '2' and 'x'"),
        ("lamda + 1", "unknown symbol 'lamda'. Did you mean 'lambda'"),
        ("sinn(x)", "unknown function 'sinn'. Did you mean 'sin'"),
        ("x(1 + x)", r"write x\*"),
        ("sin(x, x)", "sin cannot take"),
        ("(x + 1", "not a formula"),
        ("x, x", "not a formula"),
        ("", "empty"),
        ("1/0", "no real, finite value"),
        ("sqrt(-1)", "no real, finite value"),
        ("9**9**9", "too large"),
        ("(9*x)**9**9", "too large"),
        ("exp(exp(exp(9)))", "too large"),
        ("1e999", "too large"),
        ("sin(" * 100 + "x" + ")" * 100, "nested too deeply"),
        ("x.real", "cannot hold '.'"),
        ("open('file')", "cannot hold"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(KanlpError, match=f"^here: .*{message}"):
        parse(text, NAMES, "here")


def test_compiled_formulas_take_any_name_and_keep_every_digit():
    odd = sympy.Symbol("speed (m/s)")
    values = np.array([1.0, -4.0])
    assert np.array_equal(compiled(odd * wave * (0.1 + 0.2), [odd, wave])(values, 1), values * (0.1 + 0.2))
    assert np.array_equal(compiled(sympy.sqrt(odd), [odd])(values), [1, np.nan], equal_nan=True)
    assert np.array_equal(compiled(sympy.Integer(10**30), [odd])(values), [1e30, 1e30])
