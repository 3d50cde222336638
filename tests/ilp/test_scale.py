"""Sampling, the memory budget, Ctrl-C, and validation facts that differ from known ones."""

import random
import signal
from collections import Counter, defaultdict

import numpy as np
import pytest

import kanlp
from benchmarks import planted
from kanlp import KanlpError
from kanlp.ilp import budget
from kanlp.ilp.filters import score
from kanlp.ilp.program import Program
from kanlp.ilp.propose.evidence import Evidence
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from kanlp.logic.grid import Frame
from tests import oracles, worlds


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
    store = worlds.store(**noisy_facts)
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


@pytest.mark.parametrize("arity", [1, 2])
def test_validation_facts_weigh_no_more_in_a_sample_than_among_all(arity, monkeypatch):
    monkeypatch.setattr(budget, "MOST_EXAMPLES", 1000)
    rows = [(f"x{i}", f"y{i}")[:arity] for i in range(8000)]
    true = random.Random(0).sample(rows, 7200)
    facts = worlds.atoms(a=rows, b=[(f"z{i}",) for i in range(8000)], t=true[800:])
    best = kanlp.learn(facts, "t", valid=worlds.atoms(t=true[:800]), max_length=2).show()[0]
    assert best.probability == pytest.approx(0.8, abs=0.05)
    assert best.fits == pytest.approx(8000, rel=0.07)


def test_a_program_from_a_sample_has_problogs_probabilities(monkeypatch):
    monkeypatch.setattr(budget, "FEWEST_EXAMPLES", 200)
    monkeypatch.setattr(budget, "MOST_EXAMPLES", 200)
    program = kanlp.learn(worlds.atoms(**linked_world(False)[0]), "t", max_length=2)
    asked = {x.args: x.probability for x in program.query("t(X, Y)", new=True, top=5)}
    theirs = oracles.problog(program.export(queries=[f"t({x}, {y})" for x, y in asked]))
    assert (program.summary.sample, len(asked)) == (200, 5)
    assert {args: p for (_, args), p in theirs.items()} == pytest.approx(asked)


def test_a_hub_stays_out_of_a_sample_though_it_has_a_held_out_fact():
    rows = np.array([(0, y) for y in range(1, 200)] + [(x, x) for x in range(1, 5000)])
    assert not budget.sample_of(rows, 5000, 1000, np.array([[0, 300]]), np.random.default_rng(0))[0][0]


def test_too_little_memory_is_refused_with_an_amount_that_works(graph):
    with pytest.raises(KanlpError, match=r"too little for [\d,]+ facts.*at least") as refusal:
        kanlp.learn(graph, "t1", memory=0.1)
    least = float(str(refusal.value).rstrip(".").split()[-1])
    assert kanlp.learn(graph, "t1", memory=least, max_length=2).summary.sample < 3000


@pytest.fixture(autouse=True)
def keyboard():
    """A shell starts background jobs with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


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


def test_a_first_ctrl_c_while_saving_loses_nothing(cli, examples, monkeypatch):
    save = Program.save

    def saving(*args):
        assert signal.getsignal(signal.SIGINT) is not signal.default_int_handler
        signal.raise_signal(signal.SIGINT)
        return save(*args)

    monkeypatch.setattr(Program, "save", saving)
    cli("learn", examples / "mutations.tsv", "--target", "predisposes_to", "-o", "m")
    assert kanlp.load("m").summary.rules


def linked_world(shifted):
    """Relations, validation facts of `t`, and the linked and the other pairs that its rule fits."""
    rng = random.Random(0)
    people = worlds.names("p", 300)
    a, b = worlds.edges(rng, people, people, 600), worlds.edges(rng, people, people, 600)
    pairs = sorted(worlds.compose(a, b))
    rng.shuffle(pairs)
    linked, true = set(pairs[::2]), set(rng.sample(pairs, int(0.8 * len(pairs))))
    valid = rng.sample(sorted(true - linked if shifted else true), 200)
    return {"a": a, "b": b, "link": linked, "t": true - set(valid)}, valid, linked, set(pairs) - linked


@pytest.mark.parametrize("shifted", [True, False])
def test_linked_pairs_lose_their_probability_only_if_validation_facts_lack_them(shifted):
    relations, valid, *pools = linked_world(shifted)
    program = kanlp.learn(worlds.atoms(**relations), "t", valid=worlds.atoms(t=valid), max_length=2)
    answers = program.query("t(X, Y)", new=True, top=0)
    ours, others = ([x for x in answers if x.args in pool] for pool in pools)
    assert (np.mean([x.probability for x in ours]) < 0.2 * np.mean([x.probability for x in others])) == shifted
    asked = {x.args: x.probability for x in (*ours[:3], *others[:3])}
    theirs = oracles.problog(program.export(queries=[f"t({x}, {y})" for x, y in asked]))
    assert {args: p for (_, args), p in theirs.items()} == pytest.approx(asked)


def test_a_target_whose_validation_facts_are_linked_keeps_its_rule():
    relations, valid, *_ = linked_world(True)
    taken = {frozenset(pair) for pairs in relations.values() for pair in pairs}
    valid = [pair for pair in valid if frozenset(pair) not in taken]  # Some are linked by chance.
    owns = [(f"p{i}", f"thing{i}") for i in range(60)]
    back = [(y, x) for x, y in owns]
    facts = worlds.atoms(**relations, owns=owns, owned_by=back[4:])
    program = kanlp.learn(facts, ["t", "owned_by"], valid=worlds.atoms(t=valid, owned_by=back[:4]), max_length=2)
    assert [x.probability > 0.5 for x in program.query("owned_by(thing0, Y)", top=1)] == [True]
    assert all(x.probability < 0.2 for x in program.query("t(X, Y)", new=True, top=0) if x.args in relations["link"])


def test_exceptions_for_links_leave_a_certain_given_rule_alone():
    relations, valid, *_ = linked_world(True)
    prior = "t(X, Y) :- link(X, Y), findall(A, a(X, A), L), sort(L, S), length(S, N), N >= 5."
    program = kanlp.learn(worlds.atoms(**relations), "t", valid=worlds.atoms(t=valid), prior=prior, max_length=2)
    degrees = Counter(x for x, _ in set(relations["a"]))
    certain = {pair for pair in relations["link"] if degrees[pair[0]] >= 5}
    assert {x.probability for x in program.query("t(X, Y)", new=True, top=0) if x.args in certain} == {1}
