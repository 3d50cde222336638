"""Goals and programs at the edges of what can be asked."""

import inspect
import sys

import pytest

import kanlp
from kanlp import KanlpError
from tests import oracles
from tests.worlds import written

FACTS = [("e", "a", "b"), ("e", "b", "c"), ("u", "a"), ("n", "a", "3"), ("n", "b", "NA")]
#: Our evaluator answers `v`, and ProbLog `w`.
LAYERS = "0.5::v(X,A) :- n(X,A).\n0.5::w(X,A) :- v(X,A)."


@pytest.mark.parametrize("goal", ["v(X,A), B > 1", "w(X,A), B > 1", "w(X,A), \\+e(X,_)"])
def test_a_variable_that_is_only_tested_is_refused_on_every_route(goal):
    program = written(FACTS, LAYERS)
    with pytest.raises(KanlpError, match=r"[B_] is only tested"):
        program.query(goal)
    with pytest.raises(KanlpError, match=r"[B_] is only tested"):
        program.export(queries=[goal])


@pytest.mark.parametrize("test", ["B \\= a", "\\+u(B)"])
def test_problog_gets_each_test_after_the_equation_that_it_needs(test):
    program = written(FACTS, LAYERS)
    assert oracles.problog(program.export(queries=[f"v(X,A), {test}, B = X"])) == {("goal_1", ("b", "NA", "b")): 0.5}
    assert [(x.bindings["B"], x.probability) for x in program.query(f"w(X,A), {test}, B = X")] == [("b", 0.25)]


def test_each_value_of_a_compared_variable_can_go_to_problog():
    assert [x.args for x in written(FACTS, LAYERS).query("w(X,A), A > 1", each="A")] == [("a", "3")]


def test_a_name_may_be_empty(tmp_path):
    (tmp_path / "odd.pl").write_text("''('',b). q(X,Y) :- ''(X,Y).")
    (answer,) = kanlp.load(tmp_path / "odd.pl").query("q(X,Y)", each="X", why=True)
    assert answer.bindings == {"X": "", "Y": "b"} and "link to b" in str(answer)


def test_a_rule_of_probability_0_is_no_near_miss():
    (result,) = written(FACTS, "0.0::h(X) :- u(X), e(_,X).\n0.5::h(X) :- e(X,c).").query_all(["h(a)"], why=True)
    assert [miss.line for miss in result.failure.nearest] == [2]


def test_a_short_row_of_candidates_gets_a_note():
    result = written(FACTS, "").score([("a", "e", "b"), ("b",), ("b", "e", "c")], "e(X,Y)")
    assert [x.args for x in result.answers] == [("a", "b"), ("b", "c")] and result.note.startswith("item 2 ")


def test_a_program_may_have_more_layers_than_python_has_frames():
    layers = "".join(f"p{n + 1}(X) :- p{n}(X).\np{n + 1}(X) :- u(X).\n" for n in range(120))
    program, before = written([*FACTS, ("p0", "c")], layers), sys.getrecursionlimit()
    assert [x.args for x in program.query("p1(X)")] == [("a",), ("c",)]  # Compiling the join needs many frames.
    sys.setrecursionlimit(len(inspect.stack()) + 80)
    try:
        assert [x.args for x in program.query("p120(X)")] == [("a",), ("c",)]
    finally:
        sys.setrecursionlimit(before)
