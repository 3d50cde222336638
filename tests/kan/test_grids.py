import numpy as np
import pytest
import torch

from kanlp import KAN, KANLayer
from kanlp.kan import grids


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_refining_to_a_multiple_keeps_the_function_everywhere(degree):
    model, x = KAN([2, 1], 4, degree, dtype=torch.float64), 3 * torch.randn(500, 2, dtype=torch.float64)
    model.update_grid(x[:300].exp() / 1e3)
    torch.nn.init.normal_(model.layers[0].weight)
    before = model(x)
    model.refine(12)
    assert model.layers[0].grid == 12
    torch.testing.assert_close(model(x), before, rtol=1e-9, atol=1e-9)


def test_other_grids_keep_it_closely(sparse, toy):
    before = sparse.predict(toy[0])
    sparse.refine(17)
    sparse.update_grid()
    assert np.std(sparse.predict(toy[0]) - before) < 2e-3 * before.std()


def test_fitted_knots_follow_the_rows_and_uniform_ones_do_not():
    x = torch.randn(5000, 1).exp()
    fitted, uniform = KANLayer(1, 1, 10), KANLayer(1, 1, 10)
    fitted.update_grid(x)
    uniform.update_grid(x, "uniform")
    for layer in (fitted, uniform):
        assert layer.grid_edges[0, 0] <= x.min() and x.max() <= layer.grid_edges[0, -1]
    assert (fitted.grid_edges < float(x.quantile(0.9))).sum() >= 5
    steps = np.diff(uniform.grid_edges)
    np.testing.assert_allclose(steps, steps.mean(), rtol=1e-5)


@pytest.mark.parametrize("column", [[5.0], [0.0], [1e15], [1e15, 2e15], [0, 0, 0, 1], [-1e-12, 1e-12], [0, 1e-3, 1e9]])
def test_awkward_columns_keep_their_values(column):
    layer, x = KANLayer(1, 2, dtype=torch.float64), torch.tensor(column, dtype=torch.float64).repeat(40)[:, None]
    before = layer(x)
    layer.update_grid(x)
    torch.testing.assert_close(layer(x), before, rtol=1e-3, atol=1e-3 * float(before.detach().abs().max()))


def test_an_optimiser_survives_a_grid_update():
    layer = KANLayer(2, 1)
    weight = layer.weight
    layer.update_grid(torch.randn(100, 2))
    assert layer.weight is weight


def test_standardising_keeps_the_function(motley):
    model, x = motley
    model.refine(40)
    before = model.predict(x)
    with torch.no_grad():
        grids.standardise(model, model.scaled_sample())
        _, hidden = list(model.walk(model.scaled_sample()))[1]
    np.testing.assert_allclose(hidden.amax(0) - hidden.amin(0), 2, atol=1e-6)
    assert (np.std(model.predict(x) - before, axis=0) < 1e-3 * before.std(0)).all()


def test_extending_changes_nothing_inside():
    layer, x = KANLayer(2, 3, 8, dtype=torch.float64), torch.rand(200, 2, dtype=torch.float64) * 2 - 1
    torch.nn.init.normal_(layer.weight)
    before = layer(x)
    grids.extend(layer, np.array([[-1.3, 0.0], [0.0, 40.0]]))
    assert layer.grid_edges[0, 0] <= -1.3 and layer.grid_edges[1, -1] >= 40 - 1e-9 and layer.grid <= 24
    torch.testing.assert_close(layer(x), before)
