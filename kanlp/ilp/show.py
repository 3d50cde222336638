"""A program's clauses with their precision, support and origin, scored afresh where they were edited."""

from collections.abc import Mapping, Sequence
from typing import Any

from kanlp.ilp.bodies import Origin
from kanlp.ilp.listing import Note
from kanlp.ilp.recount import Recount
from kanlp.ilp.reports import ShownRule
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.storage import Contents
from kanlp.logic.clauses import Atom, Clause, Count, Predicate
from kanlp.logic.printer import clause_text
from kanlp.logic.rules import Rule, reads
from kanlp.logic.unfold import Beyond
from kanlp.logic.wording import Wording

#: How many of a type's argument positions are spelled out.
LEGEND = 3
#: The note on a clause that the learner did not write.
EDITED = Note(Origin.EDITED, None)


class Shower:
    """Shows the clauses of some predicates. `learned` is the text before any edit."""

    def __init__(self, book: Rulebook, names: Sequence[str], learned: Rulebook, contents: Contents) -> None:
        self.book, self.learned, self.theory = book, learned, book.theory(names)
        self.same_facts = len(self.theory.facts) == contents.summary.facts
        self.recount = Recount(book, self.theory, contents.examples)
        self.wording = Wording(book.vocabulary, book.listing.types)
        self.legends = {
            name: legend(self.wording, own)
            for name in book.listing.types
            if (own := self.theory.clauses.get((name, 1)))
        }

    def rules(self, name: str, facts: bool = True) -> list[ShownRule]:
        """Without `facts`, the probabilistic ones are left out."""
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
                note = notes.get(clause._replace(line=None) if edited else clause.line, EDITED)
                shown.append(_as_written(clause, note))
                continue
            if self.wording.restates_facts(rule):
                continue
            note = notes.get((rule.conditions, rule.exception) if edited else clause.line, EDITED)
            reads_edits = edited and any(read in self.theory.clauses for read in reads(rule))
            if note.record is None or not self.same_facts or reads_edits:
                note = note._replace(record=self.recount.record(rule, (entry.stored, entry.arity)))
            shown.append(shown_rule(self.wording, rule, note, self.legends))
        return shown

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


def _as_written(clause: Clause, note: Note) -> ShownRule:
    """A clause that only ProbLog can run, and so has neither counts nor English."""
    text = "\\+" * clause.exception + clause_text(clause._replace(probability=None, exception=False))
    probability = 1.0 if clause.probability is None else clause.probability
    return ShownRule(text, probability, None, None, str(note.origin), None, clause.exception, clause.line, text)


def legend(wording: Wording, clauses: Sequence[Clause]) -> str:
    """What a type stands for, from its clauses."""
    bodies = [wording.text([x for x in clause.body if not isinstance(x, Count)]) for clause in clauses]
    more = f", or one of {len(bodies) - LEGEND} more" if len(bodies) > LEGEND else ""
    return f"{wording.text([clauses[0].head])} is an inferred type. It holds if {' or '.join(bodies[:LEGEND])}{more}."


def shown_rule(wording: Wording, rule: Rule, note: Note, legends: Mapping[str, str]) -> ShownRule:
    fits, support, example, _, against = note.record or (None,) * 5
    told, denied = (wording.sentence([Atom(rule.head.name, args)]) if args else None for args in (example, against))
    read = reads(rule)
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
        types=[text for name, text in legends.items() if (name, 1) in read],
    )
