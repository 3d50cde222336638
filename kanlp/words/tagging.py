"""Words as lemmas with a class, and what a tagger must do."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kanlp.errors import KanlpError, near_match
from kanlp.plugins import registered

Codes = NDArray[np.int32]
NOUN, VERB, ADJECTIVE, NAME, OTHER = KINDS = ("noun", "verb", "adjective", "name", "other")
#: The code that ends a sentence.
END = 0
#: Longer strings are no words.
LONGEST = 50


class Word(NamedTuple):
    lemma: str
    #: Auxiliaries are `other`.
    kind: str

    def __str__(self) -> str:
        return f"{self.lemma}/{self.kind}"


class Coder(dict[Word, int]):
    """A number for each word, given out as words are met."""

    def __init__(self) -> None:
        super().__init__({Word("", OTHER): END})

    def __missing__(self, word: Word) -> int:
        self[word] = len(self)
        return self[word]


class Tagger(Protocol):
    """A plugin is called with what follows the colon in `--tagger NAME:ARGUMENT`, or with None."""

    #: An ISO 639-1 code.
    language: str
    coder: Coder

    def tag(self, text: str) -> Codes:
        """The words of a text, with END after each sentence. A line break ends one."""


def open_tagger(asked: str) -> Tagger:
    name, _, argument = asked.partition(":")
    if name not in (plugins := registered("taggers")):
        raise KanlpError(f"There is no tagger {name!r}, only {', '.join(sorted(plugins))}.{near_match(name, plugins)}")
    tagger: Tagger = plugins[name].load()(argument or None)
    return tagger
