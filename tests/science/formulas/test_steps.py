import numpy as np
import pytest
import sympy

from kanlp.science.formulas.constants import written
from kanlp.science.formulas.fitting import Sample, fit
from kanlp.science.formulas.growth import Entry, OutOfTime, Pool
from kanlp.science.formulas.judging import Judge
from kanlp.science.formulas.reduction import reductions, surrogate
from kanlp.science.formulas.trees import FUNCTIONS, Term, call, column, constant, opened
from kanlp.science.formulas.writing import expressions

SYMBOLS = sympy.symbols("x:4")


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def x():
    return np.random.default_rng(0).uniform(1, 2, (4, 600))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_values_agree_with_sympy_and_a_fit_returns_to_them(function, x):
    x[1] -= 1.5

    def tree(rate, exponent):
        inner = constant(0.2, 4), Term(rate, (exponent, 2.0, 0.0, 0.0))
        return column(2, 4, 0.5).times(call(function, inner, -2)), column(1, 4)

    (expression,) = expressions(tree(0.3, 1.5), SYMBOLS, exact=False)
    sample = Sample(x, sympy.lambdify(SYMBOLS, expression, "numpy")(*x))
    assert sample.values(tree(0.3, 1.5)) == pytest.approx(sample.y, rel=1e-12)
    assert sample.values(opened(tree(0.3, 1.5))) == pytest.approx(sample.y, rel=1e-12)
    assert fit(tree(0.33, 1.4), sample, "odd", steps=200).error < 1e-10


def test_a_pool_builds_no_stock_once_its_time_is_up(x):
    pool = Pool(Sample(x, x[0]), 0, -np.inf, np.random.default_rng(0))
    with pytest.raises(OutOfTime):
        next(pool.guess())
    assert "stock" not in vars(pool)


def test_a_networks_slopes_merge_columns_and_take_out_a_factor(x):
    sample = Sample(x, x[3] ** 2 * np.exp(np.sin(x[0] - x[1])))
    smallest = next(reductions(sample, *surrogate(sample, 0, lambda: None)))
    assert [str(expressions(tree, SYMBOLS, False)[0]) for tree in (smallest.outside, *smallest.columns)] == [
        "x3**2",
        "x0 - x1",
    ]


def test_a_polynomial_at_rounding_level_is_exact_only_if_it_is_the_law(x):
    def verdict(law):
        y = np.char.mod("%.6g", law(x[0])).astype(float)
        judge = Judge(x[:1], y, SYMBOLS[:1])
        powers = np.polynomial.polynomial.polyfit(x[0], y, 7)
        found = fit(tuple(Term(c, (float(a),)) for a, c in enumerate(powers)), judge.sample, "none")
        assert found.error < judge.floor
        return judge.exact(Entry(0, 0, found.error, found.tree, ""))

    assert verdict(lambda u: np.exp(np.cos(u)) + u) is None
    assert str(verdict(lambda u: u**3 - 2 * u + 3).expression) == "x0**3 - 2*x0 + 3"


def test_two_powers_that_cancel_are_no_logarithm(x):
    y = np.char.mod("%.6g", x[1] - 0.0257 * np.log(x[0])).astype(float)
    judge = Judge(x[:2], y, SYMBOLS[:2])
    tree = column(1, 2), column(0, 2, -0.003).scaled(4.2833), column(0, 2, 0.003).scaled(-4.2833)
    found = fit(tree, judge.sample, "none")
    assert found.error < judge.floor
    assert judge.exact(Entry(0, 0, found.error, found.tree, "")) is None


@pytest.mark.parametrize("text", ["7", "-1/3", "1/(4*pi)", "1/sqrt(2*pi)", "1/log(2)", "2.3", "6.674e-11"])
def test_known_numbers_are_named(text):
    assert written(float(sympy.parse_expr(text))) == sympy.parse_expr(text)
