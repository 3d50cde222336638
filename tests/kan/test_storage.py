import json

import numpy as np
import pandas as pd
import pytest
import sympy
import torch

import kanlp
from kanlp import ASKAN, KAN, KANClassifier, KanlpError, KANRegressor
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.kan import add_function, functions


def reloaded(model, folder):
    model.save(folder / "model")
    return kanlp.load(folder / "model")


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16])
def test_a_pruned_and_fixed_model_reloads_exactly(motley, tmp_path, dtype):
    model, x = motley
    twin = reloaded(model.to(dtype), tmp_path)
    assert np.array_equal(twin.predict(x), model.predict(x))
    assert (type(twin), twin.widths, twin.dtype) == (KAN, model.widths, dtype)
    assert str(twin.formula()) == str(model.formula())


def test_continual_learning_goes_on_after_loading(tmp_path):
    model, old, new = KAN([1, 1], grid=50), np.linspace(-1, 0, 400), np.linspace(0, 1, 400)
    model.partial_fit(old, np.sin(10 * old))
    twin = reloaded(model, tmp_path)
    twin.partial_fit(new, np.sin(10 * new))
    for x in (old, new):
        assert np.mean((twin.predict(x)[:, 0] - np.sin(10 * x)) ** 2) < 1e-7


def test_an_askan_keeps_its_directions(toy, tmp_path):
    model = ASKAN([2, 1], degree=2, residual=False)
    model.fit(toy[0], np.sin(toy[0].sum(1)))
    twin = reloaded(model, tmp_path)
    assert np.array_equal(twin.predict(toy[0]), model.predict(toy[0]))
    assert np.array_equal(twin.directions, model.directions) and np.array_equal(twin.eigenvalues, model.eigenvalues)


@pytest.mark.parametrize("estimator", [KANRegressor(np.int64(2), steps=3, rotate=True), KANClassifier([2], steps=3)])
def test_estimators_reload_exactly(estimator, toy, tmp_path):
    frame = pd.DataFrame(toy[0], columns=["a", "b"])
    y = np.where(toy[1] > 2, "high", "low") if isinstance(estimator, KANClassifier) else toy[1]
    twin = reloaded(estimator.fit(frame, y), tmp_path)
    assert np.array_equal(twin.predict(frame), estimator.predict(frame))
    assert twin.get_params() == estimator.get_params()
    assert np.array_equal(twin.feature_importances_, estimator.feature_importances_)


def test_no_training_row_is_saved(sparse, toy, tmp_path):
    twin = reloaded(sparse, tmp_path)
    saved = load_arrays(tmp_path / "model" / "network.safetensors").values()
    assert np.isin(toy[0], np.concatenate([array.ravel() for array in saved])).sum() <= 2  # The medians.
    with pytest.raises(KanlpError, match="Pass x"):
        twin.prune()


def test_a_users_function_must_be_added_before_loading(sparse, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(functions.FUNCTIONS, "erf", None)
        add_function("erf", torch.erf, sympy.erf)
        sparse.fix_symbolic(0, 0, 0, "erf")
        reloaded(sparse, tmp_path)
    with pytest.raises(KanlpError, match=r"no function 'erf'.*add_function"):
        kanlp.load(tmp_path / "model")


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved, arrays: [arrays.pop(name) for name in list(arrays) if name.startswith("layers.1")],
        lambda saved, arrays: saved.update(degree=10**9),
        lambda saved, arrays: saved.update(degree=2),
        lambda saved, arrays: arrays.update({"layers.1._extra_state": np.frombuffer(b'[[-1,0,"x"]]', np.uint8)}),
        lambda saved, arrays: arrays["input_scale._extra_state"].fill(0),
        lambda saved, arrays: arrays["memory._extra_state"].fill(-1),
        lambda saved, arrays: arrays["columns"].fill(-1),
        lambda saved, arrays: saved.update(arity=3),
        lambda saved, arrays: saved.update(input_names=["one"]),
        lambda saved, arrays: arrays.pop("layers.1.knots"),
        lambda saved, arrays: arrays["layers.0.knots"].fill(1),
        lambda saved, arrays: arrays["layers.0.weight"].fill(np.nan),
        lambda saved, arrays: arrays["columns"].fill(40),
        lambda saved, arrays: arrays.update({"layers.1.weight": arrays["layers.1.weight"][:1]}),
    ],
)
def test_a_damaged_model_is_refused(motley, tmp_path, damage):
    motley[0].save(folder := tmp_path / "model")
    manifest, arrays = json.loads((folder / "model.json").read_text()), load_arrays(folder / "network.safetensors")
    damage(manifest["network"], arrays)
    (folder / "model.json").write_text(json.dumps(manifest))
    save_arrays(folder / "network.safetensors", arrays)
    with pytest.raises(KanlpError, match="damaged"):
        kanlp.load(folder)


def test_commands_refuse_what_a_network_cannot_do(sparse, cli, tmp_path):
    sparse.save(tmp_path / "model")
    result = cli("query", tmp_path / "model", "p(X)", status=2)
    assert "kind 'kan' does not support" in result.stderr
