"""Each job on a GPU, held against the CPU or a known answer."""

import copy

import numpy as np
import pytest
import sympy
import torch
from torch.autograd import gradcheck, gradgradcheck

import kanlp
from kanlp import ASKAN, KAN, KANLayer, KanlpError

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("outputs", "grid", "degree"), [(1, 5, 3), (20, 5, 3), (3, 100, 3), (4, 7, 0), (2, 4, 5)])
def test_values_and_gradients_are_those_of_the_cpu(outputs, grid, degree, dtype, fitted):
    layer, x = KANLayer(6, outputs, grid, degree, dtype=dtype), 1.2 * torch.randn(300, 6, dtype=dtype)
    if fitted:
        layer.update_grid(x.exp() - 1.5)
    torch.nn.init.normal_(layer.weight)
    dy, results = torch.randn(300, outputs, dtype=dtype), []
    for own in (layer, copy.deepcopy(layer).cuda()):
        y = own(rows := x.to(own.weight.device).requires_grad_())
        results.append([y, *torch.autograd.grad(y, (rows, own.weight), dy.to(y))])
    for expected, found in zip(*results, strict=True):
        assert found.is_cuda
        share = 1e-11 if dtype == torch.float64 else 3e-4
        torch.testing.assert_close(found.cpu(), expected, rtol=0, atol=share * float(expected.detach().abs().max()))


def test_second_derivatives():
    layer = KANLayer(2, 3, 4, device="cuda", dtype=torch.float64)
    arguments = (1.5 * torch.randn(5, 2).to(layer.weight)).requires_grad_(), layer.weight

    def call(x, weight):
        return torch.func.functional_call(layer, {"weight": weight}, x)

    assert gradcheck(call, arguments, nondet_tol=1e-12)
    assert gradgradcheck(call, arguments, nondet_tol=1e-12)


def test_a_simplified_network_reads_the_same(motley):
    model, x = motley
    moved = copy.deepcopy(model).cuda()
    np.testing.assert_allclose(moved.predict(x), model.predict(x), rtol=1e-9)
    np.testing.assert_allclose(moved.importance().inputs.cpu(), model.importance().inputs, atol=1e-9)
    np.testing.assert_allclose(moved.active_subspace().eigenvalues[0], model.active_subspace().eigenvalues[0])
    assert [one.free_symbols for one in moved.formula()] == [one.free_symbols for one in model.formula()]
    assert len(moved.plot().axes[0].patches) == len(model.plot().axes[0].patches)


@pytest.mark.parametrize("optimizer", ["lm", "lbfgs", "adam"])
def test_each_optimiser_fits(toy, optimizer):
    x, y = toy
    model = KAN([2, 5, 1], seed=0, device="cuda")
    model.fit(x, y, optimizer=optimizer, steps=30)
    assert np.mean((model.predict(x)[:, 0] - y) ** 2) < 0.01 * y.var()
    assert all(parameter.is_cuda for parameter in model.parameters())


def test_classes_are_learned_from_tensors_on_the_device():
    x = torch.randn(600, 2, device="cuda")
    classes = (x.norm(dim=1) * 1.2).long().clamp(max=2)
    model = KAN([2, 4, 3], seed=0, device="cuda")
    model.fit(x, classes, loss="cross_entropy", steps=30)
    assert (model.predict(x).argmax(1) == classes).float().mean() > 0.9


def test_rows_become_a_formula_and_a_saved_model(toy, tmp_path):
    model = KAN([2, 5, 1], seed=0, device="cuda")
    model.fit(*toy, sparsity=1e-3)
    model.prune()
    model.auto_symbolic()
    model.fit(*toy)
    assert model.formula(["x", "y"]) == sympy.sympify("exp(y**2 + sin(pi*x))")
    model.save(tmp_path / "toy")
    np.testing.assert_allclose(kanlp.load(tmp_path / "toy").predict(toy[0]), model.predict(toy[0]), rtol=1e-5)


def test_askan_finds_a_ridge(toy):
    x = toy[0]
    model = ASKAN([2, 5, 1], seed=0, device="cuda")
    model.fit(x, np.sin(3 * x @ [0.8, 0.6]))
    np.testing.assert_allclose(model.directions, [[0.8, 0.6]], atol=0.01)


def test_learning_piece_by_piece_keeps_the_earlier_pieces():
    model, x = KAN([1, 1], grid=50, device="cuda"), np.linspace(-1, 1.5, 500)
    for piece in np.split(x, 5):
        model.partial_fit(piece, np.sin(5 * piece))
    np.testing.assert_allclose(model.predict(x)[:, 0], np.sin(5 * x), atol=0.02)


def test_new_grids_keep_the_function(sparse, toy):
    moved = copy.deepcopy(sparse).cuda()
    moved.refine(10)
    moved.update_grid()
    np.testing.assert_allclose(moved.predict(toy[0]), sparse.predict(toy[0]), atol=0.05)
    np.testing.assert_allclose(moved.derivatives(toy[0], [()])[..., 0], moved.predict(toy[0]))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast(dtype):
    model, x = KAN([3, 8, 2], device="cuda"), torch.randn(50, 3, device="cuda")
    with torch.autocast("cuda", dtype):
        y = model(x)
    y.sum().backward()
    torch.testing.assert_close(y.float(), model(x), atol=0.05, rtol=0.05)
    assert model.layers[0].weight.grad.isfinite().all()


def test_nan_is_refused():
    with pytest.raises(KanlpError, match="NaN in row 1, column 0"):
        KANLayer(1, 1, device="cuda")(torch.tensor([[0.0], [torch.nan]], device="cuda"))


def test_a_neural_program_trains_a_network_on_the_device():
    rows = {f"r{n}": torch.randn(2) for n in range(100)}
    network = torch.nn.Sequential(KANLayer(2, 1), torch.nn.Sigmoid()).cuda()
    program = kanlp.NeuralProgram("nn(net, [X]) :: high(X).  low(X) :- \\+ high(X).", rows, {"net": network})
    goals, labels = [f"low({key})" for key in rows], torch.tensor([row[0] < 0 for row in rows.values()])
    program.fit(list(zip(goals, labels.tolist(), strict=True)))
    assert ((program(goals) > 0.5) == labels).double().mean() > 0.75
