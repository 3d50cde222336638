import re

import pytest
import sympy

import kanlp
from kanlp.files.reading import Reading
from kanlp.science.pde.problem import read_problem

SIDES = {"initial": "sin(pi*x)", "x = 0": 0, "x = 1": 0}
HEAT = {
    "equation": "u_t = nu*u_xx",
    "domain": {"x": [0, 1], "t": [0, 2]},
    "constants": {"nu": 0.1},
    "conditions": SIDES,
}


def read(**changes):
    return read_problem(HEAT | changes, Reading())


@pytest.mark.parametrize(
    "conditions",
    [
        ["u(x, 0) = sin(pi*x)", "u(0, t) = 0", "u(1, t) == 0"],
        {"t = 0": "u = sin(pi*x)", "boundary": "u = 0"},
        {"t=0": ["sin(pi*x)"], "x = 2/2": "u", "boundary": 0},
    ],
)
def test_conditions_mean_the_same_in_each_form(conditions):
    assert {c.residual for c in read(conditions=conditions).conditions} == {c.residual for c in read().conditions}


@pytest.mark.parametrize(
    "equation", ["diff(u, t) = nu*laplacian(u)", "u_t - nu*diff(u, x, 2)", "u_t = diff(nu*u_x, x)"]
)
def test_equations_mean_the_same_in_each_form(equation):
    assert read(equation=equation).equation.residual == read().equation.residual


def test_diff_follows_the_chain_rule():
    short, long = read(equation="u_t = diff(x*u*u_x, x)"), read(equation="u_t = u*u_x + x*u_x^2 + x*u*u_xx")
    assert sympy.expand(short.equation.residual - long.equation.residual) == 0


def test_a_file_from_windows_is_read(tmp_path):
    text = (
        '# 20 °C\nequation = "T_t = -µ*T"\n[domain]\nt = [0, "2*pi"]\n[constants]\n"µ" = 2\n[conditions]\ninitial = 1\n'
    )
    (tmp_path / "cooling.toml").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    problem = read_problem(tmp_path / "cooling.toml", Reading())
    assert (problem.notation.function, problem.box[1, 0]) == ("T", pytest.approx(6.283185))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"equation": "u_t = nuu*u_xx"}, "equation: unknown symbol 'nuu'. Did you mean 'nu'?"),
        ({"equation": "u_t = u_xxx"}, "u_xxx is past it"),
        ({"equation": "u_t = diff((1 + heaviside(x - 0.5))*u_x, x)"}, "a formula that jumps"),
        ({"equation": "u_t = diff((1 + floor(3*x))*u_x, x)"}, "a formula that jumps"),
        ({"equation": "u_t = E*u_xx"}, "unknown symbol 'E'"),
        ({"equation": "u_t = u_xx + floor(u)"}, "needs a derivative of floor"),
        ({"equation": "x = t"}, "says nothing about u"),
        ({"equation": "u_t = u_xx + log(x - 0.5)"}, "the equation has no real, finite value at x = 0."),
        ({"equation": "u_tt = u_xx"}, "such as one for u_t at t = 0"),
        ({"equation": "u_t + u_x = 0", "conditions": {"initial": 0, "x = 1": 0}}, "needs a condition at x = 0"),
        (
            {"equation": "u_tt + u_xx = 0", "conditions": {"boundary": "u_x", "t=0": "u_t", "t=2": "u_t"}},
            "a value of u",
        ),
        ({"conditions": {"initial": 0, "x = 0": 0}}, "needs a condition at x = 1"),
        ({"conditions": {"boundary": 0}}, "needs a condition at t = 0"),
        ({"conditions": SIDES | {"x = 3": 0}}, "outside the domain, where x runs from 0 to 1"),
        ({"conditions": SIDES | {"y = 0": 0}}, "'y' is no variable"),
        ({"conditions": {"boundry": 0}}, "Did you mean 'boundary'?"),
        ({"conditions": ["u(0, x) = 0"]}, "write u(x, t) in the order of [domain]"),
        ({"conditions": ["u = 0"]}, "must say where it holds"),
        ({"domain": {"x": [1, 1], "t": [0, 2]}}, "domain, x: the range from 1 to 1 is empty"),
        ({"domain": {"x": [0, "t"], "t": [0, 2]}}, "domain, x: expected a real number"),
        ({"domain": {}}, "1 to 4 variables"),
        ({"equaton": ""}, "unknown key 'equaton'. Did you mean 'equation'?"),
        ({"constants": {"nu": 1, "exact": "x"}}, "exact stands under [constants]"),
        ({"constants": {"nu": 1, "x": 1}}, "'x' names two things"),
        ({"constants": {}, "unknowns": {"nu": 1}}, "to infer 'nu', the problem needs measurements"),
        ({"unknowns": {"k": 1}}, "the unknown 'k' is in neither"),
        ({"exact": "u"}, "exact may use only"),
        ({"solver": {"gird": 5}}, "Did you mean 'grid'?"),
        ({"solver": {"degree": 1}}, "degree must be a whole number from 3 to 9"),
        ({"measurements": {"x": [0.5], "t": [1], "v": [0]}}, "'u'"),
        ({"measurements": {"x": [5], "t": [1], "u": [0]}}, "no row has all its numbers and lies in the domain"),
    ],
)
def test_faults_are_named(changes, message):
    with pytest.raises(kanlp.KanlpError, match=re.escape(message)):
        kanlp.solve_pde(HEAT | changes)
