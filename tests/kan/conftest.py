import copy

import numpy as np
import pytest
import torch

from kanlp import KAN


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def toy():
    """Rows of exp(sin(pi x) + y^2)."""
    x = np.random.default_rng(1).uniform(-1, 1, (600, 2))
    return x, np.exp(np.sin(np.pi * x[:, 0]) + x[:, 1] ** 2)


@pytest.fixture(scope="session")
def _sparse(toy):
    model = KAN([2, 5, 1], seed=0, dtype=torch.float64)
    model.fit(*toy, sparsity=1e-3)
    return model


@pytest.fixture
def sparse(_sparse):
    """A [2, 5, 1] network fitted to `toy` with the sparsity penalty."""
    return copy.deepcopy(_sparse)


@pytest.fixture
def motley(rng):
    """A scaled network with a product node, cut and fixed edges and a pruned input, and its rows."""
    x = rng.uniform(-1, 1, (200, 4)) * [1, 50, 1e-3, 1] + [0, 300, 0, 0]
    y = np.stack([x[:, 0] * x[:, 1], np.sin(3000 * x[:, 2])], axis=1)
    model = KAN([4, (2, 1), 2], seed=0, dtype=torch.float64)
    model.fit(x, y, steps=8)
    model.cut_input(3)
    model.cut_edge(0, 1, 0)
    model.prune(0)
    for edge, name in {(0, 0, 0): "sin", (0, 1, 2): "x^2", (0, 2, 3): "log", (1, 2, 1): "tanh"}.items():
        model.fix_symbolic(*edge, name)
    return model, x
