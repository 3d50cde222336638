"""The words that the network knows, each with its profile, and how it reads a word that it does not know."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import compress, pairwise

import numpy as np
from simplemma import is_known

from kanlp.errors import KanlpError
from kanlp.files.notes import quiet
from kanlp.qa.cues import counting_cues, relation_cues
from kanlp.qa.knowledge import Chain
from kanlp.qa.lessons import Lesson, Mode
from kanlp.qa.parses import ENTITY, Parse, Wording, spellings
from kanlp.words.build import build_profiles
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import NAME, OTHER
from kanlp.words.vectors import Matrix, unit

#: The rows of the table that stand for no word, for one that is not known, and for an entity.
BLANK, UNKNOWN, MARK, FIRST_WORD = range(4)
#: The length of a profile that is built from questions, and about how many words that is trained on.
SIZE, TOKENS = 32, 60_000
#: A new word is read as a known one if at most this share of all words are closer to it. A mistake costs more
#: where that word is a cue to a relation.
SYNONYM, CUE_SYNONYM = 0.005, 0.0005
#: What it costs, in nats, for a parse to leave a word unknown, more if that looks like a name, and to take a name.
UNKNOWN_COST, STRAY_COST, NAME_COST = 9.0, 8.0, 7.0


def word_table(wordings: Iterable[Wording], given: Profiles | None, seed: int) -> tuple[list[str], Matrix]:
    """The words, and the network's inputs [FIRST_WORD + words, values].

    Profiles built from the wordings come first, as given ones may lack any word. The last three values
    mark the rows that are no words.
    """
    wordings = list(wordings)
    words = sorted({word for wording in wordings for word in wording} - {ENTITY})
    if not words:
        raise KanlpError("The questions hold nothing but names. Add words that say what is asked about them.")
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
        parts[1][known] = given.array(compress(words, known))
    values = np.hstack([unit(part) * math.sqrt(part.shape[1]) for part in parts])
    table = np.pad(values, ((FIRST_WORD, 0), (0, 3)))
    table[:FIRST_WORD, -3:] = 3 * np.eye(3)
    return words, table.astype(np.float32)


class Lexicon:
    def __init__(
        self, words: list[str], lessons: Mapping[Wording, Lesson], chains: Sequence[Chain], given: Profiles | None
    ) -> None:
        self.words, self.given, self.wordings = words, given, lessons.keys()
        self.rows = {ENTITY: MARK} | {word: row for row, word in enumerate(words, FIRST_WORD)}
        self.synonym, self.kind = cache(self._synonym), cache(self._kind)
        #: Which rows of the table speak of which relations [rows, relations], and which of counting.
        self.cues = np.zeros((FIRST_WORD + len(words), max(map(max, chains)) // 2 + 1), dtype=np.bool_)
        self.counting = np.zeros(len(self.cues), dtype=np.bool_)
        #: The relations that each of some content words surely names.
        self.naming: dict[str, set[int]] = {}
        for relation, own in relation_cues(lessons, chains, lambda word: self.kind(word) != OTHER).items():
            for word in (word for word, alone in own.items() if alone and self.kind(word) != OTHER):
                self.naming.setdefault(word, set()).add(relation)
            self.cues[[self.rows[word] for word in own], relation] = True
        self.counting[[self.rows[word] for word in counting_cues(lessons)]] = True
        #: The words that open only questions for a yes or a no.
        self.openers = {wording[0] for wording in lessons} - {w[0] for w in lessons if lessons[w].mode != Mode.YES_NO}

    def encode(self, wording: Wording) -> tuple[int, ...]:
        """Among other new content words, one is not taken for a cue: the question is likely about something else."""
        rows = [self.rows.get(word) or self.rows.get(self.synonym(word) or "", UNKNOWN) for word in wording]
        new = [i for i, word in enumerate(wording) if word not in self.rows]
        if not new:
            return tuple(rows)
        is_wary = sum(self.kind(wording[i]) != OTHER for i in new) > 1
        return tuple(UNKNOWN if is_wary and i in new and self.cues[row].any() else row for i, row in enumerate(rows))

    def strays(self, parse: Parse) -> list[int]:
        """The places of the new words that look like part of a name."""
        has_case = not all(word[:1].isupper() or not word.isalpha() for word in parse.spelled)
        return [
            i
            for i, (word, spelled) in enumerate(zip(parse.wording, parse.spelled, strict=True))
            if word not in self.rows
            and (
                (has_case and i > 0 and len(spelled) > 1 and spelled[0].isupper())
                or spelled.isdigit()
                or self.kind(word) in (None, NAME)
            )
        ]

    def cost(self, parse: Parse) -> float:
        """How unlike the training questions it is, in nats, by a model of pairs of words."""
        singles, pairs, total = self._counts
        cost = NAME_COST * len(parse.mentions) + STRAY_COST * len(self.strays(parse))
        for before, word in pairwise(("", *parse.wording, "")):
            if word not in singles:
                cost += UNKNOWN_COST
            else:
                following = pairs[before, word] / singles[before] if before in singles else singles[word] / total
                cost -= math.log(0.8 * following + 0.2 * singles[word] / total)
        return cost

    @cached_property
    def _counts(self) -> tuple[Counter[str], Counter[tuple[str, str]], int]:
        pairs = Counter(pair for wording in self.wordings for pair in pairwise(("", *wording, "")))
        singles = Counter(word for wording in self.wordings for word in ("", *wording))
        return singles, pairs, singles.total()

    def _kind(self, word: str) -> str | None:
        """Its class on its own, or None if it is no English word."""
        english = spellings()
        if word.isalpha() and word not in english.lexicon and not is_known(word, "en"):
            return NAME if word.title() in english.lexicon else None
        return english.kind(word, english.tag(word))

    @cached_property
    def _content(self) -> dict[int, str]:
        """The known content words by their rows in the given profiles."""
        words = (word for word in self.words if self.kind(word) != OTHER and not self.counting[self.rows[word]])
        return {row: word for word in words for row in self._readings(word)}

    def _readings(self, word: str) -> list[int]:
        return self.given.vectors.readings(word)[:2] if self.given else []

    def _synonym(self, word: str) -> str | None:
        rows = self._readings(word)
        if not (self.given and rows and self._content) or self.kind(word) == OTHER:
            return None
        units, known = self.given.vectors.units, list(self._content)
        closeness = units[rows] @ units.T
        # How many words come between says the same for any source of vectors, which a cosine does not.
        best = closeness[:, known].argmax(axis=1)
        ranks = [np.count_nonzero(own > own[known[i]]) for own, i in zip(closeness, best, strict=True)]
        synonym = self._content[known[best[np.argmin(ranks)]]]
        share = CUE_SYNONYM if self.cues[self.rows[synonym]].any() else SYNONYM
        return synonym if min(ranks) <= share * len(units) + 2 else None
