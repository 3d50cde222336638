"""Step 4. Score bodies exactly, and drop the repeated and the unsound."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Origin, Shape
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Comparison, Literal, Negation, atoms_of
from kanlp.logic.grid import BOTH, BOUND, FREE, Frame
from kanlp.logic.rules import Condition, Conditions

#: One example proves nothing about a rule.
MIN_SUPPORT = 2


class Scored(NamedTuple):
    """A body with its exact counts from each level up: n_b atoms fit it, and n_r of those are facts."""

    body: Body
    n_r: Ints  # [LEVELS]
    n_b: Ints  # [LEVELS]
    #: The examples that it covers, and their levels.
    examples: tuple[Ints, Ints]
    #: The keys and levels of all the other atoms that it fits. None if it fits much of the grid.
    others: tuple[Ints, Ints] | None


def distinct(bodies: Iterable[Body]) -> list[Body]:
    """Each body once, with its first origin. Local variables must have their standard names."""
    kept: dict[frozenset[object], Body] = {}
    for body in bodies:
        kept.setdefault(frozenset((frozenset(c.literals), *c[1:]) for c in body.conditions), body)
    return list(kept.values())


def best_forms(task: Task, columns: Iterable[Scored]) -> list[Scored]:
    """Keep one of the bodies that differ only in inequalities, then one of those that fit the same atoms."""

    def atoms(column: Scored) -> object:
        conditions = column.body.conditions
        return frozenset((frozenset(c.literals).difference(_inequalities(c)), *c[1:]) for c in conditions)

    def standing(column: Scored) -> float:
        n_r, n_b = int(column.n_r[1]), int(column.n_b[1])
        # An inequality must earn its place, but the one that makes a rule exact has done so.
        cost = 0 if n_r == n_b else 0.3 * sum(len(_inequalities(c)) for c in column.body.conditions)
        return n_r * math.log(max(n_r, 1) / (n_b * task.base_rate)) - cost

    def extension(column: Scored) -> object:
        if column.others is None:
            return column.body
        sums = int(column.examples[0].sum()), int(column.others[0].sum())
        # A body that reads the target says nothing of new entities, so it cannot stand for one that does.
        traits = column.body.as_rule, column.body.as_exception, task.arguments_read(column.body.conditions)
        return column.n_r[1], column.n_b[1], sums, traits

    def brevity(column: Scored) -> float:
        """Few atoms first, then few denials, then few predicates."""
        literals = [literal for condition in column.body.conditions for literal in condition.literals]
        denials = sum(isinstance(literal, Negation) for literal in literals)
        return -column.body.size - denials / 10 - len({atom.name for atom in atoms_of(literals)}) / 100

    return _best_of_each(_best_of_each(columns, atoms, standing), extension, brevity)


def _best_of_each(
    columns: Iterable[Scored], kind: Callable[[Scored], object], merit: Callable[[Scored], float]
) -> list[Scored]:
    kept: dict[object, Scored] = {}
    for column in columns:
        first = kept.setdefault(key := kind(column), column)
        if first is not column and merit(column) > merit(first):
            # A form of a body that was found before is not a new find.
            origin = (first if first.body.size == column.body.size else column).body.origin
            kept[key] = column._replace(body=column.body._replace(origin=origin))
    return list(kept.values())


def _inequalities(condition: Condition) -> list[Literal]:
    return [x for x in condition.literals if isinstance(x, Comparison) and x.op == "\\="]


def score(task: Task, body: Body) -> Scored:
    conditions = body.conditions
    others = None
    if (extension := _extension(task, conditions)) is not None:
        keys, counts = extension
        example = task.examples.index.find(keys)
        known = example >= 0
        plain = example[known], counts[known]
        np.logical_not(known, out=known)
        others = keys[known], body.levels(counts[known])
        unknown = np.bincount(others[1], minlength=LEVELS)
    else:
        plain = task.examples.meeting(conditions)
        unknown = _broad_histogram(task, body) - _histogram(body, plain[1])
    found, counts = task.covered(conditions, plain)
    levels = body.levels(counts)
    n_r = np.bincount(levels, minlength=LEVELS)
    return Scored(body, _from_each_level_up(n_r), _from_each_level_up(n_r + unknown), (found, levels), others)


def counts_of(columns: Sequence[Scored]) -> tuple[Ints, Ints]:
    """n_r and n_b of all columns [columns, LEVELS]."""
    counts = np.array([column[1:3] for column in columns], dtype=np.int64).reshape(-1, 2, LEVELS)
    return counts[:, 0], counts[:, 1]


def allowed_steps(task: Task, columns: Sequence[Scored], settings: Settings) -> Bools:
    """The levels at which each body may be a rule, and an exception [columns, 2, LEVELS].

    The soundness filter judges each level of a rule. Exceptions are exempt, and so is popularity
    unless the user sets a bar.
    """
    n_r, n_b = counts_of(columns)
    traits = [
        (b.as_rule, b.as_exception, b.origin is Origin.POPULARITY, b.shape is Shape.RISING, b.shape is Shape.FALLING)
        for b in (column.body for column in columns)
    ]
    as_rule, as_exception, popularity, rising, falling = np.array(traits, dtype=np.bool_).reshape(-1, 5).T[..., None]
    soundness = ~popularity * task.base_rate if settings.soundness is None else settings.soundness
    sound = as_rule & (n_r >= MIN_SUPPORT) & (n_r >= soundness * n_b)
    # A level that no atom has is the same step as its neighbour. Of equal steps, the smallest count reads best.
    levels, occupied = np.arange(LEVELS), np.diff(n_b, axis=1, append=0) < 0
    useful = np.where(rising, (np.roll(occupied, 1, axis=1) | (levels == 1)) & (n_b > 0), occupied)
    useful &= ~falling | (n_b < n_b[:, 1:2])  # a bound that every atom meets says nothing
    if not settings.counts:
        useful &= levels == np.where(falling, LEVELS - 1, 1)
    useful[:, 0] = False
    return np.stack([sound & useful, as_exception & settings.exceptions & useful], axis=1)


def _extension(task: Task, conditions: Conditions) -> tuple[Ints, Ints] | None:
    """The keys of all atoms that meet the conditions, and the first one's counts, unless they are too many."""
    grid = task.grid
    if len(conditions) == 1 and conditions[0].is_plain and grid.linking(conditions):
        return grid.cells(conditions[0].literals)[1:]
    if not grid.linking(conditions) and not all(_is_bound(task, conditions, side) for side in (BOUND, FREE)):
        return None
    keys = grid.candidates(conditions, 2 * grid.width)
    if keys is None:
        return None
    found, counts = Frame(grid, keys).meeting(conditions, narrowed=True)
    return keys[found], counts


def _is_bound(task: Task, conditions: Conditions, side: int) -> bool:
    """Whether the conditions say what an argument can be. An exception need not."""
    return (side == BOUND and not task.grid.bound) or any(
        c.low > 0 and task.grid.reads(c.literals) == side for c in conditions
    )


def _typed_sides(task: Task, conditions: Conditions) -> list[Ints]:
    """The rows and the names that meet the conditions. An argument that they leave open ranges over its type."""
    return [
        task.grid.side(conditions, side, None if _is_bound(task, conditions, side) else task.domains[side])
        for side in (BOUND, FREE)
    ]


def _broad_histogram(task: Task, body: Body) -> Ints:
    """How many atoms are at each level, for a body that holds on a product of rows and names."""
    grid, conditions = task.grid, body.conditions
    sides = _typed_sides(task, conditions)
    counted = grid.reads(conditions[0].literals)
    if counted == BOTH:
        histogram = _histogram(body, np.zeros(1, dtype=np.int32)) * len(sides[BOUND]) * len(sides[FREE])
    else:
        histogram = _histogram(body, grid.counts(conditions[0].literals)[sides[counted]]) * len(sides[1 - counted])
    # A condition on both sides is a negation here, and takes single atoms out of the product.
    negations = [c for c in conditions if grid.reads(c.literals) == BOTH]
    if negations:
        keys = np.unique(np.concatenate([grid.cells(c.literals).at for c in negations]))
        frame = Frame(grid, keys[np.isin(keys // grid.width, sides[BOUND]) & np.isin(keys % grid.width, sides[FREE])])
        histogram += _histogram(body, frame.meeting(conditions)[1])
        histogram -= _histogram(body, frame.counts(conditions[0].literals))
    return histogram


def _histogram(body: Body, counts: Ints) -> Ints:
    return np.bincount(body.levels(counts), minlength=LEVELS)


def _from_each_level_up(histogram: Ints) -> Ints:
    return histogram[::-1].cumsum()[::-1]


def witness(task: Task, scored: Scored, level: int, exception: bool) -> int | None:
    """The key of an atom that bears a clause out: a fact for a rule, any other atom for an exception."""
    if not exception:
        keys = task.examples.keys[scored.examples[0][scored.examples[1] >= level]]
    elif scored.others is not None:
        keys = scored.others[0][scored.others[1] >= level]
    else:
        conditions = scored.body.at(level)
        rows, names = (side[:32] for side in _typed_sides(task, conditions))
        keys = (rows[:, None] * task.grid.width + names).ravel()
        keys = keys[Frame(task.grid, keys).meeting(conditions, narrowed=True)[0]]
        keys = keys[~task.examples.index.holds(keys)]
    return int(keys[len(keys) // 2]) if len(keys) else None
