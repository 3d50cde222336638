"""Refine a good body: add a unary condition on any of its variables, or let its variables be equal."""

import numpy as np

from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.propose.attributes import ANY, Attributes
from kanlp.ilp.propose.evidence import best_of
from kanlp.ilp.task import Task
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic import join
from kanlp.logic.clauses import Comparison, Literal, Negation, Variable, variables
from kanlp.logic.rules import A, Condition

#: How many conditions are tried at each depth of the search.
BEAMS = (3, 2, 1)
#: The log-likelihood that a condition must gain. Thousands are tried, so a little is mere luck.
MIN_CONDITION_GAIN = 3
#: A body whose join takes more steps than this for each example, plus the spare ones, is not refined.
JOIN_STEPS, SPARE_JOIN_STEPS = 50, 500_000


def refinements(task: Task, attributes: Attributes, body: Body) -> list[Body]:
    literals = body.conditions[0].literals
    wanted = variables([task.head, *literals])
    first = task.domains[2 - len(task.variables)]
    seeds = (task.variables[:1], first[:, None]) if task.sample else ((), join.NO_SEEDS)
    try:
        _, rows = join.groundings(
            task.store, literals, wanted, *seeds, work=JOIN_STEPS * len(task.rows) + SPARE_JOIN_STEPS
        )
    except join.TooLarge:
        return []
    rows = task.within(rows)
    right = task.examples.index.holds(task.keys(rows[:, : len(task.variables)]))
    found = [
        body._replace(conditions=(Condition(literals + added),), origin=Origin.CONDITION)
        for added in _conditions(task, attributes, wanted, rows, right, BEAMS)
    ]
    # Chains come with distinct variables. A rule that nearly always holds may hold without that, too.
    if 2 * right.sum() > len(right):
        atoms = tuple(literal for literal in literals if not isinstance(literal, Comparison))
        ends = tuple(
            literal for literal in literals if literal == Comparison(task.variables[0], "\\=", task.variables[-1])
        )
        found += [body._replace(conditions=(Condition(atoms + kept),)) for kept in ((), ends)]
    return found


def _conditions(
    task: Task, attributes: Attributes, wanted: list[Variable], rows: Ints, right: Bools, beams: tuple[int, ...]
) -> list[tuple[Literal, ...]]:
    """Conditions that keep the right groundings and drop the wrong ones."""
    if not beams or right.all() or not right.any():
        return []
    unary = np.flatnonzero(attributes.labels[: attributes.plain] >= attributes.chains.base)
    trials, gains, total = [], [], int(right.sum())
    for place, column in enumerate(rows.T):
        common, hits = attributes.tallies(column[right])
        tried = np.union1d(unary, common[(4 * hits >= total) & (attributes.ends[common] != ANY)])
        tried = tried[~attributes.read(tried, task.predicate)]
        holders = attributes.holders[tried]
        size, hits = (holders @ np.bincount(c, minlength=len(task.store.names)) for c in (column, column[right]))
        # A condition that reads as a statement is preferred to the denial of its opposite.
        denials = 0.99 * np.isin(tried, unary) * _split_gains(total - hits, len(right) - size, right)
        gains += [_split_gains(hits, size, right), denials]
        trials += [(place, denied, attribute) for denied in (False, True) for attribute in tried.tolist()]
    found: list[tuple[Literal, ...]] = []
    for best in best_of(np.concatenate(gains), beams[0], MIN_CONDITION_GAIN).tolist():
        place, denied, attribute = trials[best]
        atom = attributes.atom(attribute, wanted[place], A)
        literal: Literal = Negation(atom) if denied else atom
        kept = attributes.holds(np.full(len(rows), attribute), rows[:, place]) != denied
        deeper = _conditions(task, attributes, wanted, rows[kept], right[kept], beams[1:])
        found += [(literal, *more) for more in [(), *deeper]]
    return found


def _split_gains(hits: Floats, size: Floats, right: Bools) -> Floats:
    """The gain from giving `size` groundings their own precision, where that is higher and keeps a fair share."""

    def likelihood(hits: Floats, size: Floats) -> Floats:
        rate = np.clip(hits / np.maximum(size, 1), 1e-12, 1 - 1e-12)
        return np.asarray(hits * np.log(rate) + (size - hits) * np.log1p(-rate))

    total, count = np.array([float(right.sum())]), np.array([float(len(right))])
    gains = np.zeros(len(hits))
    kept = np.flatnonzero((hits * count > total * size) & (4 * hits >= total))
    hits, size = hits[kept], size[kept]
    gains[kept] = likelihood(hits, size) + likelihood(total - hits, count - size) - likelihood(total, count)
    return gains
