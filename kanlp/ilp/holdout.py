"""Held-out facts: setting them aside, choosing the penalty on them, and ranking them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from kanlp.ilp.clock import Clock, OutOfTime
from kanlp.ilp.findings import Finding
from kanlp.ilp.ranking import Evaluation, rank_facts
from kanlp.ilp.tabulate import Table
from kanlp.ilp.task import Task, World
from kanlp.ilp.weigh import LEAK, Penalty
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.join import TooLarge
from kanlp.logic.keys import rows_among
from kanlp.logic.scores import open_scores
from kanlp.logic.store import Store

#: A twentieth of the facts are held out, or up to a tenth to make 100, but never more than the most.
#: If that makes fewer than the least, none are.
MIN_HELD_OUT, MAX_HELD_OUT = 5, 1000
#: Each held-out fact is ranked among all names, so their product is kept to this.
RANKED = 50_000_000
#: Probabilities are raised to each of these powers before they are judged, and the best one counts. A
#: penalty then wins for the order that it gives, and not for how bold it leaves the probabilities.
POWERS = (1, 1.5, 2, 3)
#: A clear lead in log-likelihood is this many standard errors, and this much for each held-out fact.
STANDARD_ERRORS, LEAD = 2.5, 0.05

Relations = Mapping[Predicate, Ints]


def without(relations: Relations, removed: Relations) -> dict[Predicate, Ints]:
    """The relations of `removed`, less its rows. Those left empty are dropped."""
    rest = {p: relations[p][~rows_among(relations[p], rows)] for p, rows in removed.items()}
    return {predicate: rows for predicate, rows in rest.items() if len(rows)}


def _sample(relations: Relations, size: int, random: np.random.Generator) -> dict[Predicate, Ints]:
    sizes = [len(rows) for rows in relations.values()]
    counts = random.multivariate_hypergeometric(sizes, min(size, sum(sizes)))
    return {
        predicate: rows[np.sort(random.choice(len(rows), count, replace=False))]
        for (predicate, rows), count in zip(relations.items(), counts, strict=True)
        if count
    }


def hold_out(facts: Store, targets: Sequence[Predicate], random: np.random.Generator) -> dict[Predicate, Ints]:
    """Some facts of the targets that can spare them. Each target keeps half of its facts at least."""
    spare = {p: facts.rows(p) for p in targets if len(facts.rows(p)) >= 10}
    total = sum(map(len, spare.values()))
    size = min(max(total // 20, min(total // 10, 100)), MAX_HELD_OUT)
    if size < MIN_HELD_OUT:
        return {}
    return {p: rows[: len(spare[p]) // 2] for p, rows in _sample(spare, size, random).items()}


def rank_held_out(
    world: World, findings: Mapping[Predicate, list[Finding]], held: Relations, names: Sequence[str], clock: Clock
) -> Evaluation | None:
    """Rank the held-out facts, or as many of them as the time allows."""
    if not held:
        return None
    store, known = Store(names, world.store.relations), world.facts.relations
    true = {predicate: np.concatenate([known[predicate], rows]) for predicate, rows in held.items()}

    def scorer(predicate: Predicate, position: int, rows: Ints) -> Iterator[tuple[int, Ints, Floats]]:
        clock.check()
        return open_scores(store, [finding.rule for finding in findings[predicate]], position, rows)

    evaluation = None
    most = min(max(RANKED // len(names), 100), MAX_HELD_OUT)
    with suppress(OutOfTime, TooLarge):
        for size in sorted({100, most}) if clock.seconds < math.inf else (most,):
            tests = _sample(held, size, np.random.default_rng(0))
            evaluation = rank_facts(scorer, tests.items(), known, true, len(names), len(names))
    return evaluation


def ranking_likelihoods(task: Task, table: Table, probabilities: Floats, held_out: Ints) -> Floats:
    """The log-likelihood of picking each held-out atom among those that differ in one argument [powers, atoms]."""
    likelihoods = np.zeros((len(POWERS), len(held_out)))
    unknown = slice(table.examples, None)
    rows = np.searchsorted(table.keys[unknown], held_out)
    predicted = probabilities[unknown] + LEAK * task.base_rate
    sides = np.divmod(table.keys[unknown], task.grid.width)[: len(task.variables)]
    for i, power in enumerate(POWERS):
        own, rivals = predicted[rows] ** power, predicted**power * table.weights[unknown]
        rivals[rows] = 0
        for side in sides:
            likelihoods[i] += np.log(own / (own + np.bincount(side, rivals)[side[rows]]))
    return likelihoods


def best_penalty(likelihoods: Mapping[Penalty, Sequence[Floats]], clean: bool) -> Penalty:
    """The penalty that ranks best, from each target's `ranking_likelihoods`.

    Unless they are clearly beaten, three are preferred, each above the one before: the first, for which the
    bodies were sought; the one that is hard on constants; and on clean facts the lightest, which gives by
    far the shortest program. On noisy facts it is nearly always worse, though a few held-out ones cannot show it.
    """
    by_atom = {}
    for penalty, targets in likelihoods.items():
        by_power = np.concatenate(targets, axis=1)
        by_atom[penalty] = by_power[by_power.sum(axis=1).argmax()]
    best = chosen = max(by_atom, key=lambda penalty: by_atom[penalty].sum())
    for preferred in (next(iter(by_atom)), *(p for p in by_atom if p.on_constants > 1), *[min(by_atom)] * clean):
        leads = by_atom[best] - by_atom[preferred]
        if leads.sum() <= max(STANDARD_ERRORS * np.sqrt((leads**2).sum()), LEAD * len(leads)):
            chosen = preferred
    return chosen
