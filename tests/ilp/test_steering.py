"""Priors, background definitions, bars and a limit on size."""

import random

import pytest

import kanlp
from kanlp import KanlpError
from kanlp.ilp.assemble import assemble
from kanlp.ilp.clock import Clock
from kanlp.ilp.findings import Finding
from kanlp.ilp.inputs import steered
from kanlp.ilp.prior import read_prior
from kanlp.ilp.search import Outcome, search
from kanlp.ilp.settings import Settings
from kanlp.logic.parser import parse_program
from tests import oracles, worlds

CHAIN = "treats(X,Y) :- binds(X,G), 'P2293'(Y,G)."
ANCESTOR = "ancestor(X,Y) :- parent(X,Y).\nancestor(X,Y) :- parent(X,Z), ancestor(Z,Y).\n"


def learn(facts, *targets, **options):
    return kanlp.learn(worlds.atoms(**facts), targets, jobs=1, **options)


def answers(program, goal):
    return {answer.args: answer.probability for answer in program.query(goal, top=0)}


def agrees_with_problog(program, goal):
    ours = answers(program, goal)
    theirs = {args: p for (_, args), p in oracles.problog(program.export(queries=[goal])).items()}
    return bool(ours) and ours == pytest.approx(theirs)


def said(program):
    return sorted((rule.rule, rule.probability) for rule in program.show())


@pytest.fixture(scope="module")
def kin():
    """Heirs are the descendants of a person, at any depth, if they are male."""
    family = worlds.family(0, couples=4, generations=5)
    parent = ancestor = family["mother"] | family["father"]
    for _ in range(4):
        ancestor = ancestor | worlds.compose(parent, ancestor)
    heir = {(a, b) for a, b in ancestor if b in family["male"]}
    return {"parent": parent, "male": family["male"], "heir": heir}, ancestor


def test_a_weighted_prior_is_kept_scored_and_not_repeated(clinic_facts):
    program = learn(clinic_facts, "treats", prior="0.3::" + CHAIN)
    given, *learned = program.show()
    fits = worlds.compose(clinic_facts["binds"], worlds.inverse(clinic_facts["P2293"]))
    assert (given.origin, given.probability, given.fits) == ("prior", 0.3, len(fits))
    assert given.support == len(clinic_facts["treats"])
    assert not any(rule.support == given.support and rule.fits == given.fits for rule in learned if not rule.exception)
    assert program.summary.given == 1


def test_a_typed_rule_means_what_it_does_in_problog():
    facts = {"a": {("x", "m"), ("x", "n")}, "b": {("m", "y"), ("n", "y")}, "t": {("m", "n")}}
    assert answers(learn(facts, "t", prior="0.5::t(X,Y) :- a(X,Z), b(Z,Y)."), "t(x, y)") == {("x", "y"): 0.75}


def test_the_other_rules_are_weighed_around_the_prior():
    rng, people = random.Random(0), worlds.names("p", 60)
    wide = worlds.edges(rng, people, people, 900)
    facts = {"wide": wide, "narrow": worlds.thinned(rng, wide, 0.5)}
    facts["t"] = worlds.thinned(rng, facts["narrow"], 0.8) | worlds.thinned(rng, wide - facts["narrow"], 0.5)
    options = {"exceptions": False, "popularity": False, "max_length": 1, "matrix": False, "penalty": 0.5}
    rules = learn(facts, "t", prior="0.5::t(X,Y) :- wide(X,Y).", **options).show()
    # 0.8 = 1 - (1 - 0.5) * (1 - 0.6)
    assert {r.rule: r.probability for r in rules} == pytest.approx(
        {"t(X, Y) :- wide(X, Y).": 0.5, "t(X, Y) :- narrow(X, Y).": 0.6}, abs=0.08
    )


def test_no_learned_exception_lowers_a_certain_rule(noisy_facts):
    program = learn(noisy_facts, "likes", prior="likes(X,Y) :- avoids(X,Y), lives(X,c0).", penalty=0.6)
    concluded = {(x, y) for x, y in noisy_facts["avoids"] if (x, "c0") in noisy_facts["lives"]}
    found = answers(program, "likes(X, Y)")
    assert program.summary.exceptions and concluded - noisy_facts["likes"]
    assert all(found[pair] == 1 for pair in concluded)
    assert agrees_with_problog(program, f"likes({min(concluded)[0]}, Y)")


def test_a_model_as_prior_grows_no_duplicates(noisy, noisy_facts, tmp_path):
    noisy.save(tmp_path / "first")
    second = learn(noisy_facts, prior=tmp_path / "first", penalty=0.6)
    assert sorted((r.rule, r.probability) for r in second.show() if r.origin == "prior") == said(noisy)
    third = learn(noisy_facts, prior=second.text, penalty=0.6)
    texts = [rule.rule for rule in third.show()]
    assert len(set(texts)) == len(texts) <= 1.2 * len(noisy.show())
    assert third.words() == noisy.words()


def test_rules_for_other_predicates_are_carried_over(noisy, noisy_facts):
    program = learn(noisy_facts, "rich", prior=noisy.text, penalty=0.6)
    assert answers(program, "likes(X, Y)") == pytest.approx(answers(noisy, "likes(X, Y)"))


def test_a_crisp_cover_completes_the_prior(kin):
    facts = {"parent": kin[0]["parent"], "ancestor": kin[1]}
    program = learn(facts, "ancestor", prior=ANCESTOR.splitlines()[1])
    assert program.summary.crisp
    assert [(r.origin == "prior", r.rule) for r in program.show()] == [
        (True, "ancestor(X, Y) :- parent(X, A), ancestor(A, Y)."),
        (False, "ancestor(X, Y) :- parent(X, Y)."),
    ]
    assert said(learn(facts, "ancestor", prior=program.text)) == said(program)


@pytest.mark.parametrize("share", [1, 0.8])
def test_learned_rules_read_definitions(kin, share, tmp_path):
    facts = kin[0] | {"heir": worlds.thinned(random.Random(0), kin[0]["heir"], share)}
    learn(facts, "heir", prior=ANCESTOR).save(tmp_path / "m")
    program = kanlp.load(tmp_path / "m")
    assert program.summary.crisp == (share == 1)
    assert "ancestor(X, Y)" in program.show("heir")[0].rule
    assert [rule.origin for rule in program.show("ancestor")] == ["background"] * 2
    assert answers(program, "ancestor(X, Y)").keys() == kin[1]
    more = program.with_facts(worlds.atoms(parent={("u", "v"), ("v", "w")}, male={"w"}))
    assert answers(more, "heir(u, w)")["u", "w"] > 0.5
    assert agrees_with_problog(more, "heir(u, Y)")
    assert len(learn(facts, "heir", prior=tmp_path / "m").show("ancestor")) == 2


def test_a_target_is_not_explained_by_what_is_derived_from_it(kin):
    program = learn(kin[0], "parent", prior="child(X,Y) :- parent(Y,X).")
    assert not any("child" in rule.rule for rule in program.show("parent"))
    assert answers(program, "child(X, Y)").keys() == worlds.inverse(kin[0]["parent"])


def test_uncertain_definitions_stay_out_of_bodies(noisy_facts, caplog):
    text = "".join(f"0.8::smokes({name}).\n" for name in noisy_facts["rich"])
    text += "coughs(X) :- smokes(X).\nlength(X,Y) :- knows(X,Y).\n0.4::rich(c0).\n"
    facts = worlds.store(**noisy_facts)
    inputs = steered(facts, [("rich", 1)], definitions=parse_program(text, "bk.pl"))
    program = kanlp.Program(assemble(inputs, search(inputs, Settings(jobs=1), Clock(), lambda *_: None), Settings()))
    assert "'coughs', 'smokes'" in caplog.text
    assert not any("smokes" in rule.rule or "coughs" in rule.rule for rule in program.show("rich"))
    assert program.show("rich")[0].origin == "background"
    assert answers(program, "coughs(X)") == pytest.approx({(name,): 0.8 for name in noisy_facts["rich"]})
    assert answers(program, "length(X, Y)").keys() == noisy_facts["knows"]
    assert agrees_with_problog(program, "smokes(X)") and agrees_with_problog(program, "rich(X)")


def test_findings_need_no_facts_of_their_own(tmp_path):
    text = """reach(X,Y) :- edge(X,Y).
        reach(X,Y) :- edge(X,Z), reach(Z,Y).
        0.9::via(X,Y,Z) :- reach(X,Y), reach(Y,Z).
        0.5::\\+via(X,Y,Z) :- edge(X,Z)."""
    targets = [("reach", 2), ("via", 3)]
    rules = read_prior(text, {"edge": 2}, targets, [], None).rules
    inputs = steered(worlds.store(edge=[("a", "b"), ("b", "c"), ("c", "d"), ("a", "c")]), targets)
    findings = {predicate: [Finding(rule, "chain", None) for rule in own] for predicate, own in rules.items()}
    kanlp.Program(assemble(inputs, Outcome(findings, crisp=False), Settings())).save(tmp_path / "m")
    program = kanlp.load(tmp_path / "m")
    assert answers(program, "via(a, b, Z)") == pytest.approx({("a", "b", "c"): 0.45, ("a", "b", "d"): 0.9})
    assert agrees_with_problog(program, "via(X, Y, Z)")


@pytest.mark.parametrize(
    ("clause", "message"),
    [
        ("likes(X,Y) :- knows(X,Z).", "Y is in the head"),
        ("likes(X,Y) :- knowz(X,Y).", "Did you mean 'knows'"),
        ("0.5::likes(X,Y) :- knows(X).", "takes 2 arguments"),
        ("likes(X) :- rich(X).", "takes 2 arguments"),
        ("odd(X) :- rich(X), \\+odd(X).", "its own absence"),
        ("rich(X) :- lives(X,c00).", "unknown constant"),
        (":- use_module(x).", "directives"),
    ],
)
def test_a_faulty_prior_is_refused_with_its_line(noisy_facts, tmp_path, clause, message):
    (tmp_path / "rules.pl").write_text(f"% mine\n{clause}\n")
    with pytest.raises(KanlpError, match=f"rules.pl, line 2: .*{message}"):
        learn(noisy_facts, prior=tmp_path / "rules.pl")


@pytest.mark.parametrize("bar", [["knows"], ["likes", "rich"], ["knows", "lives", "avoids", "likes", "speaks", "rich"]])
def test_nothing_reads_a_barred_predicate(noisy_facts, bar):
    program = learn(noisy_facts, bar=bar, prior="met(X,Y) :- knows(Y,X).", penalty=0.6)
    clauses = [c for c in parse_program(program.text, "") if c.head.name != "met" and not c.exception]
    read = {x.name for c in clauses for x in c.body if hasattr(x, "name") and x.name != f"known_{c.head.name}"}
    assert read.isdisjoint({f"known_{name}" for name in bar} | ({"met"} if "knows" in bar else set()))
    assert not any(f"{name}(" in rule.rule.partition(":-")[2] for rule in program.show("likes") for name in bar)
    assert program.summary.rules or len(bar) == len(noisy_facts)


def test_an_unknown_bar_gets_a_near_match(noisy_facts):
    with pytest.raises(KanlpError, match=r"'knws' to bar\. Did you mean 'knows'"):
        learn(noisy_facts, bar="knws")


def test_max_rules_keeps_the_rules_that_explain_most():
    rng, people = random.Random(0), worlds.names("p", 80)
    facts = {name: worlds.edges(rng, people, people, size) for name, size in {"a": 400, "b": 200, "c": 60}.items()}
    facts["t"] = worlds.thinned(rng, facts["a"] | facts["b"] | facts["c"], 0.9)
    for most in (1, 2, 3):
        rules = learn(facts, "t", max_rules=most, max_length=2).show()
        assert [rule.rule for rule in rules] == [f"t(X, Y) :- {name}(X, Y)." for name in "abc"[:most]]
    rules = learn(facts, "t", max_rules=2, max_length=2, prior="t(X,Y) :- c(X,Y).").show()
    assert [rule.rule for rule in rules] == ["t(X, Y) :- c(X, Y).", "t(X, Y) :- a(X, Y)."]
    with pytest.raises(KanlpError, match="2 rules are given"):
        learn(facts, "t", max_rules=1, prior="t(X,Y) :- c(X,Y). t(X,Y) :- b(X,Y).")


def test_max_rules_holds_over_all_targets_and_for_crisp_covers(noisy, noisy_facts, kin):
    assert len(learn(noisy_facts, max_rules=5, penalty=0.6).show()) == 5 < len(noisy.show())
    facts = {"parent": kin[0]["parent"], "ancestor": kin[1]}
    assert learn(facts, "ancestor", max_rules=2).summary.crisp
    assert len(learn(facts, "ancestor", max_rules=1).show()) == 1


def test_the_command_takes_all_three(cli, examples, tmp_path):
    (tmp_path / "mine.pl").write_text("0.9::grandparent(X,Y) :- mother(X,Z), father(Z,Y).\n")
    options = "--target", "grandparent", "--prior", "mine.pl", "--bar", "father", "--max-rules", 2
    assert "1 given clause" in cli("learn", examples / "family.pl", *options, "-o", "m").stdout
    given, learned = kanlp.load(tmp_path / "m").show()
    assert given.origin == "prior" and "father" not in learned.rule
