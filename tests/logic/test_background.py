import random
from itertools import product

import pytest

from kanlp.errors import KanlpError
from kanlp.logic.background import read_background
from kanlp.logic.clauses import Atom, Clause, Variable
from kanlp.logic.facts import read_facts
from kanlp.logic.goals import parse_goal
from kanlp.logic.printer import clause_text
from kanlp.logic.scores import ground_scores
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "bk.pl").write_text(text, encoding="utf-8")
        return tmp_path / "bk.pl"

    return write


NAMES = range(7)


@pytest.mark.parametrize(
    ("body", "meaning"),
    [
        (r"X \== Y, \+ e(Y,X), e(X,Y)", lambda e, u, x, y: (x, y) in e and (y, x) not in e),
        ("e(X,Y), (u(X) ; u(Y), dif(X,Y))", lambda e, u, x, y: (x, y) in e and (x in u or y in u)),
        ("e(X,Y), not((u(X) ; u(Y)))", lambda e, u, x, y: (x, y) in e and x not in u and y not in u),
        (r"e(X,Y), \+ e(Y,Z), \+ X >= Y", lambda e, u, x, y: (x, y) in e and x < y and all(a != y for a, _ in e)),
        (r"e(X,Y), \+ (e(X,Z), Z > Y)", lambda e, u, x, y: y == max((b for a, b in e if a == x), default=None)),
        (r"u(X), u(Y), \+ e(Z,Z)", lambda e, u, x, y: {x, y} <= u and all(a != b for a, b in e)),
        ("e(X,Y), forall(e(X,Z), u(Z))", lambda e, u, x, y: (x, y) in e and all(b in u for a, b in e if a == x)),
        ("Y == Z, Z = X, u(X), true", lambda e, u, x, y: x == y and x in u),
        (r"e(X,Y), X =\= Y ; fail", lambda e, u, x, y: (x, y) in e and x != y),
        ("u(X), n(Y), X =:= Y", lambda e, u, x, y: x == y and x in u),
        (r"n(X), n(Y), \+ (e(X,_), e(_,Y))", lambda e, u, x, y: all(a != x for a, _ in e) or all(b != y for _, b in e)),
    ],
)
def test_rules_mean_what_they_say(write, body, meaning):
    pairs, held = list(product(NAMES, NAMES)), 0
    for seed in range(12):
        rng = random.Random(seed)
        e, u = set(rng.sample(pairs, 9)), set(rng.sample(NAMES, 3))
        facts = [*(f"e({a},{b})." for a, b in e), *(f"u({a})." for a in u), *(f"n({a})." for a in NAMES)]
        background = read_background(write("\n".join([f"h(X,Y) :-\n  {body}.", *facts])))
        theory = Theory(Store().with_facts(background.facts.relations))
        theory.add(background.clauses)
        rows = theory.store.encode([(str(x), str(y)) for x, y in pairs], 2)
        scores = ground_scores(theory.store, theory.rules(("h", 2)), rows)
        assert scores.tolist() == [meaning(e, u, x, y) for x, y in pairs]
        held += scores.sum()
    assert held


def test_recursion_declarations_and_the_users_own_member(write):
    text = """:- dynamic seen/1, 'odd one'/2.
member(a, b). path(z, z).
path(X, Y) :-
    member(X, Y).
path(X, Y) :- \\+ seen(X), member(X, Z), path(Z, Y), goal(Y).
rain :- true."""
    background = read_background(write(text), targets=["goal"])
    assert background.facts.relations == {"member": [("a", "b")], "path": [("z", "z")], "rain": [()]}
    assert [(clause.line, len(clause.body)) for clause in background.clauses] == [(3, 1), (5, 4)]
    assert clause_text(background.clauses[1]).index("seen") > clause_text(background.clauses[1]).index("member")
    assert background.arities == {"member": 2, "path": 2, "seen": 1, "goal": 1, "rain": 0}


def test_a_helper_takes_no_name_of_the_users(write):
    background = read_background(write(r"h_unless_1(a). h(X) :- h_unless_1(X), \+ (h_unless_1(Y), Y \= X)."))
    assert background.helpers == {"h_unless_1_"}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (r"h(X,Y) :- X \= Y.", "unsafe: X"),
        (r"h(X) :- \+ p(X).", "unsafe: X"),
        ("h(X,Y) :- p(X) ; p(Y).", "unsafe: Y is in the head"),
        (r"h(X) :- p(X), \+ h(X).", "not stratified"),
        (r"h(X) :- p(X), \+ (p(Y), h(Y)).", "not stratified"),
        ("h(X) :- p(X, X).", "arity 2 here, but 1 at .*line 1"),
        ("p(X, X) :- p(X).", "arity 2 here"),
        ("h(X) :- pp(X).", "unknown predicate 'pp'.*dynamic pp/1"),
        ("h([H|T]) :- p(H).", "a list"),
        ("h(X) :- p(X), X = [a].", "a list"),
        ("h([a, b]).", "a list"),
        ("h(s(X)) :- p(X).", r"s\(X\) is a compound term"),
        ("h(X) :- p(Y), X = f(Y, _).", r"f\(Y,_\) is a compound term"),
        ("h(X) :- p(X), !.", "cut"),
        ("h(X) :- (p(X) -> p(X) ; p(X)).", "if-then-else"),
        ("h(Y) :- p(X), Y is X + 1.", "'is' makes a new number for Y"),
        ("h(X) :- p(X), Y is X * X, Y > 2.", "'is' makes a new number for Y"),
        ("h(X) :- p(X), assertz(p(X)).", "assertz/1"),
        ("h(X) :- member(X, [a, b]).", "member/2"),
        ("h(X) :- p(X), write(X).", "write/1"),
        ("h(X) :- p(X), X =.. Y.", "builds terms"),
        ("0.5::h(X) :- p(X).", "probability"),
        ("h(X) :- p(X), .", "literal is missing"),
        ("h(X) :- (p(X).", "unbalanced"),
        ("p(b)\nh(X) :- p(X).", "full stop"),
        ("h(X) :- p(X)\np(b).", "expected a comma or a full stop"),
        ("h(X) :- " + ", ".join(["(p(X) ; p(X))"] * 13) + ".", "4,096 clauses"),
        ("h(X) :- " + "(" * 200 + "p(X)" + ")" * 200 + ".", "nest"),
        ("neg(p(b)).", "negative example"),
        ("0.5::p(a, b).", "arity 2"),
        ("0.5::p(b). p_probability(a, 1).", "Rename"),
    ],
)
def test_faults(write, rule, cause):
    with pytest.raises(KanlpError, match=f"bk.pl, line 2: .*{cause}"):
        read_background(write(f"p(a).\n{rule}"))


def test_a_compound_term_has_one_name_everywhere(write):
    name, x = "bond(n,g(h(k('a, %41')),2))", Variable("X")
    typed = "bond( 'n', g(h(k('a, %41')), 2))"
    background = read_background(write(f"r(a, {typed}). r((1, 2), f('g(a)')). h(X) :- r(X, {typed})."))
    assert background.facts.relations == {"r": [("a", name), ("(1,2)", "f('g(a)')")]}
    assert background.clauses[0].body == parse_goal(f"r(X, {typed})", {name}) == (Atom("r", (x, name)),)
    assert parse_goal("r(X, f(a, b))", {"f(a, b)"}) == (Atom("r", (x, "f(a, b)")),)


def test_probabilistic_facts(write):
    file = write("0.80::s(ann). 0.8::s(ann). 0.5::s(bob). 0.2::s(bob). 0.1::s(cy). s(cy). s(di).")
    background = read_background(file)
    values = [("ann", "0.8"), ("bob", "0.6"), ("cy", "1.0"), ("di", "1.0")]
    assert background.facts.relations == {"s": [("cy",), ("di",)], "s_probability": values}
    assert background.facts == read_facts(file)
    assert background.clauses == [Clause(Atom("s", ("ann",)), (), 0.8), Clause(Atom("s", ("bob",)), (), 0.6)]


def test_a_file_of_facts_holds_no_rule(write):
    with pytest.raises(KanlpError, match="line 2: this is a rule"):
        read_facts(write("p(a).\nh(X) :- p(X)."))
