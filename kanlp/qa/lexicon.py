"""The words that the network knows, each with its profile, and how it reads a word that it does not know."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from kanlp.files.notes import quiet
from kanlp.qa.readings import ENTITY, Wording
from kanlp.words.build import build_profiles
from kanlp.words.english import English
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import OTHER
from kanlp.words.vectors import Matrix, unit

#: The rows of the table that stand for no word, for one that is not known, and for an entity.
BLANK, UNKNOWN, MARK, FIRST_WORD = range(4)
#: The length of a profile that is built from questions, and about how many words that is trained on.
SIZE, TOKENS = 32, 60_000
#: A new word is read as a known one whose profile is at least this similar.
SYNONYM = 0.5
#: What it costs, in nats, for a reading to leave a word unknown, and to take some words for a name.
UNKNOWN_COST, NAME_COST = 9.0, 7.0


def word_table(wordings: Iterable[Wording], given: Profiles | None, seed: int) -> tuple[list[str], Matrix]:
    """The words, and the network's inputs [FIRST_WORD + words, values].

    Profiles built from the wordings come first, as given ones may lack any word. The last value marks an entity.
    """
    wordings = list(wordings)
    words = sorted({word for wording in wordings for word in wording} - {ENTITY})
    # Numbers stand in for the words, which are lemmas already and must not be tagged again.
    keys = {word: f"w{number}" for number, word in enumerate([ENTITY, *words])}
    lines = [" ".join(keys[word] for word in wording) for wording in wordings]
    common = [keys[word] for word, _ in Counter(w for wording in wordings for w in wording).most_common(SIZE)]
    copies = -(-TOKENS // sum(map(len, wordings)))
    with quiet():
        own = build_profiles(
            iter(lines * copies), verbs=common, nouns=common, dimensions=SIZE, epochs=3, min_count=1, seed=seed, jobs=1
        )
    parts = [own.array([keys[word] for word in words])]
    if given:
        known = np.array([word in given for word in words])
        parts.append(np.zeros((len(words), len(given.basis())), dtype=np.float32))
        parts[1][known] = given.array([word for word, is_known in zip(words, known, strict=True) if is_known])
    values = np.hstack([unit(part) * math.sqrt(part.shape[1]) for part in parts])
    table = np.pad(values, ((FIRST_WORD, 0), (0, 3)))
    table[:FIRST_WORD, -3:] = 3 * np.eye(3)
    return words, table.astype(np.float32)


class Lexicon:
    def __init__(self, words: list[str], wordings: Collection[Wording], given: Profiles | None) -> None:
        self.words, self.given, self._wordings = words, given, wordings
        self.rows = {ENTITY: MARK} | {word: row for row, word in enumerate(words, FIRST_WORD)}
        self.synonym, self.kind = cache(self._synonym), cache(self._kind)

    def encode(self, wording: Wording) -> tuple[int, ...]:
        return tuple(self.rows.get(word) or self.rows.get(self.synonym(word) or "", UNKNOWN) for word in wording)

    def cost(self, wording: Wording) -> float:
        """How unlike the training questions it is, in nats, by a model of pairs of words."""
        singles, pairs, total = self._counts
        cost = NAME_COST * wording.count(ENTITY)
        for before, word in pairwise(("", *wording, "")):
            if word not in singles:
                cost += UNKNOWN_COST
            else:
                following = pairs[before, word] / singles[before] if before in singles else singles[word] / total
                cost -= math.log(0.8 * following + 0.2 * singles[word] / total)
        return cost

    @cached_property
    def _counts(self) -> tuple[Counter[str], Counter[tuple[str, str]], int]:
        pairs = Counter(pair for wording in self._wordings for pair in pairwise(("", *wording, "")))
        singles = Counter(word for wording in self._wordings for word in ("", *wording))
        return singles, pairs, singles.total()

    @cached_property
    def _tagger(self) -> English:
        return English()

    def _kind(self, word: str) -> str | None:
        """Its class on its own, or None if it is no English word."""
        return self._tagger.kind(word) or (self.given.profile(word).kind if self.given and word in self.given else None)

    @cached_property
    def _content(self) -> list[str]:
        return [word for word in self.words if self.given and word in self.given and self.kind(word) != OTHER]

    def _synonym(self, word: str) -> str | None:
        if not self.given or word not in self.given or not self._content or self.kind(word) == OTHER:
            return None
        own, *others = unit(self.given.array([word, *self._content]))
        scores = np.array(others) @ own
        return self._content[int(scores.argmax())] if scores.max() >= SYNONYM else None
