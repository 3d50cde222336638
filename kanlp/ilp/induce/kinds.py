"""Which argument positions hold one kind of thing, and which hold measurements.

Sharing a word shows that two positions have one type. Sharing a whole number does not: scene 3 has a
piece of size 3. So positions of whole numbers have one type only if their ranges are alike.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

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
    #: Those whose numbers may do either.
    ordered: frozenset[Position]

    def like(self, predicate: Predicate, model: Predicate) -> "Kinds":
        """With a new predicate whose arguments are like another's."""
        pairs = [((predicate, i), (model, i)) for i in range(predicate[1])]
        return replace(
            self,
            of={**self.of, **{new: self.of[old] for new, old in pairs}},
            sizes={**self.sizes, **{new: self.sizes[old] for new, old in pairs}},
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
    said = np.array([declared[p][i] if len(declared.get(p, ())) == p[1] else "" for p, i in positions])
    both = (said != "")[:, None] & (said != "")
    alike &= ~both | (said[:, None] == said)
    linked |= alike
    # A set of numbers, as `small` is, belongs to the closest position that has its members. So does a
    # position that only `succ` and its like can say more about.
    arities = np.array([predicate[1] for predicate, _ in positions])
    firsts = np.array([n - i for n, (_, i) in enumerate(positions)])  # Where each position's predicate starts.
    stepping = (arities == 2) & alike[firsts, firsts + arities - 1]
    can_host = (arities > 1) | np.array([predicate in targets for predicate, _ in positions])
    for i in np.flatnonzero(counts).tolist():
        hosts = (shared[i] >= ALIKE * counts[i]) & (stepping if arities[i] > 1 and counts[i] > 2 else True)
        hosts &= can_host & (firsts != firsts[i])
        if hosts.any() and not (alike[i] & hosts).any():
            linked[i, np.argmax(likeness[i] * hosts)] = True
    kinds = connected_components(np.where(both, said[:, None] == said, linked), directed=False)[1]

    def is_id(i: int) -> bool:
        """Whether whole numbers here name things. Their order must not be read, as it often follows the labels."""
        like = [j for j in np.flatnonzero(alike[i] & (kinds == kinds[i])).tolist() if j != i]
        stated = [j for j in (i, *like) if positions[j][0] not in targets]
        described = [j for j in stated if positions[j][1] == 0 and arities[j] > 1]
        elsewhere = any(positions[j][0] != positions[i][0] for j in like)
        if positions[i][0] in targets:
            return bool(described) or sum(arities[stated] == 1) > 1
        rows = relations[positions[i][0]]
        keys = [j for j in described if j != i and not stepping[j]]
        return bool(keys) or stepping[i] or (i in described and (elsewhere or len(names[i]) == len(rows)))

    def is_attribute(i: int) -> bool:
        """Each id has one such value, and many share theirs: an age, though its range is like that of the ids."""
        rows = relations[positions[i][0]]
        return arities[i] == 2 and positions[i][1] == 1 and len(names[i]) < len(names[i - 1]) == len(rows)

    numeric = [i for i in range(len(positions)) if counts[i] == len(names[i]) > 0]
    measures = {i for i in numeric if (arities[i] > 1 or positions[i][0] in targets) and not (whole[i] and is_id(i))}
    ordered = {i for i in numeric if stepping[i] and is_attribute(i)}
    return Kinds(
        dict(zip(positions, kinds.tolist(), strict=True)),
        dict(zip(positions, map(len, names), strict=True)),
        frozenset(positions[i] for i in measures),
        frozenset(positions[i] for i in ordered),
    )
