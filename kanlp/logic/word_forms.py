"""Finding the word that a name in a user's data stands for."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property


class WordForms:
    def __init__(self, words: Iterable[str], language: str) -> None:
        """The words are read only when one is first looked for."""
        self._words, self._language = words, language

    def find(self, name: str) -> str | None:
        """`Sea_Lions` finds `sea lion`, `sea-lion` or `sealion`."""
        from simplemma import lemmatize

        *first, last = _parts(name)
        forms = [last]
        with suppress(ValueError):  # An empty word, or a language that it lacks.
            forms.append(lemmatize(last, self._language).lower())
        keys = (between.join([*first, form]) for form in forms for between in (" ", ""))
        return next((self._keyed[key] for key in keys if key in self._keyed), None)

    @cached_property
    def _keyed(self) -> dict[str, str]:
        """Of the words that differ only in case or in what joins their parts, the last in lexical order is taken."""
        return {" ".join(_parts(word)): word for word in sorted(self._words)}


def _parts(name: str) -> list[str]:
    return re.split(r"[\s_-]+", unicodedata.normalize("NFKC", name).strip().lower().replace("\u2019", "'"))
