import numpy as np
import pytest
import sympy
import torch

from kanlp import ASKAN, KAN, KanlpError


def error(model, x, y):
    return np.mean((model.predict(x)[:, 0] - y) ** 2)


def test_the_papers_ridge(rng):
    x = rng.uniform(-1, 1, (2000, 2))
    y = np.exp(np.cos(3 * np.pi * x @ [1.2, 0.6]))
    model = ASKAN([2, 5, 1], seed=0)
    model.fit(x[:1000], y[:1000])
    assert error(model, x[1000:], y[1000:]) < 1e-3 < model.levels[0].loss[-1]
    np.testing.assert_allclose(model.directions, [np.array([2, 1]) / 5**0.5], atol=1e-3)
    assert len(model.levels) == 4


def test_eigenvalues_and_directions_are_in_the_users_units(rng):
    units = np.array([1000, 1, 0.01, 5])
    x, weights = rng.normal(size=(500, 4)) * units + 7, np.array([1, -0.5, 0.8, 0]) / units / 2
    model = ASKAN([4, 2, 1], seed=0, dtype=torch.float64)
    model.fit(x, y := 40 * np.tanh((x - 7) @ weights), steps=60)
    slopes = 40 / np.cosh((x - 7) @ weights) ** 2
    assert model.widths[0] == 1
    np.testing.assert_allclose(model.directions[0] * units, weights / np.linalg.norm(weights) * units, atol=1e-4)
    np.testing.assert_allclose(
        model.eigenvalues, [np.mean(slopes**2) * weights @ weights, 0, 0, 0], rtol=0.01, atol=1e-9
    )
    np.testing.assert_allclose(sympy.lambdify(sympy.symbols("x:4"), model.formula())(*x.T), y, atol=0.2)


def test_the_subspace_of_any_network_matches_finite_differences(motley):
    model, x = motley
    steps = 1e-7 * x.std(0)
    gradient = np.stack([(model.predict(x + d) - model.predict(x - d)).ravel() for d in np.diag(steps)], 1) / (
        2 * steps
    )
    eigenvalues, directions = model.active_subspace()
    expected = gradient.T @ gradient / len(x)
    np.testing.assert_allclose(directions.T * eigenvalues @ directions, expected, rtol=1e-4, atol=1e-6)


def test_a_weak_direction_is_not_dropped(rng):
    x = rng.uniform(-1, 1, (900, 3))
    y = np.sin(2 * x @ [1, 1, 0]) + 0.05 * (x @ [1, -1, 1]) ** 2
    model = ASKAN([3, 3, 1], seed=0)
    model.fit(x[:600], y[:600], steps=60)
    assert error(model, x[600:], y[600:]) < 1e-4
    assert np.abs(model.directions[:2] @ [1, -1, -2]).max() < 0.1


def test_it_is_no_worse_than_a_kan_where_the_axes_are_right(toy):
    (x, y), errors = toy, []
    for model in (KAN([2, 3, 1], seed=0), ASKAN([2, 3, 1], seed=0)):
        model.fit(x[:450], y[:450], steps=60)
        errors.append(error(model, x[450:], y[450:]))
    assert errors[1] < max(10 * errors[0], 1e-5)


def test_a_second_fit_goes_on_after_refining(rng):
    x = rng.uniform(-1, 1, (400, 2))
    model, y = ASKAN([2, 1], seed=0), np.sin(4 * x.sum(1))
    with pytest.raises(KanlpError, match="only after fit"):
        _ = model.directions
    coarse = model.fit(x, y).loss[-1]
    model.refine(30)
    assert model.fit(x, y).loss[-1] < coarse / 1000


@pytest.mark.parametrize("active", [1, 2])
def test_noise_is_no_direction(rng, active):
    x, turn = rng.uniform(-1, 1, (1500, 7)), np.linalg.qr(rng.normal(size=(7, 2)))[0]
    y = np.sin(3 * x @ turn[:, 0]) + (active - 1) * (x @ turn[:, 1]) ** 2
    model = ASKAN([7, 3, 1], seed=0)
    model.fit(x[:700], y[:700] + 0.1 * rng.normal(size=700), steps=50)
    assert len(model.directions) == active and error(model, x[700:], y[700:]) < 3e-3


def test_other_rows_get_other_directions_and_a_cut_input_stays_cut(rng):
    x, model = rng.uniform(-1, 1, (400, 3)), ASKAN([3, 2, 1], seed=0)
    model.fit(x, np.sin(2 * x[:, 0] + x[:, 1]), steps=40)
    model.fit(x, y := np.sin(2 * x[:, 2] - x[:, 1] / 4), steps=40)
    assert error(model, x, y) < 1e-4
    model.cut_input(1)
    model.fit(x, y, steps=5)
    assert np.array_equal(model.predict(x * [1, 0, 1]), model.predict(x))
    with torch.autocast("cpu"):
        torch.testing.assert_close(model(torch.tensor(x)), torch.tensor(model.predict(x)), atol=0.05, rtol=0)
