"""Rules that learning starts from: typed by a user, or the `rules.pl` of an earlier model."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kanlp.errors import KanlpError, place
from kanlp.files.text import composed, read_text
from kanlp.ilp.background import constants_of, helpers_among, with_predicates
from kanlp.ilp.storage import RULES
from kanlp.logic.check import check_clauses
from kanlp.logic.clauses import Clause, Predicate, variables
from kanlp.logic.dependencies import dependencies, reachable
from kanlp.logic.parser import parse_program
from kanlp.logic.rules import Rule, reads
from kanlp.logic.store import Store
from kanlp.logic.unfold import Beyond, unfold
from kanlp.logic.vocabulary import Vocabulary, arguments
from kanlp.logic.wording import for_user

#: A file, a model's folder, or the text itself.
PriorSource = str | os.PathLike[str]


@dataclass(frozen=True)
class Prior:
    """All in the user's names."""

    #: The rules and exceptions of targets, and of any other predicate that has a weighted rule. Helpers are in place.
    rules: dict[Predicate, list[Rule]] = field(default_factory=dict)
    #: The clauses of all other predicates: crisp ones, and weighted ones without a body.
    definitions: list[Clause] = field(default_factory=list)
    #: Plain facts of the data's predicates.
    facts: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)

    @property
    def constants(self) -> list[str]:
        """The names in its rules and definitions, for which a store needs codes."""
        rules = (rule for own in self.rules.values() for rule in own)
        bodies = (Clause(rule.head, condition.literals) for rule in rules for condition in rule.conditions)
        return constants_of([*bodies, *self.definitions])


def read_prior(
    source: PriorSource,
    arities: Mapping[str, int],
    targets: Collection[Predicate],
    names: Sequence[str],
    encoding: str | None,
) -> Prior:
    """`arities` and `names` are those of the data. Any other constant is refused."""
    if not isinstance(source, str | os.PathLike):
        raise KanlpError(f"The prior must be a file, a model's folder or the text of rules, not {source!r}.")
    if isinstance(source, str) and _is_text(source):
        where, text = "the prior", source
    else:
        file = Path(source, RULES) if Path(source).is_dir() else Path(source)
        where, text = str(file), read_text(file, encoding)
    clauses = parse_program(composed(text, where), where)
    if not clauses:
        raise KanlpError(f"{where}: there are no rules in it.")
    return prior_of(clauses, where, arities, targets, names)


def prior_of(
    clauses: Sequence[Clause],
    source: str,
    arities: Mapping[str, int],
    targets: Collection[Predicate],
    names: Sequence[str] | None = None,
) -> Prior:
    """Check parsed clauses, and sort them into rules, definitions and facts. Without `names`, any constant will do."""
    arities = {**arities, **dict(targets)}
    vocabulary, helpers = _vocabulary(clauses, source, arities)
    _check(clauses, source, vocabulary, arities, constants_of(clauses) if names is None else names)
    prior = Prior()
    by_head: dict[Predicate, list[Clause]] = {}
    for clause in (with_predicates(clause, vocabulary.user_name) for clause in clauses):
        if _is_fact(clause) and clause.head.name in arities:
            prior.facts.setdefault(clause.head.name, []).append(tuple(map(str, clause.head.args)))
        elif clause.body != (clause.head,) or clause.probability is not None:  # else it said that known facts hold
            by_head.setdefault(clause.head.predicate, []).append(clause)
    needs = dependencies(clause for own in by_head.values() for clause in own)
    inlined = {
        p: own[0]
        for p, own in by_head.items()
        if p in helpers and len(own) == 1 and own[0].probability is None and p not in needs[p]
    }
    for predicate, own in by_head.items():
        if predicate in targets or any(c.exception or (c.body and c.probability is not None) for c in own):
            prior.rules[predicate] = [_unfolded(clause, inlined, source) for clause in own]
    needs = {predicate: read for predicate, read in needs.items() if predicate not in prior.rules}
    roots = {p for rules in prior.rules.values() for rule in rules for p in reads(rule)} | (needs.keys() - inlined)
    needed = {predicate for root in roots for predicate in reachable(root, needs)}.intersection(needs)
    prior.definitions.extend(clause for predicate, own in by_head.items() if predicate in needed for clause in own)
    return prior


def _is_text(source: str) -> bool:
    return any(mark in source for mark in ("\n", ":-", "::")) or source.rstrip().endswith(").")


def _is_fact(clause: Clause) -> bool:
    return not clause.body and clause.probability is None and not variables([clause.head])


def _vocabulary(
    clauses: Sequence[Clause], source: str, arities: Mapping[str, int]
) -> tuple[Vocabulary, set[Predicate]]:
    """The names that a model would give to the data's predicates and to those that the clauses add, and the helpers."""
    written = Vocabulary.of(arities, weighted=True)
    plain = [with_predicates(clause, written.user_name) for clause in clauses]
    helpers, own = helpers_among(plain, arities), dict(arities)
    for clause in plain:
        name, arity = clause.head.predicate
        if clause.head.predicate not in helpers and own.setdefault(name, arity) != arity:
            raise KanlpError(f"{place(source, clause.line)}: {name!r} takes {arguments(own[name])}, not {arity}.")
    return Vocabulary(Vocabulary.of(own, weighted=False).entries | written.entries), helpers


def _check(
    clauses: Sequence[Clause], source: str, vocabulary: Vocabulary, arities: Mapping[str, int], names: Sequence[str]
) -> None:
    """Check the clauses as a model would hold them: weighted ones read known facts, and plain facts add to those."""

    def as_written(predicate: Predicate) -> str:
        entry = vocabulary.entries.get(predicate[0])
        return entry.name if entry else predicate[0]

    def as_known(predicate: Predicate) -> str:
        entry = vocabulary.entries.get(vocabulary.user_name(predicate))
        return entry.stored if entry and entry.arity == predicate[1] else as_written(predicate)

    relations = {
        (name, arity): np.empty((0, arity), dtype=np.int32)
        for user, arity in arities.items()
        for name in (vocabulary.entries[user].name, vocabulary.entries[user].stored)
    }
    held = [
        with_predicates(c, as_written if c.probability is None else as_known, as_known if _is_fact(c) else as_written)
        for c in clauses
    ]
    check_clauses(held, Store(names, relations), vocabulary, source)


def _unfolded(clause: Clause, helpers: Mapping[Predicate, Clause], source: str) -> Rule:
    try:
        return for_user(unfold(clause, helpers.get), Vocabulary({}))
    except Beyond as beyond:
        raise KanlpError(f"{place(source, clause.line)}: learning cannot use this rule, since {beyond}.") from None
