"""Sums and numerals mean the same to our evaluator, to stock ProbLog and to SWI-Prolog."""

import math
import random

import pytest

import kanlp
from kanlp.errors import KanlpError
from kanlp.logic import join
from kanlp.logic.clauses import NUMERIC, Atom, Clause, Variable, linear, substitute, variables
from kanlp.logic.fold import Folder
from kanlp.logic.names import is_number, numeral, spell
from kanlp.logic.parser import parse_program
from kanlp.logic.printer import clause_text, plain_text
from kanlp.logic.rules import Condition, Rule, X, head_of
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory
from tests import oracles
from tests.worlds import written

A, B, C = map(Variable, "ABC")
PLAIN = ["0", "1", "2", "3", "0.1", "0.2", "0.3", "-0.5", "1.5", "2.0", "1e-05"]
ODD = ["-1", "-2", "1.50", "1e-5", "0.00001", "+3", "007", "7", "1e5", "1e-20", "0.30000000000000004", "-0.0", ".5"]
ODD += ["9007199254740993", "9007199254740992", "1e999", "NA", "e", "pi", "f(1)", "sqrt(4)"]
PATIENTS = [("radius", "ann", "14.50"), ("texture", "ann", "-2"), ("radius", "bo", "1"), ("texture", "bo", "0.5")]
RISK = "risk(X) :- radius(X,A), texture(X,B), A >= 0.5, 0.3*A + 0.5*B >= 1.2."


def parsed(text):
    return parse_program(f"h :- {text}.", "rules.pl")[0].body[0]


def test_a_linear_test_is_a_literal_like_any_other():
    test = linear([0.31, -0.05, 1], [A, B, C], ">=", 1.2)
    assert plain_text(test) == "0.31*A - 0.05*B + C >= 1.2"
    assert {test} == {parsed(plain_text(test))} and variables([test]) == [A, B, C]
    assert plain_text(substitute(test, {A: "-3", C: "2"})) == "0.31*(-3) - 0.05*B + 2 >= 1.2"
    with pytest.raises(KanlpError, match="finite"):
        linear([math.nan], [A], "<", 0)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("B is A+1", "B =:= A + 1"),
        ("A-1=<B*2", "A - 1 =< 2*B"),
        ("-A + -2*B =\\= -1.50", "-A - 2*B =\\= -1.50"),
        ("-1e-20*A - (-3) < 1e+22*B", "-1e-20*A - (-3) < 1e+22*B"),
        ("f(a, g(1)) \\= A", "f(a,g(1)) \\= A"),
    ],
)
def test_sums_are_read_back_as_printed(text, printed):
    assert clause_text(Clause(Atom("h", ()), (parsed(text),))) == f"h :- {printed}."
    assert parsed(printed) == parsed(text)


def test_a_numeral_keeps_its_value_and_needs_no_quotes():
    names = {3.0: "3", -0.0: "0", -1: "-1.0", 0.25: "0.25", 0.00001: "1e-05", 1e22: "1e+22"}
    assert {value: numeral(value) for value in names} == names
    assert all(map(is_number, names.values()))
    assert float(numeral(0.1 + 0.2)) == 0.1 + 0.2


@pytest.mark.parametrize("op", NUMERIC)
def test_a_join_adds_from_left_to_right_and_needs_no_code_for_a_bound(op):
    rows = [(a, b, c) for a in PLAIN for b in PLAIN for c in PLAIN]
    store = Store().with_facts({"v": [*rows, ("none", "1", "1")]})
    found = join.groundings(store, [Atom("v", (A, B, C)), linear([1, 1, 2], [A, B, C], op, 0.7)], [A, B, C])[1]
    expected = [(a, b, c) for a, b, c in rows if NUMERIC[op](float(a) + float(b) + 2 * float(c), 0.7)]
    assert expected and sorted(map(store.decode, found)) == sorted(expected)


def random_rules(rng, weighted):
    """Steps along a direction, a count and a denial."""
    rules = []
    for low, high in [(1, None), (1, None), (2, None), (0, 1), (0, 2)]:
        weights = rng.choices([1, -1, 0.1, -0.3, 2, 1e-17], k=2)
        test = linear(weights, [A, B], rng.choice(list(NUMERIC)), rng.choice([0, 0.3, -1, 1.5, 0.1 + 0.2]))
        literals = Atom("u", (X, A)), Atom("v", (X, B)), test
        conditions = Condition((Atom("thing", (X,)),)), Condition(literals, low, high)
        rules.append(Rule(head_of(f"t{len(rules) * (not weighted)}", 1), conditions, 0.3 if weighted else None))
    return rules


def random_program(seed, weighted):
    rng = random.Random(seed)
    things, values = [f"x{i}" for i in range(12)], PLAIN + ODD * (seed % 3 > 0)
    facts = [("thing", x) for x in things] + [(p, x, rng.choice(values)) for p in "uv" for x in things * 2]
    rules = random_rules(rng, weighted)
    folder = Folder(rules, "stored", {rule.head.name for rule in rules})
    clauses = [clause for rule in rules for clause in folder.clauses(rule)]
    return written(facts, "\n".join(map(clause_text, clauses))), rules, clauses


def test_folded_rules_unfold_to_themselves():
    _, rules, clauses = random_program(0, weighted=True)
    theory = Theory(Store())
    theory.add(read := parse_program("\n".join(map(clause_text, clauses)), "rules.pl"))
    assert [theory.unfolded(clause)._replace(line=None) for clause in read if clause.probability] == rules


@pytest.mark.parametrize("seed", range(6))
def test_weighted_sums_agree_with_problog(seed, tmp_path):
    program, _, _ = random_program(seed, weighted=True)
    (result,) = program.query_all(["t0(X)"], top=0, why=True)
    ours = {("t0", answer.args): answer.probability for answer in result.answers}
    text = program.export(path=tmp_path / "export.pl", queries=["t0(X)"])
    assert ours and not result.note and ours == pytest.approx(oracles.problog(text))
    assert ("numeric_value" in text) == (seed % 3 > 0)
    again = kanlp.load(tmp_path / "export.pl").query("t0(X)", top=0)
    assert {("t0", answer.args): answer.probability for answer in again} == pytest.approx(ours)


@pytest.mark.parametrize("seed", range(6))
def test_crisp_sums_agree_with_swipl(seed, tmp_path):
    program, rules, _ = random_program(seed, weighted=False)
    ours = [sorted(answer.args for answer in program.query(f"{rule.head.name}(X)", top=0)) for rule in rules]
    predicates = [rule.head.predicate for rule in rules]
    assert any(ours) and ours == oracles.swipl_answers(program.export(format="prolog"), predicates, tmp_path)


def test_every_numeral_is_its_own_name_and_has_its_value(tmp_path):
    names = PLAIN + ODD
    text = """held(I,A) :- v(I,A).
    below(I,J) :- held(I,A), held(J,B), A < B.
    equal(I,J) :- v(I,A), v(J,B), A =:= B.
    unequal(I,J) :- v(I,A), v(J,B), A =\\= B.
    next(I,J) :- v(I,A), v(J,B), B is A + 1.
    same(I,J) :- v(I,A), v(J,A)."""
    program = written([("v", f"n{i}", name) for i, name in enumerate(names)], text)
    heads = ["below", "equal", "unequal", "next", "same"]
    ours = [sorted(answer.args for answer in program.query(f"{head}(I,J)", top=0)) for head in heads]
    below, equal, _, following, same = ({(names[int(i[1:])], names[int(j[1:])]) for i, j in rows} for rows in ours)
    assert {("-2", "-1"), ("0", "1e-20"), ("0.3", "0.30000000000000004"), ("2", "+3")} <= below
    assert {("1.50", "1.5"), ("1e-5", "0.00001"), ("007", "7")} <= equal and ("e", "e") not in equal
    assert {("-1", "0"), ("1", "2.0")} <= following and same == {(name, name) for name in names}
    theirs = oracles.problog(program.export(queries=[f"{head}(I,J)" for head in heads]))
    assert [sorted(args for name, args in theirs if name == head) for head in heads] == ours
    assert oracles.swipl_answers(program.export(format="prolog"), [(head, 2) for head in heads], tmp_path) == ours


def test_problog_answers_what_our_evaluator_cannot_in_the_users_spelling():
    facts = [("v", "bond(n,group(ch3,2))", "-1"), ("v", "b", "1.50"), ("v", "c", "NA")]
    program = written(facts, "0.5::low(X,A) :- v(X,A), 2*A < 0.\n0.5::worse(X,A) :- low(X,A), A + 1 =< 0.")
    assert [(a.args, a.probability) for a in program.query("worse(X,A)")] == [(facts[0][1:], 0.25)]


def test_a_proof_shows_the_values_and_the_total():
    (answer,) = written(PATIENTS, RISK).query("risk(X)", why=True)
    (proof,) = answer.proofs
    assert "14.50 is at least 0.5" in str(proof) and "0.3*14.50 + 0.5*(-2) (= 3.35) is at least 1.2" in str(proof)
    assert "(= 3.35) >= 1.2" in proof.rules[0].evidence[0].groundings[0]


def test_a_miss_shows_the_total_that_falls_short():
    (result,) = written(PATIENTS, RISK).query_all(["risk(bo)"], why=True)
    assert "it needs that 0.3*1 + 0.5*0.5 (= 0.55) is at least 1.2" in repr(result.failure)


def test_a_shown_rule_can_be_scored_again():
    program = written([*PATIENTS, ("risk", "ann")], RISK)
    shown = "risk(X) :- radius(X, A), texture(X, B), A >= 0.5, 0.3*A + 0.5*B >= 1.2."
    assert [(rule.rule, rule.support) for rule in program.show("risk")] == [(shown, 1)]
    assert (program.score_rule(shown).rule, program.score_rule(shown).precision) == (shown, 1)


def test_a_goal_may_hold_a_sum():
    answers = written(PATIENTS, RISK).query("radius(X, A), texture(X, B), A - 0.5 =:= B")
    assert [answer.bindings["X"] for answer in answers] == ["bo"]


def test_a_test_may_read_what_only_helpers_bind():
    program = written(PATIENTS, "size(A) :- radius(_,A).\nfar(A,B) :- size(A), size(B), A + 10 < B.")
    (result,) = program.query_all(["far(A,B)"], why=True)
    assert [answer.args for answer in result.answers] == [("1", "14.50")] and not result.note


def test_arithmetic_makes_no_number():
    with pytest.raises(KanlpError, match="line 1: B has no value yet, and arithmetic only tests"):
        written(PATIENTS, "more(B) :- radius(_,A), B is A + 1.")


def test_only_a_harmless_ground_term_stands_bare():
    bare = ["single_alk(1)", "bond(n,group(ch3,2.5))"]
    assert list(map(spell, bare)) == bare
    for name in [
        "f(X)",
        "f(_)",
        "f()",
        "f(a, b)",
        "f(007)",
        "max(1,2)",
        "f(a)(b)",
        "f(a),g(b)",
        "f(a)). g((b)",
        "1(a)",
    ]:
        assert spell(name) == f"'{name}'"
