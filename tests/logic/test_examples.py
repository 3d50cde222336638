import gzip

import pandas as pd
import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.logic.clauses import Atom
from kanlp.logic.examples import read_examples

EXPECTED = {"g": [("ann", "cy")]}, {"g": [("cy", "ann")]}


@pytest.fixture
def read(tmp_path):
    def read(name, text, targets=(), **reading):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_examples(tmp_path / name, Reading(**reading), targets)

    return read


def sides(examples):
    return examples.positive, examples.negative


def test_prolog(tmp_path):
    text = ":- dynamic g/1.\npos(g(a)). g(b).\npos( g('a') ).\nneg(g(b)). neg(g(f(1, 2))).\n/* pos(g(no)). */pos(h(a))."
    (tmp_path / "exs.pl.gz").write_bytes(gzip.compress(text.encode()))
    examples = read_examples(tmp_path / "exs.pl.gz")
    assert sides(examples) == ({"g": [("a",), ("b",)], "h": [("a",)]}, {"g": [("b",), ("f(1,2)",)]})
    assert examples.contradictions == [Atom("g", ("b",))]
    assert examples.places["h"].endswith("exs.pl.gz, line 5")


@pytest.mark.parametrize("names", [["t.f"], ["t.f", "t.n"], ["t.n", "t.f"]])
def test_alephs_pair_of_files(tmp_path, names):
    (tmp_path / "t.f").write_text("g(ann,cy).")
    (tmp_path / "t.n").write_text("g(cy,ann).")
    assert sides(read_examples([tmp_path / name for name in names])) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "targets"),
    [
        ("g.csv", "a,b,label\nann,cy,1\ncy,ann,0", []),
        ("g.csv", "ann,cy,1.00\ncy,ann,0E+00", []),
        ("g.csv", "a,b,label\n-,-,-\nann,cy,+\ncy,ann,-", []),
        ("g.csv", "a,b,label\n,,-\nann,cy,1\ncy,ann,0", []),
        ("g.csv", "ann,cy,+\ncy,ann,-", []),
        ("t.csv", "Class;a;b\nYes;ann;cy\nNO;cy;ann", ["g"]),
        ("t.csv", "a,b,g\nann,cy,true\ncy,ann,false", ["g", "h"]),
        ("t.csv", "source,target,label\nann,cy,1\ncy,ann,-1", ["g"]),
        ("t.csv", ",a,b,y\n0,ann,cy,1\n1,cy,ann,0", ["g"]),
        ("t.csv", "predicate,a,b,c,label\ng,ann,cy,,pos\ng,cy,ann,,neg", []),
        ("t.csv", "g,ann,cy,1\ng,cy,ann,0", ["g"]),
        ("t.tsv", "ann\tg\tcy\t1\ncy\tg\tann\t0", []),
        ("t.tsv", "ann\tg\tcy\t1\ncy\tg\tann\t0", ["g"]),
        ("t.csv", "tail,head,relation,label\ncy,ann,g,1\nann,cy,g,0", []),
    ],
)
def test_labelled_tables(read, name, text, targets):
    assert sides(read(name, text, targets)) == EXPECTED


def test_chosen_columns(read):
    assert sides(read("g.csv", "b,note,a,label\ncy,x,ann,1\nann,y,cy,0", columns="a,b")) == EXPECTED


@pytest.mark.parametrize(
    ("text", "targets", "rows"),
    [
        ("ann,cy\nbob,di", ["g"], [("ann", "cy"), ("bob", "di")]),
        ("from,to,label\nann,cy,g", [], [("ann", "cy")]),
        ("a,p,0\nb,p,1\nc,q,2", ["g"], [("a", "p", "0"), ("b", "p", "1"), ("c", "q", "2")]),
    ],
)
def test_a_table_without_labels_holds_positives(read, text, targets, rows):
    assert sides(read("t.csv", text, targets)) == ({"g": rows}, {})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.csv", "a,1,0\nb,0,1", "columns 2 and 3 could each hold the labels"),
        ("g.csv", "a,label\nx,1\ny,maybe", "line 3: 'maybe' is not a label"),
        ("g.csv", "x,yes\ny,no\nz,noo\nw,no", "line 3: 'noo' is not a label"),
        ("g.csv", "a,b,label\nx,y,1\ny,x,\nz,x,0", "line 3: the label is missing"),
        ("t.csv", "predicate;a;label\ng;62.000;1", "line 2: 62.000 may be 62 or 62000"),
        ("t.csv", "a,b,label\nx,y,1", "which of 'g', 'h'"),
        ("t.pl", "pos(g(a)).\nneg(g(a, b)).", "line 2: 'g' has arity 2 here, but 1"),
        ("t.pl", "pos(g(X)).", "X is a variable"),
        ("t.pl", "pos(g([a])).", "a list"),
        ("t.pl", "pos(g(X)) :- h(X).", "a rule"),
        ("t.pl", "0.5::g(a).", "no probability"),
        ("t.pl", "% nothing", "no examples"),
    ],
)
def test_faults(read, name, text, cause):
    with pytest.raises(KanlpError, match=cause):
        read(name, text, ["g", "h"])


FRAME = pd.DataFrame({"a": ["ann", "cy"], "b": ["cy", "ann"], "label": [True, False]})


@pytest.mark.parametrize(
    "source",
    [
        [(Atom("g", ("ann", "cy")), True), ("g(cy, ann)", 0)],
        [Atom("g", ("ann", "cy")), ("cy", "g", "ann", False)],
        {Atom("g", ("ann", "cy")): True, "g(cy, ann).": False},
        {"pos": ["g(ann, cy)"], "neg": [("cy", "g", "ann")]},
        {"g": {("ann", "cy"): True, ("cy", "ann"): False}},
        {"g": FRAME},
        FRAME,
        list(zip(["g(ann,cy)", "g(cy,ann)"], FRAME["label"].to_numpy(), strict=True)),
    ],
)
def test_from_python(source):
    assert sides(read_examples(source, targets=["g"])) == EXPECTED


@pytest.mark.parametrize("header", ["", "a,b,correct\n"])
def test_letters_are_labels(read, header):
    assert sides(read("t.csv", header + "ann,cy,Y\ncy,ann,N", ["g"])) == EXPECTED


def test_y_as_a_heading_and_n_as_a_name(read):
    assert sides(read("t.csv", "a,b,y\nann,cy,Y\ncy,ann,N", ["g"])) == EXPECTED
    with pytest.raises(KanlpError, match="heading or a label"):
        read("t.csv", "a,b,y\nann,cy,y\ncy,ann,n", ["g"])
    assert sides(read("t.csv", "a,b,y\nann,cy,y\ncy,ann,n", ["g"], header=True)) == EXPECTED
    assert len(read("t.csv", "d1,n\nd2,n\nd3,s\nd4,n", ["faces"]).positive["faces"]) == 4


def test_a_frame_s_heading_y_is_no_label():
    frame = pd.DataFrame({"a": ["ann", "cy"], "b": ["cy", "ann"], "Y": ["Y", "N"]})
    assert sides(read_examples(frame, Reading(), ["g"])) == EXPECTED
