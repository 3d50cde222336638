"""Reasons to decline a question that the network would answer."""

import numpy as np

from kanlp.files.notes import listed
from kanlp.qa.knowledge import Chain
from kanlp.qa.lexicon import UNKNOWN, Lexicon
from kanlp.qa.readings import ENTITY, Names, Reading
from kanlp.words.tagging import NAME, NOUN, OTHER

#: No chain means a denial, and a profile does not show that a word is one.
DENIALS = frozenset(
    ["not", "no", "never", "none", "neither", "nor", "without", "except", "excluding", "besides", "cannot", "nobody"]
)
#: How many nouns that mean nothing to the network a question may have.
STRANGE_NOUNS = 0


def doubt(reading: Reading, chain: Chain, lexicon: Lexicon, cues: np.ndarray, names: Names) -> str | None:
    new = [i for i, word in enumerate(reading.wording) if word not in lexicon.rows]
    if not new:
        return None
    if denials := [reading.spelled[i] for i in new if reading.wording[i] in DENIALS]:
        return f"The question has {denials[0]!r}, and no query can deny."
    if name := _unknown_name(reading, new, lexicon):
        return f"The facts do not mention {name!r}.{names.hint(name)}"
    rows = lexicon.encode(reading.wording)
    strange = [i for i in new if rows[i] == UNKNOWN and lexicon.kind(reading.wording[i]) != OTHER]
    if not strange:
        return None
    content = [row for row, word in zip(rows, reading.wording, strict=True) if lexicon.kind(word) != OTHER]
    is_named = cues[content][:, np.array(chain) // 2].any(axis=0).all()
    nouns = sum(lexicon.kind(reading.wording[i]) == NOUN for i in strange)
    if not is_named or nouns > STRANGE_NOUNS:
        return f"No training question has a word like {listed([reading.spelled[i] for i in strange])}."
    return None


def _unknown_name(reading: Reading, new: list[int], lexicon: Lexicon) -> str | None:
    """Words that look like part of a name, with the rest of it: `Jaws 7`."""
    has_case = not all(word[:1].isupper() or not word.isalpha() for word in reading.spelled)

    def is_like_a_name(i: int) -> bool:
        spelled = reading.spelled[i]
        capital = has_case and i > 0 and len(spelled) > 1 and spelled[0].isupper()
        return capital or spelled.isdigit() or (spelled.isalpha() and lexicon.kind(reading.wording[i]) in (None, NAME))

    odd = set(filter(is_like_a_name, new))
    if not odd:
        return None
    unmarked = iter(not mention.marked for mention in reading.mentions)
    parts = odd | {i for i, word in enumerate(reading.wording) if word == ENTITY and next(unmarked)}
    start = end = min(odd)
    while start - 1 in parts:
        start -= 1
    while end in parts:
        end += 1
    return " ".join(reading.spelled[start:end])
