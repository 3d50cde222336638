"""Beam search for conjunctions of a table's columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from kanlp.ilp.induce.bits import Focus, Words, covered_weights, distinct, fingerprints, size
from kanlp.ilp.induce.language import ATOM
from kanlp.ilp.induce.substitutions import Column, Substitutions
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.clauses import Predicate, atoms_of
from kanlp.logic.rules import Condition

#: On the way, a description counts for this share of its length, since a half-built body has not yet paid off.
PATIENCE = 0.3
#: How many bodies one search returns for each of its two aims.
HARVEST = 6


class Shared(NamedTuple):
    """Conditions that were found elsewhere, with their lengths and the examples [conditions, examples] they fit."""

    conditions: Sequence[Condition]
    bits: Floats
    holds: Bools


class Found(NamedTuple):
    #: The bits that it saves, and the weight that it covers if it makes no mistake, else 0.
    saving: float
    flawless: float
    bits: float
    columns: tuple[Column, ...]
    conditions: tuple[Condition, ...]


def information(right: Floats, wrong: Floats, totals: Floats) -> Floats:
    """The bits that labels are shorter by once a body splits them. Negative if it fits the wrong side."""

    def entropy(p: Floats, n: Floats) -> Floats:
        return np.asarray(xlogy(p + n, p + n) - xlogy(p, p) - xlogy(n, n))

    wanted, unwanted = totals
    rest = np.maximum(wanted - right, 0), np.maximum(unwanted - wrong, 0)
    gain = (entropy(wanted, unwanted) - entropy(right, wrong) - entropy(*rest)) / np.log(2)
    return np.asarray(np.where(right * unwanted > wrong * wanted, gain, -gain))


class Beam:
    """Of the columns that fit the same rows, it keeps the cheapest."""

    def __init__(self, table: Substitutions) -> None:
        self.table = table
        sets = np.array(table.sets, dtype=np.uint64).reshape(len(table.sets), len(table.rows))
        bits = np.array([column.bits + ATOM * column.needs.bit_count() for column in table.columns])
        order = np.argsort(bits, kind="stable")
        order = order[sets[order].any(axis=1) & (sets[order] != table.rows).any(axis=1)]
        kept = order[distinct(sets[order])]
        self.columns, self.sets = [table.columns[i] for i in kept], sets[kept]
        table.columns, table.sets = [], []
        self.bits = np.array([column.bits for column in self.columns])
        length = 8 * (len(table.followed) // 64 + 1)
        needs = b"".join(column.needs.to_bytes(length, "little") for column in self.columns)
        self.needs = np.frombuffer(needs, dtype=np.uint64).reshape(-1, length // 8)
        #: With all that each column needs.
        self.lengths = bits[kept]
        self.base = ATOM + table.language.condition_bits(table.target.head, Condition(table.body))
        #: The work so far: words read, refinements scored, and levels searched.
        self.words = self.scored = self.levels = 0

    def reading(self, predicates: frozenset[Predicate]) -> Bools:
        """Which columns make a body that reads one of the predicates."""
        if not predicates:
            return np.zeros(len(self.columns), dtype=np.bool_)
        table = self.table
        ahead = sum(1 << bit for bit, atom in enumerate(table.followed) if atom.predicate in predicates)
        return np.array(
            [
                bool(column.needs & ahead)
                or any(atom.predicate in predicates for atom in atoms_of((*table.body, *column.literals)))
                for column in self.columns
            ],
            dtype=np.bool_,
        )

    def search(
        self,
        focus: Focus,
        shared: Shared,
        width: int,
        depth: int,
        bar: tuple[float, float],
        required: frozenset[Predicate],
    ) -> list[Found]:
        """The bodies that save most, and the widest with no mistake. None need reach the `bar`s on those."""
        table, own = self.table, len(self.columns)
        totals, planes = focus.totals(table.examples), focus.planes(table.blocks)
        sets = np.concatenate([self.sets, table.blocks.spread(shared.holds) & table.rows, table.rows[None]])
        bits = np.concatenate([self.bits, shared.bits, [0]])
        needs = np.concatenate([self.needs, np.zeros((len(sets) - own, self.needs.shape[1]), dtype=np.uint64)])
        live = np.arange(len(sets))
        columns = np.ascontiguousarray(sets.T)
        paths: list[tuple[int, ...]] = [()]
        rows, spent, needed = table.rows[None], np.array([self.base]), needs[-1:]
        found: list[tuple[float, float, float, tuple[int, ...]]] = []
        seen: set[int] = set()
        best, widest = bar
        for level in range(depth):
            right, wrong = covered_weights(rows, columns, table.blocks.starts, planes) * focus.unit  # [beam, live]
            self.words, self.levels = self.words + rows.size * len(live), self.levels + 1
            useful = right.any(axis=0)
            if required and not level and required.isdisjoint(atom.predicate for atom in atoms_of(table.body)):
                right[:, own:] = 0
                right[:, :own] *= self.reading(required)
            entry, column = np.nonzero(right)
            right, wrong, column = right[entry, column], wrong[entry, column], live[column]
            self.scored += len(entry)
            joint = needed[entry] | needs[column]
            length = spent[entry] + bits[column] + ATOM * size(joint)
            gain = information(right, wrong, totals)
            saving, flawless = gain - length, np.where(wrong == 0, right, 0)
            for order in (_best(saving, HARVEST), _best(flawless - length / 1000, HARVEST)):
                found += [(saving[i], flawless[i], length[i], (*paths[entry[i]], column[i])) for i in order.tolist()]
            best, widest = saving.max(initial=best), flawless.max(initial=widest)
            # At best, a refinement drops all mistakes for one more literal.
            hopeful = (wrong > 0) & (column < len(sets) - 1)
            hopeful &= (right >= widest) | (information(right, 0 * wrong, totals) - length - ATOM / 3 > best)
            hopeful_at = np.flatnonzero(hopeful)
            if not len(hopeful_at) or level == depth - 1:
                break
            right, wrong, length = right[hopeful_at], wrong[hopeful_at], length[hopeful_at]
            doubt = 2 + totals[0] / 20
            precision = (right + doubt * totals[0] / totals.sum()) / (right + wrong + doubt)
            guides = gain[hopeful_at] - PATIENCE * length, precision - length / 2000
            picks = hopeful_at[np.column_stack([_best(guide, 4 * width) for guide in guides]).ravel()]
            refined = rows[entry[picks]] & sets[column[picks]]
            seen.update(self._marks(rows))
            marks = self._marks(refined)
            new = list(map(marks.index, [mark for mark in dict.fromkeys(marks) if mark not in seen][:width]))
            seen.update(marks)
            if not new:
                break
            picks, rows = picks[new], refined[new]
            paths = [(*paths[e], c) for e, c in zip(entry[picks].tolist(), column[picks].tolist(), strict=True)]
            spent, needed = spent[entry[picks]] + bits[column[picks]], joint[picks]
            if useful.mean() < 0.8:
                live, columns = live[useful], np.ascontiguousarray(columns[:, useful])
        chosen = sorted(found, key=lambda f: -f[0])[:HARVEST] + sorted(found, key=lambda f: (-f[1], f[2]))[:HARVEST]
        return [
            Found(
                float(saving),
                float(flawless),
                float(length),
                tuple(self.columns[c] for c in path if c < own),
                tuple(shared.conditions[c - own] for c in path if own <= c < len(sets) - 1),
            )
            for saving, flawless, length, path in dict.fromkeys(chosen)
        ]

    def _marks(self, sets: Words) -> list[int]:
        """Mirror images, as with two cars swapped, share a mark: they have other rows, but as many of them."""
        return list((fingerprints(self.table.blocks.covers(sets)) + size(sets).astype(np.uint64)).tolist())


def _best(scores: Floats, count: int) -> Ints:
    """Where the highest scores are, the highest first."""
    top = np.sort(np.argpartition(-scores, count)[:count]) if len(scores) > count else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]
