"""A tagged corpus as numbers in a temporary file, so that memory follows the vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kanlp.files.folders import writing
from kanlp.words.tagging import END, Codes, Tagger, Word

#: About how many words stay together when a corpus is shuffled.
PASSAGE = 2000


@dataclass(frozen=True)
class Tokens:
    #: By code, with how often each occurs. Some never do.
    words: list[Word]
    counts: NDArray[np.int64]
    file: Path
    #: Where each passage starts, and where the last one ends.
    bounds: list[int]

    @classmethod
    def of(cls, blocks: Iterable[str], tagger: Tagger, folder: Path) -> "Tokens":
        counts, bounds, file = np.zeros(1, dtype=np.int64), [0], folder / "tokens"
        with writing(file):
            stream = file.open("wb")
        with stream:
            for block in blocks:
                codes = tagger.tag(block).astype(np.int32)
                with writing(file):
                    stream.write(codes.tobytes())
                size = len(tagger.coder)
                counts = np.pad(counts, (0, size - len(counts))) + np.bincount(codes, minlength=size)
                bounds += [bounds[-1] + end for end in _passage_ends(codes)]
        counts[END] = 0
        return cls(list(tagger.coder), counts, file, bounds)

    def passages(self, random: np.random.Generator | None = None) -> Iterator[Codes]:
        count = len(self.bounds) - 1
        with self.file.open("rb") as stream:
            for number in random.permutation(count) if random else range(count):
                stream.seek(4 * self.bounds[number])
                yield np.frombuffer(stream.read(4 * (self.bounds[number + 1] - self.bounds[number])), dtype=np.int32)


def _passage_ends(codes: Codes) -> list[int]:
    """After a sentence, unless one is very long."""
    marks, ends = np.arange(PASSAGE, len(codes), PASSAGE), np.append(np.flatnonzero(codes == END) + 1, 2 * len(codes))
    following = ends[np.searchsorted(ends, marks)]
    return sorted({*np.where(following - marks < PASSAGE // 2, following, marks).tolist(), len(codes)} - {0})
