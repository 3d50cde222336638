import numpy as np
import pytest
import torch

from kanlp import KAN

CENTRES = np.linspace(-0.8, 0.8, 5)


def bumps(x):
    return np.exp(-300 * (x[:, None] - CENTRES) ** 2).sum(1)


@pytest.mark.parametrize(("scale", "noise"), [(1, 0), (1, 0.05), (500, 0)])
def test_earlier_bumps_are_kept(rng, scale, noise):
    model, tests, first = KAN([1, 1], grid=100, seed=0), [], []
    for centre in CENTRES:
        x = rng.uniform(centre - 0.2, centre + 0.2, 200)
        model.partial_fit(scale * x, bumps(x) + noise * rng.normal(size=200))
        tests.append(np.linspace(x.min(), x.max(), 300))
        errors = [np.mean((model.predict(scale * test)[:, 0] - bumps(test)) ** 2) for test in tests]
        first.append(errors[-1])
        assert errors[-1] < 1e-5 + noise**2 / 2
        assert all(now <= 2 * then + 1e-10 for now, then in zip(errors, first, strict=True))


@pytest.mark.parametrize("optimizer", ["lm", "lbfgs", "adam"])
def test_only_coefficients_near_the_rows_change(rng, optimizer):
    model = KAN([2, 1], grid=20, dtype=torch.float64)
    model.fit(x := rng.uniform(size=(300, 2)), x.sum(1))
    layer, before = model.layers[0], model.layers[0].weight.clone()
    new = rng.uniform(0.4, 0.5, (30, 2))
    model.partial_fit(new, new.sum(1) + 1, optimizer=optimizer, steps=3)
    scaled, knots = model.scaled(torch.from_numpy(new)), layer.knots
    near = (knots[:, :-4] < scaled.amax(0)[:, None]) & (knots[:, 4:] > scaled.amin(0)[:, None])
    assert torch.equal((layer.weight != before)[..., 0], torch.nn.functional.pad(near, (0, 1)))


def test_batches_add_up_to_the_fit_on_all_rows(rng):
    x = rng.uniform(-1, 1, 2000)
    model, y = KAN([1, 1], grid=8), np.sin(3 * x) + 0.3 * rng.normal(size=2000)
    for rows in np.split(np.arange(2000), 20):
        model.partial_fit(x[rows], y[rows])
    assert np.mean((model.predict(x)[:, 0] - np.sin(3 * x)) ** 2) < 2e-3


def test_a_deep_network_keeps_the_old_region(rng):
    old, new = rng.uniform([-1, -1], [0, 1], (400, 2)), rng.uniform([0, -1], [1, 1], (400, 2))
    model = KAN([2, 3, 1], grid=10, seed=0)

    def f(x):
        return np.exp(np.sin(np.pi * x[:, 0]) + x[:, 1] ** 2)

    model.fit(old, f(old), steps=30)
    model.partial_fit(new, f(new))
    for x in (old, new):
        assert np.mean((model.predict(x)[:, 0] - f(x)) ** 2) < 0.01 * f(x).var()


@pytest.mark.parametrize(("widths", "batch"), [([2, 1], 1), ([2, 3, 1], 10)])
def test_small_shuffled_batches(rng, widths, batch):
    x, model = rng.uniform(0, 10, (700, 2)), KAN(widths, grid=10, seed=0)
    y = np.sin(x[:, 0]) + np.cos(x[:, 1])
    for start in range(0, 200, batch):
        model.partial_fit(x[start : start + batch], y[start : start + batch], steps=10)
    assert np.mean((model.predict(x[200:])[:, 0] - y[200:]) ** 2) < 0.01


def test_each_batch_keeps_its_share_of_the_sample(rng):
    model = KAN([1, 1], grid=20)
    for batch in range(8):
        x = rng.uniform(batch / 8, (batch + 1) / 8, 2000)
        model.partial_fit(x, np.sin(6 * x) + 0.1 * rng.normal(size=2000), steps=5)
    np.testing.assert_allclose(np.histogram(model.memory.sample, 8, (0, 1))[0], 256, rtol=0.25)
    x = np.linspace(0, 1, 100)
    assert np.mean((model.predict(x)[:, 0] - np.sin(6 * x)) ** 2) < 1e-4
