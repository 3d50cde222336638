"""From facts to a program."""

import json
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from kanlp.errors import KanlpError, near_match
from kanlp.fields import check_known
from kanlp.files.reading import Reading
from kanlp.ilp.clock import Clock
from kanlp.ilp.compose import compose
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop, Filter, reason
from kanlp.ilp.findings import Finding
from kanlp.ilp.listing import Note, Record
from kanlp.ilp.naming import Names, read_names, with_ids, without_names
from kanlp.ilp.program import Program
from kanlp.ilp.reports import Matrix, Summary
from kanlp.ilp.search import Outcome, Progress, search
from kanlp.ilp.settings import Settings
from kanlp.ilp.show import shown_rule
from kanlp.ilp.storage import Contents
from kanlp.logic.clauses import Predicate
from kanlp.logic.facts import Source, check_arities, read_facts
from kanlp.logic.labels import Labels
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary, arguments
from kanlp.logic.wording import Wording, condition_text


def learn(
    facts: Source,
    targets: str | Iterable[str] = (),
    *,
    valid: Source | None = None,
    names: Names | None = None,
    progress: Progress | None = None,
    started: float | None = None,
    **settings: Any,
) -> Program:
    """Learn rules for some predicates, or for all that are unary or binary.

    `valid` facts guide settings and never enter the program. Without them some facts are held out,
    and return at the end. `names` gives labels for ids.

    `settings` are the fields of `Settings` and `Reading`; `time` counts from `started`, a
    reading of `time.monotonic`, or from now.
    """
    reading = Reading.take(settings)
    check_known(settings, Settings)
    chosen = Settings(**settings)
    clock = Clock.of(chosen.time, started)
    given = read_facts(facts, reading)
    given = given if names is None else without_names(given, names)
    if not given.relations:
        raise KanlpError("There are no facts to learn from.")
    store = Store().with_facts(given.relations)
    ids = ChainMap(store.codes, given.arities)
    labels = Labels(None if names is None else read_names(names, ids, Reading(encoding=reading.encoding)), store.codes)
    asked = [targets] if isinstance(targets, str) else list(targets)
    predicates = _targets(
        [t if t in given.arities else labels.id_of(t, given.arities) or t for t in asked], given.arities
    )
    held = None
    if valid is not None:
        validation = with_ids(read_facts(valid, reading), labels, store.codes, given.arities)
        check_arities(validation, given.arities)
        held = Store(store.names).with_facts(validation.relations)
    outcome = search(store, predicates, held, chosen, clock, progress or (lambda name, share: None))

    vocabulary = replace(Vocabulary.of(given.arities, weighted=not outcome.crisp), labels=labels)
    listing = compose(outcome, vocabulary)
    rules = [finding.rule for findings in outcome.findings.values() for finding in findings]
    summary = Summary(
        facts=len(store),
        names=len(store.names),
        targets=len(predicates),
        rules=sum(not rule.exception for rule in rules),
        exceptions=sum(rule.exception for rule in rules),
        crisp=outcome.crisp,
        unexplained=[name for (name, _), findings in outcome.findings.items() if not findings],
        penalty=outcome.penalty,
        held_out=outcome.held_out,
        out_of_time=outcome.out_of_time,
        settings=asdict(chosen),
        labelled=None if names is None else sum(name in store.codes for name in labels.given),
    )
    stored = {(vocabulary.entries[name].stored, arity): rows for (name, arity), rows in store.relations.items()}
    matrices = [_matrix(name, found) for (name, _), all_found in outcome.matrices.items() for found in all_found]
    return Program(
        Contents(
            Store(store.names, stored),
            vocabulary,
            listing,
            summary,
            matrices,
            listing.text,
            outcome.calibration,
            _dropped(outcome, vocabulary),
        )
    )


def _dropped(outcome: Outcome, vocabulary: Vocabulary) -> str:
    wording = Wording(Vocabulary({}, vocabulary.labels), outcome.types.positions)

    def shown(finding: Finding, drop: Drop) -> dict[str, Any]:
        record = None if drop.filter is Filter.WORK else Record(drop.fits, drop.support, None)
        rule = shown_rule(wording, finding.rule, Note(finding.origin, record))
        return vars(rule) | {"probability": None, "verdict": f"Dropped by the {drop.filter} filter: {reason(drop)}."}

    return json.dumps({p[0]: [shown(*pair) for pair in drops] for p, drops in outcome.dropped.items()})


def _targets(names: list[str], arities: dict[str, int]) -> list[Predicate]:
    for name in names:
        if name not in arities:
            raise KanlpError(f"The facts have no predicate {name!r} to learn.{near_match(name, arities)}")
        if arities[name] not in (1, 2):
            raise KanlpError(
                f"{name!r} takes {arguments(arities[name])}. Only a predicate of one or two can be learned."
            )
    targets = sorted((name, arities[name]) for name in set(names or arities) if arities[name] in (1, 2))
    if not targets:
        raise KanlpError("The facts have no predicate of one or two arguments to learn.")
    return targets


def _matrix(target: str, found: Conjunctions) -> Matrix:
    columns = [", ".join(map(condition_text, conditions)) for conditions in found.columns]
    return Matrix(target, columns, found.values.astype(np.float32))
