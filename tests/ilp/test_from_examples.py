"""Programs that were learned from examples and tables, against their true concepts, ProbLog and SWI-Prolog."""

import csv
import json
import random
from itertools import pairwise, permutations, product
from pathlib import Path

import pytest

import kanlp
from kanlp import Atom
from tests import oracles


def closure(rng, tag):
    nodes = [f"{tag}{i}" for i in range(8)]
    facts = [Atom("edge", pair) for part in (nodes[:5], nodes[5:]) for pair in pairwise(part)]
    return facts, {(nodes[i], nodes[j]): i < j and (i < 5) == (j < 5) for i, j in product(range(8), repeat=2)}


def ternary(rng, tag):
    nodes = [f"{tag}{i}" for i in range(7)]
    edges = set(rng.sample(list(permutations(nodes, 2)), 12))
    labels = {(x, y, z): (x, y) in edges and (y, z) in edges for x, y, z in product(nodes, repeat=3)}
    return [Atom("edge", pair) for pair in sorted(edges)], labels


def things(count, draw):
    """Worlds of unrelated things. `draw` gives the facts of one, less its name, and its label."""

    def world(rng, tag):
        drawn = {f"{tag}{i}": draw(rng) for i in range(count)}
        facts = [Atom(p, (name, *map(str, rest))) for name, (own, _) in drawn.items() for p, *rest in own]
        return facts, {(name,): label for name, (_, label) in drawn.items()}

    return world


def denial(rng):
    bird, grounded = rng.random() < 0.7, rng.random() < 0.4
    return [("animal",), *[("bird",)] * bird, *[("grounded",)] * grounded], bird and not grounded


def only_denial(rng):
    broken = rng.random() < 0.5
    return [("colour", rng.choice("abc")), *[("broken",)] * broken], not broken


def compound(rng):
    group = rng.choice(["alk(1)", "alk(2)", "bond(n,group(ch3,2))"])
    return [("group", group)], group == "alk(1)"


def threshold(rng):
    heat = rng.randint(-20, 20) / 2
    return [("heat", heat), ("size", rng.randint(1, 9))], heat > -2


def linear(rng):
    a, b = rng.randint(0, 100) / 10, rng.randint(0, 100) / 10
    return ([("a", a), ("b", b)], a + 2 * b > 15) if abs(a + 2 * b - 15) > 1.5 else linear(rng)


def count(rng):
    parts = rng.sample(range(40), rng.randint(1, 7))
    return [("part", f"p{part}") for part in parts], len(parts) >= 4


def graded(rng):
    signs = [(sign,) for sign in ("cough", "fever", "rash") if rng.random() < 0.5]
    return [("person",), *signs], rng.random() < (0.03, 0.3, 0.7, 0.97)[len(signs)]


#: A world, whether its program is crisp, and the least accuracy in another world of its kind.
WORLDS = {
    "recursion": (closure, True, 1),
    "ternary": (ternary, True, 1),
    "negation": (things(60, denial), True, 1),
    "inferred type": (things(40, only_denial), True, 1),
    "compound constant": (things(30, compound), True, 1),
    "threshold": (things(100, threshold), True, 0.95),
    "linear": (things(150, linear), True, 0.95),
    "count": (things(80, count), True, 1),
    "weighted": (things(400, graded), False, 0.68),
}


def labelled(labels):
    return [(Atom("target", args), label) for args, label in labels.items()]


def answers(program, goal):
    return {answer.args: answer.probability for answer in program.query(goal, top=0)}


def assert_oracles_agree(program, name, arity, folder):
    goal = f"{name}({', '.join('XYZ'[:arity])})"
    ours = answers(program, goal)
    assert ours
    theirs = oracles.problog(program.export(queries=[goal]))
    assert {args: p for (_, args), p in theirs.items()} == pytest.approx(ours)
    if program.summary.crisp:
        assert oracles.swipl_answers(program.export(format="prolog"), [(name, arity)], folder) == [sorted(ours)]


@pytest.mark.parametrize("kind", WORLDS)
def test_a_saved_program_holds_in_a_new_world_and_in_other_engines(kind, tmp_path):
    world, crisp, least = WORLDS[kind]
    (facts, labels), (new_facts, new_labels) = world(random.Random(0), "t"), world(random.Random(1), "u")
    learned = kanlp.learn(facts, examples=labelled(labels))
    learned.save(tmp_path / "model")
    program = kanlp.load(tmp_path / "model")
    assert (program.summary.crisp, program.show()) == (crisp, learned.show())
    assert program.summary.training.mistakes == round(len(labels) * (1 - program.evaluate(labelled(labels)).accuracy))

    program, arity = program.with_facts(new_facts), len(next(iter(labels)))
    found = answers(program, f"target({', '.join('XYZ'[:arity])})")
    accuracy = sum((found.get(args, 0) >= 0.5) == label for args, label in new_labels.items()) / len(new_labels)
    assert accuracy >= least
    assert program.evaluate(labelled(new_labels)).accuracy == pytest.approx(accuracy)
    assert_oracles_agree(program, "target", arity, tmp_path)


def test_each_shown_rule_can_be_typed_back():
    for kind, shown in (("compound constant", "group(X, alk(1))"), ("inferred type", "\\+broken(X)")):
        facts, labels = WORLDS[kind][0](random.Random(0), "t")
        program = kanlp.learn(facts, examples=labelled(labels))
        (rule,) = program.show()
        assert shown in rule.rule
        assert program.score_rule(rule.rule).support == sum(labels.values())


def test_show_says_what_an_inferred_type_is(cli):
    facts, labels = WORLDS["inferred type"][0](random.Random(0), "t")
    kanlp.learn(facts, examples=labelled(labels)).save("m")
    assert cli("show", "m").stdout.endswith("is an inferred type. It holds if broken(X) or colour(X, _).\n")


def test_several_targets_through_each_other(examples, tmp_path):
    program = kanlp.learn(examples / "classics" / "even_odd")
    program = program.with_facts([(str(n), "successor", str(n + 1)) for n in range(40)])
    assert {int(n) for (n,) in answers(program, "odd(X)")} == set(range(1, 41, 2))
    assert_oracles_agree(program, "even", 1, tmp_path)


def test_positives_only():
    facts, labels = ternary(random.Random(0), "t")
    positives = {args for args, label in labels.items() if label}
    program = kanlp.learn(facts, examples={"target": sorted(positives)})
    assert answers(program, "target(X, Y, Z)").keys() == positives


def test_wide_facts_are_their_own_examples():
    (facts, labels), (new_facts, new_labels) = ternary(random.Random(0), "t"), ternary(random.Random(1), "u")
    program = kanlp.learn([*facts, *(atom for atom, label in labelled(labels) if label)], "target")
    assert program.with_facts(new_facts).evaluate(labelled(new_labels)).accuracy == 1


def test_an_edit_changes_the_answers(cli, examples):
    cli("learn", examples / "flights", "-o", "m")
    assert "no answers" in cli("query", "m", "reaches(cairo, tunis)").stdout
    with Path("m/rules.pl").open("a") as rules:
        rules.write("reaches(X,Y) :- flight(Y,X).\n")
    assert answers(kanlp.load("m"), "reaches(cairo, tunis)") == {("cairo", "tunis"): 1}
    edited = json.loads(cli("show", "m", "--json").stdout.splitlines()[-1])
    assert (edited["origin"], edited["precision"]) == ("edited", 0)


@pytest.fixture(scope="module")
def smokers():
    chances = "".join(f"{n / 20}::smokes(p{n}).\n" for n in range(1, 20))
    return chances + "smokes(sure).\n", [(f"risk(p{n})", n > 10) for n in range(1, 20)]


@pytest.mark.parametrize("edit", ["", "% a remark"])
def test_later_probabilistic_facts_are_read_like_the_background(smokers, edit, tmp_path):
    background, labels = smokers
    later = "0.7::smokes(cy). 0.5::smokes(p8). 0.1::smokes(p2). smokes(p1). 0.2::smokes(sure).\n"
    files = {
        "bk.pl": background,
        "new.pl": later,
        "last.pl": "smokes(di).",
        "all.pl": f"{background}{later}smokes(di).",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    program, whole = (kanlp.learn(tmp_path / name, examples=labels) for name in ("bk.pl", "all.pl"))
    program = program.with_text(program.text + edit).with_facts(tmp_path / "new.pl").with_facts(tmp_path / "last.pl")
    program.save(tmp_path / "model")
    program = kanlp.load(tmp_path / "model")
    for goal in ("smokes(X)", "smokes_probability(X, P)"):
        assert answers(program, goal) == pytest.approx(answers(whole, goal))
    assert answers(program, "smokes(p8)") == pytest.approx({("p8",): 1 - 0.6 * 0.5})
    assert {("cy",), ("di",), ("p1",), ("p8",)} <= answers(program, "risk(X)").keys()
    (rule,) = program.show()
    assert "the probability that X smokes is" in rule.english
    assert {rule.origin for rule in program.show("smokes")} == {"background"}
    theirs = oracles.problog(program.export(queries=["smokes(X)"]))
    assert {args: p for (_, args), p in theirs.items()} == pytest.approx(answers(program, "smokes(X)"))


def test_a_bar_covers_the_probabilities(smokers, tmp_path):
    background, labels = smokers
    (tmp_path / "bk.pl").write_text(background)
    rules = kanlp.learn(tmp_path / "bk.pl", examples=labels, bar="smokes").show()
    assert not any("smokes" in rule.rule for rule in rules)


@pytest.fixture
def loans(examples):
    return [examples / "loans" / f"{name}.csv" for name in ("applicants", "payments")]


def test_joined_tables_with_missing_cells(cli, loans, tmp_path):
    summary = json.loads(
        cli("learn", *loans, "--target", "decision", *(f"--valid={t}" for t in loans), "-o", "m", "--json").stdout
    )
    assert summary["training"]["valid_accuracy"] == 1
    assert json.loads(cli("evaluate", "m", *loans, "--json").stdout)["accuracy"] == 1
    new = [path.with_name(f"new_{path.name}") for path in loans]
    predicted = [json.loads(line)["prediction"] for line in cli("predict", "m", *new, "--json").stdout.splitlines()]
    assert predicted == ["approve", "refuse", "refuse"]
    assert "A belongs to X and A's status is missed" in cli("show", "m", "--plain").stdout
    assert "X's decision is" in cli("show", "m", "--plain", "--dropped").stdout
    assert_oracles_agree(kanlp.load("m"), "decision", 2, tmp_path)


def test_a_noisy_table_predicts_with_problogs_probabilities(tmp_path):
    rng, table = random.Random(0), tmp_path / "people.csv"
    rows = [(i, rng.randint(20, 80), rng.choice(["yes", "no", ""])) for i in range(200)]
    ill = [rng.random() < (age - 20) / 100 + 0.4 * (smoker == "yes") for _, age, smoker in rows]
    with table.open("w", newline="") as file:
        labels = (("well", "ill")[label] for label in ill)
        csv.writer(file).writerows(
            [("id", "age", "smoker", "outcome"), *((*r, x) for r, x in zip(rows, labels, strict=True))]
        )
    program = kanlp.learn(table, "outcome", max_rules=5)
    assert not program.summary.crisp and len(program.show()) <= 5
    assert program.evaluate(table).accuracy > max(sum(ill), 200 - sum(ill)) / 200 + 0.05
    theirs = oracles.problog(program.export(queries=["outcome(X, Y)"]))
    for row in program.predict(table):
        expected = {name: theirs.get(("outcome", (f"people_{row.row}", name)), 0) for name in ("ill", "well")}
        assert row.probabilities == pytest.approx(expected)


def test_steering_a_table(loans):
    prior = "decision(X,refuse) :- income(X,A), A < 26000."
    rules = kanlp.learn(loans, "decision", prior=prior, bar="status", max_rules=2).show()
    assert [rule.origin == "prior" for rule in rules] == [True, False]
    assert not any("status" in rule.rule for rule in rules)


@pytest.fixture
def problem(cli):
    """The odd ones are good, as both their colour and their shape tell."""
    facts = (f"colour(d{i},{('blue', 'red')[i % 2]}). shape(d{i},{('flat', 'round')[i % 2]}).\n" for i in range(20))
    Path("bk.pl").write_text("".join(facts))
    Path("ex.pl").write_text("".join(f"{('neg', 'pos')[i % 2]}(good(d{i})).\n" for i in range(20)))

    def learn(*words, status=0, **files):
        for name, text in files.items():
            Path(f"{name}.pl").write_text(text)
        return cli("learn", "bk.pl", "--examples", "ex.pl", *words, "-o", "m", status=status)

    return learn


@pytest.mark.parametrize(("barred", "read"), [("colour", "shape"), ("shape", "colour")])
def test_a_barred_predicate_is_not_read(problem, barred, read):
    problem("--bar", barred)
    (rule,) = kanlp.load("m").show()
    assert read in rule.rule and barred not in rule.rule


def test_a_prior_is_kept_and_completed(problem):
    problem("--prior", "mine.pl", mine="good(X) :- colour(X,red), X = d1.")
    program = kanlp.load("m")
    assert (program.show()[0].origin, program.evaluate("ex.pl").accuracy) == ("prior", 1)


def test_validation_examples_are_only_scored(problem):
    said = problem("--valid", "valid.pl", valid="pos(good(d1)). pos(good(d2)). neg(other(d1)).").stdout
    assert "right on all its 20" in said and "validation examples is 0.500" in said


def test_a_contradiction_is_noise(problem, caplog):
    result = problem("--examples", "more.pl", more="neg(good(d1)).")
    assert "good(d1)" in caplog.text and "wrong on 1 of its 21" in result.stdout
    assert len(kanlp.load("m").query("good(X)")) == 10


def test_time_that_runs_out_still_gives_a_model(problem):
    assert "Time ran out" in problem("--time", "0.001").stdout
    assert kanlp.load("m").summary.out_of_time


@pytest.mark.parametrize(
    ("examples", "advice"),
    [
        ("pos(good(d1)).", "Try more examples"),
        ("neg(good(d1)).", "no positive example"),
        ("pos(good(e1)). neg(good(e2)).", "spelled alike"),
        (" ".join(f"{('pos', 'neg')[i < 10]}(good(d{i}))." for i in range(20)), "better than luck"),
    ],
)
def test_when_nothing_is_learned_it_says_why(problem, examples, advice):
    said = problem(ex=examples).stdout
    assert said.startswith("Learned no rule") and advice in said


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("bk", "", "bk.pl: the file has no facts"),
        ("bk", "a(d1).\nb(X,Y) :- a(X).", "bk.pl, line 2: this rule is unsafe"),
        ("bk", "a(d1).\nw(X) :- a(X), \\+w(X).", "bk.pl, line 2: this rule is not stratified"),
        ("bk", "a(d1).\na(d1,d2).", "bk.pl, line 2: 'a' has arity 2"),
        ("bk", "a([d1,d2]).", "bk.pl, line 1: a list"),
        ("bk", "a(d1).\nb(s(X)) :- a(X).", "bk.pl, line 2: s(X)"),
        ("ex", "", "ex.pl: the file has no examples"),
        ("ex", "pos(good(d1)).\nneg(good(d1,d2)).", "ex.pl, line 2: 'good' has arity 2"),
        ("ex", "pos(colour(d1)).", "ex.pl, line 1: 'colour' takes 2 arguments"),
        ("valid", "pos(goood(d1)).", "Did you mean 'good'?"),
        ("valid", "pos(good(d1,d2)).", "valid.pl, line 1: 'good' takes 1 argument"),
    ],
)
def test_bad_input_is_refused_before_the_search(problem, file, text, cause):
    said = problem("--valid", "valid.pl", status=2, **{"valid": "pos(good(d1)).", file: text}).stderr
    assert cause in said and "searching" not in said


def test_a_probability_that_no_rule_can_use_is_refused(cli, problem):
    problem(new="0.5::colour(d30,red).")
    said = cli("query", "m", "good(X)", "--facts", "new.pl", status=2).stderr
    assert "new.pl, line 1: 'colour' had no probabilities" in said


def test_slips_with_tables(cli, loans):
    def refusal(*words):
        said = cli("learn", *words, "-o", "m", status=2).stderr
        assert "searching" not in said
        return said

    Path("two.csv").write_text("size,outcome\n1,a\n2,b\n")
    assert "no column 'decison' to learn. Did you mean 'decision'?" in refusal(*loans, "--target", "decison")
    assert "Did you mean 'outcome'?" in refusal("two.csv", "--target", "outcom")
    assert "name it with --target" in refusal(*loans)
    assert "one target column at a time" in refusal(*loans, "--target", "decision", "--target", "housing")
    assert "'payments'" in refusal(*loans, "--target", "decision", "--valid", loans[0])


def test_points_that_may_group_thousands_get_a_note(tmp_path, caplog):
    table = tmp_path / "pay.csv"
    table.write_text("id,income,rich\n1,35.000,no\n2,80.500,yes\n")
    kanlp.learn(table, "rich")
    assert "read 35.000 as 35" in caplog.text and "--decimal comma" in caplog.text
    assert answers(kanlp.learn(table, "rich", decimal="comma"), "income(pay_1, X)") == {("pay_1", "35000"): 1}
