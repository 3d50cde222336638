"""The exact probability of a predicate's atoms, from its rules and a store that holds all that they read."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic import join
from kanlp.logic.binding import bound_variables
from kanlp.logic.clauses import Variable
from kanlp.logic.grid import BOTH, BOUND, FREE, Frame, Grid, ground_frame
from kanlp.logic.keys import KeyIndex
from kanlp.logic.rules import Rule, head_variables, probability
from kanlp.logic.store import Store

#: Goals that share their joins. More would save little time and hold more cells in memory.
BATCH = 512


def ground_scores(store: Store, rules: Sequence[Rule], rows: Ints) -> Floats:
    """The probability of each atom, given as rows of codes."""
    return _probabilities(ground_frame(store, rows), rules)


def open_scores(
    store: Store, rules: Sequence[Rule], position: int, rows: Ints, most: Ints | None = None
) -> Iterator[tuple[int, Ints, Floats]]:
    """For each row of the other arguments: its number, the names that fit `position`, and their probabilities.

    Rows come in no fixed order. With `most`, each gets only that many of its best names.
    """
    head = head_variables(rows.shape[1] + 1)
    for start in range(0, len(rows), BATCH):
        grid = Grid(store, head[:position] + head[position + 1 :], rows[start : start + BATCH], head[position])
        for row, names, probabilities in _grid_scores(grid, rules, None if most is None else int(most.max())):
            kept = slice(None) if most is None else _highest(names, probabilities, most[start + row])
            yield start + row, names[kept], probabilities[kept]


def possible_names(store: Store, rules: Sequence[Rule], variable: Variable) -> Ints:
    """Names among which are all that a rule can put in the place of one head variable."""
    possible = np.zeros(len(store.names), dtype=np.bool_)
    for rule in rules:
        if rule.exception:
            continue
        literals = [literal for c in rule.conditions if c.low > 0 for literal in c.literals]
        binders = [x for x in literals if variable in bound_variables([x])]
        possible[join.tally(store, binders[:1], by=variable).values if binders else slice(None)] = True
    return np.flatnonzero(possible)


def _probabilities(frame: Frame, rules: Sequence[Rule]) -> Floats:
    sums = np.zeros((2, len(frame)))  # the weights of rules, and of exceptions
    for rule in rules:
        if rule.weight > 0:
            fired, _ = frame.meeting(rule.conditions)
            coins = [frame.counts(c.literals, fired) for c in rule.conditions if c.each]
            sums[int(rule.exception), fired] += rule.weight * np.prod(coins, axis=0, dtype=np.float64)
    return probability(*sums)


def _grid_scores(grid: Grid, rules: Sequence[Rule], most: int | None) -> Iterator[tuple[int, Ints, Floats]]:
    """Score the atoms that a join singles out one by one, and all others by the row.

    A popularity rule fits most of the grid. Away from the singled-out atoms only such broad rules fire,
    so rows that meet the same broad rules share one vector of probabilities, of which only
    enough is kept to fill the `most` best places.
    """
    singled_out: list[Ints] = [np.empty(0, dtype=np.int64)]
    broad: list[Rule] = []
    links = set()
    for rule in rules:
        if link := grid.linking(rule.conditions):
            links.add(link.literals)
        elif (keys := grid.candidates(rule.conditions, 16 * len(grid.rows))) is not None:
            singled_out.append(keys)
        elif rule.weight > 0:
            broad.append(rule)
            links.update(c.literals for c in rule.conditions if grid.reads(c.literals) == BOTH)
    singled_out += [grid.cells(literals).at for literals in links]
    keys = np.sort(KeyIndex(np.concatenate(singled_out)).keys)
    probabilities = _probabilities(Frame(grid, keys), rules)
    names = keys % grid.width
    starts = np.searchsorted(keys, np.arange(len(grid.rows) + 1) * grid.width)

    by_row = np.array([_coins(grid, rule, BOUND) for rule in broad]).reshape(len(broad), len(grid.rows)).T
    by_name = [_nonzero(_coins(grid, rule, FREE)) for rule in broad]
    deriving = np.array([not rule.exception for rule in broad], dtype=np.bool_)

    def kind(row: int) -> bytes:
        return by_row[row].tobytes() if by_row[row, deriving].any() else b""

    singled = np.zeros(grid.width, dtype=np.bool_)
    for fired, group in groupby(sorted(range(len(grid.rows)), key=kind), key=kind):
        members = list(group)
        shared = _shared_scores(broad, by_row[members[0]], by_name, grid.width) if fired else np.empty(0)
        leaders, _ = _nonzero(shared)
        if most is not None:
            leaders = leaders[_highest(leaders, shared[leaders], most + int(np.diff(starts)[members].max()))]
        for row in members:
            own = slice(starts[row], starts[row + 1])
            found, scores = _nonzero(probabilities[own])
            singled[names[own]] = True
            others = leaders[~singled[leaders]]
            singled[names[own]] = False
            yield row, np.concatenate([names[own][found], others]), np.concatenate([scores, shared[others]])


def _highest(names: Ints, scores: Floats, places: int) -> Ints:
    """Where the highest scores are. Of equal ones, those of the lowest names are taken."""
    if len(scores) <= places:
        return np.arange(len(scores))
    bar = np.partition(scores, -places)[-places]
    above, level = np.flatnonzero(scores > bar), np.flatnonzero(scores == bar)
    return np.concatenate([above, level[np.argsort(names[level], kind="stable")[: places - len(above)]]])


def _nonzero(values: Floats) -> tuple[Ints, Floats]:
    places = np.flatnonzero(values > 0)
    return places, values[places]


def _coins(grid: Grid, rule: Rule, reads: int) -> Floats:
    """One side's factor of the number of coins that a broad rule tosses: 0 where it does not fire."""
    coins = np.zeros(len(grid.rows) if reads == BOUND else grid.width)
    coins[grid.side(rule.conditions, reads)] = 1
    for condition in rule.conditions:
        if condition.each and grid.reads(condition.literals) == reads:
            coins *= grid.counts(condition.literals)
    return coins


def _shared_scores(
    rules: Sequence[Rule], factors: Floats, by_name: Sequence[tuple[Ints, Floats]], width: int
) -> Floats:
    sums = np.zeros((2, width))
    for rule, factor, (names, coins) in zip(rules, factors, by_name, strict=True):
        if factor:
            sums[int(rule.exception), names] += rule.weight * factor * coins
    return probability(*sums)
