"""Clauses over facts, made ready for the evaluator one predicate at a time."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Clause, Predicate
from kanlp.logic.dependencies import Needs, component, dependencies, is_recursive, reachable
from kanlp.logic.derive import derive
from kanlp.logic.rules import Condition, Rule, head_of, reads
from kanlp.logic.store import Store
from kanlp.logic.unfold import Beyond, unfold


class Theory:
    """Our evaluator covers stratified Datalog with comparisons and counts, under one layer of coins."""

    def __init__(self, facts: Store) -> None:
        self.facts = facts
        #: The facts, and each crisp predicate that a rule has needed in full.
        self.store = facts.with_relations({})
        self.clauses: dict[Predicate, list[Clause]] = {}
        self.needs: Needs = {}
        #: The atoms that each round of forward chaining added, in order.
        self.rounds: list[dict[Predicate, Ints]] = []
        self._rules: dict[Predicate, list[Rule]] = {}
        self._derived: set[Predicate] = set()

    def add(self, clauses: Sequence[Clause]) -> None:
        """All clauses of a predicate come at once, before it is first used."""
        for clause in clauses:
            self.clauses.setdefault(clause.head.predicate, []).append(clause)
        self.needs |= dependencies(clauses)

    def unfolded(self, clause: Clause) -> Rule:
        return unfold(clause, self._helper)

    def rules(self, predicate: Predicate) -> list[Rule]:
        """The predicate's rules, with its own facts as one more. The store then holds all that they read."""
        if predicate not in self._rules:
            rules = [self.unfolded(clause) for clause in self.clauses.get(predicate, [])]
            for rule in rules:
                self.prepare(rule)
            if predicate in self.facts.relations:
                head = head_of(*predicate)
                rules.insert(0, Rule(head, (Condition((head,)),)))
            self._rules[predicate] = rules
        return self._rules[predicate]

    def prepare(self, rule: Rule) -> None:
        """Derive what a rule reads, and first all that this reads in turn."""
        for predicate in self._underived([rule]):
            for name, _ in sorted(p for p in reachable(predicate, self.needs) if not self._is_crisp(p)):
                raise Beyond(rule.line, f"it depends on {name!r}, which is itself uncertain")
            self._derive(predicate)

    @cached_property
    def rarity(self) -> Floats:
        """Higher for a name that stands in fewer facts."""
        return -np.log1p(self.facts.occurrences())

    def _derive(self, goal: Predicate) -> None:
        """Depth first, on a stack of its own, as a program can have more layers than Python has frames."""
        stack = [goal]
        begun: dict[Predicate, dict[Predicate, list[Rule]]] = {}
        while stack:
            predicate = stack.pop()
            if predicate in begun:
                rules = begun.pop(predicate)
                self.rounds += derive(self.store, rules)
                self._derived.update(rules)
            elif predicate not in self._derived:
                together = sorted(component(predicate, self.needs))
                rules = begun[predicate] = {p: list(map(self.unfolded, self.clauses[p])) for p in together}
                first = [p for p in self._underived(chain(*rules.values())) if p not in rules]
                stack += [predicate, *reversed(first)]

    def _underived(self, rules: Iterable[Rule]) -> list[Predicate]:
        return [p for rule in rules for p in sorted(reads(rule)) if p in self.clauses and p not in self._derived]

    def _is_crisp(self, predicate: Predicate) -> bool:
        return all(clause.probability is None for clause in self.clauses.get(predicate, []))

    def _helper(self, predicate: Predicate) -> Clause | None:
        clauses = self.clauses.get(predicate, [])
        if len(clauses) != 1 or clauses[0].probability is not None or predicate in self.facts.relations:
            return None
        return None if is_recursive(predicate, self.needs) else clauses[0]
