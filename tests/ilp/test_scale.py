"""Sampling, the memory budget, Ctrl-C, and validation facts that differ from known ones."""

import random
import signal
from collections import defaultdict

import numpy as np
import pytest

import kanlp
from benchmarks import planted
from kanlp import KanlpError
from kanlp.ilp import budget
from kanlp.ilp.filters import score
from kanlp.ilp.propose.evidence import Evidence
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from kanlp.logic.facts import read_facts
from kanlp.logic.grid import Frame
from kanlp.logic.store import Store
from tests import worlds


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("planted") / "facts.tsv"
    planted.write(path, 40_000)
    return path


def test_a_sample_recovers_the_probability_and_estimates_the_counts(graph, monkeypatch):
    monkeypatch.setattr(budget, "MOST_EXAMPLES", 1500)
    program = kanlp.learn(graph, "t1", max_length=2)
    facts = defaultdict(set)
    for x, relation, y in map(str.split, graph.read_text().splitlines()):
        facts[relation, x].add(y)
    pairs = {(x, y) for (r, x), zs in list(facts.items()) if r == "a" for z in zs for y in facts["b", z]}
    best = program.show("t1")[0]
    assert best.rule.startswith("t1(X, Y) :- a(X, A), b(A, Y)")
    assert best.probability == pytest.approx(0.8, abs=0.05)
    assert best.support == pytest.approx(sum(y in facts["t1", x] for x, y in pairs), rel=0.05)
    assert program.summary.sample == 1500
    assert "by a sample" in program.text
    assert program.summary.facts == len(graph.read_text().splitlines())


@pytest.mark.parametrize("sides", [(0,), (0, 1)])
def test_a_sampled_task_counts_what_the_whole_one_has_among_its_names(noisy_facts, sides):
    store = Store().with_facts(read_facts(worlds.atoms(**noisy_facts)).relations)
    world, rng = World(store, infer_types(store)), np.random.default_rng(0)
    predicate = max((p for p in store.relations if p[1] == 2), key=lambda p: len(store.rows(p)))
    whole, part = (
        Task(world, predicate),
        Task(world, predicate, sample={s: rng.random(len(store.names)) < 0.6 for s in sides}),
    )
    atoms = np.array([(x, y) for x in part.domains[0] for y in part.domains[1]])
    others = whole.keys(atoms)[~whole.examples.index.holds(whole.keys(atoms))]
    proposer = Proposer(store, Settings())
    bodies = proposer.standing(whole) + [
        b for n in (0, 1) for b in proposer.new(whole, n, Evidence.none(whole), [], rng)
    ]
    assert len(bodies) > 20
    for body in bodies:
        full, sampled = score(whole, body), score(part, body)
        assert sampled.n_r[1] == len(part.within(whole.rows[full.examples[0]]))
        if full.others is None:
            fitted = len(Frame(whole.grid, others).meeting(body.conditions)[0])
        else:
            fitted = len(part.within(whole.grid.atoms(full.others[0])))
        assert sampled.n_b[1] - sampled.n_r[1] == fitted


def test_a_few_subjects_with_all_the_facts_are_thinned_by_their_objects():
    rows = np.array([(x, y) for x in range(2) for y in range(2, 20_000)])
    sample = budget.sample_of(rows, 20_000, 1000, rows[:0], np.random.default_rng(0))
    assert 800 < (sample[0][rows[:, 0]] & sample[1][rows[:, 1]]).sum() < 1200


def test_too_little_memory_is_refused_with_an_amount_that_works(graph):
    with pytest.raises(KanlpError, match=r"too little for [\d,]+ facts.*at least") as refusal:
        kanlp.learn(graph, "t1", memory=0.1)
    least = float(str(refusal.value).rstrip(".").split()[-1])
    assert kanlp.learn(graph, "t1", memory=least, max_length=2).summary.sample < 3000


def interrupting(name, share):
    if name.startswith("constants") and signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        signal.raise_signal(signal.SIGINT)


def test_ctrl_c_gives_the_program_so_far(clinic_facts):
    program = kanlp.learn(worlds.atoms(**clinic_facts), "treats", progress=interrupting)
    assert program.summary.interrupted
    assert "binds(X, A), P2293(Y, A)" in program.show()[0].rule
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_interrupted_command_saves_beside_a_finished_model(cli, examples, monkeypatch):
    command = "learn", examples / "mutations.tsv", "--target", "predisposes_to", "-o", "m"
    cli(*command)
    learn = kanlp.learn
    monkeypatch.setattr(kanlp, "learn", lambda *a, **k: learn(*a, **{**k, "progress": interrupting}), raising=False)
    assert "interrupted" in cli(*command, status=130).stdout
    assert not kanlp.load("m").summary.interrupted
    assert kanlp.load("m-2").summary.rules


@pytest.mark.parametrize("shifted", [True, False])
def test_linked_pairs_lose_their_probability_only_if_validation_facts_lack_them(shifted):
    rng = random.Random(0)
    people = worlds.names("p", 300)
    a, b = worlds.edges(rng, people, people, 600), worlds.edges(rng, people, people, 600)
    pairs = sorted(worlds.compose(a, b))
    rng.shuffle(pairs)
    linked, true = set(pairs[::2]), set(rng.sample(pairs, int(0.8 * len(pairs))))
    valid = rng.sample(sorted(true - linked if shifted else true), 200)
    facts = worlds.atoms(a=a, b=b, link=linked, t=true - set(valid))
    program = kanlp.learn(facts, "t", valid=worlds.atoms(t=valid), max_length=2)
    answers = program.query("t(X, Y)", new=True, top=0)
    ours, others = ([x.probability for x in answers if x.args in pool] for pool in (linked, set(pairs) - linked))
    assert (np.mean(ours) < 0.2 * np.mean(others)) == shifted
