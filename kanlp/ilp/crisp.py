"""Find out whether a few rules that always hold explain all of a target's facts."""

from collections.abc import Container, Sequence

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.filters import MIN_SUPPORT, Scored
from kanlp.ilp.task import Task
from kanlp.logic.clauses import Negation, Predicate

MAX_RULES = 8
#: Fewer facts to a rule than this would be a list of the facts, not an explanation.
FACTS_PER_RULE = 3


def crisp_cover(task: Task, columns: Sequence[Scored], targets: Container[Predicate]) -> list[Scored] | None:
    """Greedily, the body that covers most of the facts left, and the shortest of equals."""
    exact = [
        column for column in columns if column.n_r[1] == column.n_b[1] > 0 and _is_plain(column, targets)
    ]
    left = np.ones(len(task.rows), dtype=np.bool_)
    cover: list[Scored] = []
    while exact and len(cover) < min(MAX_RULES, len(task.rows) // FACTS_PER_RULE):
        best = max(
            exact,
            key=lambda column: (
                np.count_nonzero(left[column.examples[0]]),
                -column.body.size,
                -len(column.body.conditions[0].literals),
            ),
        )
        if np.count_nonzero(left[best.examples[0]]) < MIN_SUPPORT:
            break
        cover.append(best)
        left[best.examples[0]] = False
        if not left.any():
            return cover
    return None


def _is_plain(column: Scored, targets: Container[Predicate]) -> bool:
    """A crisp program's rules read each other's results, so a count or a denied target could go in circles."""
    body = column.body
    literals = [literal for condition in body.conditions for literal in condition.literals]
    return (
        body.origin is not Origin.POPULARITY
        and all((condition.low, condition.high) == (1, None) for condition in body.conditions)
        and not any(
            isinstance(literal, Negation) and literal.atom.predicate in targets for literal in literals
        )
    )
