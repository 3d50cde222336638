"""From what `learn` was given to a language and targets."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kanlp.files.columns import TEXT
from kanlp.ilp.induce.cover import FEW
from kanlp.ilp.induce.domains import Domains
from kanlp.ilp.induce.kinds import Kinds, infer_kinds
from kanlp.ilp.induce.language import Language, Target
from kanlp.ilp.induce.links import needs_link
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.labelled import Labelled
from kanlp.ilp.settings import Settings
from kanlp.ilp.types import Types
from kanlp.kernels import Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.keys import distinct_rows, rows_among
from kanlp.logic.rules import reads

#: With positives only, all other atoms of their types stand in for negatives, or a sample of about this many.
UNLABELLED = 30_000


def language_of(inputs: Inputs, settings: Settings) -> Language:
    """An example that is also a stated fact is left out of the facts, or it would explain itself."""
    steering, examples, bias = inputs.steering, inputs.examples, inputs.bias
    stated = {
        predicate: rows[~rows_among(rows, own.rows[own.labels])]
        for predicate, own in examples.items()
        if len(rows := inputs.facts.rows(predicate))
    }
    store = inputs.facts.with_relations(stated)
    store = store.with_relations(steering.background.derive(store))
    barred = steering.barred.union(*map(steering.circular, examples))
    known = {predicate: rows for predicate, rows in store.relations.items() if len(rows) and predicate[1]}
    predicates = tuple(
        p for p in sorted(known) if p not in barred and (p in bias.bodies or p in examples or not bias.bodies)
    )
    relations = {p: known[p] for p in predicates}
    relations |= {p: np.concatenate([store.rows(p), own.rows]) for p, own in examples.items()}
    kinds = infer_kinds(relations, store.numbers, examples.keys(), bias.types)
    if inputs.schema:
        columns = (column for table in inputs.schema.tables for column in table.columns)
        kinds = replace(kinds, measures=frozenset(((c.predicate, 2), 1) for c in columns if c.type.kind != TEXT))
        kinds = kinds.like((inputs.schema.target, 1), (inputs.schema.target, 2))  # Each class is a unary target.
    if inputs.offer:
        kinds = replace(kinds, measures=kinds.measures.union(((name, 2), 1) for name in inputs.offer.worded.basis))
    # The rules of an earlier model may read its types.
    read = {name for findings in steering.kept.values() for finding in findings for name, _ in reads(finding.rule)}
    earlier = Types({name: inputs.types.defining(name) for name in inputs.types.positions if name in read})
    taken = {name for name, _ in (*store.relations, *examples, *steering.background.needs, *steering.kept)}
    domains = Domains(store, predicates, kinds, earlier, taken)
    derived = frozenset(examples.keys() - barred)
    one_way = frozenset((name, 2) for name in (inputs.schema.one_way if inputs.schema else ()))
    return Language(domains.types.added_to(store), predicates, kinds, domains, settings, derived, one_way)


def target_of(predicate: Predicate, examples: Labelled, language: Language, random: np.random.Generator) -> Target:
    """An atom that was given both ways counts against any program alike, so it is left out."""
    rows, labels = examples
    linked = needs_link(language.chains, rows[labels], len(rows) <= FEW, random)
    if labels.all():
        others = _unstated(predicate, rows, language.kinds, language.store.relations, random)
        rows, labels = np.concatenate([rows, others]), np.arange(len(rows) + len(others)) < len(rows)
        return Target(predicate, rows.astype(np.int32), labels, unlabelled=True, linked=linked)
    clear = ~(rows_among(rows, rows[labels]) & rows_among(rows, rows[~labels]))
    if not clear.any():
        return Target(predicate, rows[~labels], labels[~labels])
    return Target(predicate, rows[clear], labels[clear], linked=linked)


def _unstated(
    predicate: Predicate, rows: Ints, kinds: Kinds, facts: Mapping[Predicate, Ints], random: np.random.Generator
) -> Ints:
    """Atoms of the right types that are no examples. In a sample, half differ from an example in one argument."""
    domains = []
    for i in range(predicate[1]):
        alike = (position for position, kind in kinds.of.items() if kind == kinds.of[predicate, i])
        domains.append(np.unique(np.concatenate([rows[:, i], *(facts[p][:, j] for p, j in alike if p in facts)])))
    if math.prod(map(len, domains)) <= UNLABELLED + len(rows):
        atoms = np.stack(np.meshgrid(*domains), axis=-1).reshape(-1, len(domains))
    else:
        atoms = np.column_stack([random.choice(domain, UNLABELLED) for domain in domains])
        changed = random.integers(len(domains), size=(UNLABELLED // 2, 1)) == np.arange(len(domains))
        atoms[: len(changed)] = np.where(changed, atoms[: len(changed)], random.choice(rows, len(changed)))
    atoms = distinct_rows(atoms)
    return atoms[~rows_among(atoms, np.concatenate([rows, facts.get(predicate, rows)]))]
