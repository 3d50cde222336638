"""Profiles as facts for a logic program, or as a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.spreadsheets import csv_bytes
from kanlp.logic.names import numeral, spell, spell_predicate
from kanlp.words.vectors import Matrix

#: Whitened values have a spread of about 1, so more places would only be noise to read.
PLACES = 2


@dataclass(frozen=True)
class ProfileFacts:
    words: tuple[str, ...]
    #: Each predicate, with its basis word.
    predicates: dict[str, str]
    #: Rounded [words, predicates].
    values: np.ndarray

    def relations(self, predicates: Iterable[str] | None = None) -> dict[str, list[tuple[str, ...]]]:
        """The facts of some predicates or of all, in the form that `kanlp.learn` takes."""
        columns = dict(zip(self.predicates, self.values.T, strict=True))
        return {
            name: list(zip(self.words, map(numeral, columns[name].tolist()), strict=True))
            for name in (columns if predicates is None else predicates)
        }

    def problog(self) -> str:
        spelled = {word: spell(word) for word in self.words}
        relations = {spell_predicate(name): rows for name, rows in self.relations().items()}
        return "".join(
            f"{name}({spelled[word]}, {value}).\n" for name, rows in relations.items() for word, value in rows
        )

    def csv(self) -> bytes:
        rows = ([word, *values] for word, values in zip(self.words, self.values.tolist(), strict=True))
        return csv_bytes([["word", *self.predicates], *rows])


def profile_facts(words: Sequence[str], basis: Sequence[str], values: Matrix) -> ProfileFacts:
    """A word that is given twice counts once."""
    predicates: dict[str, str] = {}
    for word in basis:
        if (name := f"profile_{'_'.join(word.split())}") in predicates:
            raise KanlpError(f"The basis words {predicates[name]!r} and {word!r} would share a predicate. Drop one.")
        predicates[name] = word
    rows = {word: row for row, word in enumerate(words)}
    rounded = values[list(rows.values())].astype(np.float64).round(PLACES) + 0.0  # No -0.0, which ProbLog lacks.
    return ProfileFacts(tuple(rows), predicates, rounded)
