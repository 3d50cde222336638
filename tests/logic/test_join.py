import random
from collections import Counter

import numpy as np
import pytest

from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Negation, Variable, variables
from kanlp.logic.keys import distinct_rows, rows_among
from kanlp.logic.store import Store
from tests import oracles

NAMES = ["1", "2", "10", "a", "b"]
ARITIES = {"p": 1, "q": 2, "r": 2, "s": 3, "t": 4}
V = [Variable(name) for name in "XYZW"]


def world(rng, padding=0):
    facts = {n: {tuple(rng.choices(NAMES, k=k)) for _ in range(3**k + 2)} for n, k in ARITIES.items()}
    # Many idle names make the directories coarse, which takes another path through the kernel.
    store = Store([f"idle{i}" for i in range(padding)])
    return facts, store.with_facts({name: sorted(rows) for name, rows in facts.items()}, NAMES)


def conjunction(rng):
    def atom(terms):
        name = rng.choice(list(ARITIES))
        return Atom(name, tuple(rng.choice(NAMES if rng.random() < 0.15 else terms) for _ in range(ARITIES[name])))

    literals = [atom(V) for _ in range(rng.randint(1, 3))]
    if bound := variables(literals):
        if rng.random() < 0.5:
            literals.append(Negation(atom([*bound, Variable("_#1")])))
            if literals[-1].args.count(Variable("_#1")) > 1:
                literals.pop()
        for _ in range(rng.randint(0, 2)):
            op = rng.choice(["=", "\\=", "\\=", "<", "=<", ">", ">="])
            literals.append(Comparison(rng.choice(bound), op, rng.choice([*bound, "2"])))
    rng.shuffle(literals)
    return literals, bound


@pytest.mark.parametrize("padding", [0, 140_000])
def test_groundings_and_tallies_are_those_of_a_brute_force_join(padding):
    rng = random.Random(padding)
    facts, store = world(rng, padding)
    nonempty = 0
    for _ in range(300):
        literals, bound = conjunction(rng)
        expected = oracles.solutions(literals, facts)
        nonempty += bool(expected)
        _, rows = join.groundings(store, literals, bound)
        assert sorted(map(store.decode, rows)) == sorted(tuple(b[v] for v in bound) for b in expected)
        if len(bound) >= 2:
            found = join.tally(store, literals, bound[:1], store.encode([(n,) for n in NAMES], 1), bound[1])
            counts = {(NAMES[seed], store.names[value]): n for seed, value, n in zip(*found, strict=True)}
            assert counts == Counter((b[bound[0]], b[bound[1]]) for b in expected)
    assert nonempty > 100


def test_a_hidden_fact_is_as_if_it_were_missing():
    rng = random.Random(1)
    facts, store = world(rng)
    hidden, seeds, changed = Atom("q", (V[0], V[1])), sorted(facts["q"]), 0
    for _ in range(200):
        literals, _ = conjunction(rng)
        found = join.tally(store, literals, V[:2], store.encode(seeds, 2), hidden=hidden)
        counts = dict(zip(found.seeds.tolist(), found.counts.tolist(), strict=True))
        for number, seed in enumerate(seeds):
            binding = dict(zip(V, seed, strict=False))
            expected = len(oracles.solutions(literals, facts | {"q": facts["q"] - {seed}}, binding))
            assert counts.get(number, 0) == expected
            changed += expected != len(oracles.solutions(literals, facts, binding))
    assert changed > 20


def test_results_outgrow_the_first_buffer_and_limits_hold():
    names = [(f"n{i}",) for i in range(300)]
    store = Store().with_facts({"p": names})
    product = [Atom("p", (V[0],)), Atom("p", (V[1],))]
    seeds = store.encode(names, 1)
    assert len(np.unique(join.groundings(store, product, V[:2])[1], axis=0)) == 90_000
    assert join.tally(store, product, V[:1], seeds, V[1]).counts.tolist() == [1] * 90_000
    assert np.bincount(join.groundings(store, product, V[:2], V[:1], seeds, most=7)[0]).tolist() == [7] * 300
    with pytest.raises(join.TooLarge):
        join.tally(store, product, work=1000)


@pytest.mark.parametrize("arity", range(5))
def test_row_sets_are_pythons_sets(arity):
    rng = np.random.default_rng(arity)
    rows, others = rng.integers(3, size=(2, 40, arity), dtype=np.int32) * 700_000_000
    assert list(map(tuple, distinct_rows(rows).tolist())) == sorted(set(map(tuple, rows.tolist())))
    assert rows_among(rows, others).tolist() == [row in others.tolist() for row in rows.tolist()]
