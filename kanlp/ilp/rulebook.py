"""`rules.pl` as it now stands, parsed as far as is needed, over the facts."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from kanlp.errors import KanlpError, place
from kanlp.ilp.background import constants_of
from kanlp.ilp.listing import Listing
from kanlp.logic.check import check_clauses
from kanlp.logic.clauses import Clause
from kanlp.logic.parser import parse_program
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond
from kanlp.logic.vocabulary import Entry, Vocabulary


class Rulebook:
    """Edited text is parsed and checked whole. Text as learned is parsed one predicate at a time."""

    def __init__(self, text: str, source: str, listing: Listing, facts: Store, vocabulary: Vocabulary) -> None:
        self.text, self.source, self.listing, self.given = text, source, listing, facts
        self.edited = text != listing.text
        self.vocabulary = vocabulary
        if not self.edited:
            self._lines = text.split("\n")
            self._unread = dict(listing.sections)
            self._theory = Theory(facts)
            self._read(*listing.shared)
            return
        self._unread = {}
        stated: dict[tuple[str, int], list[tuple[str, ...]]] = {}
        rules = []
        for clause in self.clauses:
            if clause.body or clause.probability is not None:
                rules.append(clause)
            else:
                stated.setdefault(clause.head.predicate, []).append(tuple(map(str, clause.head.args)))
        store = facts.with_facts({}, constants_of(self.clauses))
        for predicate, rows in stated.items():
            store.add(predicate, store.encode(rows, predicate[1]))
        self._theory = Theory(store)
        self._theory.add(rules)
        # What the user has defined can be asked for under its own name.
        taken = vocabulary.program_names().union(vocabulary.entries, listing.helpers, listing.types)
        own = {
            c.head.name: Entry(len(c.head.args), c.head.name, c.head.name)
            for c in self.clauses
            if c.head.name not in taken
        }
        self.vocabulary = replace(vocabulary, entries=vocabulary.entries | own)

    @cached_property
    def clauses(self) -> list[Clause]:
        """All clauses in the order written, checked."""
        clauses = parse_program(self.text, self.source)
        check_clauses(clauses, self.given, self.vocabulary, self.source)
        return clauses

    def theory(self, names: Iterable[str]) -> Theory:
        """The theory, with at least the clauses of these predicates of the user's."""
        for name in names:
            if name in self._unread:
                self._read(*self._unread.pop(name))
        return self._theory

    def refusal(self, beyond: Beyond, action: str) -> KanlpError:
        return KanlpError(f"{place(self.source, beyond.line)}: {action} cannot run this clause, since {beyond}.")

    def _read(self, start: int, end: int) -> None:
        self._theory.add(parse_program("\n".join(self._lines[start:end]), self.source, start + 1))
