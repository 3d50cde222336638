import numpy as np
import pytest
import sympy
from scipy.special import erf

from kanlp import KanlpError
from kanlp.science.formulas.search import find_formulas

AMPLE = 120  # Seconds. These searches end by themselves long before.


def compute(expression, x):
    symbols = sympy.symbols(f"x:{x.shape[1]}")
    return sympy.lambdify(symbols, sympy.parse_expr(str(expression)), "numpy")(*x.T) + np.zeros(len(x))


def rows(count, width, low=1.0, high=3.0):
    return np.random.default_rng(1).uniform(low, high, (count, width))


def saved(values, form):
    return np.char.mod(form, values).astype(float)


def chosen(formulas):
    (one,) = (formula for formula in formulas if formula.chosen)
    return one


@pytest.mark.parametrize(
    ("text", "low", "route"),
    [
        ("2*pi*sqrt(x0)/x2**2", 1, "a power law"),
        ("0.023*x0**0.8*x1**0.4", 1, "a power law"),
        ("x0*x1/(x2 + 1)", 1, "KAN edges"),
        ("x2*tanh(x0/x1)", 1, "a KAN edge along one direction"),
        ("x0**2*x1 - 3*x1*x2 + 4", -2, ""),
        ("(x0 + 2*x1)/(x0**2 + x1**2 + 1)", -2, "a ratio"),
        ("2.3*sin(3.7*x0 + 0.4) + 1.1", -2, ""),
        ("x0*cos(x1*x2)", -2, ""),
    ],
)
def test_a_law_comes_back_as_it_was_written(text, low, route):
    x = rows(600, 3, low)
    (found,) = find_formulas(x, compute(text, x), seconds=AMPLE)
    assert found.exact and found.chosen and found.route.startswith(route)
    assert str(found.expression) == str(sympy.parse_expr(text))


def test_odd_columns_keep_their_numbers():
    x = rows(300, 7)
    x[:, 0], x[:, 2], x[:, 3], x[:, 4], x[:, 5] = 7, 2 * x[:, 1], x[:, 3] > 2, -x[:, 4], 1e30 * x[:, 5]
    (found,) = find_formulas(x, 6.674e-11 * x[:, 5] * np.sqrt(-x[:, 4]) * (x[:, 1] + x[:, 3]), seconds=AMPLE)
    assert found.exact
    assert {str(symbol) for symbol in found.expression.free_symbols} == {"x1", "x3", "x4", "x5"}


@pytest.mark.parametrize(
    "save", [lambda v: saved(v, "%.6g"), lambda v: saved(v, "%.8f"), lambda v: v.astype(np.float32)]
)
def test_the_rounding_of_a_saved_table_is_allowed_for(save):
    x = rows(400, 2)
    (found,) = find_formulas(save(x), save(x[:, 0] ** 2 / x[:, 1] + 1), seconds=AMPLE)
    assert found.exact and str(found.expression) == "x0**2/x1 + 1"


def test_three_digits_prove_nothing():
    x = rows(400, 2)
    found = chosen(find_formulas(x, saved(x[:, 0] * x[:, 1], "%.3g"), seconds=1))
    assert not found.exact and str(found.expression) == "x0*x1"


def test_one_wrong_row_among_many_is_not_exact():
    x = rows(50_000, 2)
    y = x[:, 0] / x[:, 1]
    y[123] *= 1.0001
    assert not any(formula.exact for formula in find_formulas(x, y, seconds=0.5))


def test_an_approximation_is_not_exact_however_close():
    x = rows(300, 1, 0.5, 1.5)
    y = saved(erf(x[:, 0]), "%.6g")
    formulas = find_formulas(x, y, seconds=1.5)
    assert not any(formula.exact for formula in formulas)
    errors = [formula.rmse for formula in formulas]
    assert 1 < len(errors) <= 5 and errors == sorted(errors, reverse=True) and errors[-1] < 1e-3
    for formula in formulas:
        assert np.sqrt(np.mean((compute(formula.expression, x) - y) ** 2)) == pytest.approx(formula.rmse, rel=0.6)


def test_noise_ends_the_search_at_the_law_and_a_seed_repeats_it():
    x, shares = rows(400, 2), []
    y = 3 * x[:, 0] / x[:, 1] + 0.03 * np.random.default_rng(2).normal(size=400)
    formulas = find_formulas(x, y, seconds=AMPLE, report=lambda text, share: shares.append(share))
    assert str(chosen(formulas).expression) == "3*x0/x1" and not chosen(formulas).exact
    assert chosen(formulas).rmse == pytest.approx(0.03, rel=0.3)
    assert shares == sorted(shares) and shares[-1] < 0.5
    assert find_formulas(x, y, seconds=AMPLE) == formulas


@pytest.mark.parametrize("count", [10, 300])
def test_pure_noise_gives_the_mean(count):
    y = np.random.default_rng(3).normal(5, 1, count)
    found = chosen(find_formulas(rows(count, 2), y, seconds=0.5))
    assert not found.exact and float(found.expression) == pytest.approx(5, abs=1)


def test_a_constant_is_its_own_formula():
    (found,) = find_formulas(rows(20, 2), np.full(20, 2.5))
    assert found.exact and found.expression == sympy.Rational(5, 2)


def test_values_whose_squares_overflow_are_refused():
    x = rows(20, 2)
    with pytest.raises(KanlpError, match=r"x1 has .* as its largest size"):
        find_formulas(x * [1, 1e200], x[:, 0])


def test_no_time_still_gives_a_formula():
    x = rows(200, 3)
    assert chosen(find_formulas(x, x[:, 0] ** 3 + np.sin(x[:, 1] * x[:, 2]), seconds=1e-6)).rmse < 3


@pytest.mark.parametrize("heights", [[3.1, 7.7], [3.1, 7.7, 2.2, 9.4]])
def test_a_curve_through_a_few_levels_is_no_law(heights):
    x = rows(300, 2)
    x[:, 0] = 1 + (level := np.arange(300) % len(heights))
    found = chosen(find_formulas(x, np.array(heights)[level] * x[:, 1], seconds=1))
    # Two levels lie on a straight line, which claims no more than the rows do.
    assert not found.exact or (len(heights) == 2 and found.expression.is_polynomial())


def test_a_law_over_a_few_levels_is_exact():
    x = rows(300, 2)
    x[:, 0] = 1 + np.arange(300) % 3
    (found,) = find_formulas(x, 3.1 * x[:, 0] ** 1.37 * x[:, 1], seconds=AMPLE)
    assert found.exact and str(found.expression) == "3.1*x0**1.37*x1"


def test_a_sum_is_not_passed_off_as_a_product_of_factors_near_one():
    x = rows(400, 1)
    found = chosen(find_formulas(x, saved(1e6 + np.sin(x[:, 0]) + 3e-4 * x[:, 0] ** 2, "%.4f"), seconds=1))
    assert not (found.exact and found.expression.has(sympy.exp))
