"""Filtered ranking of test facts: MRR and Hits, with ties at their mean rank."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.keys import row_keys

#: Given a predicate, a position and rows of the other arguments, yields what `open_scores` does.
Scorer = Callable[[Predicate, int, Ints], Iterable[tuple[int, Ints, Floats]]]


@dataclass(frozen=True)
class Metrics:
    queries: int
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float

    @classmethod
    def of(cls, ranks: Floats) -> "Metrics":
        return cls(len(ranks), float(np.mean(1 / ranks)), *(float(np.mean(ranks <= k)) for k in (1, 3, 10)))


@dataclass(frozen=True)
class Evaluation:
    """Metrics by direction: `head` asks for the first argument, `tail` for the last, `both` for either."""

    program: dict[str, Metrics]
    popularity: dict[str, Metrics]
    #: How many test facts were ranked, and how many of those are of a predicate that the model lacks.
    facts: int
    unknown_predicate: int = 0
    #: How many were left out because the model holds them.
    already_known: int = 0

    def __str__(self) -> str:
        lines = [f"{'':<17}{'queries':>8}{'MRR':>8}{'Hits@1':>8}{'Hits@3':>8}{'Hits@10':>8}"]
        for ranker, directions in (("program", self.program), ("popularity", self.popularity)):
            for direction, metrics in directions.items():
                queries, *shares = astuple(metrics)
                lines.append(f"{ranker:<12}{direction:<5}{queries:>8}" + "".join(f"{share:8.3f}" for share in shares))
        if self.already_known:
            lines.append(f"Left out, as the model already holds them: {self.already_known:,} of the test facts.")
        if self.unknown_predicate:
            lines.append(
                f"Ranked as guesses, as the model lacks their predicate: {self.unknown_predicate:,} of the test facts."
            )
        return "\n".join(lines)


def rank_facts(
    scorer: Scorer,
    tests: Iterable[tuple[Predicate, Ints]],
    known: Mapping[Predicate, Ints],
    true: Mapping[Predicate, Ints],
    names: int,
    entities: int,
) -> Evaluation:
    """Rank each argument of each test fact among the entities, leaving out those that make a `true` fact.

    The baseline ranks a name by how many `known` facts of the predicate have it in that place.
    Codes go up to `names`.
    """

    def popularity(predicate: Predicate, position: int, rows: Ints) -> Iterator[tuple[int, Ints, Floats]]:
        popular, degrees = np.unique(
            known.get(predicate, np.empty((0, predicate[1]), int))[:, position], return_counts=True
        )
        return ((row, popular, degrees.astype(np.float64)) for row in range(len(rows)))

    ranks: dict[Scorer, dict[str, list[Floats]]] = {scorer: {}, popularity: {}}
    facts = 0
    for predicate, rows in tests:
        facts += len(rows)
        for position in range(predicate[1]):
            direction = "tail" if position == predicate[1] - 1 else "head"
            for score, found in ranks.items():
                ranked = _ranks(score, predicate, position, rows, true[predicate], names, entities)
                found.setdefault(direction, []).append(ranked)
    return Evaluation(_by_direction(ranks[scorer]), _by_direction(ranks[popularity]), facts)


def _by_direction(ranks: dict[str, list[Floats]]) -> dict[str, Metrics]:
    ranks = {"both": [part for parts in ranks.values() for part in parts], **dict(sorted(ranks.items()))}
    return {direction: Metrics.of(np.concatenate(parts)) for direction, parts in ranks.items() if parts}


def _ranks(
    scorer: Scorer, predicate: Predicate, position: int, tests: Ints, true: Ints, names: int, entities: int
) -> Floats:
    """The ranks of the test rows' values at one position. `true` holds the test rows too."""
    facts = np.concatenate([tests, true])
    others = np.delete(facts, position, axis=1)
    keys = row_keys(others)
    goals, first = np.unique(keys[: len(tests)], return_index=True)
    answers = _grouped(keys[: len(tests)], tests[:, position], goals)
    excluded = _grouped(keys[len(tests) :], true[:, position], goals)
    scores = np.zeros(names)
    ranks: list[float] = []
    for goal, fitting, probabilities in scorer(predicate, position, others[first]):
        scores[fitting] = probabilities
        own, filtered = scores[answers[goal]], scores[excluded[goal]]
        scores[fitting] = 0
        for score in own:
            # Rounding alone must not break a tie, as sums of equal weights come in different orders.
            low, high = score * (1 - 1e-12), score * (1 + 1e-12)
            above = np.count_nonzero(probabilities > high) - np.count_nonzero(filtered > high)
            level = np.count_nonzero(probabilities >= low) if score else max(entities, len(fitting) + 1)
            ranks.append(1 + (above + level - np.count_nonzero(filtered >= low)) / 2)
    return np.array(ranks)


def _grouped(keys: Ints, values: Ints, wanted: Ints) -> list[Ints]:
    order = np.argsort(keys)
    starts, ends = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
    return [values[order[start:end]] for start, end in zip(starts, ends, strict=True)]
