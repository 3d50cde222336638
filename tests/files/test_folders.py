import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from kanlp.errors import KanlpError
from kanlp.files import folders
from kanlp.files.folders import replacing_folder, write_text


def contents(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "old").write_text("1")
    return tmp_path / "model"


@pytest.mark.parametrize("one_step", [True, False])
def test_replaces_through_a_link(tmp_path, model, monkeypatch, one_step):
    if not one_step:
        monkeypatch.setattr(folders, "_exchange", lambda *_: False)
    mode = model.stat().st_mode
    (tmp_path / "link").symlink_to(model)
    with replacing_folder(tmp_path / "link") as fresh:
        (fresh / "new").write_text("2")
        assert contents(model) == {"old": "1"}
    assert contents(model) == {"new": "2"}
    assert model.stat().st_mode == mode
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["link", "model"]


def test_creates_parents(tmp_path):
    with replacing_folder(tmp_path / "a" / "b") as fresh:
        write_text(fresh / "c" / "d", "2")
    assert contents(tmp_path) == {"a/b/c/d": "2"}


def test_full_disk_keeps_what_was_there(tmp_path, model, monkeypatch):
    monkeypatch.setattr(os, "fsync", full_disk)
    with (
        pytest.raises(KanlpError, match="model: cannot write it: No space"),
        replacing_folder(model) as fresh,
    ):
        (fresh / "new").write_text("2")
    with pytest.raises(KanlpError, match="No space"):
        write_text(model / "old", "2")
    assert contents(tmp_path) == {"model/old": "1"}


def test_failed_second_step_is_undone(tmp_path, model, monkeypatch):
    rename = Path.rename
    monkeypatch.setattr(folders, "_exchange", lambda *_: False)
    monkeypatch.setattr(Path, "rename", lambda a, b: full_disk() if ".new-" in a.name else rename(a, b))
    with pytest.raises(KanlpError, match="No space"), replacing_folder(model) as fresh:
        (fresh / "new").write_text("2")
    assert contents(tmp_path) == {"model/old": "1"}


def test_sudden_death_keeps_the_old_folder(model):
    script = """
import os, pathlib, sys
from kanlp.files.folders import replacing_folder
with replacing_folder(pathlib.Path(sys.argv[1])) as fresh:
    (fresh / "new").write_text("2")
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script, model]).returncode == 9
    assert contents(model) == {"old": "1"}


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "working in"), ("..", "working in"), ("old", "a file"), ("old/sub", "Not a directory")],
)
def test_refusals(model, monkeypatch, name, message):
    monkeypatch.chdir(model)
    with pytest.raises(KanlpError, match=message), replacing_folder(Path(name)):
        pass
    assert contents(model) == {"old": "1"}


def test_write_text_keeps_link_and_mode(tmp_path, model):
    (model / "old").chmod(0o640)
    (tmp_path / "link").symlink_to(model / "old")
    write_text(tmp_path / "link", "é\n")
    assert (model / "old").read_bytes() == b"\xc3\xa9\n"
    assert (model / "old").stat().st_mode & 0o777 == 0o640


def test_write_text_refuses_a_folder(model):
    with pytest.raises(KanlpError, match="cannot write it"):
        write_text(model, "2")


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="needs /dev/stdout")
def test_write_text_to_standard_output(model):
    script = "import pathlib, kanlp.files.folders as f; f.write_text(pathlib.Path('/dev/stdout'), '2')"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"2"
    with (model / "old").open("a") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert contents(model) == {"old": "12"}
