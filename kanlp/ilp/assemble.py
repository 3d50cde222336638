"""From what a search found to all that a `Program` holds."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from kanlp.files.notes import listed, note
from kanlp.ilp.background import Background
from kanlp.ilp.bodies import Origin
from kanlp.ilp.compose import compose
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop, Filter, reason
from kanlp.ilp.findings import Finding
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.listing import Note, Record
from kanlp.ilp.reports import Matrix, Summary
from kanlp.ilp.search import Outcome
from kanlp.ilp.settings import Settings
from kanlp.ilp.show import legend, shown_rule
from kanlp.ilp.storage import Contents
from kanlp.ilp.types import Types, type_clauses
from kanlp.logic.clauses import Predicate
from kanlp.logic.labels import Labels
from kanlp.logic.rules import Rule, reads, with_head_constants
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary
from kanlp.logic.wording import Wording, condition_text


def assemble(inputs: Inputs, outcome: Outcome, settings: Settings) -> Contents:
    """The outcome holds each target's given rules with its learned ones. Those of other predicates are added here."""
    facts, background = inputs.facts, inputs.steering.background
    types = outcome.types or inputs.types
    findings = {**inputs.steering.kept, **outcome.findings}
    worded = None
    if inputs.offer:
        facts, worded = inputs.offer.completed(facts, _read(findings, background, types))
    arities = dict([*facts.relations, *findings]) | background.arities
    apart = {name for name, _ in facts.relations.keys() - background.needs.keys()}
    if inputs.examples:  # Only a target has weighted rules, so only its facts need another name.
        apart &= {name for name, _ in findings}
    vocabulary = replace(
        Vocabulary.of(arities, not outcome.crisp, apart),
        labels=inputs.labels or Labels(),
        phrases=inputs.schema.phrases if inputs.schema else {},
    )
    # A predicate without facts has an empty relation, as it will when loaded. That also keeps it from being a helper.
    stored = Store(
        facts.names, {(e.stored, e.arity): facts.rows((name, e.arity)) for name, e in vocabulary.entries.items()}
    )
    vocabulary = worded.applied(vocabulary, stored) if worded else vocabulary
    listing = compose(findings, vocabulary, outcome.crisp, types, background.definitions)
    every = [finding for own in findings.values() for finding in own]
    if not outcome.crisp:
        _note_recursion(every, apart)
    summary = Summary(
        facts=len(facts),
        names=int(np.count_nonzero(facts.occurrences())),
        targets=len(inputs.targets),
        rules=sum(not finding.rule.exception for finding in every),
        exceptions=sum(finding.rule.exception for finding in every),
        crisp=outcome.crisp,
        unexplained=[predicate[0] for predicate in inputs.targets if not findings.get(predicate)],
        penalty=outcome.penalty,
        held_out=outcome.held_out,
        out_of_time=outcome.out_of_time,
        # A model is passed on, and should not tell where the cluster is.
        settings=asdict(replace(settings, scheduler=None)),
        labelled=None if inputs.labels is None else sum(name in facts.codes for name in inputs.labels.given),
        given=sum(finding.origin in (Origin.PRIOR, Origin.BACKGROUND) for finding in every),
        literals=sum(_size(finding.rule) for finding in every),
        training=outcome.training,
        sample=outcome.sample,
        interrupted=outcome.interrupted,
    )
    matrices = [_matrix(name, found) for (name, _), all_found in outcome.matrices.items() for found in all_found]
    return Contents(
        facts=stored,
        vocabulary=vocabulary,
        listing=listing,
        summary=summary,
        matrices=matrices,
        text=listing.text,
        calibration=outcome.calibration,
        dropped=_dropped(outcome, replace(vocabulary, entries={}), types),
        schema=inputs.schema,
        examples={name: own for (name, _), own in inputs.examples.items()},
        worded=worded,
    )


def _read(findings: Mapping[Predicate, Sequence[Finding]], background: Background, types: Types) -> set[str]:
    """The predicates that the program's clauses read, those of its types included."""
    rules = (reads(finding.rule) for own in findings.values() for finding in own)
    names = {name for read in (*rules, *background.needs.values()) for name, _ in read}
    return names.union(p[0] for name in names.intersection(types.positions) for p, _ in types.defining(name))


def _size(rule: Rule) -> int:
    return 1 + sum(len(condition.literals) for condition in with_head_constants(rule)[1])


def _note_recursion(findings: list[Finding], apart: set[str]) -> None:
    given = (finding.rule for finding in findings if finding.rule.probability is None)
    if names := sorted({r.head.name for r in given if r.head.name in apart and r.head.predicate in reads(r)}):
        note(f"The program is weighted, so the recursive rules of {listed(names)} read known facts only.")


def _dropped(outcome: Outcome, vocabulary: Vocabulary, types: Types) -> str:
    wording = Wording(vocabulary, types.positions)
    legends = {
        name: legend(wording, own) for name in types.positions if (own := type_clauses(name, types.defining(name)))
    }

    def shown(finding: Finding, drop: Drop) -> dict[str, Any]:
        record = None if drop.filter is Filter.WORK else Record(drop.fits, drop.support, None)
        rule = shown_rule(wording, finding.rule, Note(finding.origin, record), legends)
        return vars(rule) | {"probability": None, "verdict": f"Dropped by the {drop.filter} filter: {reason(drop)}."}

    return json.dumps({p[0]: [shown(*pair) for pair in drops] for p, drops in outcome.dropped.items()})


def _matrix(target: str, found: Conjunctions) -> Matrix:
    """Columns that read alike hold alike, so what a row gives to them adds up."""
    texts = [", ".join(map(condition_text, conditions)) for conditions in found.columns]
    columns = list(dict.fromkeys(texts))
    merged = np.minimum(found.values @ np.eye(len(columns))[list(map(columns.index, texts))], 1)
    return Matrix(target, columns, merged.astype(np.float32), found.value)
