import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import kanlp
from kanlp import KanlpError
from kanlp.ilp.classify import classification

RULES = """path(X,Y) :- edge(X,Y).
path(X,Y) :- edge(X,Z), path(Z,Y).
via(X,Y,Z) :- path(X,Y), edge(Y,Z).
via(X,Y,Z) :- via(X,Y,W), edge(W,Z).
linked :- edge(_,_).
0.5::near(X,Y) :- edge(X,Y).
0.2::far(X,Y) :- path(X,Y).
"""


@pytest.fixture(scope="module")
def chain():
    edges = [(f"n{i}", "edge", f"n{i + 1}") for i in range(4)]
    return kanlp.learn(edges, proposals=False, matrix=False)


@pytest.fixture(scope="module")
def program(chain):
    return chain.with_text(
        chain.text + RULES.replace("edge(", "known_edge(" if "known_edge" in chain.text else "edge(")
    )


@pytest.mark.parametrize("seed", range(3))
def test_metrics_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels, scores = rng.random(200) < 0.3, rng.integers(0, 5, 200) / 4
    found = classification(labels, scores)
    oracles = (metrics.accuracy_score, metrics.precision_score, metrics.recall_score)
    expected = [*(oracle(labels, scores >= 0.5) for oracle in oracles), metrics.roc_auc_score(labels, scores)]
    assert [found.accuracy, found.precision, found.recall, found.auc] == pytest.approx(expected)


def test_one_class_rounding_and_ties_for_first():
    assert classification([True], [0.1]).auc is None
    assert classification([True, False], [0.1 + 0.2, 0.3]).auc == 0.5
    assert classification([True], [np.nextafter(0.5, 0)]).recall == 1
    labels, scores = [1, 0, 1, 0, 0, 1, 0, 0], [0.3, 0.1, 0.9, 0.9, 0.2, 0.1, 0.2, 1]
    assert classification(labels, scores, np.array([0, 0, 1, 1, 1, 2, 2, 3])).first == (1 + 0.5 + 0) / 3


def test_a_recursive_program_at_any_arity(program):
    examples = [(f"via(n{x},n{y},n{z})", x < y < z) for x, y, z in product(range(5), repeat=3)]
    found = program.evaluate([*examples, ("linked", True), ("path(n0,stranger)", True)])
    assert (found.true_positives, found.false_negatives, found.false_positives, found.unseen) == (11, 1, 0, 1)


def test_the_share_of_tuples_whose_own_predicate_comes_first(program):
    found = program.evaluate({"pos": ["near(n0,n1)", "near(n0,n2)"], "neg": ["far(n0,n1)", "far(n0,n2)"]})
    assert (found.first, found.recall, found.precision) == (0.5, 0.5, 1)


@pytest.mark.parametrize(("atom", "cause"), [("pth(n0,n1)", "Did you mean 'path'"), ("path(n0)", "takes 2 arguments")])
def test_unknown_predicates(program, atom, cause):
    with pytest.raises(KanlpError, match=cause):
        program.evaluate([(atom, False)])


def test_the_command(cli, program):
    program.save("m")
    Path("test.pl").write_text("pos(path(n0,f(a, 1))).\npos(path(n0,n4)).\nneg(path(n4,n0)).")
    Path("new.pl").write_text("edge(n4, f(a,1)).")
    found = json.loads(cli("evaluate", "m", "test.pl", "--json").stdout)
    assert [found[key] for key in ("accuracy", "precision", "recall", "auc")] == [2 / 3, 1, 0.5, 0.75]
    assert "accuracy   1.000" in cli("evaluate", "m", "test.pl", "--facts", "new.pl").stdout
    assert "n3" in cli("query", "m", "path(X, f(a, 1))", "--facts", "new.pl").stdout
