"""The best rules that were proposed and did not reach the program, with the filter that removed each."""

from collections.abc import Container, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import Body, Origin, Shape
from kanlp.ilp.filters import MIN_SUPPORT, Scored, counts_of
from kanlp.ilp.propose.evidence import merit
from kanlp.ilp.task import Task
from kanlp.logic.rules import Conditions

#: How many are kept for each target and filter.
KEPT = 8


class Filter(StrEnum):
    """In the order in which a body meets them."""

    WORK = "work"
    DUPLICATE = "duplicate"
    SUPPORT = "support"
    SOUNDNESS = "soundness"
    WEIGHING = "weighing"


class Drop(NamedTuple):
    filter: Filter
    support: int = 0
    fits: int = 0
    merit: float = 0.0
    bar: float = 0.0  # The least precision.


Drops = Mapping[Body, Drop]


def verdict(support: int, fits: int, bar: float) -> Filter:
    """The first filter that a scored body fails, if it is not in the program."""
    return Filter.SUPPORT if support < MIN_SUPPORT else Filter.SOUNDNESS if support < bar * fits else Filter.WEIGHING


def reason(drop: Drop) -> str:
    return {
        Filter.WORK: "its join passes through too many facts to count",
        Filter.DUPLICATE: "it fits the same atoms as a shorter rule, or differs from another only in inequalities",
        Filter.SUPPORT: f"a rule needs {MIN_SUPPORT} facts, and it has {drop.support}",
        Filter.SOUNDNESS: f"its precision is below {drop.bar:.3g}",
        Filter.WEIGHING: "beside any other rules, it adds too little to pay for a clause",
    }[drop.filter]


def record_drops(
    task: Task,
    earlier: Drops,
    heavy: Iterable[Body],
    scored: Sequence[Scored],
    forms: Container[Conditions],
    bar: float,
) -> Drops:
    """Add one round's bodies. `forms` are the best of their likes. Those that get a weight are taken out later."""
    columns = [c for c in scored if c.n_r[1] and _reads_as_rule(c.body)]
    n_r, n_b = (counts[:, 1] for counts in counts_of(columns))
    merits = merit(n_r, np.maximum(n_b, 1), task.base_rate)
    stages = np.where(n_r < MIN_SUPPORT, 1, np.where(n_r < bar * n_b, 2, 3)) * np.array(
        [c.body.conditions in forms for c in columns], dtype=np.bool_
    )
    drops = {**earlier, **{body: Drop(Filter.WORK) for body in heavy if _reads_as_rule(body)}}
    order = np.lexsort([-n_r, -merits])
    for stage in range(4):
        # Many of the best that pass all filters will get a weight, so more of those are noted.
        for i in order[stages[order] == stage][: KEPT * (8 if stage == 3 else 1)].tolist():
            support, fits = int(n_r[i]), int(n_b[i])
            which = verdict(support, fits, bar) if stage else Filter.DUPLICATE
            drops[columns[i].body] = Drop(which, support, fits, float(merits[i]), bar)
    return drops


def best_drops(drops: Drops, kept: Container[Conditions], soundness: float | None) -> list[tuple[Body, Drop]]:
    """Those that came furthest go first, and among them the most promising."""
    if soundness is not None:  # The bar was lower while facts were held out.
        judged = {body: drop for body, drop in drops.items() if drop.filter in (Filter.SOUNDNESS, Filter.WEIGHING)}
        drops = {
            **drops,
            **{b: d._replace(filter=verdict(d.support, d.fits, soundness), bar=soundness) for b, d in judged.items()},
        }
    ranked = sorted(
        ((body, drop) for body, drop in drops.items() if body.conditions not in kept), key=lambda pair: -pair[1].merit
    )
    return [pair for which in reversed(Filter) for pair in [pair for pair in ranked if pair[1].filter is which][:KEPT]]


def _reads_as_rule(body: Body) -> bool:
    return body.as_rule and body.shape is not Shape.FALLING and body.origin is not Origin.POPULARITY
