"""Find out whether a target's facts are missing for whole entities, and not only one by one."""

from itertools import permutations

import numpy as np

from kanlp.ilp.task import Task
from kanlp.kernels import Bools, Ints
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
    known = facts.rows(task.predicate)
    even = {}
    for position, column in enumerate(known.T):
        degrees = np.bincount(column, minlength=size)
        # A name's only fact is hidden from its own row, so where most facts are such, training sees new names anyway.
        lone = 2 * np.count_nonzero(degrees == 1) > len(column)
        if not lone and degrees[degrees > 0].var() <= DISPERSION * degrees[degrees > 0].mean():
            even[position] = degrees > 0
    if not even:
        return {}
    marks, random = np.zeros(size, dtype=np.int64), np.random.default_rng(0)
    others = [facts.rows(p) for p in sorted(facts.relations.keys() - task.barred - {task.predicate})]
    for rows in others:
        for column in rows.T:
            marks[column] ^= random.integers(1, 1 << 62)
    kinds = KeyIndex(marks).positions
    absent = (np.bincount(known.ravel(), minlength=size) == 0) & (marks != 0)
    peers = {}
    for position, having in even.items():
        newcomers = absent & _mostly(having, kinds)
        enough = max(FEWEST, SHARE * having.sum())
        if newcomers.sum() < enough:
            continue
        # A founder's child is of a grandchild's kind, and yet lacks no grandparent. Its neighbours' kinds tell so.
        if np.count_nonzero(newcomers & _mostly(having, _by_neighbours(kinds, others, random))) >= enough:
            peers[position] = np.isin(kinds, kinds[newcomers])
    return peers


def _mostly(holds: Bools, kinds: Ints) -> Bools:
    """For each name, whether it holds for most of its kind."""
    return np.asarray((2 * np.bincount(kinds, holds) > np.bincount(kinds))[kinds])


def _by_neighbours(kinds: Ints, relations: list[Ints], random: np.random.Generator) -> Ints:
    """Finer kinds, whose names also have the same kinds of neighbour in each relation."""
    count = int(kinds.max()) + 1
    marks = random.integers(1 << 62, size=count)[kinds]
    for rows in relations:
        for own, other in permutations(rows.T, 2):
            names, met = np.divmod(np.unique(own.astype(np.int64) * count + kinds[other]), count)
            np.bitwise_xor.at(marks, names, random.integers(1 << 62, size=count)[met])
    return KeyIndex(marks).positions
