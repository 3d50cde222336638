"""Thresholds that read well, and steps along a direction."""

import math
from collections.abc import Iterator

import numpy as np

from kanlp.ilp.induce.bits import Focus, unpack
from kanlp.ilp.induce.edges import leading_direction
from kanlp.ilp.induce.forms import conditions_of
from kanlp.ilp.induce.pool import Pool, best_cuts
from kanlp.ilp.induce.substitutions import Column, Substitutions
from kanlp.logic import join
from kanlp.logic.clauses import Comparison, Variable, atoms_of, linear
from kanlp.logic.names import numeral, value_of
from kanlp.logic.rules import Conditions, Rule

#: How many steps are offered along a direction where the labels mix, and the significant digits of its weights.
STEPS, DIGITS = 8, 2


def direction_bodies(table: Substitutions, focus: Focus) -> Iterator[Conditions | None]:
    """Both sides of some cuts across the leading direction of the head's own measurements."""
    slots = [i for i, slot in enumerate(table.slots) if slot.position in table.language.kinds.measures]
    examples = table.blocks.of_bits()
    rows = np.flatnonzero(unpack(table.rows) & focus.weights[:, examples].any(axis=0))
    if len(slots) < 2 or not len(rows):
        return
    x = np.append(table.language.store.numbers, np.nan)[table.values[slots][:, rows]].T
    labels = focus.weights[0, examples[rows]] > 0
    weights = leading_direction(x, labels)
    used = np.flatnonzero(weights)
    if len(used) < 2:
        return
    used = used[np.argsort(-np.abs(weights[used]) * np.nanstd(x[:, used], axis=0), kind="stable")]
    sign = np.sign(weights[used[0]])
    terms = [float(f"{weight / weights[used[0]]:.{DIGITS}g}") for weight in weights[used]]
    sums = x[:, used] @ terms
    order = np.argsort(sums, kind="stable")[: np.count_nonzero(~np.isnan(sums))]
    sums, labels = sums[order], labels[order] == (sign > 0)  # The labels now rise with the sums.
    if labels.all() or not labels.any():
        return
    below = np.cumsum([~labels, labels], axis=1)
    mixed = np.linspace(np.argmax(labels) - 1, len(labels) - 1 - np.argmax(~labels[::-1]), STEPS).astype(int)
    cuts = {*mixed.tolist(), *best_cuts(sums, below, below[:, -1])}
    chosen = [table.slots[slots[i]] for i in used]
    for cut in sorted(cut for cut in cuts if 0 <= cut < len(sums) - 1 and sums[cut + 1] - sums[cut] > 1e-9):
        first, second = x[order][:, used[:2]].T
        if any(np.array_equal(side, sums <= sums[cut]) for side in (first < second, first <= second)):
            continue  # A plain comparison says the same.
        for op in (">=", "<"):
            test = linear(terms, [slot.variable for slot in chosen], op, between(sums[cut], sums[cut + 1]))
            columns = [Column((), slot.needs, 0) for slot in chosen]
            yield conditions_of(table.target.head, [*table.literals(columns), test])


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
