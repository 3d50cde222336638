"""What the user has decided before the search: rules to keep, definitions to build on, and predicates to avoid."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kanlp.errors import KanlpError
from kanlp.ilp.background import Background
from kanlp.ilp.findings import Finding
from kanlp.ilp.types import Types, infer_types, type_clauses
from kanlp.logic.clauses import Clause, Negation, Predicate
from kanlp.logic.dependencies import reachable
from kanlp.logic.rules import Rule, reads, with_names
from kanlp.logic.store import Store
from kanlp.logic.unfold import Beyond, unfold

_TYPE = re.compile(r"entity_*|like_.+")


@dataclass(frozen=True)
class Steering:
    #: The rules that stay as they are, without records.
    kept: Mapping[Predicate, Sequence[Finding]] = field(default_factory=dict)
    background: Background = field(default_factory=Background)
    #: What no learned body may read.
    barred: frozenset[Predicate] = frozenset()

    def circular(self, target: Predicate) -> set[Predicate]:
        """What is derived from a target. Through these, an example would be evidence for itself."""
        return self.background.through([target]) - {target}

    def room(self, most: int | None) -> int | None:
        """How many clauses may be learned, if the program may have `most`."""
        given = sum(map(len, self.kept.values()))
        if most is not None and given > most:
            raise KanlpError(f"max_rules is {most}, but {given} rules are given, and all of them are kept.")
        return None if most is None else most - given

    def allows_crisp(self, learned: Mapping[Predicate, Sequence[Finding]]) -> bool:
        """A crisp program's rules read each other's results, so none may deny or count what depends on its head."""
        rules = [f.rule for findings in (*self.kept.values(), *learned.values()) for f in findings]
        if any(rule.probability is not None for rule in rules):
            return False
        needs = {predicate: set(read) for predicate, read in self.background.needs.items()}
        denied = list(self.background.denials)
        for rule in rules:
            needs.setdefault(rule.head.predicate, set()).update(reads(rule))
            denied += [(rule.head.predicate, predicate) for predicate in _denied(rule)]
        return not any(head in reachable(predicate, needs) for head, predicate in denied)

    def typed(self, facts: Store) -> tuple["Steering", Types]:
        """The types of the facts, which take the place of an earlier model's where they are defined alike."""
        background = self.background
        read = {predicate for needed in background.needs.values() for predicate in needed}
        closed = self.barred.union(background.needs)
        inferred = infer_types(facts, closed)
        meanings = {_meaning(type_clauses(name, inferred.defining(name))): name for name in inferred.positions}
        same = {}
        for old in background.needs.keys() - read - facts.relations.keys():
            own = (clause for clause in background.definitions if clause.head.predicate == old)
            if _TYPE.fullmatch(old[0]) and old[1] == 1 and (meaning := _meaning(own)) and meaning in meanings:
                same[old] = list(inferred.positions).index(meanings[meaning])
        definitions = [clause for clause in background.definitions if clause.head.predicate not in same]
        types = infer_types(
            facts, closed, {name for name, _ in (*background.needs, *self.kept) if (name, 1) not in same}
        )

        def name_of(predicate: Predicate) -> str:
            return list(types.positions)[same[predicate]] if predicate in same else predicate[0]

        kept = {p: [f._replace(rule=with_names(f.rule, p[0], name_of)) for f in own] for p, own in self.kept.items()}
        barred = self.barred.union((name, 1) for name in types.positions if not types.defining(name))
        return Steering(kept, replace(background, definitions=definitions), barred), types


def _meaning(clauses: Iterable[Clause]) -> frozenset[object]:
    """What some clauses say, whatever their order, their head's name and their variables' names."""
    try:
        return frozenset((unfold(c, lambda predicate: None).conditions, c.probability) for c in clauses)
    except Beyond:
        return frozenset()


def _denied(rule: Rule) -> set[Predicate]:
    counted = reads(rule._replace(conditions=tuple(c for c in rule.conditions if not c.is_plain)))
    return counted.union(x.atom.predicate for c in rule.conditions for x in c.literals if isinstance(x, Negation))
