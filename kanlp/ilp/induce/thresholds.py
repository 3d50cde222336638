"""Thresholds that read well, and steps along a direction."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from kanlp.ilp.induce.bits import Focus, unpack
from kanlp.ilp.induce.edges import leading_direction
from kanlp.ilp.induce.forms import conditions_of
from kanlp.ilp.induce.pool import Pool, best_cuts
from kanlp.ilp.induce.substitutions import Column, Slot, Substitutions
from kanlp.kernels import Floats, Ints
from kanlp.logic import join
from kanlp.logic.clauses import Comparison, Variable, atoms_of, linear
from kanlp.logic.names import numeral, value_of
from kanlp.logic.rules import Conditions, Rule

#: How many steps are offered along a direction where the labels mix, and the significant digits of its weights.
STEPS, DIGITS = 8, 2


class Sum(NamedTuple):
    """A direction as it is written: the term that matters most comes first, with a weight of 1."""

    #: The measurements that it reads, by their columns and their slots.
    used: Ints
    slots: list[Slot]
    terms: list[float]
    #: For each row. They rise along the direction if `sign` is 1, and fall if it is -1.
    values: Floats
    sign: float

    @classmethod
    def along(cls, weights: Floats, slots: list[Slot], x: Floats) -> Self:
        used = np.flatnonzero(weights)
        used = used[np.argsort(-np.abs(weights[used]) * np.nanstd(x[:, used], axis=0), kind="stable")]
        terms = [float(f"{weight / weights[used[0]]:.{DIGITS}g}") for weight in weights[used]]
        return cls(used, [slots[i] for i in used], terms, x[:, used] @ terms, np.sign(weights[used[0]]))

    def step(self, table: Substitutions, op: str, low: float, high: float) -> Conditions | None:
        """The body that compares the sum with a number between two of its values."""
        test = linear(self.terms, [slot.variable for slot in self.slots], op, between(low, high))
        columns = [Column((), slot.needs, 0) for slot in self.slots]
        return conditions_of(table.target.head, [*table.literals(columns), test])


def measurements(table: Substitutions, focus: Focus) -> tuple[list[Slot], Floats, Ints]:
    """The slots that measure, their values [rows, slots] in the rows in focus, and each row's example."""
    slots = [i for i, slot in enumerate(table.slots) if slot.position in table.language.kinds.measures]
    examples = table.blocks.of_bits()
    rows = np.flatnonzero(unpack(table.rows) & focus.weights[:, examples].any(axis=0))
    x = np.append(table.language.store.numbers, np.nan)[table.values[slots][:, rows]].T
    return [table.slots[i] for i in slots], x, examples[rows]


def direction_bodies(table: Substitutions, focus: Focus) -> Iterator[Conditions | None]:
    """Both sides of some cuts across the leading direction of the head's own measurements."""
    slots, x, examples = measurements(table, focus)
    if len(slots) < 2 or not len(x):
        return
    labels = focus.weights[0, examples] > 0
    weights = leading_direction(x, labels)
    if np.count_nonzero(weights) < 2:
        return
    total = Sum.along(weights, slots, x)
    order = np.argsort(total.values, kind="stable")[: np.count_nonzero(~np.isnan(total.values))]
    sums, labels = total.values[order], labels[order] == (total.sign > 0)  # The labels now rise with the sums.
    if labels.all() or not labels.any():
        return
    below = np.cumsum([~labels, labels], axis=1)
    mixed = np.linspace(np.argmax(labels) - 1, len(labels) - 1 - np.argmax(~labels[::-1]), STEPS).astype(int)
    cuts = {*mixed.tolist(), *best_cuts(sums, below, below[:, -1])}
    for cut in sorted(cut for cut in cuts if 0 <= cut < len(sums) - 1 and sums[cut + 1] - sums[cut] > 1e-9):
        first, second = x[order][:, total.used[:2]].T
        if any(np.array_equal(side, sums <= sums[cut]) for side in (first < second, first <= second)):
            continue  # A plain comparison says the same.
        for op in (">=", "<"):
            yield total.step(table, op, sums[cut], sums[cut + 1])


def between(low: float, high: float) -> float:
    """A number of few digits in the middle half of a gap."""
    middle, quarter = (low + high) / 2, (high - low) / 4
    first = -math.ceil(math.log10(max(abs(low), abs(high))))
    return next((r for d in range(first, first + 17) if abs((r := round(middle, d)) - middle) <= quarter), middle)


def rounded(rule: Rule, pool: Pool) -> Rule:
    """Each threshold, which the search took from the data, moved into the gap beside it. No example changes sides."""
    store, target = pool.language.store, pool.target
    conditions = list(rule.conditions)
    for number in range(len(conditions)):
        for test in conditions[number].literals:
            match test:
                case Comparison(Variable() as variable, ">=" | "=<" as op, str() as bound):
                    condition, sign = conditions[number], 1 if op == ">=" else -1
                case _:
                    continue
            others = pool.cover(tuple(conditions[:number] + conditions[number + 1 :]))
            if others is None or not all(atom.predicate in store.relations for atom in atoms_of(condition.literals)):
                continue
            rest = [literal for literal in condition.literals if literal != test]
            rows = target.rows[unpack(others, len(target.rows))]
            values = sign * store.numbers[join.groundings(store, rest, [variable], target.variables, rows)[1]]
            inside, outside = values[values >= sign * value_of(bound)], values[values < sign * value_of(bound)]
            if len(inside) and len(outside):
                moved = _in_gap(variable, op, *sorted((sign * float(outside.max()), sign * float(inside.min()))))
                conditions[number] = condition._replace(
                    literals=tuple(moved if x == test else x for x in condition.literals)
                )
    return rule._replace(conditions=tuple(conditions))


def _in_gap(variable: Variable, op: str, low: float, high: float) -> Comparison:
    """The two sides of one gap get tests that no value passes both of."""
    whole = low.is_integer() and high.is_integer()
    middle = math.ceil((low + high) / 2) if whole and high - low < 4 else between(low, high)
    return Comparison(variable, ">=" if op == ">=" else "<", numeral(middle + 0.0))
