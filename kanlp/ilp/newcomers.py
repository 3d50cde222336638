"""Find out whether a target's facts are missing for whole entities, and not only one by one."""

import numpy as np

from kanlp.ilp.task import Task
from kanlp.kernels import Bools
from kanlp.logic.keys import KeyIndex

#: Newcomers count if they are at least this many, and this share of the names that have facts.
FEWEST, SHARE = 10, 0.1
#: Names must have about equally many facts, or having none is mere chance. This bounds the variance over the mean,
#: which is 1 for facts that fall at random.
DISPERSION = 0.5
#: The least penalty for a target with newcomers, unless one is set. Its squared part keeps second explanations of the
#: same facts, which a newcomer needs where the facts around it are missing too.
NEWCOMER_PENALTY = 1.0


def peers_of_newcomers(task: Task) -> dict[int, Bools]:
    """For each argument of a binary target that has newcomers: which names are of their kind.

    Names are of one kind if they stand in the same positions of the other predicates. A newcomer is in no fact
    of the target, though most of its kind are, with about equally many facts each.
    """
    if len(task.variables) == 1:
        return {}
    facts, size = task.world.facts, len(task.store.names)
    marks, random = np.zeros(size, dtype=np.int64), np.random.default_rng(0)
    for predicate in sorted(facts.relations.keys() - task.barred - {task.predicate}):
        for column in facts.rows(predicate).T:
            marks[column] ^= random.integers(1, 1 << 62)
    kinds = KeyIndex(marks).positions
    absent = (np.bincount(task.rows.ravel(), minlength=size) == 0) & (marks != 0)
    peers = {}
    for position, column in enumerate(task.rows.T):
        degrees = np.bincount(column, minlength=size)
        usual = (2 * np.bincount(kinds, degrees > 0) > np.bincount(kinds))[kinds]
        newcomers = absent & usual
        # A name's only fact is hidden from its own row, so where most facts are such, training sees new names anyway.
        lone = 2 * np.count_nonzero(degrees == 1) > len(column)
        own = degrees[degrees > 0]
        if not lone and own.var() <= DISPERSION * own.mean() and newcomers.sum() >= max(FEWEST, SHARE * len(own)):
            peers[position] = np.isin(kinds, kinds[newcomers])
    return peers
