"""Word profiles as facts: those of a problem's names to learn from, and those of all nouns to answer with."""

import math
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, cast

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.files.notes import listed, note
from kanlp.ilp.worded import HAS_PROFILE, Worded
from kanlp.logic.labels import Labels
from kanlp.logic.names import value_of
from kanlp.logic.store import Store, TextRelations
from kanlp.logic.word_forms import WordForms

#: Saved profiles, or open ones.
ProfileSource = models.PathLike | Any
#: A column holds words if it has this many different cells, and half of them have a profile. Fewer are categories.
FEWEST_WORDS = 8
#: Where only positive examples are given and no other names, this many common nouns stand in for negatives.
STAND_INS = 1000


class Offer:
    """The nouns of some profiles, proper ones included."""

    def __init__(self, source: ProfileSource) -> None:
        is_path = isinstance(source, str | os.PathLike)
        self._profiles = cast(Any, models.load(source) if is_path else source)
        if getattr(self._profiles, "kind", None) != "profiles":
            raise KanlpError(
                f"{source if is_path else 'profiles'}: these are not word profiles. `kanlp profiles build` makes them."
            )
        words = chain(self._profiles.vocabulary("noun"), self._profiles.vocabulary("name"))
        self.nouns = [word for word in dict.fromkeys(words) if math.isnan(value_of(word))]
        self.worded = Worded(self._profiles.vectors.language, self._profiles.facts([]).predicates)
        self._forms = WordForms(self.nouns, self.worded.language)
        #: The word for each name that was offered.
        self._words: dict[str, str] = {}

    def are_words(self, cells: Iterable[str]) -> bool:
        different = {cell.casefold() for cell in cells if cell}
        return len(different) >= FEWEST_WORDS and 2 * len(self._found(different, Labels())) >= len(different)

    def offered(self, facts: Store, needed: Collection[str], others: Iterable[str], labels: Labels) -> Store:
        """With the profiles of some names. Those that are `needed` and have none get a note."""
        if taken := sorted({HAS_PROFILE, *self.worded.basis}.intersection(name for name, _ in facts.relations)):
            raise KanlpError(f"The data already has {listed(taken)}, which --profiles would add. Leave one out.")
        self._words = self._found({*needed, *others}, labels)
        missing = sorted(name for name in needed if name not in self._words and math.isnan(value_of(name)))
        if not self._words:
            raise KanlpError(
                f"No name in the data has a profile as a noun{f', not {listed(missing)}' * bool(missing)}. "
                "Build profiles from text that uses these words, or learn without --profiles."
            )
        if missing:
            note(
                f"{len(missing):,} of {len(needed):,} names have no profile, so no rule that reads one holds for them: "
                f"{listed(missing)}."
            )
        return facts.with_facts(self._relations(self._words, self.worded.basis))

    def completed(self, facts: Store, read: Collection[str]) -> tuple[Store, Worded]:
        """With all nouns for the profile predicates that are `read`, and without the other profile predicates."""
        basis = {name: word for name, word in self.worded.basis.items() if name in read}
        own = {p: rows for p, rows in facts.relations.items() if p[0] not in self.worded.basis}
        words = {noun: noun for noun in self.nouns} | self._words
        return Store(facts.names, own).with_facts(self._relations(words, basis)), replace(self.worded, basis=basis)

    def _found(self, names: Iterable[str], labels: Labels) -> dict[str, str]:
        """An id finds its word by its label."""
        return {name: word for name in names if (word := self._forms.find(labels.given.get(name, name)))}

    def _relations(self, words: Mapping[str, str], predicates: Iterable[str]) -> TextRelations:
        facts = self._profiles.facts(words.values())
        rows = {word: row for row, word in enumerate(facts.words)}
        named = replace(facts, words=tuple(words), values=facts.values[[rows[word] for word in words.values()]])
        return {HAS_PROFILE: [(name,) for name in words], **named.relations(predicates)}


def names_beside(examples: Collection[str], facts: TextRelations) -> set[str]:
    """The names that share an argument position with some of these, and so are of their type."""
    positions = (set(column) for rows in facts.values() for column in zip(*rows, strict=True))
    return set().union(*(names for names in positions if not names.isdisjoint(examples)))
