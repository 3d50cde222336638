import random

import pytest

import kanlp
from kanlp import Atom, KanlpError
from tests.worlds import atoms, compose, edges, family, inverse, names, thinned


@pytest.fixture(scope="module")
def kin():
    kin = family(0)
    parent = kin["mother"] | kin["father"]
    sibling = {(a, b) for a, b in compose(inverse(parent), parent) if a != b}
    return kin | {"parent": parent, "sibling": sibling, "grandparent": compose(parent, parent)}


@pytest.fixture(scope="module")
def graph():
    rng, people = random.Random(0), names("n", 700)
    return {name: edges(rng, people, people, 900) for name in "abcde"}


def pick(relations, *wanted):
    return {name: relations[name] for name in wanted}


def texts(program):
    return [rule.rule for rule in program.show()]


def test_complete_facts_give_a_crisp_recursive_program(kin):
    parent = kin["parent"]
    ancestor = parent | compose(parent, parent) | compose(parent, parent, parent)
    program = kanlp.learn(atoms(parent=parent, ancestor=ancestor), "ancestor")
    assert program.summary.crisp and "::" not in program.text and "known_" not in program.text
    assert len(program.show()) == 2
    line = [(f"new{i}", "parent", f"new{i + 1}") for i in range(9)]
    (answer,) = program.with_facts(line).query("ancestor(new0, new9)", why=True)
    assert answer.probability == 1
    assert all(f"new{i} has a parent link to new{i + 1}" in str(answer) for i in range(9))


def test_a_unary_condition_on_a_middle_variable(kin):
    paternal = compose(kin["parent"], kin["father"])
    program = kanlp.learn(atoms(**pick(kin, "parent", "male", "female"), paternal=paternal), "paternal")
    assert texts(program) == ["paternal(X, Y) :- parent(X, A), parent(A, Y), male(A)."]


def test_a_crisp_rule_binds_both_arguments():
    shops, items = names("s", 3), names("i", 3)
    sells = {(shop, item) for shop in shops for item in items}
    program = kanlp.learn(atoms(sells=sells, shop=shops), "sells")
    assert {answer.args for answer in program.query("sells(X, Y)", top=0)} == sells
    assert "sells(s0,i0)." in program.export()


def test_a_rule_from_other_facts_beats_one_that_only_mirrors_the_target(kin):
    program = kanlp.learn(atoms(**pick(kin, "parent", "mother", "sibling")), "sibling")
    assert texts(program) == ["sibling(X, Y) :- parent(A, X), parent(A, Y), X \\= Y."]


def test_a_rule_of_two_facts_is_found():
    facts = atoms(parent={("a", "b"), ("b", "c"), ("b", "d")}, grandparent={("a", "c"), ("a", "d")})
    assert "grandparent(X, Y) :- parent(X, A), parent(A, Y)." in texts(kanlp.learn(facts))


def test_a_missing_parent_is_not_just_anyone(kin):
    program = kanlp.learn(atoms(parent=kin["parent"]), "parent").with_facts([("f0", "parent", "only_child")])
    assert sum(answer.probability for answer in program.query("parent(X, only_child)", top=0, new=True)) < 3


def test_held_out_facts_do_not_count_against_a_set_soundness(kin):
    program = kanlp.learn(atoms(**pick(kin, "parent", "grandparent")), "grandparent", soundness=1)
    assert program.summary.held_out.program["both"].mrr == 1


def test_a_denied_condition():
    birds, penguins = names("b", 60), names("b", 12)
    facts = atoms(animal=birds + names("m", 40), bird=birds, penguin=penguins, flies=set(birds) - set(penguins))
    assert texts(kanlp.learn(facts, "flies")) == ["flies(X) :- bird(X), \\+penguin(X)."]


def test_a_unary_target(kin):
    target = {a for a, b in kin["parent"] if b in kin["female"]}
    program = kanlp.learn(atoms(**pick(kin, "parent", "male", "female"), has_daughter=target), "has_daughter")
    assert texts(program) == ["has_daughter(X) :- parent(X, A), female(A)."]


def test_missing_facts_are_predicted_also_for_new_entities(kin):
    seen = thinned(random.Random(0), kin["grandparent"], 0.85)
    program = kanlp.learn(atoms(**pick(kin, "mother", "father"), grandparent=seen), "grandparent")
    assert {a.args for a in program.query("grandparent(X, Y)", top=0, new=True) if a.probability > 0.5} == kin[
        "grandparent"
    ] - seen
    (answer,) = program.with_facts([("x", "mother", "y"), ("y", "father", "z")]).query("grandparent(x, z)")
    assert answer.probability == pytest.approx(0.85, abs=0.1)


def test_planted_probabilities_are_recovered(graph):
    rng = random.Random(1)
    target = thinned(rng, compose(graph["a"], graph["b"]), 0.7) | thinned(rng, inverse(graph["c"]), 0.4)
    chain, single = kanlp.learn(atoms(**graph, t=target), "t").show()[:2]
    assert chain.rule.startswith("t(X, Y) :- a(X, A), b(A, Y)") and single.rule == "t(X, Y) :- c(Y, X)."
    assert (chain.probability, single.probability) == pytest.approx((0.7, 0.4), abs=0.05)


def test_a_chain_of_five(graph):
    target = thinned(random.Random(1), compose(graph["a"], inverse(graph["b"]), *(graph[n] for n in "cde")), 0.8)
    best = kanlp.learn(atoms(**graph, t=target), "t").show()[0]
    assert best.rule.startswith("t(X, Y) :- a(X, A), b(B, A), c(B, C), d(C, D), e(D, Y)")


def test_an_exception(graph):
    rng = random.Random(1)
    chain = compose(graph["a"], graph["b"])
    blocked = thinned(rng, chain, 0.3)
    facts = atoms(**graph, blocked=blocked, t=thinned(rng, chain - blocked, 0.9))
    exception = next(rule for rule in kanlp.learn(facts, "t").show() if rule.exception)
    assert (exception.rule, exception.origin) == ("\\+t(X, Y) :- blocked(X, Y).", "exception")
    assert exception.probability > 0.95
    assert not any(rule.exception for rule in kanlp.learn(facts, "t", exceptions=False).show())


def test_a_rule_with_constants():
    rng, people = random.Random(0), names("p", 300)
    born = {(person, rng.choice(["paris", "rome", "oslo"])) for person in people}
    speaks = thinned(rng, {(p, "french") for p, city in born if city == "paris"}, 0.8) | edges(
        rng, people, names("l", 9), 60
    )
    program = kanlp.learn(atoms(born=born, speaks=speaks), "speaks")
    assert (texts(program)[0], program.show()[0].origin) == ("speaks(X, french) :- born(X, paris).", "constant")
    assert "french" not in "".join(texts(kanlp.learn(atoms(born=born, speaks=speaks), "speaks", constants=False)))


def test_noise_gives_no_confident_answer(graph):
    program = kanlp.learn(atoms(**graph), "a")
    assert program.query("a(X, Y)", top=1, new=True)[0].probability < 0.3


def test_the_soundness_filter_spares_only_exceptions(noisy, noisy_facts):
    assert min(rule.precision for rule in noisy.show()) < 0.3
    strict = kanlp.learn(atoms(**noisy_facts), soundness=0.6, penalty=0.6).show()
    assert strict and all(rule.precision >= 0.6 for rule in strict if not rule.exception)


def test_one_seed_gives_one_program_whatever_the_jobs_and_the_order(noisy_facts):
    facts = atoms(**noisy_facts)
    programs = [kanlp.learn(given, jobs=jobs, seed=3) for given, jobs in ((facts, 1), (facts[::-1], 2), (facts, 9))]
    assert len({program.text for program in programs}) == 1
    assert len({str(program.summary) for program in programs}) == 1


def test_held_out_facts_return_and_validation_facts_never_enter(noisy_facts):
    facts = atoms(**noisy_facts)
    own = kanlp.learn(facts, "likes")
    assert own.summary.held_out.facts >= 5
    assert {a.args for a in own.query("likes(X, Y)", top=0) if a.probability == 1} == noisy_facts["likes"]

    valid = [fact for fact in facts if fact.name == "likes"][::5]
    train = [fact for fact in facts if fact not in valid]
    guided = kanlp.learn(train, "likes", valid=[*valid, Atom("likes", ("p0", "stranger"))], penalty=1)
    assert guided.summary.held_out.facts == len(valid) + 1
    assert guided.export() == kanlp.learn(train, "likes", valid=valid[:1], penalty=1).export()
    assert "stranger" not in guided.export()


def test_no_time_gives_a_whole_program_that_says_so(noisy_facts, tmp_path):
    kanlp.learn(atoms(**noisy_facts), time=0.001).save(tmp_path / "m")
    program = kanlp.load(tmp_path / "m")
    assert "Time ran out" in str(program.summary)
    assert {answer.args for answer in program.query("likes(X, Y)", top=0)} >= noisy_facts["likes"]


@pytest.mark.parametrize(
    "facts",
    [
        [("a", "r", "b")],
        [("a", "r", "a"), ("b", "r", "b"), ("c", "r", "c")],
        [Atom("p", ("a",)), Atom("p", ("b",))],
        [Atom("p", ("a",)), Atom("wide", ("a", "b", "c")), Atom("flag", ())],
        [(a, "r", b) for a in "abcdefgh" for b in "abcdefgh"],
        [("a", "r", "b"), ("b", "r", "c"), Atom("p", ("a",)), Atom("p", ("d",))],
    ],
)
@pytest.mark.parametrize("proposals", [True, False])
def test_degenerate_facts_are_kept(facts, proposals, tmp_path):
    kanlp.learn(facts, proposals=proposals).save(tmp_path / "m")
    program = kanlp.load(tmp_path / "m")
    for fact in facts:
        name, args = fact if isinstance(fact, Atom) else (fact[1], fact[::2])
        assert [a.probability for a in program.query(f"{name}({','.join(args)})" if args else name)] == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": "like"}, "no predicate 'like' to learn. Did you mean 'likes'"),
        ({"soundness": 2}, "soundness must be a number from 0 to 1, not 2"),
        ({"jobs": 0}, "jobs must be a whole number of at least 1"),
        ({"time": float("nan")}, "time must be a number"),
        ({"valid": [("p0", "like", "p1")]}, "validation facts are of no use"),
        ({"examples": []}, "There are no examples"),
        ({"sed": 1}, "no setting 'sed'. Did you mean 'seed'"),
        ({"valid": [Atom("likes", ("p0",))]}, "'likes' takes 2 arguments, not 1"),
    ],
)
def test_bad_arguments_are_named(noisy_facts, arguments, message):
    with pytest.raises(KanlpError, match=message):
        kanlp.learn(atoms(**noisy_facts), **arguments)


def test_a_public_graph_is_learned_well(graphs):
    folder = graphs / "umls"
    program = kanlp.learn(folder / "train.txt")
    assert program.evaluate(folder / "valid.txt", [folder / "test.txt"]).program["both"].mrr > 0.94


def test_hetionet_gets_a_short_program_that_ranks_well(graphs):
    program = kanlp.learn(graphs / "hetionet" / "train.txt", "treats")
    ranked = program.evaluate(graphs / "hetionet" / "valid.txt")
    assert len(program.show()) <= 50
    assert ranked.program["both"].mrr > 1.8 * ranked.popularity["both"].mrr
