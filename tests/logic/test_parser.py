import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kanlp.errors import KanlpError
from kanlp.logic.clauses import Atom, Clause, Comparison, Count, Negation, Variable
from kanlp.logic.parser import parse_program

X, Y, N, L, S = map(Variable, "XYNLS")
P = Atom("p", (X,))
COUNT = "findall(X, p(X), L), sort(L,S), length(S,N)"


def body(text):
    [clause] = parse_program(f"h :- {text}.", "rules.pl")
    return clause.body


def test_clauses_and_their_lines():
    text = "% it's a note.\nrain.\n/* two\nlines */ 1e-5::p(X) :- % why\n  rain.\n\n1::\\+p(X) :- p(X).% end"
    assert parse_program(text, "rules.pl", first_line=10) == [
        Clause(Atom("rain", ()), line=11),
        Clause(P, (Atom("rain", ()),), 1e-5, line=13),
        Clause(P, (P,), 1.0, exception=True, line=16),
    ]
    assert parse_program("% nothing\n", "rules.pl") == []


def test_negations_and_comparisons():
    assert body(r"\+p(X), \+ (p(X)), not(p(X)), not p(X)") == (Negation(P),) * 4
    assert body(r"X == Y, a \== X, X=<-1.50, 2>X") == (
        Comparison(X, "=", Y),
        Comparison("a", "\\=", X),
        Comparison(X, "=<", "-1.50"),
        Comparison("2", ">", X),
    )


def test_names():
    [atom] = body(r"'p'('abc', abc, 007, 'it''s', 'it\'s', 'it%27s', 'a\\', '% (x). /*', élan, Élan)")
    names = ("abc", "abc", "007", "it's", "it's", "it's", "a\\", "% (x). /*", "élan", Variable("Élan"))
    assert atom == Atom("p", names)


def test_each_underscore_is_a_new_variable():
    assert [arg.name for atom in body("p(_,_), p(_,_)") for arg in atom.args] == ["_#1", "_#2", "_#3", "_#4"]


def test_counts():
    assert body(COUNT + ", N >= 2") == (Count((X,), P, N), Comparison(N, ">=", "2"))
    assert body("findall([X,Y], q(X,Y), S), sort(S,L), length(L,N)") == (Count((X, Y), Atom("q", (X, Y)), N, (S, L)),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (":- use_module('x.py').", "directives"),
        ("query(p(X)).", "kanlp query"),
        ("h :- a ; b.", "';' is not supported"),
        ("0.5::a ; 0.5::b.", "annotated disjunctions"),
        ("h(X) :- p(X,Y), X is Y / 2.", "arithmetic"),
        ("h(X) :- p(X,Y), X*Y > 2.", "arithmetic"),
        ("h(X) :- p(X,Y), 2*(X + Y) > 2.", "arithmetic"),
        ("h(X) :- p(X,Y), X = Y + 1.", "compares names"),
        ("h(X) :- p(X), X + pi > 1.", "'pi' is not one"),
        ("h(X) :- p(X), X > 1e999.", "'1e999' is not one"),
        ("h(X) :- p(X), X > 1 + .", "a name or a variable"),
        ("h(sqrt(4)).", "never evaluated"),
        ("h(f(a b)).", "compound term"),
        ("h(X) :- p(X), X <= 1.", "write =<"),
        ("h(X) :- p(X), X < many.", "'many' is not one"),
        ("h(f(X)).", "compound term"),
        ("h([a]).", "lists"),
        ('h("a").', "single quotes"),
        ("h(Compound::DB1).", "single quotes"),
        ("h :- P106(X).", "'P106'"),
        ("h :- a, !.", "cut"),
        ("h :- a, .", "expected a literal"),
        ("h :- \\+ (a, b).", "only one atom"),
        ("h :- \\+ X = Y.", "only an atom"),
        ("\\+h :- a.", "needs a probability"),
        ("h :- findall(X, p(X), L), length(L,N).", "only to count"),
        ("h :- findall(X, (p(X), q(X)), L), sort(L,S), length(S,N).", "only to count"),
        ("h :- findall(Y, p(X), L), sort(L,S), length(S,N).", "counts Y"),
        (f"h(L) :- {COUNT}.", "L holds a list"),
        ("h :- a", "full stop"),
        ("h :- a(X)\n0.5::g :- b.", "full stop"),
        ("h(a)\n0.5::g :- b.", "full stop"),
        ("h(X :- a(X).", r"a '\(' has no"),
        ("h(X)) :- a(X).", r"a '\)' has no"),
        ("h('a).\ng('b').", "' is not closed"),
        ("/* h.", "never closed"),
        ("1.5::h.", "1.5 is not between 0 and 1"),
        ("-0.1::h.", "not between 0 and 1"),
        ("0,5::h.", "plain number"),
        ("t(_)::h.", "plain number"),
    ],
)
def test_faults_name_line_and_cause(text, cause):
    with pytest.raises(KanlpError, match=f"^rules.pl, line 3: .*{cause}"):
        parse_program(f"good.\n\n{text}", "rules.pl")


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data())
def test_a_broken_edit_never_crashes(data):
    text = f"0.5::\\+h(X,'a b') :- {COUNT}, \\+(q(_)), N >= 2.\ng."
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    typed = data.draw(st.sampled_from(["", ". ", "(", ")", ",", "[", "'", "X", "::", ":-", "\\+", "=", "é²"]))
    try:
        clauses = parse_program(text[:start] + typed + text[end:], "rules.pl")
    except KanlpError as error:
        assert str(error).startswith("rules.pl, line ")
    else:
        assert all(isinstance(clause.head, Atom) for clause in clauses)
