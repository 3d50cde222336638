import numpy as np
import pytest
from problog import get_evaluatable
from problog.program import PrologString

from kanlp.logic.clauses import Atom, Clause, Negation, Variable
from kanlp.logic.parser import parse_program
from kanlp.logic.printer import clause_text, plain_text

PROGRAM = r"""link(a,b,1).
link(a,'O%27Brien',2.5).
link('007',b,-1.5).
open.
node(X) :- link(X,_,_).
ways(X,N) :- node(X), findall([Y,W], link(X,Y,W), L), sort(L,S), length(S,N).
ends(X,N) :- node(X), findall(Y, link(X,Y,_), Ys), sort(Ys,Set), length(Set,N).
0.5::'is hub'(X) :- ends(X,N), N >= 1, open.
0.8::'is hub'(X) :- ways(X,N), N > 1.50, X \= '007'.
1e-05::\+'is hub'(X) :- link(X,Y,W), W < 0, Y = b, \+link(X,a,_)."""


def test_text_is_printed_as_it_was_read():
    assert "\n".join(map(clause_text, parse_program(PROGRAM, "rules.pl"))) == PROGRAM


def test_problog_gives_the_printed_program_its_meaning():
    text = "\n".join([*map(clause_text, parse_program(PROGRAM, "rules.pl")), "query('is hub'(_))."])
    found = get_evaluatable().create_from(PrologString(text)).evaluate()
    expected = {"a": 1 - 0.5 * 0.2, "'007'": 0.5 * (1 - 1e-5)}
    assert {str(term.args[0]): p for term, p in found.items()} == pytest.approx(expected, abs=1e-12)


def test_probabilities():
    assert clause_text(Clause(Atom("h", ()), probability=np.float64(0.25))) == "0.25::h."
    assert clause_text(Clause(Atom("h", ()), exception=True)) == "1.0::\\+h."


def test_plain_text():
    args = ("O'Brien", Variable("X"), Variable("_#1"))
    assert plain_text(Negation(Atom("_hypernym", args))) == "\\+_hypernym('O''Brien', X, _)"
    shown = [plain_text(Atom(name, ("a",))) for name in ("P106", "co-occurs_with", "/film/genre", "a=b", "not")]
    assert shown == ["P106(a)", "co-occurs_with(a)", "/film/genre(a)", "'a=b'(a)", "'not'(a)"]
