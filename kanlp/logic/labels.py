"""The names that people know, for the ids in their data."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping
from functools import cached_property

from kanlp.errors import KanlpError
from kanlp.logic.word_forms import WordForms


class Labels:
    """A label that two ids share, or that is itself another id, is shown with its id: `Paris (Q90)`."""

    def __init__(
        self, given: Mapping[str, str] | None = None, ids: Container[str] = (), forms: WordForms | None = None
    ) -> None:
        """The entities in the `forms` are words, and answer to their other forms too."""
        self.given, self._ids, self._forms = dict(given or {}), ids, forms

    def __bool__(self) -> bool:
        return bool(self.given or self._forms)

    def __iter__(self) -> Iterator[str]:
        return iter(self._shown.values())

    def __contains__(self, text: object) -> bool:
        return text in self._exact

    def __call__(self, name: str) -> str:
        """What is shown for an id."""
        return self._shown.get(name, name)

    def id_of(self, text: str, among: Container[str]) -> str | None:
        """The id that a user means by a label, in any case. None if there is no such label."""
        found = [name for name in self._exact.get(text, []) if name in among]
        found = found or [name for name in self._folded.get(text.casefold(), []) if name in among]
        if len(found) > 1:
            choices = ", ".join(repr(self(name)) for name in found[:5]) + " ..." * (len(found) > 5)
            raise KanlpError(f"{text!r} names {len(found)} things. Give the id, or one of {choices}.")
        return found[0] if found else None

    def entity(self, text: str, among: Container[str]) -> str | None:
        """The entity that a user means by a label, or by a form of a word."""
        return self.id_of(text, among) or (self._forms.find(text) if self._forms else None)

    def folded(self) -> Collection[str]:
        return self._folded

    @cached_property
    def _shown(self) -> dict[str, str]:
        uses = Counter(self.given.values())
        return {
            name: f"{label} ({name})" if uses[label] > 1 or (label != name and label in self._ids) else label
            for name, label in self.given.items()
        }

    @cached_property
    def _exact(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, label in self.given.items():
            for text in {label, self(name)}:
                found.setdefault(text, []).append(name)
        return found

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for text, names in self._exact.items():
            found.setdefault(text.casefold(), []).extend(names)
        return found
