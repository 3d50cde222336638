import numpy as np
import pytest
from scipy.interpolate import BSpline

from kanlp import KanlpError
from kanlp.kan.splines import Spline, basis, staircase


def random_spline(degree, seed=0, grid=6):
    random = np.random.default_rng(seed)
    return Spline(np.cumsum(random.uniform(0.1, 1, grid + 2 * degree + 1)), random.normal(size=grid + degree), degree)


@pytest.mark.parametrize("degree", range(6))
def test_values_on_the_grid_are_scipys(degree):
    spline = random_spline(degree)
    x = np.linspace(spline.knots[degree], spline.knots[-degree - 1], 60).reshape(3, 4, 5)
    np.testing.assert_allclose(spline(x), BSpline(spline.knots, spline.coefficients, degree)(x), atol=1e-12)


@pytest.mark.parametrize("degree", range(1, 5))
def test_past_the_grid_it_follows_the_tangent(degree):
    spline = random_spline(degree)
    reference = BSpline(spline.knots, spline.coefficients, degree)
    for edge, step in ((spline.knots[degree], -7.0), (spline.knots[-degree - 1], 7.0)):
        slope = reference.derivative()(edge - np.sign(step) * 1e-12)
        assert spline(edge + step) == pytest.approx(reference(edge) + slope * step)


def test_clamped_knots_give_a_partition_of_one():
    knots = np.array([0, 0, 0, 0, 1, 2, 3, 3, 3, 3.0])
    _, values = basis(np.linspace(-1, 4, 21), knots, 3)
    np.testing.assert_allclose(values.sum(axis=-1), 1)


def test_a_staircase_rises_at_each_threshold():
    assert staircase([1, 2, 4], [0.5, 0, 2])([0, 1, 3, 4, 1e9]).tolist() == [0, 0.5, 0.5, 2.5, 2.5]


@pytest.mark.parametrize(("knots", "message"), [([0, 1, 2], "need 4 knots"), ([0, 2, 1, 3], "must not decrease")])
def test_bad_knots_are_refused(knots, message):
    with pytest.raises(KanlpError, match=message):
        Spline(np.array(knots, dtype=float), np.zeros(2), 1)
