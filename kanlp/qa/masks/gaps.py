"""Reading a user's text with a mask in it."""

import re
from typing import NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.notes import listed
from kanlp.qa.masks.windows import SIDE, UNKNOWN, around, rows_of
from kanlp.words.corpus import normalised
from kanlp.words.tagging import Tagger
from kanlp.words.vectors import Rows, Vectors

#: An ending, as in `[MASK]s`, goes with the mask.
_MASK = re.compile(r"\[\s*mask\s*\][^\W\d_]*|<mask>[^\W\d_]*", re.IGNORECASE)
#: Holds the mask's place while the text is tagged.
_STAND_IN = "qmaskq"


class NoGap(KanlpError):
    """The text cannot be filled, for the cause that the message gives."""


class Gap(NamedTuple):
    #: The lemmas at `OFFSETS`, and their rows.
    words: list[str]
    rows: Rows

    @property
    def known(self) -> Rows:
        """The places whose words have a profile."""
        return np.flatnonzero(self.rows >= 0)

    @property
    def unknown(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.words[place] for place in np.flatnonzero(self.rows == UNKNOWN)))


def read_gap(text: str, tagger: Tagger, vectors: Vectors) -> Gap:
    marked, count = _MASK.subn(f" {_STAND_IN} ", normalised(text))
    if count != 1:
        raise NoGap(f"The text has {count} masks. Fill one at a time." if count else "The text has no [MASK].")
    codes, words = tagger.tag(" ".join(marked.split())), list(tagger.coder)
    places = np.flatnonzero([words[code].lemma == _STAND_IN for code in codes])
    if len(places) != 1:
        raise NoGap("The tagger did not keep the mask apart from the other words.")
    context = [words[code] for code in around(codes, places)[0]]
    gap = Gap([word.lemma for word in context], rows_of(context, vectors))
    if not len(gap.known):
        raise NoGap(
            f"No word within {SIDE} places of the mask has a profile: {listed(gap.unknown)}."
            if gap.unknown
            else "The mask has no other word in its sentence."
        )
    return gap
