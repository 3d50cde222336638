"""Scores, the table and the weighing network, against brute force."""

import numpy as np
import pytest
from scipy.optimize import minimize

import kanlp
from kanlp.ilp import tabulate as tabulation
from kanlp.ilp.bodies import LEVELS
from kanlp.ilp.clock import Clock
from kanlp.ilp.compose import compose
from kanlp.ilp.descent import minimise
from kanlp.ilp.filters import allowed_steps, distinct, score
from kanlp.ilp.findings import Finding
from kanlp.ilp.merge import merged_rows
from kanlp.ilp.propose.evidence import Evidence
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from kanlp.ilp.weigh import NO_STEPS, Penalty, clause_probability, weigh
from kanlp.logic.rules import Rule
from kanlp.logic.vocabulary import Vocabulary
from tests import oracles, worlds

TARGETS = [("likes", 2), ("speaks", 2), ("rich", 1)]
NONE = np.empty(0, dtype=np.int64)


@pytest.fixture(scope="module", params=TARGETS, ids=lambda target: target[0])
def case(request, noisy_facts):
    """A task, with a sample of every kind of proposal, scored."""
    facts = worlds.store(**noisy_facts)
    task, proposer = Task(World(facts, infer_types(facts)), request.param), Proposer(facts, Settings())
    random, bodies = np.random.default_rng(0), proposer.standing(task)
    for stage in range(3):
        new = proposer.new(task, stage, Evidence.none(task), [b for b in bodies if b.size == 2 and b.as_rule], random)
        bodies += [*new[:6], *new[-6:]]
    return task, [score(task, body) for body in distinct(bodies)]


def table_of(case, seed=0):
    return tabulation.tabulate(*case, seed, Clock(), NONE)


def test_scores_are_exact_and_no_example_is_its_own_evidence(case):
    task, columns = case
    store = task.store
    facts = {name: set(map(store.decode, rows)) for (name, _), rows in store.relations.items()}
    examples = facts[task.head.name]
    typed = [
        atom
        for atom in oracles.all_atoms(store.names, len(task.variables))
        if all((name,) in facts[kind] for name, kind in zip(atom, task.types, strict=True))
    ]
    for column in columns[::3]:
        if column.body.size > 3:
            continue
        atoms = (
            typed if column.others is None else set(map(store.decode, task.grid.atoms(column.others[0]))) | set(typed)
        )
        for level in [level for level in (1, 2, LEVELS - 1) if column.n_b[level]]:
            fitting = [
                atom
                for atom in atoms
                if oracles.holds(
                    column.body.at(level),
                    facts | {task.head.name: examples - {atom}},
                    dict(zip(task.variables, atom, strict=True)),
                )
            ]
            assert (column.n_r[level], column.n_b[level]) == (len(examples.intersection(fitting)), len(fitting)), (
                column.body
            )


def test_sampled_negatives_stand_for_all(case, monkeypatch):
    monkeypatch.setattr(tabulation, "NEGATIVES_PER_EXAMPLE", 0.3)
    monkeypatch.setattr(tabulation, "SPARE_NEGATIVES", 1)
    monkeypatch.setattr(tabulation, "SPARE_BACKGROUND", 10)
    _, columns = case
    rules = [c for c in columns if c.body.as_rule and c.n_r[1] >= 2 and c.n_b[1] > c.n_r[1]]
    tables = [table_of(case, seed << 12) for seed in range(150)]
    assert any(table.weights.max() > 1.1 for table in tables)
    estimates = [np.mean([t.weights[t.column(c.body)[0]].sum() for t in tables]) for c in rules]
    np.testing.assert_allclose(estimates, [c.n_b[1] for c in rules], rtol=0.06)


def test_the_optimiser_reaches_scipys_minimum(case):
    task, columns = case
    table = table_of(case)
    active = allowed_steps(task, columns, Settings()) & (
        np.random.default_rng(0).random((len(columns), 2, LEVELS)) < 0.3
    )
    steps = np.argwhere(active)
    fires = np.zeros((2, len(table.keys), len(steps)))
    for j, (number, side, level) in enumerate(steps):
        rows, levels = table.column(table.bodies[number])
        fires[side, rows[levels >= level], j] = 1
    is_fact, leak = np.arange(len(table.keys)) < table.examples, 1e-3

    def loss(weights):
        a, b = fires @ weights
        p, not_p = -np.expm1(-a - leak) * np.exp(-b), -np.expm1(-b) + np.exp(-a - leak - b)
        return -np.log(np.where(is_fact, p, not_p)) @ table.weights + weights.sum() + weights @ weights

    weights = np.full(len(steps), 0.1)
    reference = minimize(loss, weights, method="L-BFGS-B", bounds=[(0, 5)] * len(steps))
    reached, _ = minimise(
        merged_rows(table, active),
        weights,
        np.zeros(len(weights), dtype=bool),
        leak,
        np.tile([1.0, 2.0], (len(steps), 1)),
        1e-9,
        1000,
    )
    assert reached == pytest.approx(loss(weights))
    assert reached <= reference.fun + 1e-3


def test_the_network_and_the_saved_program_are_the_same(case, noisy_facts, tmp_path):
    task, columns = case
    table = table_of(case)
    network = weigh(table, allowed_steps(task, columns, Settings()), NO_STEPS, Penalty(0.51), task.base_rate, Clock())
    findings = [
        Finding(Rule(task.head, step.conditions, clause_probability(height), step.exception), "chain", None)
        for step, height in network.heights.items()
    ]
    vocabulary = Vocabulary.of(dict(task.world.facts.relations.keys()), weighted=True)
    text = compose({task.predicate: findings}, vocabulary, False, task.world.types).text
    kanlp.learn(worlds.atoms(**noisy_facts), proposals=False, matrix=False).with_text(text).save(tmp_path / "m")
    answers = kanlp.load(tmp_path / "m").query(f"{task.head.name}({','.join('XY'[: len(task.variables)])})", top=0)
    program = {answer.args: answer.probability for answer in answers}
    unknown = map(task.store.decode, task.grid.atoms(table.keys[table.examples :]))
    output = network(table)[table.examples :]
    assert len(network.heights) >= 2 and output.max() > 0
    np.testing.assert_allclose([program.get(atom, 0) for atom in unknown], output, atol=1e-12)
    # The table's shortcut through the coefficients is the spline itself.
    for edge in network.edges().values():
        assert edge(np.arange(LEVELS)).tolist() == edge.coefficients.tolist()
