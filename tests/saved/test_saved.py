"""One contract for every kind of model."""

import json
import os
import pickle
import shutil

import pytest

import kanlp
from kanlp import KanlpError
from kanlp.plugins import registered
from tests.saved.write import HERE, KINDS

pytestmark = pytest.mark.parametrize("kind", sorted(registered("models")))


@pytest.fixture
def copy(kind, tmp_path):
    return shutil.copytree(HERE / kind, tmp_path / "model")


def read_files(folder):
    """Pictures are never read, and an empty or shortened text can be a valid one."""
    return [file for file in sorted(folder.rglob("*")) if file.suffix in (".json", ".safetensors")]


def test_it_opens_and_answers_as_when_it_was_saved_and_after_saving_again(kind, tmp_path):
    expected, ask = json.loads((HERE / "answers.json").read_text())[kind], KINDS[kind][1]
    model = kanlp.load(HERE / kind)
    assert expected and ask(model) == pytest.approx(expected, rel=1e-4)
    model.save(tmp_path / "again")
    assert ask(kanlp.load(tmp_path / "again")) == ask(model)


def test_a_newer_format_is_refused_by_name(kind, copy):
    manifest = json.loads((copy / "model.json").read_text())
    (copy / "model.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(KanlpError, match=r"model: a newer kanlp saved this model \(format 99\)"):
        kanlp.load(copy)


def test_a_file_that_is_cut_short_missing_or_a_pickle_is_refused_by_name_and_runs_nothing(kind, copy, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for file in read_files(copy):
        whole = file.read_bytes()
        for content in (whole[: len(whole) // 2], pickle.dumps(Trap()), None):
            file.unlink() if content is None else file.write_bytes(content)
            with pytest.raises(KanlpError, match="model"):
                model = kanlp.load(copy)
                model.dropped() if kind == "rules" else None  # That file is parsed only when it is needed.
        file.write_bytes(whole)
    assert not (tmp_path / "ran").exists()
