"""The columns that compare a table's values: with constants, with thresholds, and with each other."""

from itertools import combinations, islice

import numpy as np

from kanlp.ilp.induce.bits import pack
from kanlp.ilp.induce.edges import edge_intervals
from kanlp.ilp.induce.language import COMPARISON, CONSTANT, DIFFERENCE, THRESHOLD, UNLIKE
from kanlp.ilp.induce.substitutions import Column, Substitutions
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Comparison

#: How many constants a variable is compared with, and up to how many it is also told from.
MAX_CONSTANTS, MAX_DENIED = 48, 8
#: How many evenly spread thresholds a measurement gets, beside those of its edge. Later they are fine-tuned.
QUANTILES = 12
#: The most cells that comparisons of two variables take.
PAIR_CELLS = 8_000_000


def add_value_columns(table: Substitutions) -> None:
    language, examples = table.language, table.blocks.of_bits()
    measured = [slot.position in language.kinds.measures for slot in table.slots]
    numbers = table.numbers(table.values)
    for i in range(len(table.slots)):
        if language.settings.constants:
            _add_constants(table, i, measured[i], examples)
        if measured[i] or table.slots[i].position in language.kinds.ordered:
            _add_thresholds(table, i, numbers[i], examples)
    pairs = (
        (i, j)
        for i, j in combinations(range(len(table.slots)), 2)
        if (measured[i] and measured[j]) or table.kind(table.slots[i]) == table.kind(table.slots[j])
    )
    for i, j in islice(sorted(pairs, key=max), PAIR_CELLS // table.values.shape[1]):
        left, right = table.slots[i], table.slots[j]
        needs, both = left.needs | right.needs, (table.values[i] >= 0) & (table.values[j] >= 0)
        unlike = UNLIKE * (measured[i] and measured[j] and left.position != right.position)
        options = []
        # That two yes-or-no columns agree is seldom meant.
        flags = left.position != right.position and left.needs and language.kinds.sizes[right.position] <= 3
        if (
            table.kind(left) == table.kind(right)
            and not flags
            and (same := both & (table.values[i] == table.values[j])).any()
        ):
            options += [("=", CONSTANT, same), ("\\=", CONSTANT + DIFFERENCE, both & ~same)]
        if measured[i] and measured[j]:
            below, above = numbers[i] < numbers[j], numbers[i] > numbers[j]
            if below.any() and above.any():
                options += [("<", COMPARISON, below), (">", COMPARISON, above)]
                options += [(">=", COMPARISON, both & ~below), ("=<", COMPARISON, both & ~above)]
        for op, bits, holds in options:
            table.add(Column((Comparison(left.variable, op, right.variable),), needs, bits + unlike), pack(holds))


def _add_constants(table: Substitutions, i: int, measured: bool, examples: Ints) -> None:
    slot, values, language = table.slots[i], table.values[i], table.language
    pairs = np.unique((values.astype(np.int64) << 32 | examples)[values >= 0])
    codes, counts = np.unique(pairs >> 32, return_counts=True)  # In how many examples each name stands.
    if measured and len(codes) > MAX_CONSTANTS:
        return
    frequent = np.argsort(-counts, kind="stable")[:MAX_CONSTANTS]
    codes = codes[frequent[counts[frequent] > 1]]
    bits, valued = language.constant_bits(*slot.position), pack(values >= 0)
    for code, rows in zip(codes.tolist(), pack(values == codes[:, None]), strict=True):
        name = language.store.names[code]
        table.add(Column((Comparison(slot.variable, "=", name),), slot.needs, bits), rows)
        if len(counts) <= MAX_DENIED and language.settings.exceptions:
            table.add(Column((Comparison(slot.variable, "\\=", name),), slot.needs, bits + DIFFERENCE), valued & ~rows)


def _add_thresholds(table: Substitutions, i: int, numbers: Floats, examples: Ints) -> None:
    """Every threshold is a value of the data, so that the store has its name."""
    slot, valued = table.slots[i], np.flatnonzero(~np.isnan(numbers))
    levels, first, counts = np.unique(numbers[valued], return_index=True, return_counts=True)
    names = table.language.store.decode(table.values[i, valued[first]])
    cuts = np.arange(1, len(levels))  # Cut c lies between the levels c - 1 and c.
    spans: list[tuple[int, int]] = []
    if len(cuts) > QUANTILES:
        cuts = np.searchsorted(np.cumsum(counts), np.arange(1, QUANTILES + 1) * len(valued) / (QUANTILES + 1)) + 1
        intervals = edge_intervals(numbers[valued], table.target.labels[examples[valued]])
        spans = [(low, high) for low, high in np.searchsorted(levels, intervals).tolist() if low < high]
        cuts = np.intersect1d([*cuts, *(cut for span in spans for cut in span)], np.arange(1, len(levels)))
    above = {cut: (Comparison(slot.variable, ">=", names[cut]), pack(numbers >= levels[cut])) for cut in cuts.tolist()}
    below = {cut: (Comparison(slot.variable, "=<", names[cut - 1]), pack(numbers < levels[cut])) for cut in above}
    for literal, rows in (*above.values(), *below.values()):
        table.add(Column((literal,), slot.needs, THRESHOLD), rows)
    for low, high in spans:
        if low in above and high in below:
            table.add(
                Column((above[low][0], below[high][0]), slot.needs, 2 * THRESHOLD), above[low][1] & below[high][1]
            )
