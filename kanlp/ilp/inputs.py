"""Read and check all that `learn` is given."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from kanlp.errors import KanlpError, near_match
from kanlp.fields import as_texts
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.ilp.background import Background, constants_of
from kanlp.ilp.bodies import Origin
from kanlp.ilp.findings import Finding
from kanlp.ilp.labelled import Labelled
from kanlp.ilp.lessons import NO_BIAS, Lesson, read_lesson
from kanlp.ilp.naming import Names, read_names, with_ids, without_names
from kanlp.ilp.popper import Bias
from kanlp.ilp.prior import Prior, PriorSource, prior_of, read_prior
from kanlp.ilp.profiles import STAND_INS, Offer, names_beside
from kanlp.ilp.steering import Steering
from kanlp.ilp.tables.schema import Schema
from kanlp.ilp.types import Types
from kanlp.logic.clauses import Clause, Predicate
from kanlp.logic.facts import Facts, check_arities, read_facts
from kanlp.logic.keys import distinct_rows
from kanlp.logic.labels import Labels
from kanlp.logic.sources import Source
from kanlp.logic.store import Store, TextRelations
from kanlp.logic.uncertain import probability_name, with_probabilities


@dataclass(frozen=True)
class Inputs:
    """All in the user's names."""

    #: The stated facts, and a code for each name in a given clause. Nothing derived is here.
    facts: Store
    targets: list[Predicate]
    steering: Steering
    types: Types
    #: None unless names were given.
    labels: Labels | None = None
    #: The validation facts alone, with the codes of `facts` and any further names.
    valid: Store | None = None
    #: Empty if the facts are their own examples.
    examples: Mapping[Predicate, Labelled] = field(default_factory=dict)
    contradictions: int = 0
    bias: Bias = NO_BIAS
    schema: Schema | None = None
    #: The word profiles, whose values for the problem's names are among the facts.
    offer: Offer | None = None


def read_inputs(
    facts: Source,
    targets: str | Iterable[str],
    reading: Reading,
    *,
    examples: Source | None = None,
    valid: Source | None = None,
    names: Names | None = None,
    prior: PriorSource | None = None,
    bar: str | Iterable[str] = (),
    offer: Offer | None = None,
) -> Inputs:
    asked, barred = as_texts(targets), as_texts(bar)
    lesson = read_lesson(facts, examples, asked, barred, reading, offer)
    given = lesson.facts if names is None else without_names(lesson.facts, names)
    if not given.relations and not (offer and lesson.examples):
        raise KanlpError("There are no facts to learn from.")
    store = Store().with_facts(given.relations)
    ids = ChainMap(store.codes, given.arities)
    labels = Labels(None if names is None else read_names(names, ids, Reading(encoding=reading.encoding)), store.codes)
    sides: list[TextRelations] = []
    if lesson.examples:
        own = (Facts(side, lesson.examples.places) for side in (lesson.examples.positive, lesson.examples.negative))
        sides = [with_ids(side, labels, store.codes, given.arities).relations for side in own]
        store = store.with_facts({}, [*{name for side in sides for rows in side.values() for name in chain(*rows)}])
        predicates = sorted({(name, len(rows[0])) for side in sides for name, rows in side.items()})
    else:
        predicates = _targets(_ids(asked, given.arities, labels), given.arities)
        if offer and not (asked and all(arity == 1 for _, arity in predicates)):
            raise KanlpError(
                "--profiles needs --examples, or a --target that is a column of a table or a predicate of one argument."
            )
        if offer or any(arity > 2 for _, arity in predicates):
            # Such facts make no graph, and serve as positive examples.
            sides = [{name: given.relations[name] for name, _ in predicates}, {}]
    if offer:
        store = offer.offered(store, *_names_for(offer, lesson, given, sides), labels)
    inputs = steered(
        store,
        predicates,
        definitions=lesson.clauses,
        prior=prior,
        bar=() if lesson.schema else barred,
        labels=labels,
        encoding=reading.encoding,
    )
    inputs = replace(
        inputs, labels=None if names is None else labels, bias=lesson.bias, schema=lesson.schema, offer=offer
    )
    if sides:
        labelled = {predicate: _labelled(predicate, sides, store) for predicate in predicates}
        return replace(
            inputs, examples=labelled, contradictions=len(lesson.examples.contradictions) if lesson.examples else 0
        )
    if valid is None:
        return inputs
    validation = with_ids(read_facts(valid, reading), labels, store.codes, given.arities)
    check_arities(validation, given.arities)
    return replace(inputs, valid=Store(inputs.facts.names).with_facts(validation.relations))


def _names_for(
    offer: Offer, lesson: Lesson, facts: Facts, sides: Sequence[TextRelations]
) -> tuple[set[str], Iterable[str]]:
    """The names that should have a profile, and the others that may."""
    if lesson.schema:
        columns = (column for table in lesson.schema.tables for column in table.columns if column.words)
        return {word for column in columns for _, word in facts.relations[column.predicate]}, ()
    needed = {name for side in sides for rows in side.values() for name in chain(*rows)}
    if any(sides[1].values()):
        return needed, {name for rows in facts.relations.values() for name in chain(*rows)}
    # Whatever has a profile is of one type, and would stand in for a negative example.
    return needed, names_beside(needed, facts.relations) - needed or offer.nouns[:STAND_INS]


def _labelled(predicate: Predicate, sides: Sequence[TextRelations], store: Store) -> Labelled:
    """In lexical order on each side, so that the order of a file's lines changes nothing."""
    positive, negative = (distinct_rows(store.encode(side.get(predicate[0], []), predicate[1])) for side in sides)
    return Labelled(np.concatenate([positive, negative]), np.arange(len(positive) + len(negative)) < len(positive))


def steered(
    facts: Store,
    targets: list[Predicate],
    *,
    definitions: Sequence[Clause] = (),
    prior: PriorSource | None = None,
    bar: Iterable[str] = (),
    labels: Labels | None = None,
    encoding: str | None = None,
) -> Inputs:
    """Join facts with the clauses and bars that steer learning.

    `definitions` are checked background clauses. Those of a target are kept as rules, like the prior's.
    """
    arities = dict(facts.relations.keys())
    own = [clause for clause in definitions if clause.head.predicate in targets]
    stated = prior_of(definitions, "the background", arities, targets) if own else Prior(definitions=[*definitions])
    facts = facts.with_facts(stated.facts, constants_of(definitions)) if definitions else facts
    given = Prior()
    if prior is not None:
        known = arities | Background(definitions).arities
        given = read_prior(prior, known, targets, facts.names, encoding)
        facts = facts.with_facts(given.facts, given.constants)
    kept: dict[Predicate, list[Finding]] = {}
    for origin, source in ((Origin.BACKGROUND, stated), (Origin.PRIOR, given)):
        for predicate, rules in source.rules.items():
            # An earlier model carries the background that is now given again.
            said = {finding.rule._replace(line=None) for finding in kept.setdefault(predicate, [])}
            kept[predicate] += [Finding(r, origin, None) for r in rules if r._replace(line=None) not in said]
    again = {clause._replace(line=None) for clause in stated.definitions}
    background = Background(
        [*stated.definitions, *(c for c in given.definitions if c._replace(line=None) not in again)],
        frozenset(kept.keys() - facts.relations.keys() - set(targets)),
    )
    arities |= background.arities | dict([*kept, *targets])
    barred = [(name, _arity(name, arities, "bar")) for name in _ids(bar, arities, labels or Labels())]
    barred += [(probability_name(name), arities[name] + 1) for name in with_probabilities(dict(barred), arities)]
    uncertain = sorted(name for name, _ in background.uncertain - background.helpers - set(barred))
    if valued := with_probabilities(uncertain, arities):
        note(f"Learned rules read probabilistic facts as numbers, through {listed([*map(probability_name, valued)])}.")
    if unread := [name for name in uncertain if name not in valued]:
        note(f"No learned rule reads what is uncertain: {listed(unread)}.")
    closed = frozenset(background.through(barred) | background.uncertain | background.helpers)
    steering, types = Steering(kept, background, closed).typed(facts)
    return Inputs(facts, targets, steering, types)


def _ids(names: Iterable[str], arities: Mapping[str, int], labels: Labels) -> list[str]:
    return [name if name in arities else labels.id_of(name, arities) or name for name in names]


def _arity(name: str, arities: Mapping[str, int], purpose: str) -> int:
    if name not in arities:
        raise KanlpError(f"The facts have no predicate {name!r} to {purpose}.{near_match(name, arities)}")
    return arities[name]


def _targets(names: list[str], arities: dict[str, int]) -> list[Predicate]:
    for name in names:
        if not _arity(name, arities, "learn"):
            raise KanlpError(f"{name!r} has no arguments, so there is nothing to generalise.")
    targets = sorted((name, arities[name]) for name in set(names or arities) if names or arities[name] in (1, 2))
    if not targets:
        raise KanlpError("The facts have no predicate of one or two arguments. Name another with --target.")
    return targets
