import gzip
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.logic.clauses import Atom, Variable
from kanlp.logic.facts import read_facts
from kanlp.logic.readers import Fact
from kanlp.plugins import registered


def test_files_and_memory_together(tmp_path):
    table, prolog = tmp_path / "a.CSV.gz", tmp_path / "b.txt"
    table.write_bytes(gzip.compress(b"\nann,parent,bob\n"))
    prolog.write_text("male(bob).\nparent(ann, bob).")
    facts = read_facts(iter([table, str(prolog), ("bob", "age", np.int64(7)), Atom("rain", ())]))
    assert facts.relations == {
        "parent": [("ann", "bob")] * 2,
        "male": [("bob",)],
        "age": [("bob", "7")],
        "rain": [()],
    }
    assert facts.arities == {"parent": 2, "male": 1, "age": 2, "rain": 0}
    assert facts.places["parent"] == f"{table}, line 2"
    assert (len(facts), len(read_facts(table)), len(read_facts(str(prolog))), len(read_facts([]))) == (
        5,
        1,
        2,
        0,
    )


@pytest.mark.parametrize(
    ("fact", "pair"),
    [(("b", "R", "c"), "'r' and 'R'"), (("a.", "r", "c"), "'a' and 'a.'"), (("\uff42", "r", "c"), "'b' and '\uff42'")],
)
def test_names_that_look_alike_are_kept_apart_and_pointed_out(caplog, fact, pair):
    assert (fact[0], fact[2]) in read_facts([("a", "r", "b"), fact]).relations[fact[1]]
    assert [message.split(" are ")[0] for message in caplog.messages] == [pair]


def test_a_plugin_reads_its_ending(monkeypatch):
    def reader(path, reading):
        return [Fact("read", (path.name, reading.encoding), None)]

    monkeypatch.setitem(registered("readers"), "own", SimpleNamespace(load=lambda: reader))
    assert read_facts("a.own", Reading("koi8-r")).relations == {"read": [("a.own", "koi8-r")]}


def test_two_arities_name_both_places(tmp_path):
    (tmp_path / "a.pl").write_text("p(a).\n\np(a, b).")
    with pytest.raises(KanlpError, match=r"a\.pl, line 3: 'p' has arity 2 here, but 1 at .*a\.pl, line 1"):
        read_facts(tmp_path / "a.pl")


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", ""), ("a.pl", "% none\n:- dynamic p/1."), ("a.csv", "head,relation,tail\n")]
)
def test_a_file_without_facts(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(KanlpError, match="has no facts"):
        read_facts([("a", "r", "b"), tmp_path / name])


@pytest.mark.parametrize(
    "item",
    [
        ("a", "b"),
        ("a", "r", 1.5),
        ("a", "r", None),
        ("a", "r", True),
        ("a", "r", ""),
        Atom("p", (Variable("X"),)),
        7,
    ],
)
def test_bad_item(item):
    with pytest.raises(KanlpError, match=r"^item 2 of the facts: "):
        read_facts([("a", "r", "b"), item])


def test_importing_loads_no_heavy_library():
    script = (
        "import sys, kanlp.logic.facts, kanlp.logic.goals, kanlp.logic.printer, kanlp.files.arrays;"
        "print(*{'bs4', 'xopen', 'problog', 'numpy', 'pandas', 'networkx', 'pyarrow', 'pyoxigraph', 'python_calamine'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []


@pytest.mark.parametrize(
    "text",
    [
        "Drug,Relation type,Disease\naspirin,treats,pain\nmorphine,treats,pain\n",
        "drug,disease,relation\naspirin,pain,treats\nmorphine,pain,treats\n",
        "Drug,Link,Disease\naspirin,treats,pain\nmorphine,treats,pain\n",
        "Drugs in use,2024\nDrug,Disease\naspirin,pain\nmorphine,pain\n",
    ],
)
def test_everyday_headers(tmp_path, text):
    (tmp_path / "treats.csv").write_text(text)
    assert read_facts(tmp_path / "treats.csv").relations == {"treats": [("aspirin", "pain"), ("morphine", "pain")]}
