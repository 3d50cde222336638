import gzip

import pytest

from kanlp.ilp.popper import Bias, PopperFolder, popper_folder, read_bias
from kanlp.logic.background import read_background
from kanlp.logic.examples import read_examples
from tests.conftest import ROOT


@pytest.fixture
def bias(tmp_path):
    def bias(text):
        (tmp_path / "bias.pl").write_text(text)
        return read_bias(tmp_path / "bias.pl")

    return bias


def test_folders(tmp_path):
    (tmp_path / "bk.pl").touch()
    (tmp_path / "test.pl").touch()
    assert popper_folder(tmp_path) is None and popper_folder(tmp_path / "bk.pl") is None
    (tmp_path / "exs.pl").touch()
    assert popper_folder(tmp_path) == PopperFolder(tmp_path / "bk.pl", tmp_path / "exs.pl", None)
    (tmp_path / "train.pl.gz").touch()
    (tmp_path / "bias.pl").touch()
    assert popper_folder(tmp_path) == PopperFolder(tmp_path / "bk.pl", tmp_path / "train.pl.gz", tmp_path / "bias.pl")


def test_bias(bias):
    text = """max_vars(6). enable_recursion.
# the towers' predicates
#show body_pred/2.
head_pred(stable, 1).body_pred(on,2).
:- clause(C), body_pred(on,2),
    #count{V : var_type(C,V,tower)} != 1.
body_pred(wide,1). % body_pred(no,1).
%* body_pred(no,2).
body_pred(no,3). *%
size(1..4).
type(stable,(tower,)). type(on,(block, tower)). type(wide,(block,)). type(wide,(tower,)). type(any,(T,T)).
constant(red, colour).
body_pred(C,1) :-
    constant(C,_).
type(C,(K,)) :- constant(C,K)."""
    types = {("stable", 1): ("tower",), ("on", 2): ("block", "tower"), ("red", 1): ("colour",)}
    assert bias(text) == Bias({("stable", 1)}, {("on", 2), ("wide", 1), ("red", 1)}, types)


@pytest.mark.parametrize(
    "more",
    [
        "body_pred(P,A) :- useful(P,A).",
        "body_pred(b,1;c,1).",
        "{body_pred(b,1)}.",
        "constant((a;b),t). body_pred(P,1) :- constant(P,_).",
        '#include "more.pl".',
    ],
)
def test_what_is_not_understood_narrows_nothing(bias, more):
    assert bias(f"body_pred(a,1).\n{more}").bodies == set()


def test_the_public_tasks_read():
    folder = ROOT.parent / "shared" / "data" / "ilp"
    if not folder.is_dir():
        pytest.skip("the public tasks are not here")
    for file in folder.glob("*/*.pl*"):
        text = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()).decode()
        lines = [line for line in text.splitlines() if line[:1].isalpha()]
        if "bk" in file.name:
            assert len(read_background(file).facts) == len(lines), file
        else:
            assert len(read_examples(file)) == len(set(lines)), file
