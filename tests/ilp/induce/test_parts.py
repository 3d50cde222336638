import math
import random
from itertools import combinations, product

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from kanlp.ilp.induce.bits import Blocks, Focus, pack
from kanlp.ilp.induce.chaining import chained_loss, soft_choice
from kanlp.ilp.induce.cover import WEIGHT, mistake_bits, shortest_cover
from kanlp.ilp.induce.edges import edge_intervals, leading_direction, logistic
from kanlp.ilp.induce.ground import consequences, ground
from kanlp.ilp.induce.language import Target
from kanlp.ilp.induce.pool import Candidate
from kanlp.ilp.induce.thresholds import between
from kanlp.logic.clauses import Atom
from kanlp.logic.rules import A, Condition, Rule, X, Y, head_of
from kanlp.logic.store import Store

NODES = 7
BODIES = [
    [("e", X, Y)],
    [("e", X, A), ("t", A, Y)],
    [("e", Y, X)],
    [("f", X, Y)],
    [("t", X, A), ("f", A, Y)],
    [("t", X, A), ("t", A, Y)],
    [("t", Y, X)],
]


def closure(facts, bodies):
    known = set(facts)
    while True:
        new = {
            ("t", x, y)
            for body in bodies
            for x, y, a in product(range(NODES), repeat=3)
            if all((name, *({X: x, Y: y, A: a}[term] for term in args)) in known for name, *args in body)
        }
        if new <= known:
            return {(x, y) for name, x, y in known if name == "t"}
        known |= new


def grounded(seed):
    """Random facts, labelled by the first two bodies."""
    rng, pairs = random.Random(seed), list(product(range(NODES), repeat=2))
    facts = [(name, *pair) for name in "ef" for pair in rng.sample(list(combinations(range(NODES), 2)), 6)]
    relations = {(name, 2): np.array([f[1:] for f in facts if f[0] == name], dtype=np.int32) for name in "ef"}
    store = Store([f"n{i}" for i in range(NODES)], {}).with_relations(relations)
    true = closure(facts, BODIES[:2])
    target = Target(("t", 2), np.array(pairs, dtype=np.int32), np.array([pair in true for pair in pairs]))
    rules = [Rule(head_of("t", 2), (Condition(tuple(Atom(n, tuple(args)) for n, *args in b)),)) for b in BODIES]
    return facts, true, ground(store, rules, [target])[0]


@pytest.mark.parametrize("seed", range(2))
def test_ground_programs_make_the_mistakes_of_naive_chaining(seed):
    facts, true, clauses = grounded(seed)
    programs = np.random.default_rng(seed).random((70, len(BODIES))) < 0.4  # more than one word of them
    mistakes, _ = consequences(clauses, programs, 1)
    for program, (missed, wrong) in zip(programs, mistakes[:, :, 0], strict=True):
        derived = closure(facts, [body for body, chosen in zip(BODIES, program, strict=True) if chosen])
        assert (missed, wrong) == (len(true - derived), len(derived - true))


def test_the_gradient_of_chaining_matches_finite_differences():
    *_, clauses = grounded(3)
    weights = np.random.default_rng(0).uniform(0.1, 0.6, len(BODIES))
    slopes = [
        (chained_loss(clauses, weights + nudge, 4)[0] - chained_loss(clauses, weights - nudge, 4)[0]) / 2e-6
        for nudge in 1e-6 * np.eye(len(BODIES))
    ]
    assert chained_loss(clauses, weights, 4)[1] == pytest.approx(slopes, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_gradient_descent_alone_finds_a_recursive_program(seed):
    facts, true, clauses = grounded(seed)
    count = len(BODIES)
    weights = soft_choice(clauses, np.full(count, 2.0), np.zeros(count, dtype=bool), np.random.default_rng(seed))
    assert closure(facts, [body for body, weight in zip(BODIES, weights, strict=True) if weight > 0.5]) == true


def test_an_example_is_covered_once_however_many_substitutions_pass():
    rng = np.random.default_rng(0)
    owners = np.repeat(rng.permutation(150)[:140], rng.integers(1, 9, 140))
    blocks, places = Blocks.of(owners)
    passes = rng.random((5, len(owners))) < 0.2
    rows = np.zeros((5, 64 * blocks.starts[-1]), dtype=bool)
    rows[:, places] = passes
    focus = Focus(rng.integers(0, 8, (2, 150)).astype(np.uint8), 0.5)
    expected = [[0.5 * side[np.unique(owners[own])].sum() for own in passes] for side in focus.weights]
    assert focus.of_rows(blocks, pack(rows)).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_the_cover_is_the_shortest_of_all(seed):
    rng = np.random.default_rng(seed)
    covers = rng.random((9, 120)) < 0.2
    labels = covers[:3].any(axis=0) ^ (rng.random(120) < 0.05)
    covers[3:6] = covers[:3] & (rng.random((3, 120)) < 0.7)
    target, bits = Target(("t", 1), np.arange(120)[:, None], labels), rng.uniform(12, 30, 9)
    candidates = [
        Candidate((), "beam", b, pack(c), int((c & labels).sum()), int((c & ~labels).sum()))
        for b, c in zip(bits, covers, strict=True)
    ]

    def length(chosen):
        mistakes = int((covers[chosen].any(axis=0) != labels).sum())
        return bits[chosen].sum() + WEIGHT * math.log2(math.comb(120, min(mistakes, 60)))

    found = shortest_cover(target, candidates, (), pack(labels & False), 9, exact=False)
    assert found.total == pytest.approx(min(length(np.array(c)) for c in product([False, True], repeat=9)), abs=0.1)


def test_with_positives_only_a_missed_example_costs_more_than_an_unstated_one():
    target = Target(("t", 1), np.arange(1000)[:, None], np.arange(1000) < 50, unlabelled=True)
    missed, unstated = mistake_bits(target, np.array([10, 0]), np.array([0, 10]))
    assert missed > 2 * unstated


def test_logistic_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 4))
    labels = x @ [1, -2, 0, 0.5] + rng.logistic(size=300) > 0.3
    theirs = LogisticRegression(C=0.5, tol=1e-10).fit(x, labels)
    assert logistic(x, labels, 2 * np.eye(4))[0] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-3)


def test_an_edge_finds_an_interval():
    x = np.random.default_rng(0).uniform(0, 10, 1000)
    assert edge_intervals(x, (x > 3) & (x < 6))[1] == pytest.approx([3, 6], abs=0.3)


def test_the_direction_is_in_the_columns_own_units_and_skips_idle_ones():
    x = np.random.default_rng(1).normal(size=(1500, 3)) * [1, 100, 1]
    weights = leading_direction(x, x[:, 0] - 0.02 * x[:, 1] > 0.5)
    assert weights[0] > 0
    assert weights[1] / weights[0] == pytest.approx(-0.02, rel=0.1)
    assert weights[2] / weights[0] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("low", "high", "round_one"), [(36000, 44000, 40000), (0.1231, 0.1238, 0.1234), (-3, 4, 0)])
def test_a_threshold_has_few_digits(low, high, round_one):
    assert between(low, high) == pytest.approx(round_one, abs=1.1e-4)
