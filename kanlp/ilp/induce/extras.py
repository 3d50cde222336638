"""Proposals beside the beam's: chains in bulk, counts, and the rule matrix's rows."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from kanlp.ilp.clock import Clock, OutOfTime
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.induce.beam import Beam, Shared, information
from kanlp.ilp.induce.bits import Focus, unpack
from kanlp.ilp.induce.forms import conditions_of
from kanlp.ilp.induce.language import ATOM, Language, Target
from kanlp.ilp.matrix import MAX_COLUMNS, Bags, learn_matrix
from kanlp.ilp.propose.paths import paths_between
from kanlp.ilp.reports import VISIBLE
from kanlp.logic.clauses import Atom, Predicate, Term
from kanlp.logic.keys import distinct_rows
from kanlp.logic.rules import Condition, Conditions, X, Y, local_names

#: How many chains of each length are proposed, and how many steps finding them may take: for a pair, and in all.
CHAINS = {2: 40, 3: 20, 4: 8, 5: 4}
STEPS_PER_PAIR, STEPS = 20_000, 400_000
#: The longest chain to a unary predicate, how many of each length are proposed and followed further, and the most
#: relations and inverses for which that is done.
LONGEST_STEP, STEPS_KEPT, STEP_PATHS, MAX_LABELS = 4, 4, 24, 40
#: How many counts a table proposes, and the highest number that they are compared with.
COUNTS, HIGHEST_COUNT = 6, 200


def chain_bodies(
    language: Language, target: Target, focus: Focus, random: np.random.Generator
) -> Iterator[Conditions | None]:
    """The chains of binary facts that join most of the wanted pairs, and fewest of the others."""
    if target.predicate[1] != 2 or not (chains := language.chains).base:
        return
    sides = [random.permutation(target.rows[weights > 0]).astype(np.int32) for weights in focus.weights]
    for length, quota in CHAINS.items():
        if length > language.settings.max_length or chains.base**length >= 1 << 63:
            return
        found = []
        for pairs, total in zip(sides, focus.totals(), strict=True):
            codes, ends = paths_between(chains.graph, pairs, length, STEPS_PER_PAIR, STEPS)
            ends = ends[ends >= 0]
            pair = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
            kinds, kind = np.unique(codes, return_inverse=True)
            counts = np.bincount(distinct_rows(np.column_stack([kind, pair]))[:, 0], minlength=len(kinds))
            found.append(dict(zip(kinds.tolist(), (counts * total / max(len(ends), 1)).tolist(), strict=True)))
        right, wrong = (np.array([side.get(code, 0) for code in found[0]]) for side in found)
        gains, wanted = information(right, wrong, focus.totals()), list(found[0])
        stops: list[Term] = [X, *islice(local_names(), length - 1), Y]
        for i in np.argsort(-gains, kind="stable")[: min(quota, np.count_nonzero(gains > 0))].tolist():
            labels = [wanted[i] // chains.base**hop % chains.base for hop in range(length)]
            yield conditions_of(target.head, map(chains.edge, labels, stops, stops[1:]))


def step_bodies(
    language: Language, target: Target, focus: Focus, ends: Iterable[Predicate]
) -> Iterator[Conditions | None]:
    """The chains from a unary target's argument to a member of one of the `ends`.

    A beam keeps one of `even(X) :- next(A,X), odd(A)` and its mirror image, as they fit the same examples.
    Only one of them has a base to start from.
    """
    chains, size = language.chains, len(language.store.names)
    if target.predicate[1] != 1 or not 0 < chains.base <= MAX_LABELS:
        return
    steps = [chains.adjacency(label) for label in range(chains.base)]
    for end in sorted(predicate for predicate in ends if predicate[1] == 1):
        paths: list[tuple[int, ...]] = [()]
        reached = np.isin(np.arange(size), language.store.rows(end))[:, None]  # [names, paths]
        for length in range(1, min(LONGEST_STEP, language.settings.max_length) + 1):
            paths = [(label, *path) for label in range(chains.base) for path in paths]
            reached = np.hstack([step @ reached for step in steps]) > 0
            right, wrong = (focus.weights * focus.unit) @ reached[target.rows[:, 0]]
            gains = information(right, wrong, focus.totals())
            onward = [i for i, path in enumerate(paths) if path[1:2] != (path[0] ^ 1,) and reached[:, i].any()]
            onward = sorted(onward, key=lambda i: -abs(gains[i]))[:STEP_PATHS]
            stops: list[Term] = [X, *islice(local_names(), length)]
            for i in [i for i in onward if gains[i] > 0][:STEPS_KEPT]:
                literals = [*map(chains.edge, paths[i], stops, stops[1:]), Atom(end[0], (stops[-1],))]
                yield conditions_of(target.head, literals)
            paths, reached = [paths[i] for i in onward], reached[:, onward]


def count_conditions(beam: Beam, focus: Focus) -> Iterator[Condition]:
    """At least so many rows of the table with one column, or fewer."""
    table, totals = beam.table, focus.totals(beam.table.examples)
    sets = np.concatenate([beam.sets, table.rows[None]])
    counts = table.blocks.bag_counts(sets).clip(0, HIGHEST_COUNT)  # [sets, bags]
    width = int(counts.max()) + 1
    if width < 3:
        return
    cells = (counts + width * np.arange(len(sets))[:, None]).ravel()
    right, wrong = (
        np.bincount(cells, np.tile(weights[table.blocks.examples] * focus.unit, len(sets)), width * len(sets))
        .reshape(len(sets), width)[:, :1:-1]
        .cumsum(axis=1)[:, ::-1]
        for weights in focus.weights
    )  # [sets, at least 2, 3 ...]
    gains = np.abs(information(right, wrong, totals))
    lengths = np.append(beam.lengths, 0)
    for column in np.argsort(lengths - gains.max(axis=1), kind="stable")[:COUNTS].tolist():
        body = conditions_of(table.target.head, table.literals(beam.columns[column : column + 1])) or ()
        if len(body) == 1 and body[0].is_plain and table.language.is_stated(body[0]):
            best = int(gains[column].argmax()) + 2
            for bound in range(max(best - 1, 2), best + 2):
                yield body[0]._replace(low=bound)
                yield body[0]._replace(low=0, high=bound)


def matrix_bodies(
    beam: Beam, focus: Focus, shared: Shared, required: frozenset[Predicate], random: np.random.Generator, clock: Clock
) -> tuple[list[Conditions | None], Conjunctions | None]:
    """The rule matrix over the columns that tell most, and the shortest."""
    table, own = beam.table, len(beam.columns)
    sets = np.concatenate([beam.sets, table.blocks.spread(shared.holds) & table.rows])
    rows, examples = table.in_focus(focus)
    if not len(sets) or not len(rows) or clock.late:
        return [], None
    right, wrong = focus.of_rows(table.blocks, sets)
    lengths = np.concatenate([beam.lengths, shared.bits])
    lengths[:own] -= 2 * ATOM * beam.reading(required)
    order = np.argsort(2 * lengths - information(right, wrong, focus.totals(table.examples)), kind="stable")
    columns = order[right[order] > 0][:MAX_COLUMNS]
    patterns = (1 << np.arange(len(columns), dtype=np.int64)) @ unpack(sets[columns])[:, rows]
    kinds, kind = np.unique(patterns, return_inverse=True)
    example, kind = distinct_rows(np.column_stack([examples, kind])).T
    starts = np.flatnonzero(np.diff(example, prepend=-1))
    positives, negatives = focus.weights[:, example[starts]].astype(np.float64)
    if not (len(columns) and positives.any() and negatives.any()):
        return [conditions_of(table.target.head, table.body)], None
    bags = Bags(np.append(starts, len(example)), kinds[kind], positives, negatives)
    # The table's own atoms bind the variables, so the losses on those are not needed.
    uses = np.zeros((len(columns), 0), dtype=np.bool_)
    try:
        matrix = learn_matrix(bags, uses, 0, table.language.settings.rule_filter, random, clock)
    except OutOfTime:
        return [], None

    def body(chosen: list[int]) -> Conditions | None:
        found = conditions_of(table.target.head, table.literals([beam.columns[c] for c in chosen if c < own]))
        return None if found is None else found + tuple(shared.conditions[c - own] for c in chosen if c >= own)

    shown = np.flatnonzero(matrix.values.max(axis=0, initial=0) >= VISIBLE)
    headings = [body([column]) or () for column in columns[shown].tolist()]
    bodies = [body(columns[list(clause)].tolist()) for clause in matrix.clauses]
    return bodies, Conjunctions(matrix.values[:, shown], headings, [])
