"""Bodies that compare a weighted sum of measurements with a number: steps along a direction."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from kanlp.ilp.induce.bits import Focus
from kanlp.ilp.induce.edges import leading_direction
from kanlp.ilp.induce.forms import conditions_of
from kanlp.ilp.induce.pool import best_cuts
from kanlp.ilp.induce.substitutions import Column, Slot, Substitutions
from kanlp.ilp.induce.thresholds import between
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import linear
from kanlp.logic.rules import Conditions

#: How many steps are offered along a direction where the labels mix, and the significant digits of its weights.
STEPS, DIGITS = 8, 2


class Direction(NamedTuple):
    """A weighted sum as it is written: the term that matters most comes first, with a weight of 1."""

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
    rows, examples = table.in_focus(focus)
    return [table.slots[i] for i in slots], table.numbers(table.values[slots][:, rows]).T, examples


def direction_bodies(table: Substitutions, focus: Focus) -> Iterator[Conditions | None]:
    """Both sides of some cuts across the leading direction of the head's own measurements."""
    slots, x, examples = measurements(table, focus)
    if len(slots) < 2 or not len(x):
        return
    labels = focus.weights[0, examples] > 0
    weights = leading_direction(x, labels)
    if np.count_nonzero(weights) < 2:
        return
    direction = Direction.along(weights, slots, x)
    order = np.argsort(direction.values, kind="stable")[: np.count_nonzero(~np.isnan(direction.values))]
    sums, labels = direction.values[order], labels[order] == (direction.sign > 0)  # They now rise together.
    if labels.all() or not labels.any():
        return
    below = np.cumsum([~labels, labels], axis=1)
    mixed = np.linspace(np.argmax(labels) - 1, len(labels) - 1 - np.argmax(~labels[::-1]), STEPS).astype(int)
    first, second = x[order][:, direction.used[:2]].T
    cuts = {*mixed.tolist(), *best_cuts(sums, below, below[:, -1])}
    for cut in sorted(cut for cut in cuts if 0 <= cut < len(sums) - 1 and sums[cut + 1] - sums[cut] > 1e-9):
        if any(np.array_equal(side, sums <= sums[cut]) for side in (first < second, first <= second)):
            continue  # A plain comparison says the same.
        for op in (">=", "<"):
            yield direction.step(table, op, sums[cut], sums[cut + 1])
