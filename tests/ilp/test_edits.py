"""rules.pl is the model."""

import re

import pytest

import kanlp
from kanlp import KanlpError
from tests import oracles, worlds

GOAL = "predisposes_to(tp53_r273h, sarcoma)"
COUNTING = "size(N) :- findall(Z, r('D::3',Z), L), sort(L,S), length(S,N)."


def edited(model, change):
    rules = model / "rules.pl"
    rules.write_text(change(rules.read_text()))
    return kanlp.load(model)


def test_a_changed_probability_changes_the_answer_and_keeps_the_origin(model, mutations):
    program = edited(model, lambda text: re.sub(r"\n[\d.]+::", "\n\n0.25::", text))
    assert program.query(GOAL)[0].probability == pytest.approx(0.25)
    (before,), (after,) = mutations.show(), program.show()
    assert (after.probability, after.origin, after.support, after.line) == (0.25, "chain", 43, before.line + 1)


def test_a_changed_helper_is_scored_afresh(model):
    program = edited(model, lambda text: text.replace("risk_of(A,Y).", "risk_of(A,Y), Y \\= sarcoma."))
    (rule,) = program.show()
    assert (rule.origin, rule.support, rule.precision) == ("edited", 41, 41 / 45)
    assert not program.query(GOAL)


def test_new_clauses_facts_and_predicates(model):
    program = edited(
        model,
        lambda text: (
            text
            + "known_disrupts(tp53_g245s, 'tp53_protein').\n"
            + "0.5::\\+predisposes_to(X, sarcoma) :- disrupts(X, _), \\+known_predisposes_to(X, sarcoma).\n"
            + "alike(X, Y) :- disrupts(X, P), disrupts(Y, P), X \\= Y.\n"
        ),
    )
    rule, exception = program.show("predisposes_to")
    assert rule.precision == 43 / 50
    assert (exception.origin, exception.support) == ("edited", 26)
    assert [a.probability for a in program.query("predisposes_to(tp53_g245s, X)")] == pytest.approx(
        [rule.probability, rule.probability / 2]
    )
    assert len(program.query("alike(tp53_g245s, X)")) == 3
    assert len(oracles.problog(program.export(queries=["alike(tp53_g245s, X)"]))) == 3


def test_recomputed_scores_are_the_learners(noisy):
    """Every clause is scored again once a fact is added, here one that no rule can use."""
    again = noisy.with_text(noisy.text + "idle(nothing).\n").show()
    assert {rule.origin for rule in again} >= {"chain", "exception", "popularity"}
    assert [(r.rule, r.origin, r.support, r.precision) for r in again] == [
        (r.rule, r.origin, r.support, r.precision) for r in noisy.show()
    ]


@pytest.mark.parametrize(("weight", "probability"), [("", 1), ("0.5::", 0.5)])
def test_a_clause_that_only_problog_runs_is_shown_whole(weight, probability):
    program = worlds.written([("r", "D::3", "b")], f"{weight}{COUNTING}")
    assert [(rule.rule, rule.probability) for rule in program.show("size")] == [(COUNTING, probability)]


def test_rules_saved_by_notepad_still_read(model, mutations):
    rules = model / "rules.pl"
    rules.write_bytes(rules.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert kanlp.load(model).query(GOAL) == mutations.query(GOAL)


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("0.5::predisposes_to(X,Y) :- disrupt(X,Y).", "unknown predicate 'disrupt'. Did you mean 'disrupts'"),
        ("0.5::predisposes_to(X,Y) :- disrupts(X,Y,Y).", "'disrupts' takes 2 arguments, not 3"),
        ("0.5::predisposes_to(X) :- disrupts(X,_).", "'predisposes_to' takes 2 arguments, not 1"),
        ("0.5::predisposes_to(X,sarcoma) :- disrupts(X,tp35_protein).", "unknown constant 'tp35_protein'. Did you"),
        ("0.5::predisposes_to(X,Y) :- disrupts(X,_).", "Y is in the head"),
        ("0.5::predisposes_to(X,Y) :- X \\= Y, disrupts(X,Y).", "X is tested before it has a value"),
        ("0.5::predisposes_to(X,Y) :- \\+disrupts(X,Y), disrupts(Y,X).", "X is tested before it has a value"),
        ("0.5::\\+predispose_to(X,Y) :- disrupts(X,Y).", "unknown predicate 'predispose_to'"),
        ("1.5::predisposes_to(X,Y) :- disrupts(X,Y).", "1.5"),
        ("0.5::predisposes_to(X,Y) :- disrupts(X,Y)", "full stop"),
        ("odd(X) :- disrupts(X,_), \\+odd(X).", "depends on its own absence"),
        ("p(X) :- disrupts(X,_), use_module('evil.py').", "built-in"),
        (":- use_module('evil.py').", "directive"),
        ("length(X,Y) :- disrupts(X,Y).", "belongs to ProbLog"),
        ("disrupts_n(a,b). 0.1::\\+disrupts(X,Y) :- known_disrupts(Y,X).", "exceptions of 'disrupts'"),
        ("disrupts(a,b).", "as 'known_disrupts'"),
        ("p(X) :- disrupts(X,Y), Y > sarcoma.", "number"),
    ],
)
def test_a_broken_edit_is_named_with_its_line(model, mutations, clause, message):
    line = mutations.text.count("\n") + 1
    with pytest.raises(KanlpError, match=rf"rules\.pl, line {line}: .*{message}"):
        edited(model, lambda text: text + clause)


def test_a_fact_is_no_evidence_for_itself_through_a_helper():
    pairs = [(f"a{i}", f"b{i}") for i in range(9)]
    facts = [(x, "p", y) for x, y in pairs[:6]] + [(x, "q", y) for x, y in pairs[4:]]
    empty = kanlp.learn(facts, proposals=False, matrix=False)
    added = "link(X,Y) :- p_or_q(X,Y). p_or_q(X,Y) :- known_p(X,Y). p_or_q(X,Y) :- q(X,Y). 0.5::p(X,Y) :- link(X,Y)."
    (rule,) = empty.with_text(empty.text + added).show("p")
    assert (rule.support, rule.precision) == (2, 2 / 5)
