import random
from itertools import product

import numpy as np
import pandas
import pytest

import kanlp


def stories(rng, count, hops, prefix):
    """Separate chains of facts. Only their two ends are ever asked about."""
    facts, examples = [], []
    for story in range(count):
        names = [f"{prefix}{story}_{i}" for i in range(hops + 1)]
        path = ["side"] * hops
        for place in rng.sample(range(hops), rng.randint(0, 2)):
            path[place] = "up"
        facts += list(zip(names, path, names[1:], strict=False))
        answer = ("side", "up", "top")[path.count("up")]
        examples += [(f"{r}({names[0]}, {names[-1]})", r == answer) for r in ("side", "up", "top")]
    return facts, examples


def test_near_misses_alone_still_give_rules_that_compose_to_any_length():
    rng = random.Random(0)
    short, longer, long = stories(rng, 120, 2, "a"), stories(rng, 160, 3, "b"), stories(rng, 30, 8, "c")
    program = kanlp.learn(short[0] + longer[0], examples=short[1] + longer[1])
    assert program.summary.crisp
    assert program.with_facts(long[0]).evaluate(long[1]).accuracy == 1


def test_counting_starts_from_zero_and_not_from_the_last_number_seen(tmp_path):
    def world(size):
        path = tmp_path / f"{size}.pl"
        path.write_text("zero(0). " + " ".join(f"next({n},{n + 1})." for n in range(size)))
        atoms = product(enumerate(["even", "odd"]), range(size + 1))
        return path, [(f"{name}({n})", n % 2 == rest) for (rest, name), n in atoms]

    (few, labels), (many, more) = world(18), world(41)
    assert kanlp.learn(few, examples=labels).with_facts(many).evaluate(more).accuracy == 1


def test_weak_signs_add_up_to_nearly_the_best_possible_accuracy():
    rng = np.random.default_rng(0)
    signs = rng.random((2400, 8)) < 0.5
    odds = (signs - 0.5) @ np.linspace(0.8, 2, 8)
    labels = np.where(odds + rng.logistic(size=len(odds)) > 0, "ill", "well")
    frame = pandas.DataFrame(np.where(signs, "high", "low")).add_prefix("sign")
    program = kanlp.learn(frame[:400].assign(outcome=labels[:400]), "outcome")
    predicted = np.array([row.prediction for row in program.predict(frame[400:])])
    best = np.mean(np.where(odds > 0, "ill", "well")[400:] == labels[400:])
    assert not program.summary.crisp
    assert np.mean(predicted == labels[400:]) > best - 0.03


def rules(facts, examples, **settings):
    return sorted(item.rule for item in kanlp.learn(facts, examples=examples, **settings).show())


FAMILY = [("a", "mother", "b"), ("a", "mother", "c"), ("s", "father", "b"), ("s", "father", "c")]
FAMILY += [("b", "mother", "d"), ("c", "father", "e"), ("l", "mother", "m"), ("m", "father", "n")]


@pytest.mark.parametrize("negatives", [[], [("grandparent(b, d)", False)]])
def test_a_handful_of_examples_is_enough_to_invent_parent(negatives):
    pairs = ["a, d", "a, e", "s, d", "s, e", "l, n"]
    program = kanlp.learn(FAMILY, examples=[(f"grandparent({pair})", True) for pair in pairs] + negatives)
    assert {", ".join(answer.args) for answer in program.query("grandparent(X, Y)", top=0)} == set(pairs)
    assert program.summary.literals == 7


@pytest.mark.parametrize("value_first", [False, True])
def test_ages_get_thresholds_beside_numbered_ids(value_first):
    ages = dict(enumerate(random.Random(0).choices(range(1, 100), k=100), 1))
    name = "p{}".format if value_first else str
    facts = [(str(age), "age", name(i)) if value_first else (name(i), "age", str(age)) for i, age in ages.items()]
    (rule,) = rules(facts, [(f"senior({name(i)})", age >= 60) for i, age in ages.items()])
    assert ">=" in rule


def test_the_order_of_ids_is_not_read():
    facts = [(str(i), "colour", "abc"[i * 7 % 3]) for i in range(60)]
    assert rules(facts, [(f"good({i})", i < 30) for i in range(60)]) == []


def test_two_numbers_of_the_head_are_compared_plainly():
    examples = [(f"less({x}, {y})", x < y) for x, y in product(range(10), repeat=2)]
    assert rules({"n": [str(n) for n in range(10)]}, examples) == ["less(X, Y) :- n(X), n(Y), X < Y."]


def test_a_target_whose_only_example_is_contradicted_gets_advice():
    summary = kanlp.learn({"p": ["a", "b"]}, examples=[("q(a)", True), ("q(a)", False)]).summary
    assert "also negative" in str(summary)


def test_the_mistakes_of_a_given_rule_do_not_blur_the_others():
    rng = random.Random(0)
    things = {f"x{i}": {name for name in "abce" if rng.random() < 0.5} for i in range(150)}
    facts = {name: [thing for thing, names in things.items() if name in names] for name in "abce"}
    examples = [(f"t({thing})", names >= {"a", "b"}) for thing, names in things.items()]
    assert rules(facts, examples, prior="t(X) :- e(X).") == ["t(X) :- a(X), b(X).", "t(X) :- e(X)."]
