"""Clauses over facts, made ready for the evaluator one predicate at a time."""

from collections.abc import Sequence

from kanlp.kernels import Ints
from kanlp.logic.clauses import Clause, Predicate
from kanlp.logic.dependencies import dependencies, reachable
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
        self.needs: dict[Predicate, set[Predicate]] = {}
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
        """Derive what a rule reads, with everything that is recursive together with it."""
        for predicate in sorted(reads(rule)):
            if predicate in self._derived or predicate not in self.clauses:
                continue
            below = reachable(predicate, self.needs)
            for name, _ in (p for p in sorted(below) if not self._is_crisp(p)):
                raise Beyond(rule.line, f"it depends on {name!r}, which is itself uncertain")
            together = sorted(p for p in below if predicate in reachable(p, self.needs))
            rules = {p: [self.unfolded(clause) for clause in self.clauses[p]] for p in together}
            self._derived.update(together)
            try:
                for own in (own for rules_of in rules.values() for own in rules_of):
                    self.prepare(own)
                self.rounds += derive(self.store, rules)
            except BaseException:
                self._derived.difference_update(together)
                raise

    def _is_crisp(self, predicate: Predicate) -> bool:
        return all(clause.probability is None for clause in self.clauses.get(predicate, []))

    def _helper(self, predicate: Predicate) -> Clause | None:
        clauses = self.clauses.get(predicate, [])
        if len(clauses) != 1 or clauses[0].probability is not None or predicate in self.facts.relations:
            return None
        recursive = any(
            predicate in reachable(other, self.needs) for other in self.needs[predicate] if other in self.needs
        )
        return None if recursive else clauses[0]
