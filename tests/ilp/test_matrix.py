from itertools import pairwise

import numpy as np
import pytest
import torch

import kanlp
from kanlp.ilp import matrix
from tests import worlds


def test_gradients_are_torchs():
    random = np.random.default_rng(0)
    values, prior = random.uniform(0.01, 0.5, (5, 7)), random.random((2, 7))
    uses = (random.random((7, 3)) < 0.3).astype(float)
    starts, rows, batch = np.array([0, 1, 4, 6, 9]), random.integers(128, size=9), np.array([[0, 1], [2, 3]])
    slopes = np.zeros_like(values)
    matrix.add_fit_slopes(values, starts, rows, batch, slopes)
    matrix.add_form_slopes(values, prior, uses, 2, slopes)

    m = torch.tensor(values, requires_grad=True)
    v = torch.tensor(rows[:, None] >> np.arange(7) & 1, dtype=torch.float64)
    fire = torch.sigmoid(matrix.GAMMA * (v @ m.T - 1))  # [substitutions, rules]
    missed = torch.stack([(1 - fire[start:end]).prod() for start, end in pairwise(starts)])
    loss = -torch.cat([(1 - missed[:2]).log(), missed[2:].log()]).mean()
    occurrences = torch.tanh(4 * m) @ torch.tensor(uses)
    unit, unit_prior = (torch.nn.functional.normalize(x) for x in (m, torch.tensor(prior)))
    loss += matrix.SUM_LOSS * ((m.sum(1) - 1) ** 2).sum()
    loss += matrix.HEAD_LOSS * (torch.relu(0.8 - occurrences[:, :2]) ** 2).sum()
    loss += matrix.ONCE_LOSS * torch.exp(-4 * (occurrences[:, 2] - 1) ** 2).sum()
    loss += matrix.SIMILARITY_LOSS * (((unit @ unit.T).triu(1) ** 2).sum() + ((unit @ unit_prior.T) ** 2).sum())
    loss.backward()
    np.testing.assert_allclose(slopes, m.grad, atol=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_alone_it_recovers_both_demo_programs(examples, seed):
    family = kanlp.learn(examples / "family.pl", "grandparent", proposals=False, seed=seed).show()
    parents = ("mother", "father")
    assert {r.rule for r in family} == {f"grandparent(X, Y) :- {a}(X, A), {b}(A, Y)." for a in parents for b in parents}
    mutations = kanlp.learn(examples / "mutations.tsv", "predisposes_to", proposals=False, seed=seed).show()
    assert [r.rule for r in mutations] == ["predisposes_to(X, Y) :- disrupts(X, A), loss_raises_risk_of(A, Y)."]
    assert {rule.origin for rule in family + mutations} == {"matrix"}


@pytest.mark.parametrize("seed", range(5))
def test_by_default_it_finds_a_conjunction_of_two_chains(seed):
    facts = worlds.atoms(**worlds.two_chains(seed))
    (rule,) = kanlp.learn(facts, "t").show()
    assert (rule.origin, rule.precision) == ("matrix", 1)
    assert all(f"{name}(" in rule.rule for name in "abcd")
    without = kanlp.learn(facts, "t", matrix=False).show()
    assert max(rule.precision for rule in without if not rule.exception and rule.support > 20) < 0.6


def test_the_rule_filter_decides_what_the_rows_give(examples):
    facts = examples / "mutations.tsv"
    assert not kanlp.learn(facts, "predisposes_to", proposals=False, rule_filter=0.9).show()
    assert kanlp.learn(facts, "predisposes_to", proposals=False, rule_filter=0.4).show()
