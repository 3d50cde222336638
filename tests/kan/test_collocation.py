"""The engine's part: derivatives, their gradients, and least squares on equations."""

import numpy as np
import pytest
import torch

from kanlp import KanlpError
from kanlp.kan import KAN, Equations
from kanlp.kan.jets import Jets, Plan

ORDERS = [(), (2,), (0, 0), (2, 0), (1, 1)]
POINTS = np.random.default_rng(0).uniform([-0.5, 1, 10], [2.5, 5, 30], (6, 3))  # Some lie past the grids.


@pytest.fixture(params=["turned", "plain"])
def network(request):
    options = {"degree": 4, "seed": 0, "dtype": torch.float64}
    directions = np.random.default_rng(1).normal(size=(4, 3))
    turned = request.param == "turned"
    network = KAN.along(directions, [3, 2, 2], **options) if turned else KAN([3, 3, 2], residual=False, **options)
    network.set_scales([0, 1, 10], [2, 5, 30], [3, -1], [2, 0.5])
    for layer in network.layers:
        layer.coefficients.detach().add_(
            0.2 * torch.randn(layer.coefficients.shape, generator=torch.Generator().manual_seed(0))
        )
    return network


def by_autograd(network, output, order):
    x = torch.tensor(POINTS, requires_grad=True)
    values = network(x)[:, output]
    for i in order:
        values = torch.autograd.grad(values.sum(), x, create_graph=True)[0][:, i]
    return values


def test_derivatives_match_autograd(network):
    expected = [[by_autograd(network, output, order).tolist() for output in (0, 1)] for order in ORDERS]
    assert network.derivatives(POINTS, ORDERS) == pytest.approx(np.transpose(expected), abs=1e-10)


def test_gradients_of_derivatives_match_differences(network):
    rng, parameters = np.random.default_rng(2), list(network.parameters())
    factors, ends = rng.normal(size=(len(POINTS), 2, len(ORDERS))), np.cumsum([0, *(p.numel() for p in parameters)])
    jacobian = np.zeros((len(POINTS), ends[-1]))
    Jets(network, POINTS, Plan.of(ORDERS, 3)).add_gradients(
        factors, jacobian, dict(zip(parameters, ends, strict=False))
    )
    start, move, sides = torch.nn.utils.parameters_to_vector(parameters).detach(), rng.normal(size=ends[-1]), []
    for step in (1e-7, -1e-7):
        torch.nn.utils.vector_to_parameters(start + step * torch.from_numpy(move), parameters)
        sides.append((factors * network.derivatives(POINTS, ORDERS)).sum(axis=(1, 2)))
    assert jacobian @ move == pytest.approx((sides[0] - sides[1]) / 2e-7, rel=1e-5)


def test_a_higher_degree_and_a_wider_cover_keep_the_function():
    network = KAN([1, 1], grid=8, residual=False, dtype=torch.float64)
    network.layers[0].set_curves([np.linspace(-1, 1, 9)], lambda _, x: x[:, None] ** 3)
    network.refine(4, degree=6)
    x = np.linspace(0.1, 0.3, 50)
    network.cover(x)
    assert network.layers[0].degree == 6
    assert network.layers[0].grid_edges[0, [0, -1]] == pytest.approx([0.09, 0.31])
    assert network.derivatives(x, [(0, 0)])[:, 0, 0] == pytest.approx(6 * x)


def test_solve_finds_a_function_and_a_constant():
    """u' = c u, with u(-1) = 1/e and u(1) = e."""
    network = KAN([1, 1], grid=10, degree=5, seed=0, dtype=torch.float64)
    x = np.linspace(-1, 1, 100)

    def slopes(u, c):
        return np.broadcast_to([-c[0], 1], u.shape), -u[0, :, 0, :1]

    growth = Equations(x[None, :, None], [(), (0,)], lambda u, c: u[0, :, 0, 1] - c[0] * u[0, :, 0, 0], slopes)
    ends = Equations(
        np.array([[[-1.0], [1.0]]]),
        [()],
        lambda u, c: u[0, :, 0, 0] - np.exp([-1, 1]),
        lambda u, c: (np.ones_like(u), np.zeros((2, 1))),
    )
    assert network.solve([growth, ends], constants=[0.0]).constants == pytest.approx([1], abs=1e-6)
    assert network.predict(x)[:, 0] == pytest.approx(np.exp(x), abs=1e-6)


def test_what_cannot_be_differentiated_is_refused():
    with pytest.raises(KanlpError, match="product nodes"):
        KAN([1, (0, 1), 1]).derivatives([0.0], [()])
    with pytest.raises(KanlpError, match="second order"):
        KAN([1, 1]).derivatives([0.0], [(0, 0, 0)])
    with pytest.raises(KanlpError, match="float64"):
        KAN([1, 1]).solve([])
