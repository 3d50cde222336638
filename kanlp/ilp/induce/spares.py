"""Spare predicates for the search to use or leave: the closure of a relation, and the union of two."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from kanlp.ilp.bodies import Origin
from kanlp.ilp.induce.forms import conditions_of, joined_conditions, plain_literals
from kanlp.ilp.induce.ground import JOIN_STEPS
from kanlp.ilp.induce.joint import Choice
from kanlp.ilp.induce.language import ATOM, Language
from kanlp.logic.clauses import Atom, Predicate
from kanlp.logic.derive import derive
from kanlp.logic.join import TooLarge
from kanlp.logic.rules import A, Condition, Rule, X, Y, head_of, reads, with_name
from kanlp.logic.vocabulary import slug, unused_name

#: How many closures and unions are offered at most, and how many atoms a closure may have.
CLOSURES, UNIONS, MAX_ATOMS = 6, 6, 200_000


class Spares:
    def __init__(self, language: Language) -> None:
        #: The language in which the spare predicates can be read too.
        self.language = language
        self.definitions: dict[Predicate, list[Choice]] = {}
        self._taken = {name for (name, _), _ in language.kinds.of}.union(name for name, _ in language.store.relations)
        self._unions: dict[tuple[Predicate, Predicate], Predicate] = {}

    def closures(self) -> frozenset[Predicate]:
        """One for each of the largest relations within a kind that is not closed already."""
        language, made = self.language, set()
        within = (p for p in language.predicates if p[1] == 2 and language.kinds.of[p, 0] == language.kinds.of[p, 1])
        stated = [predicate for predicate in within if predicate not in language.derived]
        for name, _ in sorted(stated, key=lambda predicate: -len(language.store.rows(predicate)))[:CLOSURES]:
            spare = unused_name(f"{slug(name)}_path", self._taken)
            bodies = [(Atom(name, (X, Y)),), (Atom(name, (X, A)), Atom(spare, (A, Y)))]
            if self._define((spare, 2), (name, 2), bodies):
                made.add((spare, 2))
        return frozenset(made)

    def unions(self, rules: Iterable[Rule]) -> Iterator[Rule]:
        """Where rules differ only in the name of one atom, those rules with the union of the two in their place."""
        gaps: dict[tuple[Atom, object], set[Predicate]] = {}
        rules = list(rules)
        for rule in rules:
            for atom, gap in self._gaps(rule):
                gaps.setdefault((rule.head, gap), set()).add(atom.predicate)
        pairs = Counter(pair for names in gaps.values() for pair in combinations(sorted(names), 2))
        for pair, _ in pairs.most_common(UNIONS):
            if pair not in self._unions:
                spare = unused_name(f"{slug(pair[0][0])}_or_{slug(pair[1][0])}", self._taken), pair[0][1]
                if not self._define(spare, pair[0], [(head_of(*predicate),) for predicate in pair]):
                    continue
                self._unions[pair] = spare
            for rule in rules:
                places = [atom for atom, _ in self._gaps(rule) if atom.predicate in pair]
                for replaced in [places, *([place] for place in places)] if places else ():
                    yield self._renamed(rule, replaced, self._unions[pair][0])

    def _gaps(self, rule: Rule) -> Iterator[tuple[Atom, object]]:
        """Each atom that a union could replace, with the rule that has a gap there."""
        stated = set(self.language.predicates) - self.language.derived
        for atom in plain_literals(rule.head, rule.conditions):
            if isinstance(atom, Atom) and atom.predicate in stated:
                yield atom, self._renamed(rule, [atom], "").conditions

    def _renamed(self, rule: Rule, atoms: list[Atom], name: str) -> Rule:
        literals = [
            with_name(x, lambda _: name) if x in atoms else x for x in plain_literals(rule.head, rule.conditions)
        ]
        others = (condition for condition in rule.conditions if not condition.is_plain)
        return rule._replace(conditions=joined_conditions([*(conditions_of(rule.head, literals) or ()), *others]))

    def _define(self, spare: Predicate, like: Predicate, bodies: list[tuple[Atom, ...]]) -> bool:
        language, rules = self.language, [Rule(head_of(*spare), (Condition(body),)) for body in bodies]
        store = language.store.with_relations({})
        with suppress(TooLarge):
            derive(store, {spare: rules}, JOIN_STEPS)
            if len(store.rows(like)) < len(store.rows(spare)) <= MAX_ATOMS:
                self.language = replace(
                    language,
                    store=store,
                    predicates=(*language.predicates, spare),
                    kinds=language.kinds.like(spare, like),
                    derived=language.derived | {spare},
                    one_way=language.one_way.union(spare for rule in rules if language.one_way & reads(rule)),
                )
                self.definitions[spare] = [
                    Choice(rule, Origin.INVENTED, ATOM * (1 + len(body)))
                    for rule, body in zip(rules, bodies, strict=True)
                ]
                return True
        return False
