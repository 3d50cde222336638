"""Word vectors from any source, and finding a user's word among them."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kanlp.errors import KanlpError, near_match
from kanlp.plugins import registered
from kanlp.words.settings import Training
from kanlp.words.tagging import ADJECTIVE, KINDS, NAME, NOUN, VERB, Tagger

if TYPE_CHECKING:
    from kanlp.words.tokens import Tokens

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]
#: A plugin. It gets what follows the colon in `--vectors NAME:ARGUMENT`, and the corpus if there is one.
Backend = Callable[[str | None, "Tokens | None", Tagger, Training], "Vectors"]

_MARKED = re.compile(r"(.+)(?:/(noun|verb|adjective|name|other)|[/-]([nvaj]))")
_LETTERS = {"n": NOUN, "v": VERB, "a": ADJECTIVE, "j": ADJECTIVE}
#: A reading that is asked for is taken unless another is this many times as common. Then it is a tagger's slip.
SLIP = 60
#: A reading is worth a note unless the one that is taken is this many times as common.
RIVAL = 8
#: The weight of a word's output vector beside its input vector. More favours words that go together over like ones.
OUTPUTS = 0.5


class UnknownWord(KanlpError):
    """The message is made only if it is read, as looking for near spellings is slow."""

    def __init__(self, word: str, vectors: "Vectors") -> None:
        super().__init__(word)
        self.word, self._vectors = word, vectors

    def __str__(self) -> str:
        return self._vectors.why_unknown(self.word)

    def __reduce__(self) -> tuple[type[KanlpError], tuple[str]]:
        """It leaves a worker process as its message, without the vectors."""
        return KanlpError, (str(self),)


@dataclass(frozen=True)
class Vectors:
    """One row for each lemma and class, the commonest first."""

    lemmas: list[str]
    #: Places in `KINDS`.
    kinds: NDArray[np.uint8]
    #: How often each occurred. Without a corpus, any numbers that fall as a word gets rarer.
    counts: NDArray[np.int64]
    inputs: Matrix
    #: What word2vec predicts a word with. `inputs[a] @ outputs[b]` says how well a and b go together.
    outputs: Matrix | None = None
    language: str = "en"
    #: A line for each word that was too rare, with a tab and its count. It is only searched when a word is missing.
    rare: str = ""

    @cached_property
    def units(self) -> Matrix:
        """Without what all words have in common, and of length 1. Output vectors add what a word goes with."""
        units = unit(self.inputs - self.inputs.mean(axis=0))
        return units if self.outputs is None else unit(units + OUTPUTS * unit(self.outputs - self.outputs.mean(axis=0)))

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, lemma in enumerate(self.lemmas):
            rows.setdefault(lemma, []).append(row)
        return rows

    def kind(self, row: int) -> str:
        return KINDS[int(self.kinds[row])]

    def of_kind(self, *kinds: str) -> Rows:
        return np.flatnonzero(np.isin(self.kinds, [KINDS.index(kind) for kind in kinds]))

    def name(self, row: int) -> str:
        """The lemma, with its class if `find` would take the lemma alone for another."""
        lemma = self.lemmas[row]
        return lemma if self.find(lemma) == row else f"{lemma}/{self.kind(row)}"

    def find(self, word: str, kind: str | None = None) -> int | None:
        """The row of a word in any form. `fly/verb` or `fly/v` picks a class, and `kind` is one to prefer."""
        text = unicodedata.normalize("NFKC", str(word)).strip().lower().replace("\u2019", "'")
        if text not in self._rows and (marked := _MARKED.fullmatch(text)):
            kind = marked[2] or _LETTERS[marked[3]]
            return next((row for row in self.readings(marked[1]) if self._is(row, kind)), None)
        rows = self.readings(text)
        fitting = (row for row in rows if self._is(row, kind) and SLIP * self.counts[row] >= self.counts[rows[0]])
        return next(fitting, rows[0] if rows else None)

    def readings(self, text: str) -> list[int]:
        """The rows of a spelling, or else those of its lemma."""
        if rows := self._rows.get(text) or self._rows.get(text.replace(" ", "_")):
            return rows
        return self._rows.get(self._lemma(text), [])

    def row(self, word: str, kind: str | None = None) -> int:
        """The same as `find`, with a message in place of None."""
        if (row := self.find(word, kind)) is None:
            raise UnknownWord(word, self)
        return row

    def rival(self, row: int) -> int | None:
        """Another common reading of the same lemma."""
        others = (other for other in self._rows[self.lemmas[row]] if other != row)
        return next((other for other in others if RIVAL * self.counts[other] >= self.counts[row]), None)

    def why_unknown(self, word: str) -> str:
        text = str(word).strip().lower()
        if (marked := _MARKED.fullmatch(text)) and (rows := self.readings(text := marked[1])):
            return f"{text!r} has a profile only as: {', '.join(map(self.kind, rows))}."
        spellings = "|".join(map(re.escape, (text, self._lemma(text))))
        if found := re.search(rf"^(?:{spellings})\t(\d+)$", self.rare, re.MULTILINE):
            count = int(found[1])
            times = "once" if count == 1 else f"{count} times"
            return f"{word!r} was too rare for a profile: it occurs {times}. Build with --min-count {count} to keep it."
        alike = (lemma for lemma in self._rows if abs(len(lemma) - len(text)) < 3)
        return f"There is no profile of {word!r}.{near_match(text, alike)}"

    def _is(self, row: int, kind: str | None) -> bool:
        return self.kind(row) == kind or (kind == NOUN and self.kind(row) == NAME)

    def _lemma(self, text: str) -> str:
        from simplemma import lemmatize

        from kanlp.words.spellings import PASTS, PLURALS

        if self.language == "en" and (lemma := PASTS.get(text) or PLURALS.get(text)):
            return lemma
        try:
            return lemmatize(text, self.language).lower()
        except ValueError:  # An empty word, or a language that it lacks.
            return text


def unit(rows: Matrix) -> Matrix:
    return np.asarray(rows / np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows))[..., None], 1e-12))


def open_backend(asked: str) -> tuple[Backend, str | None]:
    """Also its argument. What names no plugin is a file's path."""
    name, _, argument = asked.partition(":")
    if name not in (plugins := registered("vectors")):
        if not Path(asked).exists() and (hint := near_match(name, plugins)):
            raise KanlpError(f"There is no file or source of vectors {asked!r}.{hint}")
        name, argument = "file", asked
    return plugins[name].load(), argument or None
