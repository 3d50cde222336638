import json
from collections import Counter

import pytest

import kanlp
from kanlp import KanlpError
from tests import worlds


def test_a_typed_rule_is_counted_exactly(clinic, clinic_facts):
    binds, involves, treats = clinic_facts.values()
    ways = Counter((drug, illness) for drug, gene in binds for illness, other in involves if gene == other)
    cases = {
        "treats(D, I) :- binds(D, G), involves(I, G)": set(ways),
        "0.5::treats(X, Y) :- at_least(2, (binds(X, G), P2293(Y, G))).": {pair for pair, n in ways.items() if n >= 2},
        "treats(X, Crohn's disease) :- binds(X, _)": {(drug, "i0") for drug, _ in binds},
        "treats(X, Y) :- binds(X, G), involves(Y, G), \\+binds(X, g7)": {p for p in ways if (p[0], "g7") not in binds},
    }
    for text, fits in cases.items():
        rated = clinic.score_rule(text)
        assert (rated.fits, rated.support) == (len(fits), len(fits & treats)), text


def test_what_show_prints_can_be_rated_again(noisy):
    for shown in noisy.show():
        rated = noisy.score_rule(f"{shown.rule}  % e.g. anything")
        assert (rated.support, rated.fits) == (shown.support, shown.fits), shown.rule


def test_verdicts(clinic):
    assert "in the program, on line" in clinic.score_rule(clinic.show()[0].rule).verdict
    assert "The support filter would drop it" in clinic.score_rule("treats(X, Y) :- binds(X, Y)").verdict


def test_a_rule_is_rated_though_no_example_is_positive():
    program = kanlp.learn([("a", "r", "b")], examples=[("p(a)", False), ("p(b)", False)])
    assert program.score_rule("p(X) :- r(X, _)").verdict.startswith("No example is positive. The support filter")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("treats(X, Y)", "needs ':-'"),
        ("treats(X, Y) :- binds(X, G)", "Y is in the head"),
        ("treats(X, Y) :- bind(X, Y)", "Did you mean 'binds'"),
        ("treats(X, Y) :- binds(X, Y), \\+binds(Z, Y)", "Z is only tested"),
        ("treats(X, Y) :- binds(X, G), at_least(2, involves(Y, G))", "shares only the head's variables"),
    ],
)
def test_mistakes_in_a_rule(clinic, text, message):
    with pytest.raises(KanlpError, match=message):
        clinic.score_rule(text)


def test_a_rule_under_the_soundness_bar_is_listed_with_its_filter(clinic_facts, cli, tmp_path):
    kanlp.learn(worlds.atoms(**clinic_facts), "treats", soundness=0.95).save(tmp_path / "m")
    dropped = {
        rule["rule"]: rule for rule in map(json.loads, cli("show", "m", "--dropped", "--json").stdout.splitlines())
    }
    planted = dropped["treats(X, Y) :- binds(X, A), P2293(Y, A)."]
    assert planted["verdict"] == "Dropped by the soundness filter: its precision is below 0.95."
    assert planted["precision"] == pytest.approx(0.8, abs=0.05)
    assert dropped.keys().isdisjoint(rule.rule for rule in kanlp.load("m").show())


def test_dropped_rules_are_not_in_the_program(noisy):
    dropped = noisy.dropped()
    assert {rule.verdict.split()[3] for rule in dropped} >= {"weighing", "soundness", "duplicate"}
    assert {rule.rule for rule in dropped}.isdisjoint(rule.rule for rule in noisy.show())


@pytest.mark.parametrize(
    ("rule", "english"),
    [
        ("bornIn(X, Y) :- lives_in(X, Y), rich(X)", "X is born in Y if X lives in Y and X is rich."),
        (
            "\\+rich(X) :- fewer_than(2, owns(X, _))",
            "It is less likely that X is rich if there are fewer than 2 cases where X owns something.",
        ),
        (
            "owns(X, b) :- genre(X, A), \\+rich(A)",
            "X owns b if X has a genre link to A and it is not known that A is rich.",
        ),
        ("owns(X, Y) :- owns(Y, X), X \\= Y", "X owns Y if Y owns X (X is not Y)."),
    ],
)
def test_english(rule, english):
    facts = [kanlp.Atom("rich", ("a",)), *(("a", name, "b") for name in ("bornIn", "lives_in", "owns", "genre"))]
    assert kanlp.learn(facts).score_rule(rule).english == english


def test_plain_output(clinic, cli, tmp_path):
    clinic.save(tmp_path / "m")
    assert cli("show", "m", "--plain").stdout.startswith("X treats Y if X binds A and Y involves A.\n    It gives a")
