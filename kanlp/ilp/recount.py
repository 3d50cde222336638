"""Count how often a rule holds in a finished program, whose rules or facts may have changed since it was learned."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.filters import Scored, score
from kanlp.ilp.findings import record_of
from kanlp.ilp.labelled import Labelled
from kanlp.ilp.listing import Record
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from kanlp.logic.clauses import Predicate
from kanlp.logic.dependencies import reachable
from kanlp.logic.join import TooLarge
from kanlp.logic.rules import Rule, reads
from kanlp.logic.scores import ground_scores
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond

#: A rule is not scored if that takes deriving again from more facts than this, over all its examples.
REDERIVED_FACTS = 3_000_000


class Recount:
    """A head is given by its `stored` predicate. It is counted on its labelled examples, or else on its facts."""

    def __init__(self, book: Rulebook, theory: Theory, examples: Mapping[str, Labelled]) -> None:
        self.book, self.theory, self.examples = book, theory, examples
        self._tasks: dict[Predicate, Task] = {}

    def record(self, rule: Rule, stored: Predicate) -> Record | None:
        """None where there are no facts to score it on, where only ProbLog can run it, or where it takes too long."""
        examples = self._labelled(stored)
        if not examples and not (len(self.theory.facts.rows(stored)) and stored[1] in (1, 2)):
            return None
        try:
            self.theory.prepare(rule)
            return examples.record(self.theory.store, rule) if examples else self._on_facts(rule, self._task(stored))
        except (Beyond, TooLarge):
            return None

    def base_rate(self, stored: Predicate) -> float:
        examples = self._labelled(stored)
        return float(examples.labels.mean()) if examples else self._task(stored).base_rate

    def _labelled(self, stored: Predicate) -> Labelled | None:
        return self.examples.get(self.book.vocabulary.user_name(stored))

    @cached_property
    def _world(self) -> World:
        return World(self.theory.facts, infer_types(self.theory.facts), self.theory.store)

    def _task(self, stored: Predicate) -> Task:
        if stored not in self._tasks:
            self._tasks[stored] = Task(self._world, stored)
        return self._tasks[stored]

    def _on_facts(self, rule: Rule, task: Task) -> Record | None:
        scored = score(task, Body(rule.conditions, Origin.EDITED))
        derived = (p for p in reads(rule) if p in self.theory.clauses and p[0] not in self.book.listing.types)
        if any(task.predicate in reachable(predicate, self.theory.needs) for predicate in derived):
            if len(task.rows) * (len(self.theory.facts) + 2000) > REDERIVED_FACTS:
                return None
            scored = self._rederived(rule, task, scored)
        return record_of(task, scored, 1, rule.exception)

    def _rederived(self, rule: Rule, task: Task, scored: Scored) -> Scored:
        """The score of a rule that reads what was derived from the examples: each is derived again without itself."""
        facts, covered = self.theory.facts, []
        crisp = [clause for clauses in self.theory.clauses.values() for clause in clauses if clause.probability is None]
        for number in range(len(task.rows)):
            theory = Theory(facts.with_relations({task.predicate: np.delete(task.rows, number, axis=0)}))
            theory.add(crisp)
            theory.prepare(rule)
            if ground_scores(theory.store, [Rule(rule.head, rule.conditions)], task.rows[number : number + 1])[0]:
                covered.append(number)
        examples = np.array(covered, dtype=np.int64), np.ones(len(covered), dtype=np.uint8)
        change = len(covered) - scored.n_r[1]
        return scored._replace(n_r=scored.n_r + change, n_b=scored.n_b + change, examples=examples)
