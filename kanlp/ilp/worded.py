"""What a program keeps about the word profiles that it was learned with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from kanlp.logic.labels import Labels
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary
from kanlp.logic.word_forms import WordForms

#: Holds for each word that has a profile.
HAS_PROFILE = "has_profile"


@dataclass(frozen=True)
class Worded:
    language: str
    #: Each profile predicate, with its basis word.
    basis: Mapping[str, str]

    def applied(self, vocabulary: Vocabulary, facts: Store) -> Vocabulary:
        """With English for the profile predicates, and with other spellings for the words among the facts."""
        rows = facts.rows((vocabulary.entries[HAS_PROFILE].stored, 1))
        forms = WordForms((facts.names[code] for code in rows[:, 0].tolist()), self.language)
        phrases = {
            name: f"{{0}}'s profile at {word.replace('{', '{{').replace('}', '}}')} is {{1}}"
            for name, word in self.basis.items()
        }
        return replace(
            vocabulary,
            labels=Labels(vocabulary.labels.given, facts.codes, forms),
            phrases={**vocabulary.phrases, **phrases, HAS_PROFILE: "{0} has a profile"},
        )
