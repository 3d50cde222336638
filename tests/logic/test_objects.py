import networkx as nx
import pandas as pd
import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.logic.facts import read_facts


def test_frames():
    frame = pd.DataFrame({"object": [7.0, 0.5], "note": [None, "x"], "relation": "r", "subject": ["007", "NA"]})
    expected = {"r": [("007", "7"), ("NA", "0.5")]}
    assert read_facts(frame).relations == expected
    assert read_facts(frame.set_index("subject")).relations == expected
    assert read_facts(frame.set_axis(list("wxyz"), axis=1), Reading(columns=["z", "y", "w"])).relations == expected
    bare = pd.DataFrame([("head", "relation", "tail")])
    assert read_facts([bare, ("a", "r", "b")]).relations == {"relation": [("head", "tail")], "r": [("a", "b")]}


def test_decimal_commas_in_a_frame_are_those_of_its_text():
    frame = pd.DataFrame({"text": ["1.234"], "typed": [1.234]})
    assert read_facts({"p": frame}, Reading(decimal="comma")).relations == {"p": [("1234", "1.234")]}


def test_a_mapping_of_relations(tmp_path):
    (tmp_path / "export.csv").write_text("drug,disease,year\na,x,2020")
    given = {
        "born": pd.DataFrame({"who": ["ann"], "day": pd.to_datetime(["2024-01-31"])}),
        "male": ["bob", 7],
        "tall": pd.Series(["ann"]),
        "gave": [("a", "b", "c")],
        "knows": nx.DiGraph([(1, 2)]),
        "tried": tmp_path / "export.csv",
    }
    assert read_facts(given).relations == {
        "born": [("ann", "2024-01-31")],
        "male": [("bob",), ("7",)],
        "tall": [("ann",)],
        "gave": [("a", "b", "c")],
        "knows": [("1", "2")],
        "tried": [("a", "x", "2020")],
    }


def test_graphs(caplog):
    multi = nx.MultiDiGraph([("a", "b", {"relation": "r", "type": "x"}), ("a", "b", {"relation": "s"})])
    assert read_facts(multi).relations == {"r": [("a", "b")], "s": [("a", "b")]}
    assert read_facts(nx.MultiGraph([("a", "b", "r", {})])).relations == {"r": [("a", "b"), ("b", "a")]}
    assert not caplog.text
    plain = nx.Graph([(1, 2), (2, 2)])
    plain.add_node(3)
    assert read_facts(plain).relations == {"edge": [("1", "2"), ("2", "1"), ("2", "2")]}
    assert "in no fact: 1 of 3" in caplog.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "Give one relation as"),
        ({"p": pd.DataFrame({"a": ["x", "y"], "b": ["z", pd.NA]})}, "'p' in the facts, row 2: cell 2 of 2 is empty"),
        ({"p": pd.DataFrame({"a": [["x"]]})}, "column 'a' holds a list"),
        ({"p": [("a", "b"), ("a",)]}, "arity 1 here, but 2"),
        ({"p": [{"a": "b"}]}, "row 1: a name is text"),
        ({"p": 7}, "expected rows"),
        ({}, "has no facts"),
        (nx.DiGraph([(1, 2, {"label": "r"}), (2, 3)]), "edge 2 to 3: other edges name their relation by 'label'"),
        (nx.DiGraph([(1, "1")]), "would get one name"),
    ],
)
def test_faults(source, message):
    with pytest.raises(KanlpError, match=message):
        read_facts(source)
