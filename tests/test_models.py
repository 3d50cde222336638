import json

import numpy as np
import pytest

import kanlp
from kanlp import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.ilp import storage
from kanlp.models import ability
from tests.conftest import ROOT


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_loaded_model_is_the_saved_one(noisy, tmp_path):
    noisy.save(tmp_path / "a")
    loaded = kanlp.load(tmp_path / "a")
    assert loaded.show() == noisy.show()
    assert loaded.query("likes(p1, X)", top=0, why=True) == noisy.query("likes(p1, X)", top=0, why=True)
    assert list(map(str, loaded.matrices())) == list(map(str, noisy.matrices()))
    loaded.save(tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("file", ["thesis.txt", "model.json"])
def test_a_folder_that_is_no_model_is_never_replaced(mutations, tmp_path, file):
    (tmp_path / file).write_text('{"kind": "of something else"}')
    for target in (tmp_path, tmp_path / file):
        with pytest.raises(KanlpError, match="is not a model"):
            mutations.save(target, force=True)
    assert list(contents(tmp_path).values()) == [b'{"kind": "of something else"}']


def test_edits_are_overwritten_only_by_force(mutations, model):
    rules = model / "rules.pl"
    rules.write_text(mutations.text + "% mine\n")
    kanlp.load(model).save(model)  # keeps the edit, and still knows it for one
    with pytest.raises(KanlpError, match="has been edited"):
        mutations.save(model)
    assert rules.read_text().endswith("% mine\n")
    mutations.save(model, force=True)
    assert rules.read_text() == mutations.text


def test_the_users_own_files_in_a_model_stay(mutations, model):
    (model / "notes").mkdir()
    (model / "notes" / "rules.pl").write_text("keep")
    mutations.save(model)
    assert (model / "notes" / "rules.pl").read_text() == "keep"


def test_a_failed_save_leaves_the_old_model(noisy, model, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = contents(model.parent)
    monkeypatch.setattr(storage, "save_arrays", full)
    with pytest.raises(KanlpError, match="No space left"):
        noisy.save(model)
    assert contents(model.parent) == before


def test_an_export_replaces_only_an_export(mutations, tmp_path):
    file = tmp_path / "mutations.pl"
    file.write_text("my(facts).")
    with pytest.raises(KanlpError, match="not an export"):
        mutations.export(file)
    assert file.read_text() == "my(facts)."
    mutations.export(file, "json", force=True)
    assert mutations.export(file) == mutations.export(file) == file.read_text()


def test_an_export_cannot_replace_part_of_a_model(mutations, model):
    with pytest.raises(KanlpError, match="part of a model"):
        mutations.export(model / "rules.pl")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "newer kanlp"), ({"kind": "other"}, "no installed plugin"), ({"summary": {}}, "damaged")],
)
def test_a_manifest_that_cannot_be_followed_is_refused(model, change, message):
    manifest = model / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(KanlpError, match=message):
        kanlp.load(model)


def test_codes_out_of_range_never_reach_the_kernel(model):
    arrays = load_arrays(model / "facts.safetensors")
    save_arrays(model / "facts.safetensors", arrays | {"0": np.array([[0, 10**9]], dtype=np.int32)})
    with pytest.raises(KanlpError, match="damaged"):
        kanlp.load(model)


def test_what_a_kind_lacks_is_refused(mutations):
    with pytest.raises(KanlpError, match="kind 'rules' does not support fit"):
        ability(mutations, "fit")


def test_a_number_that_is_none_is_damage(model):
    learned = model / "learned.json"
    learned.write_text(json.dumps(json.loads(learned.read_text()) | {"notes": {"x": ["chain", None]}}))
    with pytest.raises(KanlpError, match="damaged"):
        kanlp.load(model)


def test_one_goal_stands_for_a_list_of_one(mutations):
    goal = "predisposes_to(tp53_r273h, X)"
    assert mutations.query_all(goal) == mutations.query_all([goal])
    assert mutations.export(queries=goal) == mutations.export(queries=[goal])


def test_a_refusal_names_only_what_the_command_or_the_model_has(cli, model, examples):
    questions = ROOT / "tests" / "saved" / "questions"
    assert "It takes these commands: qa ask, evaluate" in cli("query", questions, "x(Y)", status=2).stderr
    (model / "rules.pl").write_text("% mine")
    assert cli("pde", examples / "poisson.toml", "-o", model, status=2).stderr.endswith("under another name.\n")
