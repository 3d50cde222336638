import numpy as np
import pytest
from scipy.stats import rankdata

import kanlp
from kanlp import KanlpError
from tests import worlds


def plain_ranks(score, tests, true, entities, position):
    for fact in tests:
        atoms = [(*fact[:position], name, *fact[position + 1 :]) for name in entities]
        atoms = [atom for atom in atoms if atom == fact or atom not in true]
        yield rankdata([-round(score(atom, position), 13) for atom in atoms])[atoms.index(fact)]


def test_metrics_are_those_of_ranking_every_answer(noisy_facts):
    likes = sorted(noisy_facts["likes"])
    tests, filtered = [*likes[::6], ("p1", "stranger")], likes[1::6]
    known = set(likes).difference(tests, filtered)
    program = kanlp.learn(worlds.atoms(**noisy_facts | {"likes": known}), "likes", penalty=0.6)
    evaluation = program.evaluate(worlds.atoms(likes=[*tests, min(known)]), worlds.atoms(likes=filtered))
    assert (evaluation.facts, evaluation.already_known) == (len(tests), 1)

    scores = {answer.args: answer.probability for answer in program.query("likes(X, Y)", top=0)}
    entities = sorted({name for atom in worlds.atoms(**noisy_facts) for name in atom.args} | {"stranger"})
    rankers = [
        (evaluation.program, lambda atom, _: scores.get(atom, 0)),
        (evaluation.popularity, lambda atom, i: sum(fact[i] == atom[i] for fact in known)),
    ]
    for metrics, score in rankers:
        head, tail = (list(plain_ranks(score, tests, {*likes, *tests}, entities, i)) for i in (0, 1))
        for direction, ranks in (("head", head), ("tail", tail), ("both", head + tail)):
            found, ranks = metrics[direction], np.array(ranks)
            assert (found.queries, found.mrr, found.hits_at_1, found.hits_at_3, found.hits_at_10) == pytest.approx(
                (len(ranks), np.mean(1 / ranks), *(np.mean(ranks <= k) for k in (1, 3, 10)))
            )


def test_with_no_rules_every_answer_has_the_mean_rank():
    program = kanlp.learn([("a", "r", "b"), ("c", "s", "d")], proposals=False, matrix=False)
    assert program.evaluate([("c", "r", "d")]).program["both"].mrr == 1 / 2.5


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ([("tp53_r175h", "predisposes_to", "sarcoma")], "already holds every test fact"),
        ([], "no test facts"),
        ([("tp53_r175h", "predispose_to", "sarcoma")], "unknown predicate 'predispose_to'. Did you mean"),
    ],
)
def test_a_useless_test_set_is_refused(mutations, facts, message):
    with pytest.raises(KanlpError, match=message):
        mutations.evaluate(facts)
