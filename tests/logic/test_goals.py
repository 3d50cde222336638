import pytest

from kanlp.errors import KanlpError
from kanlp.logic.clauses import Atom, Comparison, Negation, Variable
from kanlp.logic.goals import parse_goal

X, Y = Variable("X"), Variable("Y")


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        (" ?- parent( ann ,X ) . ", "parent", ("ann", X)),
        ("rain", "rain", ()),
        ("_hypernym(00260881, X)", "_hypernym", ("00260881", X)),
        ("co-occurs_with(a, X)", "co-occurs_with", ("a", X)),
        ("treats(Compound::DB00860, X)", "treats", ("Compound::DB00860", X)),
        ("/film/a./film/b(/m/01, X)", "/film/a./film/b", ("/m/01", X)),
        ("lives in(O'Brien, New York)", "lives in", ("O'Brien", "New York")),
        ("in(Paris (Texas, US), a=b)", "in", ("Paris (Texas, US)", "a=b")),
        ("P106(Q7604, X1)", "P106", ("Q7604", Variable("X1"))),
        ("p(Paris, Who, X, 'X')", "p", ("Paris", Variable("Who"), X, "X")),
        ("""'a, b'('it''s %27', "it's", 'C:\\')""", "a, b", ("it's %27", "it's", "C:\\")),
        ("notes(_, _)", "notes", (Variable("_#1"), Variable("_#2"))),
    ],
)
def test_one_atom(text, name, args):
    assert parse_goal(text, {"Paris", "X"}) == (Atom(name, args),)


def test_conjunction():
    q = Negation(Atom("q", (Y,)))
    assert parse_goal(r"p(X,Y), \+q(Y), \+ (q(Y)), not(q(Y)), not q(Y), X\==Y, X = New York, Y>=1.5.", ()) == (
        Atom("p", (X, Y)),
        *[q] * 4,
        Comparison(X, "\\=", Y),
        Comparison(X, "=", "New York"),
        Comparison(Y, ">=", "1.5"),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ?- .", "empty"),
        ("p(a, X", r"expected a comma or '\)', but it ends"),
        ("p(a,, X)", "expected a name or a variable"),
        ("p()", "expected a name or a variable"),
        ("p(a),", "expected a predicate"),
        ("p(a) q(b)", "expected a comma or the end"),
        ("p(a); q(b)", "expected a comma or the end"),
        ("p('a, X)", "never closed"),
        ("p(X), X <= 3", "write =<"),
        ("p(X), X => 3", "expected a name or a variable"),
        ("p(X), X < many", "'many' is not one"),
        (r"p(X), \+ X = a", "only an atom"),
        (r"\+ (p(X), q(X))", "one negated atom"),
    ],
)
def test_faults(text, cause):
    with pytest.raises(KanlpError, match=cause):
        parse_goal(text, ())
