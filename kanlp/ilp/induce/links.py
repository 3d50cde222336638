"""Whether a target is about pairs that facts link.

Negative examples are often near misses only. Then `aunt(X,Y) :- mother(X,_), aunt(_,Y)` may fit them all, and
yet it claims millions of strangers. That nearly all positives are linked, and few other pairs, speaks against it.
"""

import numpy as np

from kanlp.ilp.propose.chains import Chains
from kanlp.ilp.propose.paths import paths_between
from kanlp.kernels import Ints
from kanlp.logic.clauses import Atom, Comparison, variables
from kanlp.logic.rules import Conditions, X, Y

#: How many pairs are looked at, at least and at most, the longest link, and the most steps to find one.
LEAST, SAMPLE, LENGTH, STEPS = 8, 200, 4, 2000
#: The least share of positives that are linked, and the most of the pairs made by shuffling them.
POSITIVES, SHUFFLED = 0.85, 0.25


def needs_link(chains: Chains, positives: Ints, few: bool, random: np.random.Generator) -> bool:
    """Where examples are `few`, so are names, and any two may well be linked."""
    if positives.shape[1] != 2 or len(positives) < (1 if few else LEAST) or not 0 < chains.base**LENGTH < 1 << 63:
        return False
    pairs = random.permutation(positives)[:SAMPLE].astype(np.int32)
    shuffled = np.column_stack([pairs[:, 0], np.roll(pairs[:, 1], 1)])
    return _linked_share(chains, pairs) >= POSITIVES and (few or _linked_share(chains, shuffled) <= SHUFFLED)


def is_link(conditions: Conditions) -> bool:
    """Denials and inequalities lead nowhere."""
    steps = [
        set(variables([x]))
        for condition in conditions
        if condition.low and {X, Y} <= set(variables(condition.literals))
        for x in condition.literals
        if isinstance(x, Atom) or (isinstance(x, Comparison) and x.op == "=")
    ]
    reached = {X}
    for _ in steps:
        reached = reached.union(*(step for step in steps if step & reached))
    return Y in reached


def _linked_share(chains: Chains, pairs: Ints) -> float:
    """A pair whose search passes through a hub counts as linked."""
    linked = pairs[:, 0] == pairs[:, 1]
    for length in range(1, LENGTH + 1):
        ends = paths_between(chains.graph, pairs, length, STEPS, 2 * STEPS * len(pairs))[1]
        linked[: len(ends)] |= (ends < 0) | (np.diff(np.maximum.accumulate(ends.clip(0)), prepend=0) > 0)
    return float(linked.mean())
