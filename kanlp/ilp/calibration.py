"""How often answers at each level of probability were right, counted on the facts that were held out."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic.results import TrackRecord

if TYPE_CHECKING:  # A query does without the learner.
    from kanlp.ilp.tabulate import Table

#: Where each level starts.
LEVELS = (0.0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
#: A level with fewer answers is joined to the one below.
FEWEST_ANSWERS = 20
#: A predicate with fewer held-out facts shares the record of all targets.
FEWEST_FACTS = 20

#: Each level's start, its right answers and all its answers.
Levels = list[tuple[float, int, int]]


def tally(table: "Table", predicted: Floats, held_out: Ints) -> Floats:
    """The held-out facts, and all unknown atoms, at each level [2, levels]. A sampled atom counts by its weight."""
    unknown = slice(table.examples, None)
    right, answered = np.isin(table.keys[unknown], held_out), predicted[unknown] > 0
    levels = np.searchsorted(LEVELS, predicted[unknown], side="right") - 1
    counts = right, np.where(right, 1, table.weights[unknown])
    return np.stack([np.bincount(levels, count * answered, len(LEVELS)) for count in counts])


def is_clean(tallies: Iterable[Floats | None], held_out: int) -> bool:
    """Whether the rules explain much of the facts: a third of the held-out ones get a probability of 0.1 or more."""
    return 3 * sum(float(counts[0, LEVELS.index(0.1) :].sum()) for counts in tallies if counts is not None) >= held_out


def calibrate(tallies: Mapping[str, Floats]) -> dict[str, Levels]:
    """The levels of each target, and under the empty name those of all together."""
    if not tallies:
        return {}
    own = {name: counts for name, counts in tallies.items() if counts[0].sum() >= FEWEST_FACTS}
    return {name: _joined(counts) for name, counts in {"": np.sum(list(tallies.values()), axis=0), **own}.items()}


def _joined(counts: Floats) -> Levels:
    starts = [len(LEVELS)]
    for level in reversed(range(len(LEVELS))):
        if counts[1, level : starts[0]].sum() >= FEWEST_ANSWERS or not level:
            starts.insert(0, level)
    sums = ((LEVELS[start], counts[:, start:end].sum(axis=1).round()) for start, end in pairwise(starts))
    return [(start, int(right), int(answers)) for start, (right, answers) in sums if answers]


def track_record(levels: Levels, probability: float) -> TrackRecord | None:
    reached = [level for level in levels if level[0] <= probability]
    return TrackRecord(*reached[-1][1:]) if reached else None
