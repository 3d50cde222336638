"""Find out whether a few rules that always hold explain all of a target's facts."""

from collections.abc import Container, Sequence

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.filters import MIN_SUPPORT, Scored
from kanlp.ilp.task import Task
from kanlp.kernels import Bools
from kanlp.logic.clauses import Negation, Predicate
from kanlp.logic.derive import derive
from kanlp.logic.keys import rows_among
from kanlp.logic.rules import Rule

MAX_RULES = 8
#: Fewer facts to a rule than this would be a list of the facts, not an explanation.
FACTS_PER_RULE = 3
#: How many recursive rules are tried.
MAX_RECURSIVE = 4


def crisp_cover(
    task: Task, columns: Sequence[Scored], targets: Container[Predicate], given: Sequence[Scored] = ()
) -> list[Scored] | None:
    """Rules that derive all of the target's facts from the other facts, with the `given` ones, and nothing else."""
    exact = [c for c in columns if c.n_r[1] == c.n_b[1] > 0 and _is_plain(c, targets)]
    base = [column for column in exact if not task.reads_target(column.body.conditions)]
    most = min(MAX_RULES, len(task.rows) // FACTS_PER_RULE)
    direct = [column for column in given if not task.reads_target(column.body.conditions)]
    covers = [_greedy(base, _left(task, direct), most)]
    recursive = [column for column in exact if task.reads_target(column.body.conditions)]
    tried = [[step] for step in sorted(recursive, key=lambda c: (c.body.size, -c.n_r[1]))[:MAX_RECURSIVE]]
    if len(direct) < len(given):
        tried.insert(0, [])
    for steps in tried:
        start = _greedy(base, _left(task, [*given, *steps]), most - len(steps))
        # A recursive rule may cover facts only by way of each other, so what it derives must be checked.
        if start is not None and (start or direct) and _derives_all(task, [*given, *start, *steps]):
            covers.append([*start, *steps])

    def length(cover: list[Scored]) -> float:
        """Recursion is harder to read, so it must make the program much shorter."""
        return sum(1 + column.body.size for column in cover) * (1 if cover is covers[0] else 1.5)

    return min((cover for cover in covers if cover is not None), key=length, default=None)


def _left(task: Task, columns: Sequence[Scored]) -> Bools:
    """The facts that none of the bodies covers."""
    left = np.ones(len(task.rows), dtype=np.bool_)
    for column in columns:
        left[column.examples[0]] = False
    return left


def _greedy(columns: Sequence[Scored], left: Bools, most: int) -> list[Scored] | None:
    """Each time the body that covers most of the facts left, and the shortest of equals."""
    cover: list[Scored] = []
    while columns and left.any() and len(cover) < most:
        best = max(
            columns,
            key=lambda c: (left[c.examples[0]].sum(), -c.body.size, -len(c.body.conditions[0].literals)),
        )
        if left[best.examples[0]].sum() < MIN_SUPPORT:
            return None
        cover.append(best)
        left[best.examples[0]] = False
    return None if left.any() else cover


def _derives_all(task: Task, cover: Sequence[Scored]) -> bool:
    store = task.store.with_relations({task.predicate: task.rows[:0]})
    derive(store, {task.predicate: [Rule(task.head, column.body.conditions) for column in cover]})
    return bool(rows_among(task.rows, store.rows(task.predicate)).all())


def _is_plain(column: Scored, targets: Container[Predicate]) -> bool:
    """A crisp program's rules read each other's results, so a count or a denied target could go in circles."""
    body = column.body
    literals = [literal for condition in body.conditions for literal in condition.literals]
    return (
        body.as_rule
        and body.origin is not Origin.POPULARITY
        and all(condition.is_plain for condition in body.conditions)
        and not any(isinstance(x, Negation) and x.atom.predicate in targets for x in literals)
    )
