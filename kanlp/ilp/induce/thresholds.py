"""Thresholds that read well."""

import math

from kanlp.ilp.induce.bits import unpack
from kanlp.ilp.induce.forms import replaced, thresholds
from kanlp.ilp.induce.pool import Pool
from kanlp.logic import join
from kanlp.logic.clauses import Comparison, Variable, atoms_of
from kanlp.logic.names import numeral, value_of
from kanlp.logic.rules import Rule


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
        for test, variable, sign in thresholds(conditions[number].literals):
            condition, bound = conditions[number], sign * value_of(str(test.right))
            others = pool.cover(tuple(conditions[:number] + conditions[number + 1 :]))
            if others is None or not all(atom.predicate in store.relations for atom in atoms_of(condition.literals)):
                continue
            rest = [literal for literal in condition.literals if literal != test]
            rows = target.rows[unpack(others, len(target.rows))]
            values = sign * store.numbers[join.groundings(store, rest, [variable], target.variables, rows)[1]]
            inside, outside = values[values >= bound], values[values < bound]
            if len(inside) and len(outside):
                moved = _in_gap(variable, test.op, *sorted((sign * float(outside.max()), sign * float(inside.min()))))
                conditions[number] = replaced(condition, test, moved)
    return rule._replace(conditions=tuple(conditions))


def _in_gap(variable: Variable, op: str, low: float, high: float) -> Comparison:
    """The two sides of one gap get tests that no value passes both of."""
    whole = low.is_integer() and high.is_integer()
    middle = math.ceil((low + high) / 2) if whole and high - low < 4 else between(low, high)
    return Comparison(variable, ">=" if op == ">=" else "<", numeral(middle + 0.0))
