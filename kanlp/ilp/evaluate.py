"""Evaluate a saved program on test facts, or on positive and negative examples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kanlp.errors import KanlpError, near_match
from kanlp.ilp.classify import Classification, classification
from kanlp.ilp.ranking import Evaluation, rank_facts
from kanlp.ilp.rulebook import Rulebook
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.facts import Facts, check_arities
from kanlp.logic.keys import rows_among
from kanlp.logic.scores import ground_scores, open_scores
from kanlp.logic.store import Store
from kanlp.logic.unfold import Beyond


def classify_book(book: Rulebook, positive: Facts, negative: Facts) -> Classification:
    """An example with a name that the model lacks has probability 0."""
    theory = book.theory([*positive.relations, *negative.relations])
    labels: list[bool] = []
    scores: list[Floats] = []
    groups: list[int] = []
    numbers: dict[tuple[str, ...], int] = {}
    unseen = 0
    for holds, side in ((True, positive), (False, negative)):
        for name, examples in side.relations.items():
            try:
                entry = book.vocabulary.entry(name, len(examples[0]))
                rules = theory.rules((entry.name, entry.arity))
            except KanlpError as error:
                raise KanlpError(f"{side.places[name]}: {error}") from None
            except Beyond as beyond:
                raise book.refusal(beyond, "evaluate") from None
            rows = theory.store.encode(examples, entry.arity)
            seen = (rows >= 0).all(axis=1)
            scores.append(np.zeros(len(rows)))
            if seen.any():
                scores[-1][seen] = ground_scores(theory.store, rules, rows[seen])
            unseen += int(np.count_nonzero(~seen))
            labels += [holds] * len(rows)
            groups += [numbers.setdefault(example, len(numbers)) for example in examples]
    if not labels:
        raise KanlpError("There are no test examples.")
    several = len({*positive.relations, *negative.relations}) > 1
    return replace(classification(labels, np.concatenate(scores), np.array(groups) if several else None), unseen=unseen)


def evaluate_book(book: Rulebook, test: Facts, filters: Facts) -> Evaluation:
    """A fact about an unseen entity or predicate counts, with the rank of a guess. A known fact does not."""
    entries = book.vocabulary.entries
    for facts in (test, filters):
        check_arities(facts, {name: entry.arity for name, entry in entries.items()} | test.arities)
    if not test.relations:
        raise KanlpError("There are no test facts.")
    if entries.keys().isdisjoint(test.relations):
        name = next(iter(test.relations))
        raise KanlpError(f"{test.places[name]}: unknown predicate {name!r}.{near_match(name, entries)}")
    theory = book.theory(test.relations)
    known = {(name, e.arity): theory.facts.rows((e.stored, e.arity)) for name, e in entries.items()}
    tests = Store(theory.facts.names).with_facts(test.relations)
    true = Store(tests.names, known).with_facts(test.relations).with_facts(filters.relations)
    unknown = {p: rows[~rows_among(rows, known.get(p, rows[:0]))] for p, rows in tests.relations.items() if p[1]}
    unknown = {predicate: rows for predicate, rows in unknown.items() if len(rows)}
    if not unknown:
        raise KanlpError("The model already holds every test fact, so there is nothing to predict.")
    try:
        rules = {(name, arity): theory.rules((entries[name].name, arity)) for name, arity in unknown if name in entries}
    except Beyond as beyond:
        raise book.refusal(beyond, "evaluate") from None
    store = Store(true.names, theory.store.relations)

    def scorer(predicate: Predicate, position: int, rows: Ints) -> Iterator[tuple[int, Ints, Floats]]:
        return open_scores(store, rules.get(predicate, []), position, rows)

    # Numbers that only a clause mentions have codes too, but they are no rivals.
    entities = np.count_nonzero(true.occurrences())
    evaluation = rank_facts(scorer, unknown.items(), known, true.relations, len(true.names), int(entities))
    unlearned = sum(len(rows) for (name, _), rows in unknown.items() if name not in entries)
    return replace(evaluation, already_known=len(tests) - evaluation.facts, unknown_predicate=unlearned)
