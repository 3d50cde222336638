"""A program's clauses with their precision, support and origin, scored afresh where they were edited."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from kanlp.errors import KanlpError
from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.dropped import Drop, Filter, reason, verdict
from kanlp.ilp.filters import Scored, score
from kanlp.ilp.findings import record_of
from kanlp.ilp.listing import Note, Record
from kanlp.ilp.reports import ShownRule
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.storage import Contents
from kanlp.ilp.task import Task, World
from kanlp.ilp.typed import read_rule
from kanlp.ilp.types import infer_types
from kanlp.logic.clauses import Atom, Clause, Count, Predicate
from kanlp.logic.dependencies import reachable
from kanlp.logic.join import TooLarge
from kanlp.logic.printer import clause_text
from kanlp.logic.rules import Rule, reads
from kanlp.logic.scores import ground_scores
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond
from kanlp.logic.wording import Wording

#: A rule is not scored if that takes deriving again from more facts than this, over all its examples.
REDERIVED_FACTS = 3_000_000
#: How many of a type's argument positions are spelled out.
LEGEND = 3


def shown_rules(
    book: Rulebook, names: Sequence[str], learned: Rulebook, contents: Contents, hidden: Container[str]
) -> list[ShownRule]:
    """`learned` is the text before any edit. The probabilistic facts of `hidden` predicates are left out."""
    shower = _Shower(book, names, learned, contents)
    return [rule for name in names for rule in shower.rules(name, facts=name not in hidden)]


def rate_rule(book: Rulebook, text: str, learned: Rulebook, contents: Contents) -> ShownRule:
    try:
        rule = read_rule(text, book)
        name = book.vocabulary.user_name(rule.head.predicate)
        return _Shower(book, [name], learned, contents).rate(rule, name, contents.summary.settings["soundness"])
    except KanlpError as error:
        raise KanlpError(f"Rule {text!r}: {error}") from None


class _Shower:
    def __init__(self, book: Rulebook, names: Sequence[str], learned: Rulebook, contents: Contents) -> None:
        self.book, self.learned, self.theory = book, learned, book.theory(names)
        self.same_facts = len(self.theory.facts) == contents.summary.facts
        self.examples = contents.examples
        self.wording = Wording(book.vocabulary, book.listing.types)
        self.legends = {
            name: legend(self.wording, own)
            for name in book.listing.types
            if (own := self.theory.clauses.get((name, 1)))
        }
        self._tasks: dict[Predicate, Task] = {}

    def rules(self, name: str, facts: bool = True) -> list[ShownRule]:
        entry = self.book.vocabulary.entries[name]
        predicate = entry.name, entry.arity
        edited = self.book.edited
        notes: Mapping[Any, Note] = self._notes(name, predicate) if edited else self.book.listing.notes
        shown = []
        for clause in self.theory.clauses.get(predicate, []):
            if not (facts or clause.body):
                continue
            try:
                rule = self.theory.unfolded(clause)
            except Beyond:
                text = clause_text(clause)
                text, probability = (
                    text.partition("::")[2] or text,
                    clause.probability or float(clause.probability is None),
                )
                origin = str(
                    notes.get(clause._replace(line=None) if edited else clause.line, Note(Origin.EDITED, None)).origin
                )
                shown.append(
                    ShownRule(text, probability, None, None, origin, None, clause.exception, clause.line, text)
                )
                continue
            if self.wording.restates_facts(rule):
                continue
            note = notes.get((rule.conditions, rule.exception) if edited else clause.line, Note(Origin.EDITED, None))
            if (
                note.record is None
                or not self.same_facts
                or (edited and not reads(rule).isdisjoint(self.theory.clauses))
            ):
                note = note._replace(record=self._record(rule, (entry.stored, entry.arity)))
            shown.append(shown_rule(self.wording, rule, note, self.legends))
        return shown

    def rate(self, rule: Rule, name: str, soundness: float | None) -> ShownRule:
        stored = self.book.vocabulary.stored[rule.head.predicate], len(rule.head.args)
        if (record := self._record(rule, stored)) is None:
            raise KanlpError(
                "it cannot be scored: its head has no facts of one or two arguments, or its join is too large."
            )
        shown = shown_rule(self.wording, rule, Note(Origin.EDITED, record), self.legends)
        base = float(self.examples[name].labels.mean()) if name in self.examples else self._tasks[stored].base_rate
        facts = record.fits - record.support if rule.exception else record.support
        drop = Drop(
            verdict(facts, record.fits, bar := base if soundness is None else soundness), facts, record.fits, bar=bar
        )
        said = (
            f"A case that it fits is a fact {facts / record.fits / base:,.3g} times as often as any other."
            if record.fits
            else "It fits no case."
        )
        if same := next((other for other in self.rules(name) if other.rule == shown.rule), None):
            return replace(same, verdict=f"{said} It is in the program, on line {same.line}.")
        if not rule.exception:
            passes = f"It passes the filters, and would add {record.fits - facts:,} answers."
            said += (
                f" {passes}"
                if drop.filter is Filter.WEIGHING
                else f" The {drop.filter} filter would drop it: {reason(drop)}."
            )
        return replace(shown, probability=None, verdict=said)

    def _notes(self, name: str, predicate: Predicate) -> dict[object, Note]:
        """The learner's notes by what each rule says, as an edit moves lines and may change a helper."""
        theory, notes = self.learned.theory([name]), self.learned.listing.notes
        found: dict[object, Note] = {}
        for clause in theory.clauses.get(predicate, []):
            if clause.line in notes:
                try:
                    rule = theory.unfolded(clause)
                    found[rule.conditions, rule.exception] = notes[clause.line]
                except Beyond:
                    found[clause._replace(line=None)] = notes[clause.line]
        return found

    @cached_property
    def _world(self) -> World:
        return World(self.theory.facts, infer_types(self.theory.facts), self.theory.store)

    def _record(self, rule: Rule, stored: Predicate) -> Record | None:
        """None where there are no facts to score it on, where only ProbLog can run it, or where it takes too long."""
        if examples := self.examples.get(self.book.vocabulary.user_name(stored)):
            with suppress(Beyond, TooLarge):
                self.theory.prepare(rule)
                return examples.record(self.theory.store, rule)
        elif len(self.theory.facts.rows(stored)) and stored[1] in (1, 2):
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


def legend(wording: Wording, clauses: Sequence[Clause]) -> str:
    """What a type stands for, from its clauses."""
    bodies = [wording.text([x for x in clause.body if not isinstance(x, Count)]) for clause in clauses]
    more = f", or one of {len(bodies) - LEGEND} more" if len(bodies) > LEGEND else ""
    return f"{wording.text([clauses[0].head])} is an inferred type. It holds if {' or '.join(bodies[:LEGEND])}{more}."


def shown_rule(wording: Wording, rule: Rule, note: Note, legends: Mapping[str, str]) -> ShownRule:
    fits, support, example, _, against = note.record or (None,) * 5
    told, denied = (wording.sentence([Atom(rule.head.name, args)]) if args else None for args in (example, against))
    return ShownRule(
        rule=wording.rule(rule),
        probability=1.0 if rule.probability is None else rule.probability,
        precision=support / fits if fits and support is not None else None,
        support=support,
        origin=str(note.origin),
        example=wording.text([Atom(rule.head.name, example)]) if example else None,
        exception=rule.exception,
        line=rule.line,
        english=wording.rule_sentence(rule),
        fits=fits,
        cases=(told, denied),
        counterexample=wording.text([Atom(rule.head.name, against)]) if against else None,
        types=[text for name, text in legends.items() if (name, 1) in reads(rule)],
    )
