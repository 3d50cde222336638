"""Tagged text as windows: a hidden noun or verb, and the words on each side of it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import END, KINDS, NOUN, VERB, Codes, Tagger, Word, open_tagger
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import Rows, Vectors

SIDE = 3
OFFSETS = np.array([*range(-SIDE, 0), *range(1, SIDE + 1)])
#: Beside the rows of the profiles: a word that has none, and a place past the end of the sentence.
UNKNOWN, EDGE = -1, -2
#: A longer text is sampled down to about so many windows, which bounds memory and time.
MOST = 1_000_000
HIDDEN_KINDS = (NOUN, VERB)


class Windows(NamedTuple):
    contexts: Rows  # [windows, 2 * SIDE]
    hidden: Rows  # [windows]


def tagger_of(profiles: Profiles) -> Tagger:
    """Text must be read as the profiles' own corpus was.

    They may be someone else's, so they can name only what is installed: a pipeline's folder can hold code.
    """
    asked: str = profiles.about["training"]["tagger"]
    if (argument := asked.partition(":")[2]) and (not re.fullmatch(r"[\w-]+", argument) or Path(argument).exists()):
        raise KanlpError(
            f"These profiles name the folder {argument!r} as their tagger, and a model may not open one, since it can "
            "run code. Install the pipeline as a package, and build the profiles with that name."
        )
    return open_tagger(asked)


def rows_of(words: Iterable[Word], vectors: Vectors) -> Rows:
    found = (vectors.find(word.lemma, word.kind) if word.lemma else EDGE for word in words)
    return np.array([UNKNOWN if row is None else row for row in found], dtype=np.intp)


def around(codes: Codes, places: Rows) -> Codes:
    """The words at `OFFSETS` from each place, with END for all that lie outside its sentence."""
    padded = np.pad(codes, SIDE, constant_values=END)
    sentences, at = np.cumsum(padded == END), places[:, None] + SIDE
    return np.where(sentences[at + OFFSETS] == sentences[at], padded[at + OFFSETS], END)


def windows_of(tokens: Tokens, vectors: Vectors, random: np.random.Generator) -> Windows:
    """One for each noun and verb that has a profile as one."""
    rows = rows_of(tokens.words, vectors)
    hides = np.array([word.kind in HIDDEN_KINDS for word in tokens.words]) & (rows >= 0)
    hides[hides] = np.isin(vectors.kinds[rows[hides]], [KINDS.index(kind) for kind in HIDDEN_KINDS])
    share = MOST / max(int(tokens.counts[hides].sum()), 1)
    contexts, hidden = [np.empty((0, len(OFFSETS)), np.intp)], [np.empty(0, np.intp)]
    for codes in tokens.passages():
        places = np.flatnonzero(hides[codes] & (random.random(len(codes)) < share))
        contexts.append(rows[around(codes, places)])
        hidden.append(rows[codes[places]])
    return Windows(np.concatenate(contexts), np.concatenate(hidden))
