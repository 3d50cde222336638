import random
from itertools import product

import numpy as np
import pandas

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
