import numpy as np
import pandas as pd
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from kanlp import KAN, KanlpError
from kanlp.kan.jacobian import normal_equations
from kanlp.kan.losses import LOSSES
from kanlp.kan.objective import Objective, even_smoothing


def missed(model, x, y):
    """The share of the variance that the model leaves."""
    return np.mean(((model.predict(x)[:, 0] - y) / np.ptp(y)) ** 2) / np.var(y / np.ptp(y))


@pytest.mark.parametrize(("loss", "outputs"), [("squared", 2), ("cross_entropy", 1), ("cross_entropy", 3)])
def test_the_normal_equations_match_autograd(loss, outputs):
    model, x = KAN([3, (1, 1), outputs], 3, dtype=torch.float64), torch.randn(20, 3, dtype=torch.float64)
    model.rotation = torch.nn.Parameter(torch.randn(3, 3, dtype=torch.float64))
    model.fix_symbolic(0, 1, 2, "x^2", x)
    y = (
        torch.randn(20, 2, dtype=torch.float64)
        if loss == "squared"
        else LOSSES[loss].read(torch.randint(max(outputs, 2), (20,)), outputs, "y").double()
    )
    objective = Objective(
        model, x, y, LOSSES[loss], even_smoothing(model, 0), False, weights=(weights := 2 * torch.rand(20).double())
    )
    with torch.no_grad():
        found = normal_equations(objective, None)
    predicted = model.inner(x)
    rows = [
        parameters_to_vector(torch.autograd.grad(one, list(objective.free), retain_graph=True))
        for one in predicted.flatten()
    ]
    jacobian, flat = torch.stack(rows), predicted.detach().flatten()

    def half(values):
        return LOSSES[loss](values.view_as(predicted), y, weights) / 2

    live = torch.cat([mask.flatten() for mask in objective.free.values()])
    torch.testing.assert_close(found.slope[live], (jacobian.T @ torch.func.grad(half)(flat))[live])
    expected = jacobian.T @ torch.func.hessian(half)(flat) @ jacobian
    torch.testing.assert_close(found.curvature[live][:, live], expected[live][:, live])


def test_one_layer_without_smoothing_reaches_least_squares(rng):
    x, y = rng.uniform(size=(200, 2)), rng.normal(size=200)
    model = KAN([2, 1], dtype=torch.float64, residual=False)
    model.fit(x, y, smoothing=0)
    features = model.layers[0].table.features(model.scaled(torch.from_numpy(x)), False).flatten(1).numpy()
    np.testing.assert_allclose(model.predict(x)[:, 0], features @ np.linalg.lstsq(features, y)[0], atol=1e-5)


@pytest.mark.parametrize(("optimizer", "bound"), [("lm", 1e-5), ("lbfgs", 1e-3), ("adam", 2e-3)])
def test_each_optimiser_fits(toy, optimizer, bound):
    (x, y), model = toy, KAN([2, 4, 1], seed=0)
    history = model.fit(x[:500], y[:500], optimizer=optimizer, steps=40)
    assert missed(model, x[500:], y[500:]) < bound
    assert history.optimizer == optimizer and model.dtype == torch.float32


@pytest.mark.parametrize(
    ("widths", "rows", "chosen"), [([2, 5, 1], 1000, "lm"), ([30, 16, 1], 1000, "lbfgs"), ([30, 16, 1], 20000, "adam")]
)
def test_the_size_chooses_the_optimiser(rng, widths, rows, chosen):
    assert KAN(widths).fit(rng.normal(size=(rows, widths[0])), rng.normal(size=rows), steps=1).optimizer == chosen


def test_the_history_is_in_the_users_units(toy):
    (x, y), model = toy, KAN([2, 2, 1], dtype=torch.float64)
    history = model.fit(x[:400], 1000 * y[:400], validation=(x[400:], 1000 * y[400:]), steps=10)
    errors = (model.predict(x)[:, 0] - 1000 * y) ** 2
    assert (history.loss[-1], history.validation[-1]) == pytest.approx((errors[:400].mean(), errors[400:].mean()))


def test_early_stopping_keeps_the_best_step(rng):
    x, seen = rng.normal(size=(200, 8)), []
    y, model = x[:, 0] + rng.normal(size=200), KAN([8, 8, 1], seed=0)
    settings = {"optimizer": "adam", "smoothing": 0, "progress": lambda text, share: seen.append(share)}
    history = model.fit(x[:100], y[:100], validation=(x[100:], y[100:]), **settings)
    assert history.converged and len(history.loss) < len(seen) < 60
    assert np.mean((model.predict(x[100:])[:, 0] - y[100:]) ** 2) == pytest.approx(min(history.validation), rel=1e-4)
    assert seen == sorted(seen) and seen[-1] == 1


def test_progress_goes_to_standard_error_only_when_asked(toy, capsys):
    KAN([2, 1]).fit(*toy)
    assert capsys.readouterr() == ("", "")
    KAN([2, 1]).fit(*toy, progress=True)
    out, err = capsys.readouterr()
    assert not out and "lm step 1" in err and "100%" in err


@pytest.mark.parametrize("seed", range(3))
def test_smoothing_keeps_a_fine_grid_from_overfitting(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(1200, 2))
    y = np.sin(x[:, 0]) + np.tanh(x[:, 1])
    noisy, errors = y[:200] + 0.1 * rng.normal(size=200), []
    for smoothing in ("auto", 0):
        model = KAN([2, 1], grid=60, seed=seed)
        model.fit(x[:200], noisy, smoothing=smoothing)
        model.fit(x[:200], noisy, smoothing=smoothing, steps=2)
        errors.append(missed(model, x[200:], y[200:]))
    assert errors[0] < min(0.01, errors[1] / 4)


@pytest.mark.parametrize("widths", [[1, 1], [1, 3, 1]])
def test_smoothing_does_not_flatten_fast_waves(rng, widths):
    x = rng.uniform(-1, 1, 800)
    model = KAN(widths, grid=40, seed=0)
    model.fit(x[:300], np.sin(25 * x[:300]) + 0.1 * rng.normal(size=300))
    assert missed(model, x[300:], np.sin(25 * x[300:])) < 0.02


@pytest.mark.parametrize(("scale", "shift"), [(1e15, 0), (1e3, 1e15), (1e-30, 0), (1e200, -1e200)])
def test_any_scale_works_in_float32(toy, scale, shift):
    (x, y), model = toy, KAN([2, 2, 1], seed=0)
    x, y = x * scale + shift, y * scale + shift
    model.fit(x, y, steps=30)
    assert missed(model, x, y) < 1e-3


def test_an_outlier_leaves_the_other_rows_their_resolution(rng):
    x = np.append(rng.uniform(-1, 1, 500), 1e7)
    model = KAN([1, 1], grid=20)
    model.fit(x, np.sin(3 * x))
    assert missed(model, x[:-1], np.sin(3 * x[:-1])) < 1e-2


@pytest.mark.parametrize("value", [0.0, 0.1, 1e15])
def test_a_constant_column_is_ignored(toy, value):
    (x, y), model = toy, KAN([3, 2, 1], seed=0)
    rows = np.column_stack([x, np.full(len(x), value)])
    model.fit(rows, y, steps=30)
    assert missed(model, rows, y) < 1e-3
    np.testing.assert_allclose(model.predict(rows * [1, 1, 2] + [0, 0, 1]), model.predict(rows), atol=1e-4)


@pytest.mark.parametrize("rows", [1, 50])
@pytest.mark.parametrize("optimizer", ["lm", "lbfgs"])
def test_a_constant_target_is_learned(rng, rows, optimizer):
    model, x = KAN([2, 2, 1]), rng.normal(size=(rows, 2))
    model.fit(x, np.full(rows, 7.0), optimizer=optimizer, steps=20)
    np.testing.assert_allclose(model.predict(x), 7, rtol=2e-3)


def test_a_line_goes_on_outside_the_grid(rng):
    model, x = KAN([1, 1]), rng.uniform(size=100)
    model.fit(x, 2 * x + 1)
    np.testing.assert_allclose(model.predict([-10.0, 30.0])[:, 0], [-19, 61], rtol=0.01)


def test_fitting_goes_on_from_training_by_hand(toy):
    model, (x, y) = KAN([2, 3, 1]), map(torch.tensor, toy)
    adam = torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(200):
        adam.zero_grad()
        (model(x)[:, 0] - y).square().mean().backward()
        adam.step()
    before = missed(model, *toy)
    model.fit(*toy, steps=1)
    assert missed(model, *toy) < before < 0.05


def test_a_narrow_batch_keeps_what_was_learned(sparse, toy):
    x, y = toy
    for rows in (slice(1), np.abs(x - 0.3).max(1) < 0.1):
        sparse.fit(x[rows], y[rows] + 0.1, steps=0)
        assert missed(sparse, x, y) < 1e-3


@pytest.mark.parametrize("validation", [0, 0.2])
def test_adam_does_not_spoil_a_closer_fit(sparse, toy, validation):
    before = missed(sparse, *toy)
    sparse.fit(*toy, optimizer="adam", validation=validation, steps=2)
    assert missed(sparse, *toy) < 1.2 * before


def test_an_overflow_is_no_answer(sparse):
    with pytest.raises(KanlpError, match="Row 1 of x is so far"):
        sparse.float().predict([[0, 0], [1e300, 0]])


def test_frozen_parameters_stay(sparse, toy):
    frozen = sparse.layers[0].weight.requires_grad_(False).clone()
    sparse.fit(toy[0], toy[1] + 0.1, steps=3)
    assert torch.equal(sparse.layers[0].weight, frozen)


@pytest.mark.parametrize("outputs", [1, 3])
def test_classes(rng, outputs):
    x = rng.normal(size=(700, 2))
    y = np.digitize(np.hypot(*x.T), [1.0, 1.7][: max(outputs - 1, 1)])
    model = KAN([2, 2, outputs], seed=0)
    model.fit(x[:400], y[:400], loss="cross_entropy", steps=30)
    logits = model.predict(x[400:])
    assert np.mean((logits.argmax(1) if outputs > 1 else logits[:, 0] > 0) == y[400:]) > 0.95


def test_a_frames_columns_are_found_by_name(toy):
    frame, model = pd.DataFrame(toy[0], columns=["angle", "radius"]), KAN([2, 1])
    model.fit(frame, pd.Series(toy[1]))
    assert np.array_equal(model.predict(frame[["radius", "angle"]].assign(note="text")), model.predict(toy[0]))
    with pytest.raises(KanlpError, match="no column 'radius'"):
        model.predict(frame.rename(columns={"radius": "r"}))


GOOD = [[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]]


@pytest.mark.parametrize(
    ("x", "y", "settings", "message"),
    [
        ([[0, 1], [2, np.nan], [4, 5]], [1, 2, 3], {}, "x has NaN in row 1, column 1"),
        (pd.DataFrame({"a": [1, 2, 3], "b": [1, 2, np.inf]}), [1, 2, 3], {}, r"inf in row 2, column 1 \('b'\)"),
        (pd.DataFrame({"a": [1, 2, 3], "b": pd.array([1, None, 3])}), [1, 2, 3], {}, "row 1, column 1"),
        (np.ma.masked_equal(GOOD, 2), [1, 2, 3], {}, "NaN in row 1, column 0"),
        ([[0, 1], [2, "x"], [4, 5]], [1, 2, 3], {}, "'x' in row 1, column 1"),
        ([[0, 1], [2, 3], [4]], [1, 2, 3], {}, "Row 2 of x has 1 values"),
        (GOOD, [1, None, 3], {}, "y has None in row 1"),
        (GOOD, [1, 2j, 3], {}, "not a real number"),
        (GOOD, [1, 2], {}, "x has 3 rows, but y has 2"),
        (GOOD, GOOD, {}, r"y has shape \(3, 2\)"),
        (np.transpose(GOOD), [1, 2, 3], {}, r"x has shape \(2, 3\)"),
        (np.zeros((0, 2)), [], {}, "no rows"),
        (GOOD, [0, 1, 2], {"loss": "cross_entropy"}, "2 in row 2, but the classes are 0 to 1"),
        (GOOD, [1, 2, 3], {"validation": (GOOD, [1, np.nan, 3])}, "validation y has NaN in row 1"),
        (GOOD, [1, 2, 3], {"optimizer": "LBFGS"}, "Did you mean 'lbfgs'"),
        (GOOD, [1, 2, 3], {"validation": 1.0}, "leaves none"),
        (GOOD, [1, 2, 3], {"sparsity": -1}, "sparsity must be"),
    ],
)
def test_bad_rows_are_refused_and_nothing_changes(x, y, settings, message):
    model = KAN([2, 1])
    before = model.predict(GOOD)
    with pytest.raises(KanlpError, match=message):
        model.fit(x, y, **settings)
    assert np.array_equal(model.predict(GOOD), before)


def test_levenberg_marquardt_refuses_a_large_model_at_once():
    with pytest.raises(KanlpError, match="at most 10,000 parameters"):
        KAN([100, 50, 1]).fit(np.zeros((3, 100)), [1, 2, 3], optimizer="lm")
