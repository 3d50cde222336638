"""Which words get vectors, in which classes and with what counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from kanlp.errors import KanlpError
from kanlp.words.bases import READABLE
from kanlp.words.tagging import KINDS, Tagger, Word
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import SLIP, Matrix, Vectors

#: By language: settings that bring out a word's reading as a noun, and as a verb.
FRAMES = {"en": ("the {}", "they {}")}
#: How much more a word's class counts when it stands alone than in a frame.
ALONE = 4


@dataclass(frozen=True)
class Vocabulary:
    #: The commonest first.
    counts: dict[Word, int]
    language: str
    rare: str = ""

    @classmethod
    def of_corpus(cls, tokens: Tokens, tagger: Tagger, min_count: int | None) -> Self:
        """A ready-made vector is as good for a word that occurs once, so by default all are kept."""
        least = min_count or 1
        met = Counter(dict(zip(tokens.words, tokens.counts.tolist(), strict=True))).most_common()
        if met[0][1] < least:
            raise KanlpError(
                f"No word occurs {least} times. Give more text, or lower --min-count."
                if met[0][1]
                else "The corpus has no words. Ready-made vectors also work without one."
            )
        rare = "".join(f"{word.lemma}\t{count}\n" for word, count in met if 0 < count < least)
        return cls({word: count for word, count in met if count >= least}, tagger.language, rare)

    @classmethod
    def of_list(cls, spellings: Sequence[str], tagger: Tagger) -> Self:
        """The lemmas among spellings that stand commonest first. Their counts are made up, by Zipf's law."""
        spellings = [spelling for spelling in spellings if spelling.isalpha()]
        ranks = {lemma: rank for rank, lemma in enumerate(dict.fromkeys(map(str.lower, spellings)), 1)}
        codes: Counter[int] = Counter()
        for frame, weight in {"{}": ALONE, **dict.fromkeys(FRAMES.get(tagger.language, ()), 1)}.items():
            codes.update(tagger.tag("\n".join(map(frame.format, spellings))).tolist() * weight)
        votes = {word: codes[code] for word, code in tagger.coder.items() if codes[code] and word.lemma in ranks}
        most = {word.lemma: votes[word] for word in sorted(votes, key=votes.__getitem__)}
        # No second reading is so rare that it would be taken for a tagger's slip.
        shares = {word: max(count / most[word.lemma], 2 / SLIP) for word, count in votes.items()}
        counts = {word: ceil(READABLE * len(ranks) / ranks[word.lemma] * share) for word, share in shares.items()}
        return cls(dict(Counter(counts).most_common()), tagger.language)

    def without(self, lemmas: set[str]) -> Self:
        return replace(self, counts={word: count for word, count in self.counts.items() if word.lemma not in lemmas})

    def with_vectors(self, inputs: Matrix, outputs: Matrix | None = None) -> Vectors:
        """Each matrix has a row for each word, in order."""
        lemmas = [word.lemma for word in self.counts]
        kinds = np.array([KINDS.index(word.kind) for word in self.counts], dtype=np.uint8)
        counts = np.array(list(self.counts.values()), dtype=np.int64)
        return Vectors(lemmas, kinds, counts, inputs.astype(np.float32, copy=False), outputs, self.language, self.rare)
