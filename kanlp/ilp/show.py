"""A program's clauses with their precision, support and origin, scored afresh where they were edited."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.filters import Scored, score
from kanlp.ilp.findings import record_of
from kanlp.ilp.listing import Note, Record
from kanlp.ilp.reports import ShownRule
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from kanlp.logic.clauses import Atom, Clause, Predicate
from kanlp.logic.dependencies import reachable
from kanlp.logic.join import TooLarge
from kanlp.logic.printer import clause_text, plain_text
from kanlp.logic.rules import Rule, head_of, reads
from kanlp.logic.scores import ground_scores
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond
from kanlp.logic.wording import for_user, rule_text

#: A rule is not scored if that takes deriving again from more facts than this, over all its examples.
REDERIVED_FACTS = 3_000_000


def shown_rules(book: Rulebook, names: Sequence[str], learned: Rulebook, facts: int) -> list[ShownRule]:
    """`learned` is the text before any edit, and `facts` the number of facts that its notes were counted on."""
    shower = _Shower(book, names, learned, facts)
    return [rule for name in names for rule in shower.rules(name)]


class _Shower:
    def __init__(self, book: Rulebook, names: Sequence[str], learned: Rulebook, facts: int) -> None:
        self.book, self.learned, self.theory = book, learned, book.theory(names)
        self.same_facts = len(self.theory.facts) == facts
        self._tasks: dict[Predicate, Task] = {}

    def rules(self, name: str) -> list[ShownRule]:
        entry = self.book.vocabulary.entries[name]
        predicate, head = (entry.name, entry.arity), head_of(entry.name, entry.arity)
        notes = self._notes(name, predicate)
        shown = []
        for clause in self.theory.clauses.get(predicate, []):
            try:
                rule = self.theory.unfolded(clause)
            except Beyond:
                text = clause_text(clause)
                shown.append(_shown(text.partition("::")[2] or text, clause, Note(Origin.EDITED, None), name))
                continue
            if rule.probability is None and [c.literals for c in rule.conditions] == [(Atom(entry.stored, head.args),)]:
                continue  # the facts themselves
            note = notes.get((rule.conditions, rule.exception), Note(Origin.EDITED, None))
            if (
                note.record is None
                or not self.same_facts
                or (self.book.edited and not reads(rule).isdisjoint(self.theory.clauses))
            ):
                note = note._replace(record=self._record(rule, (entry.stored, entry.arity)))
            shown.append(_shown(rule_text(for_user(rule, self.book.vocabulary)), clause, note, name))
        return shown

    def _notes(self, name: str, predicate: Predicate) -> dict[object, Note]:
        """The learner's notes by what each rule says, as an edit moves lines and may change a helper."""
        theory, notes = self.learned.theory([name]), self.learned.listing.notes
        rules = (theory.unfolded(clause) for clause in theory.clauses.get(predicate, []))
        return {(rule.conditions, rule.exception): notes[rule.line] for rule in rules if rule.line in notes}

    @cached_property
    def _world(self) -> World:
        return World(self.theory.facts, infer_types(self.theory.facts), self.theory.store)

    def _record(self, rule: Rule, stored: Predicate) -> Record | None:
        """None where there are no facts to score it on, where only ProbLog can run it, or where it takes too long."""
        if stored in self.theory.facts.relations and stored[1] in (1, 2):
            with suppress(Beyond, TooLarge):
                self.theory.prepare(rule)
                if stored not in self._tasks:
                    self._tasks[stored] = Task(self._world, stored)
                task = self._tasks[stored]
                scored = score(task, Body(rule.conditions, Origin.EDITED))
                derived = (p for p in reads(rule) if p in self.theory.clauses and p[0] not in self.book.listing.types)
                if any(stored in reachable(predicate, self.theory.needs) for predicate in derived):
                    if len(task.rows) * (len(self.theory.facts) + 2000) > REDERIVED_FACTS:
                        return None
                    scored = self._rederived(rule, task, scored)
                return record_of(task, scored, 1, rule.exception)
        return None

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


def _shown(text: str, clause: Clause, note: Note, name: str) -> ShownRule:
    fits, support, example = note.record or (0, None, None)
    return ShownRule(
        rule=text,
        probability=1.0 if clause.probability is None else clause.probability,
        precision=support / fits if fits and support is not None else None,
        support=support,
        origin=str(note.origin),
        example=plain_text(Atom(name, example)) if example else None,
        exception=clause.exception,
        line=clause.line,
    )
