"""Learned clauses with what is known of each: where it came from, how often it holds, and an example."""

from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import Step
from kanlp.ilp.filters import Scored, witness
from kanlp.ilp.listing import Record
from kanlp.ilp.tabulate import Table
from kanlp.ilp.task import Task
from kanlp.ilp.weigh import NO_STEPS, Network
from kanlp.logic.rules import Rule, probability


class Finding(NamedTuple):
    rule: Rule
    origin: str
    #: None if the facts have changed since the rule was scored.
    record: Record | None


def record_of(task: Task, scored: Scored, level: int, exception: bool) -> Record:
    fits, facts = round(int(scored.n_b[level]) / task.share), round(int(scored.n_r[level]) / task.share)

    def atom(is_fact: bool) -> tuple[str, ...] | None:
        key = witness(task, scored, level, not is_fact)
        return None if key is None else task.store.decode(task.grid.atoms(np.array([key]))[0])

    return Record(fits, fits - facts if exception else facts, atom(not exception), bool(task.sample), atom(exception))


def by_usefulness(network: Network, table: Table, fixed: Network = NO_STEPS) -> list[Step]:
    """Rules by their share of the facts' probability, then exceptions by their share of the errors that they remove."""
    a, b = (network | fixed).hidden(table)
    predicted = probability(a, b)
    is_fact = np.arange(len(a)) < table.examples
    credit = (
        is_fact * predicted / np.maximum(a, 1e-30),
        ~is_fact * table.weights * (-np.expm1(-a) - predicted) / np.maximum(b, 1e-30),
    )

    def rank(step: Step) -> tuple[bool, float]:
        return step.exception, -network.heights[step] * float(credit[step.exception][table.firing(step)].sum())

    return sorted(network.heights, key=rank)
