"""Turn a conjunction into the steps that the join kernel follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, Side, Term, Variable, as_sum
from kanlp.logic.names import value_of
from kanlp.logic.store import Store

# What a step does: pass once, pass for each matching fact, or pass if no fact matches.
ONCE, SCAN, ABSENT = range(3)
# A step's fields, after the four of its Index. BOUND counts the leading columns that are looked up.
# ARGS and HIDDEN, unless that is 0, point into Plan.args; TESTS to TESTS_END is a range of Plan.tests.
# SUMS to SUMS_END is a range of Plan.sums.
COLUMNS, SIZE, DIRECTORY, SHIFT, KIND, ARITY, BOUND, ARGS, HIDDEN, TESTS, TESTS_END, SUMS, SUMS_END = range(13)
# An addend is followed by MORE of its side, by the RIGHT side, or by the test between the two.
DIFFERENT, SAME, LESS, AT_MOST, EQUAL, UNEQUAL, MORE, RIGHT = range(8)
#: In place of an addend's slot: its weight is a constant.
NO_SLOT = -1

# Each operator's test, and whether it swaps its sides.
_TESTS = {
    "\\=": (DIFFERENT, False),
    "=": (SAME, False),
    "<": (LESS, False),
    "=<": (AT_MOST, False),
    ">": (LESS, True),
    ">=": (AT_MOST, True),
    "=:=": (EQUAL, False),
    "=\\=": (UNEQUAL, False),
}


class Plan(NamedTuple):
    """Variables and constants live in slots. The given variables take the first ones.

    All numbers are unsigned, which spares the kernel a check for negative indices at each use.
    """

    steps: Ints  # [steps, 13]
    args: Ints  # the slot of each column of each step
    tests: Ints  # [tests, 3]: SAME or DIFFERENT, slot, slot
    slots: Ints  # the codes of the constants, in place
    wanted: Ints  # the slots to report
    sums: Floats | None  # [addends, 3]: weight, slot, what follows; None if no test is numeric


def plan(
    store: Store,
    literals: Sequence[Literal],
    given: Sequence[Variable],
    wanted: Sequence[Variable],
    hidden: Atom | None,
) -> Plan:
    """Order the literals greedily by their expected number of matches, and test as early as possible."""
    planner = _Planner(store, given, hidden)
    atoms = [literal for literal in literals if isinstance(literal, Atom)]
    waiting = planner.settle([literal for literal in literals if not isinstance(literal, Atom)])
    while atoms:
        atom = min(atoms, key=planner.fan_out) if len(atoms) > 1 else atoms[0]
        atoms.remove(atom)
        planner.look_up(atom, SCAN)
        waiting = planner.settle(waiting)
    for literal in waiting:
        if not isinstance(literal, Negation):
            raise AssertionError(f"nothing binds the variables of {literal}")
        planner.look_up(literal.atom, ABSENT)
    return Plan(
        np.array(planner.steps, dtype=np.uint32),
        np.array(planner.args, dtype=np.uint32),
        np.array(planner.tests, dtype=np.uint32).reshape(-1, 3),
        np.array(planner.values, dtype=np.uint32),
        np.array([planner.slots[variable] for variable in wanted], dtype=np.uint32),
        np.array(planner.sums, dtype=np.float64) if planner.sums else None,
    )


class _Planner:
    def __init__(self, store: Store, given: Sequence[Variable], hidden: Atom | None) -> None:
        self.store, self.hidden = store, hidden
        self.slots: dict[Term, int] = {variable: slot for slot, variable in enumerate(given)}
        self.values = [0] * len(given)
        self.steps = [[0, 0, 0, 0, ONCE, 0, 0, 0, 0, 0, 0, 0, 0]]
        self.args: list[int] = []
        self.tests: list[tuple[int, int, int]] = []
        self.sums: list[tuple[float, int, int]] = []

    def is_bound(self, term: Term) -> bool:
        return isinstance(term, str) or term in self.slots

    def new_slot(self, value: int = 0) -> int:
        self.values.append(value)
        return len(self.values) - 1

    def slot(self, term: Term) -> int:
        if term not in self.slots:
            self.slots[term] = self.new_slot(self.store.codes[term] if isinstance(term, str) else 0)
        return self.slots[term]

    def fan_out(self, atom: Atom) -> float:
        matches = float(len(self.store.rows(atom.predicate)))
        for term, spread in zip(atom.args, self.store.spread(atom.predicate), strict=True):
            if self.is_bound(term):
                matches /= spread
        return matches

    def test(self, test: int, left: int, right: int) -> None:
        self.tests.append((test, left, right))
        self.steps[-1][TESTS_END] += 1

    def add_up(self, side: Side, then: int) -> None:
        """A constant needs no code, so a rule may hold thresholds that the store lacks."""
        weights, terms = as_sum(side)
        for weight, term, follows in zip(weights, terms, [*[MORE] * (len(terms) - 1), then], strict=True):
            self.sums.append(
                (weight * value_of(term), NO_SLOT, follows)
                if isinstance(term, str)
                else (weight, self.slots[term], follows)
            )
        self.steps[-1][SUMS_END] = len(self.sums)

    def compare(self, comparison: Comparison) -> None:
        left, op, right = comparison
        test, swapped = _TESTS[op]
        if test <= SAME:
            self.test(test, *map(self.slot, comparison.args))
        else:
            self.add_up(right if swapped else left, RIGHT)
            self.add_up(left if swapped else right, test)

    def look_up(self, atom: Atom, kind: int) -> None:
        bound = [column for column, term in enumerate(atom.args) if self.is_bound(term)]
        order = (*bound, *[column for column in range(len(atom.args)) if column not in bound])
        index, first_test = self.store.index(atom.predicate, order), len(self.tests)
        self.steps.append([*index, kind, len(order), len(bound), len(self.args), 0, first_test, first_test])
        self.steps[-1] += [len(self.sums)] * 2
        for place, column in enumerate(order):
            term = atom.args[column]
            if place < len(bound) or (kind == SCAN and term not in self.slots):
                self.args.append(self.slot(term))
            else:
                self.args.append(self.new_slot())
                if kind == SCAN:  # the variable's second place in this atom
                    self.test(SAME, self.args[-1], self.slots[term])
        if self.hidden is not None and self.hidden.predicate == atom.predicate:
            self.steps[-1][HIDDEN] = len(self.args)
            self.args += [self.slot(self.hidden.args[column]) for column in order]

    def settle(self, waiting: list[Negation | Comparison]) -> list[Negation | Comparison]:
        """Place each comparison and negation whose variables are now bound, and return the others."""
        rest: list[Negation | Comparison] = []
        for place, literal in enumerate(waiting):
            unbound = [term for term in literal.args if not self.is_bound(term)]
            if isinstance(literal, Comparison) and literal.op == "=" and len(unbound) == 1:
                self.slots[unbound[0]] = self.slot(next(filter(self.is_bound, literal.args)))
                return self.settle(rest + waiting[place + 1 :])
            if unbound:
                rest.append(literal)
            elif isinstance(literal, Negation):
                self.look_up(literal.atom, ABSENT)
            else:
                self.compare(literal)
        return rest
