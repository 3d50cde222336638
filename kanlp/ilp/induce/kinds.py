"""Which argument positions hold one kind of thing, and which hold measurements.

Sharing a word shows that two positions have one type. Sharing a whole number does not: scene 3 has a
piece of size 3. So positions of whole numbers have one type only if their ranges are alike.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kanlp.ilp.types import Position
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Predicate

#: Two ranges, or two sets of numbers, are alike if they have this share of their union in common.
ALIKE = 0.5


@dataclass(frozen=True)
class Kinds:
    #: A number for each position. An example's position has the target as its predicate.
    of: Mapping[Position, int]
    #: How many names stand in each position.
    sizes: Mapping[Position, int]
    #: The positions whose numbers say how much, and not which one.
    measures: frozenset[Position]

    def like(self, predicate: Predicate, model: Predicate) -> "Kinds":
        """With a new predicate whose arguments are like another's."""
        pairs = [((predicate, i), (model, i)) for i in range(predicate[1])]
        return Kinds(
            {**self.of, **{new: self.of[old] for new, old in pairs}},
            {**self.sizes, **{new: self.sizes[old] for new, old in pairs}},
            self.measures,
        )


def infer_kinds(
    relations: Mapping[Predicate, Ints],
    numbers: Floats,
    targets: Collection[Predicate],
    declared: Mapping[Predicate, tuple[str, ...]],
) -> Kinds:
    """`relations` holds facts and examples, `numbers` each name's value or NaN, and `declared` a user's types."""
    positions = [(predicate, i) for predicate in sorted(relations) for i in range(predicate[1])]
    names = [np.unique(relations[predicate][:, i]) for predicate, i in positions]
    values = [np.sort(own[~np.isnan(own)]) for own in (numbers[codes] for codes in names)]
    holds = sparse.csr_array(
        (np.ones(sum(map(len, names))), np.concatenate(names), np.cumsum([0, *map(len, names)])),
        shape=(len(positions), len(numbers)),
    )
    words, numerals = (holds[:, np.flatnonzero(np.isnan(numbers) == wordy)] for wordy in (True, False))
    linked, shared = (words @ words.T).toarray() > 0, (numerals @ numerals.T).toarray()
    counts = np.array(list(map(len, values)))
    likeness = shared / np.maximum(counts[:, None] + counts - shared, 1)
    whole = np.array([len(own) > 0 and bool((own == np.round(own)).all()) for own in values])
    low, high = np.array([(own[0], own[-1] + 1) if len(own) else (0, 1) for own in values]).T
    common = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    ranges_alike = common >= ALIKE * (np.maximum(high[:, None], high) - np.minimum(low[:, None], low))
    alike = (likeness >= ALIKE) | (ranges_alike & whole[:, None] & whole & (shared > 0))
    linked |= alike
    # A set of numbers, as `small` is, belongs to the closest position that has its members. So does a
    # position that only `succ` and its like can say more about.
    arities = np.array([predicate[1] for predicate, _ in positions])
    stepping = np.zeros(len(positions), dtype=np.bool_)
    for i, j in combinations(range(len(positions)), 2):
        if positions[i][0] == positions[j][0] and arities[i] == 2 and alike[i, j]:
            stepping[[i, j]] = True
    for i in np.flatnonzero(counts).tolist():
        others = np.array([predicate != positions[i][0] for predicate, _ in positions]) & (arities > 1)
        hosts = (shared[i] >= ALIKE * counts[i]) & (stepping if arities[i] > 1 and counts[i] > 2 else True)
        hosts &= others | np.array(
            [predicate in targets and predicate != positions[i][0] for predicate, _ in positions]
        )
        if hosts.any() and not (alike[i] & hosts).any():
            linked[i, np.argmax(likeness[i] * hosts)] = True
    said = np.array([declared[p][i] if len(declared.get(p, ())) == p[1] else "" for p, i in positions])
    both = (said != "")[:, None] & (said != "")
    kinds = connected_components(np.where(both, said[:, None] == said, linked), directed=False)[1]

    def names_things(i: int) -> bool:
        """The first argument of a relation that has attributes, or any argument of a target."""
        predicate, place = positions[i]
        return predicate in targets or (place == 0 and arities[i] > 1 and not stepping[i])

    keys = [i for i in range(len(positions)) if names_things(i)]
    measures = [
        position
        for i, position in enumerate(positions)
        if position[1] > 0
        and counts[i] == len(names[i]) > 0
        and not stepping[i]
        and (not whole[i] or not any(kinds[i] == kinds[k] and alike[i, k] for k in keys))
    ]
    return Kinds(
        dict(zip(positions, kinds.tolist(), strict=True)),
        dict(zip(positions, map(len, names), strict=True)),
        frozenset(measures),
    )
