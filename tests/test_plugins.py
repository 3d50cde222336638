"""An outside package, as docs/plugins.md writes it, and what an install offers."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import kanlp
from kanlp import KanlpError
from tests.conftest import ROOT
from tests.test_docs import blocks

KANLP = Path(sys.executable).with_name("kanlp")


@pytest.fixture
def run(tmp_path):
    """Runs kanlp with the page's package laid out as pip would install it."""
    (tmp_path / "arrows.py").write_text("\n".join(blocks("docs/plugins.md", "python")))
    groups = tomllib.loads(*blocks("docs/plugins.md", "toml"))["project"]["entry-points"]
    (info := tmp_path / "arrows-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: arrows\nVersion: 1.0\n")
    lines = (f"[{group}]\n{name} = {target}\n" for group, own in groups.items() for name, target in own.items())
    (info / "entry_points.txt").write_text("".join(lines))

    def command(*words, **variables):
        variables = os.environ | {"PYTHONPATH": str(tmp_path)} | variables
        return subprocess.check_output([KANLP, *words], cwd=tmp_path, env=variables, text=True)

    return command


def test_it_adds_a_reader_and_a_command(run, tmp_path):
    (tmp_path / "family.arrows").write_text("".join(f"p{n} -parent-> c{n}\nc{n} -child-> p{n}\n" for n in range(30)))
    run("learn", "family.arrows", "--target", "child", "-o", "model")
    assert run("count", "model") == "1\n"
    assert kanlp.load(tmp_path / "model").show()[0].rule == "child(X, Y) :- parent(Y, X)."


def test_it_adds_a_source_of_vectors(run, tmp_path):
    run("profiles", "build", ROOT / "corpora" / "animals.txt", "--vectors", "letters", "--size", "8", "-o", "words")
    profiles = kanlp.load(tmp_path / "words")
    assert profiles.compare("bear", "ear").score > profiles.compare("bear", "wolf").score
    assert profiles.vectors.inputs.shape[1] == 26


def test_the_shell_completes_commands_and_options(run):
    assert run(_KANLP_COMPLETE="bash_complete", COMP_WORDS="kanlp co", COMP_CWORD="1") == "plain,count\n"
    assert run(_KANLP_COMPLETE="bash_complete", COMP_WORDS="kanlp learn --sch", COMP_CWORD="2") == "plain,--scheduler\n"


@pytest.mark.parametrize(
    ("module", "extra", "call"),
    [
        ("distributed", "dask", lambda f: kanlp.learn([("a", "r", "b")], scheduler="127.0.0.1:1")),
        ("pyarrow", "parquet", lambda f: kanlp.learn(f("x.parquet", "PAR1\0"))),
        ("pyoxigraph", "rdf", lambda f: kanlp.learn(f("x.ttl", "<a:a> <a:r> <a:b> ."))),
        ("spacy", "spacy", lambda f: kanlp.build_profiles(f("x.txt", "Dogs run."), tagger="spacy:en_core_web_sm")),
    ],
)
def test_a_missing_extra_is_named(module, extra, call, tmp_path, monkeypatch):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "kanlp.ilp.cluster", raising=False)
    with pytest.raises(KanlpError, match=rf"pip install 'kanlp\[{extra}\]'"):
        call(file)
