import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from problog import get_evaluatable
from problog.engine import DefaultEngine
from problog.program import PrologString

from kanlp.logic.clauses import Atom, Comparison, Negation
from kanlp.logic.goals import parse_goal
from kanlp.logic.names import is_reserved, quote, spell, spell_predicate, unspell
from kanlp.logic.parser import parse_program
from kanlp.logic.printer import plain_text

AWKWARD = [
    *r"""a 'a' "a" A _ _x Élan élan O'Brien O%27Brien a\ \ % %2 %25 100% [] . , ; : :- \+ - /* not is mod
    true e nan findall 0 -0 00 7 007 -7 +7 7.0 7.00 7. .5 0.5 -0.5 0.0 -0.0 1e5 100000.0 1e-05 0x10 16 0.1
    0.1000000000000001 0.10000000000000002 9007199254740992 9007199254740993 ٧ Compound::DB00860
    \u{41} C:\temp a.b a. f(a) a=b""".split(),  # noqa: RUF001, SIM905
    *[
        "",
        " ",
        "a ",
        "New York",
        "not a",
        "a\n",
        "a\r",
        "\x00",
        "\x1b[0m",
        "\u2028",
        "\ufeffa",
        "\udc80",
        "9" * 5000,
    ],
]
NAMES = st.sampled_from(AWKWARD) | st.text("aA_01.-%27'\\\" \né", max_size=5) | st.text(max_size=5)
SEEDED = settings(derandomize=True, deadline=None, max_examples=60)


def answers(program):
    found = get_evaluatable().create_from(PrologString(program.encode().decode())).evaluate()
    return {term: round(probability, 9) for term, probability in found.items() if probability}


@SEEDED
@given(st.lists(NAMES, min_size=1, max_size=6, unique=True))
@example(AWKWARD)
def test_problog_keeps_constants_apart_and_gives_them_back(names):
    facts = "".join(f"p({index},{spell(name)}).\n" for index, name in enumerate(names))
    found = answers(
        facts
        + """joined(I,J,X) :- p(I,X), p(J,X).
        unified(I,J,X) :- p(I,X), p(J,Y), X = Y.
        count(N) :- findall(X, p(_,X), L), sort(L,S), length(S,N).
        query(joined(_,_,_)). query(unified(_,_,_)). query(count(_))."""
    )
    expected = {(p, str(i), str(i), spell(name)) for p in ("joined", "unified") for i, name in enumerate(names)}
    assert {(term.functor, *map(str, term.args)) for term in found} == {*expected, ("count", str(len(names)))}


def check_predicate(name, arity):
    functor = spell_predicate(name)
    head = f"{functor}({','.join(['X'] * arity)})" if arity else functor
    found = answers(
        f"""known(k). 0.5::{head} :- known(X). 0.2::\\+{head} :- known(X).
        holds :- {head}. lacks :- known(X), \\+{head}. query(holds). query(lacks)."""
    )
    assert {str(term): probability for term, probability in found.items()} == {"holds": 0.4, "lacks": 0.6}


@SEEDED
@given(NAMES, st.integers(0, 3))
def test_problog_defines_any_free_predicate_with_exceptions(name, arity):
    if not is_reserved(name, arity):
        check_predicate(name, arity)


def test_reserved_covers_the_installed_builtins():
    builtins = [signature.rpartition("/") for signature in DefaultEngine().get_builtins()]
    assert len(builtins) > 100
    assert [(name, arity) for name, _, arity in builtins if not is_reserved(name, int(arity))] == []
    special = [("query", 1), ("evidence", 1), ("evidence", 2), ("not", 1), ("forall", 2), (":", 1)]
    assert all(is_reserved(*predicate) for predicate in special)


@pytest.mark.parametrize(("name", "arity"), [("length", 1), ("is", 1), ("findall", 2), ("not", 2), ("mod", 2)])
def test_a_builtin_name_is_free_at_another_arity(name, arity):
    assert not is_reserved(name, arity)
    check_predicate(name, arity)


def test_numbers_compare_in_problog():
    facts = "".join(f"p({spell(text)}). " for text in ["-0.5", "0", "2.25", "10"])
    assert set(map(str, answers(facts + "q(X) :- p(X), X > -1, X < 3. query(q(_))."))) == {
        "q(-0.5)",
        "q(0)",
        "q(2.25)",
    }


def test_problog_misjoins_negative_integers_unless_they_are_quoted():
    program = "p(0,{}). p(1,{}). j(I,J,X) :- p(I,X), p(J,X). query(j(_,_,_))."
    assert "j(1,0,-2)" in map(str, answers(program.format(-1, -2)))
    assert set(map(str, answers(program.format(spell("-1"), spell("-2"))))) == {"j(0,0,'-1')", "j(1,1,'-2')"}


def check_read_back(name):
    text = f"{spell_predicate(name)}({spell(name)}) :- {spell_predicate(name)}."
    [clause] = parse_program(text, "rules.pl")
    assert (clause.head, *clause.body) == (Atom(name, (name,)), Atom(name, ()))
    for literal in (clause.head, Negation(clause.head), Atom(name, ()), Comparison(name, "=", name)):
        shown = plain_text(literal)
        assert parse_goal(shown, ()) == (literal,)
        assert not any(character in shown for character in "\x00\x1b\n\r\x9b\u2028")


@SEEDED
@given(NAMES)
def test_our_parsers_read_names_back(name):
    check_read_back(name)


def test_our_parsers_read_every_awkward_name_back():
    for name in AWKWARD:
        check_read_back(name)


def test_spellings_stay_readable():
    names = ["ann", "42", "007", "Peña 100%", "O'Brien", "C:\\temp", "a\tb"]
    spelled = ["ann", "42", "'007'", "'Peña 100%'", "'O%27Brien'", "'C:%5Ctemp'", "'a%09b'"]
    quoted = ["ann", "42", "'007'", "'Peña 100%'", "'O''Brien'", "'C:\\temp'", "'a\\u{9}b'"]
    assert list(map(spell, names)) == spelled
    assert list(map(quote, names)) == quoted
    assert unspell("100%beef") == "100%beef"
