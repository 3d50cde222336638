import copy
import pickle

import numpy as np
import pytest
import torch
from scipy.interpolate import BSpline
from scipy.special import expit
from torch.autograd import gradcheck, gradgradcheck

from kanlp import KAN, KANLayer, KanlpError
from kanlp.kan import threads


def random_layer(inputs, outputs, grid=5, degree=3, fitted=False, dtype=torch.float64, **options):
    layer = KANLayer(inputs, outputs, grid, degree, dtype=dtype, **options)
    if fitted:
        layer.update_grid(torch.randn(400, inputs, dtype=dtype).exp() - 1.5)
    torch.nn.init.normal_(layer.weight)
    return layer


def by_scipy(layer, x):
    """SciPy's B-splines inside the grid, and their tangents outside."""
    weight, y = layer.weight.detach().double().numpy(), 0
    for i, column in enumerate(x.double().numpy().T):
        spline = BSpline(layer.knot_array[i], weight[i, :-1], layer.degree)
        inside = column.clip(*layer.grid_edges[i, [0, -1]])
        y = y + spline(inside) + spline(inside, 1) * (column - inside)[:, None]
        y = y + layer.residual * np.outer(column * expit(column), weight[i, -1])
    return y


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize(
    ("inputs", "outputs", "grid", "degree", "dtype"),
    [
        *((3, 1, grid, degree, torch.float64) for grid, degree in [(4, 0), (1, 1), (7, 2), (5, 3), (6, 5)]),
        *((*shape, 3, torch.float64) for shape in [(2, 5, 5), (9, 16, 100), (17, 70, 4)]),
        *((*shape, 3, torch.float32) for shape in [(5, 1, 20), (8, 17, 5), (3, 64, 5), (11, 130, 3)]),
    ],
)
def test_both_paths_agree_with_scipy_and_on_gradients(inputs, outputs, grid, degree, dtype, fitted):
    layer = random_layer(inputs, outputs, grid, degree, fitted, dtype)
    x = (1.2 * torch.randn(300, inputs, dtype=dtype)).requires_grad_()
    fused, plain = layer(x), layer.table.sums(x, layer.weight, True)
    expected, share = by_scipy(layer, x.detach()), 1e-12 if dtype == torch.float64 else 3e-5
    for y in (fused, plain):
        np.testing.assert_allclose(y.detach(), expected, atol=share * np.abs(expected).max())
    dy = torch.randn_like(fused)
    for ours, torchs in zip(*(torch.autograd.grad(y, (x, layer.weight), dy) for y in (fused, plain)), strict=True):
        torch.testing.assert_close(ours, torchs, rtol=0, atol=10 * share * float(torchs.abs().max()))


def test_a_step_belongs_to_the_interval_on_its_right():
    layer = random_layer(1, 1, 10, 0, residual=False)
    torch.testing.assert_close(layer(layer.knots.T[:-1]), layer.coefficients[0])


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("residual", [False, True])
def test_gradcheck_and_gradgradcheck(fitted, residual):
    layer = random_layer(2, 3, 4, fitted=fitted, residual=residual)
    arguments = (1.5 * torch.randn(5, 2, dtype=torch.float64)).requires_grad_(), layer.weight

    def call(x, weight):
        return torch.func.functional_call(layer, {"weight": weight}, x)

    assert gradcheck(call, arguments, check_batched_grad=True, check_forward_ad=True)
    assert gradgradcheck(call, arguments)


def test_a_whole_network_has_second_derivatives(motley):
    model, x = motley
    scaled = model.scaled(torch.from_numpy(x[:4])).requires_grad_()
    names, values = zip(*model.named_parameters(), strict=True)

    def call(scaled, *values):
        return torch.func.functional_call(
            model, dict(zip(names, values, strict=True)), model.input_scale.outward(scaled)
        )

    assert gradcheck(call, (scaled, *values), fast_mode=True)
    assert gradgradcheck(call, (scaled, *values), eps=1e-7, fast_mode=True)  # A fixed edge may be near its pole.


def test_torch_func_gives_the_same_hessian_as_autograd():
    model, x = KAN([2, (2, 1), 1], dtype=torch.float64), torch.rand(3, 2, dtype=torch.float64)
    expected = torch.stack([torch.autograd.functional.hessian(lambda row: model(row)[0], row) for row in x])
    torch.testing.assert_close(torch.vmap(torch.func.hessian(lambda row: model(row)[0]))(x), expected)
    assert expected.abs().max() > 0.01


def test_torch_compile_captures_one_graph():
    model, x = KAN([3, 4, 2]), torch.randn(10, 3)
    torch.testing.assert_close(torch.compile(model, backend="eager", fullgraph=True)(x), model(x))


@pytest.mark.parametrize("shape", [(3,), (0, 3), (4, 3), (2, 0, 3), (2, 5, 4, 3)])
def test_any_batch_shape(shape):
    model, x = KAN([3, (1, 2), 2]), torch.randn(shape, requires_grad=True)
    y = model(x)
    assert y.shape == (*shape[:-1], 2)
    torch.testing.assert_close(y.reshape(-1, 2), model(x.reshape(-1, 3)))
    y.sum().backward()
    assert x.grad.shape == shape
    assert bool(model.layers[0].weight.grad.any()) == bool(x.numel())


def test_strided_inputs_and_other_types():
    layer, x = random_layer(3, 2), torch.randn(3, 14, dtype=torch.float64).T[::2]
    np.testing.assert_allclose(layer(x).detach(), by_scipy(layer, x))
    assert layer(x.float()).dtype == torch.float32
    torch.testing.assert_close(layer(torch.ones(1, 3, dtype=torch.int64)), layer(torch.ones(1, 3, dtype=torch.float64)))
    half = copy.deepcopy(layer).half()(x.half())
    torch.testing.assert_close(half.double(), layer(x), atol=0.1, rtol=0.02)


def test_product_nodes_multiply_neighbouring_outputs():
    model, x = KAN([2, (1, 2)], arity=3), torch.randn(6, 2)
    sums = model.layers[0](x)
    torch.testing.assert_close(model(x), torch.stack([sums[:, 0], sums[:, 1:4].prod(1), sums[:, 4:].prod(1)], 1))


@pytest.mark.parametrize("openmp", [True, False])
def test_the_result_does_not_depend_on_the_threads(monkeypatch, openmp):
    if not openmp:
        monkeypatch.setattr(threads, "_parallel", None)
    layer, x = random_layer(37, 20, dtype=torch.float32), torch.randn(2000, 37, requires_grad=True)
    dy, before, results = torch.randn(2000, 20), torch.get_num_threads(), []
    monkeypatch.setattr(torch, "sigmoid", lambda x: torch.from_numpy(expit(x.detach().numpy())))
    try:
        for count in (1, 3):
            torch.set_num_threads(count)
            results.append([y := layer(x), *torch.autograd.grad(y, (x, layer.weight), dy)])
    finally:
        torch.set_num_threads(before)
    assert all(map(torch.equal, *results))


def test_an_error_on_another_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)

    def kernel(begin, end):
        if end == 10:
            raise MemoryError

    with pytest.raises(MemoryError):
        threads.spread(kernel, (), 10, 10**6)


def test_copies_compute_the_same(motley):
    model, x = motley
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(twin.predict(x), model.predict(x))


def test_a_state_dict_carries_all_that_training_and_simplifying_did(motley):
    (model, x), fresh = motley, KAN([4, (2, 1), 2], dtype=torch.float64)
    model.refine(7)
    fresh.load_state_dict(model.state_dict())
    assert np.array_equal(fresh.predict(x), model.predict(x))
    for other in (KAN([3, (2, 1), 2]), KAN([4, 2]), KAN([4, (2, 1), 2], degree=2)):
        with pytest.raises(RuntimeError, match="does not fit"):
            other.load_state_dict(model.state_dict())


def test_knots_that_torchs_tools_change_take_effect():
    layer, x = random_layer(2, 3), 3 * torch.randn(50, 2, dtype=torch.float64)
    other, averaged = copy.deepcopy(layer), torch.optim.swa_utils.AveragedModel(layer)
    layer.update_grid(x)
    averaged.update_parameters(layer)
    torch.testing.assert_close(averaged(x), layer(x))
    torch.testing.assert_close(torch.func.functional_call(other, layer.state_dict(), x), layer(x))
    np.testing.assert_allclose(other(x).detach(), by_scipy(other, x))


def test_a_layer_used_twice_has_second_derivatives():
    layer, x = random_layer(2, 2), torch.randn(3, 2, dtype=torch.float64)
    (plain,), (higher,) = (
        torch.autograd.grad(layer(layer(x)).sum(), layer.weight, create_graph=c) for c in (False, True)
    )
    torch.testing.assert_close(plain, higher)


def test_scores_work_in_inference_mode(sparse):
    with torch.inference_mode():
        scores, subspace = sparse.importance(), sparse.active_subspace()
    torch.testing.assert_close(scores.inputs, sparse.importance().inputs)
    np.testing.assert_allclose(subspace.eigenvalues, sparse.active_subspace().eigenvalues)


def test_a_seed_leaves_the_global_generator_and_the_disk_alone(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state = torch.get_rng_state()
    first, second = (KAN([2, 3, 1], seed=7) for _ in range(2))
    for model in (first, second):
        model.fit(*toy, optimizer="adam", steps=2)
    assert torch.equal(state, torch.get_rng_state())
    assert np.array_equal(first.predict(toy[0]), second.predict(toy[0]))
    assert not list(tmp_path.iterdir())


def test_it_trains_in_an_ordinary_loop():
    model = torch.nn.Sequential(torch.nn.Linear(2, 4), KANLayer(4, 1))
    x = torch.rand(200, 2) * 2 - 1
    adam = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(300):
        adam.zero_grad()
        (loss := (model(x) - x.prod(1, keepdim=True)).square().mean()).backward()
        adam.step()
    assert loss < 1e-3


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (torch.tensor([[0, 1], [2, torch.nan]]), "NaN in row 1, column 1"),
        (torch.tensor([[[0, 1]], [[-torch.inf, 0]]]), r"-inf in row \(1, 0\), column 0"),
        (torch.zeros(4, 3), r"shape \(4, 3\), but the model needs 2"),
        (np.zeros((4, 2)), "takes a tensor"),
    ],
)
@pytest.mark.parametrize("module", [KANLayer(2, 1), KAN([2, 1])])
def test_bad_input_is_refused(module, x, message):
    with pytest.raises(KanlpError, match=message):
        module(x)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"widths": [2]}, "widths must list"),
        ({"widths": [2, 0, 1]}, "A width must be"),
        ({"widths": [(1, 1), 1]}, "no products"),
        ({"widths": [2, (0, 0), 1]}, "with some node"),
        ({"grid": 0}, "grid must be"),
        ({"degree": 1.5}, "degree must be"),
        ({"grid_range": (1, 1)}, "grid_range must be"),
        ({"grid_range": (1e9, 1e9 + 1)}, "Use float64"),
        ({"knots": "fited"}, "Did you mean 'fitted'"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(KanlpError, match=message):
        KAN(**{"widths": [2, 1], **arguments})


def test_a_weight_of_the_wrong_shape_never_reaches_the_kernel():
    layer = KANLayer(2, 3)
    with pytest.raises(RuntimeError, match="do not match"):
        torch.func.functional_call(layer, {"weight": torch.zeros(2, 4, 3)}, torch.zeros(1, 2))
