"""Reasons to decline a question that the network would answer."""

import numpy as np

from kanlp.files.notes import listed
from kanlp.qa.knowledge import Chain
from kanlp.qa.lexicon import UNKNOWN, Lexicon
from kanlp.qa.readings import ENTITY, Names, Reading, spellings
from kanlp.words.tagging import OTHER

#: No chain means a denial, and a profile does not show that a word is one.
DENIALS = frozenset(
    ["not", "no", "never", "none", "neither", "nor", "without", "except", "excluding", "besides", "cannot", "nobody"]
)


def doubt(reading: Reading, chain: Chain, lexicon: Lexicon, cues: np.ndarray, names: Names) -> str | None:
    """New words are let pass if known ones name each relation, and if they are not what is asked for."""
    wording = reading.wording
    new = [i for i, word in enumerate(wording) if word not in lexicon.rows]
    if not new:
        return None
    if denials := [reading.spelled[i] for i in new if wording[i] in DENIALS]:
        return f"The question has {denials[0]!r}, and no query can deny."
    if strays := lexicon.strays(reading):
        name = _whole_name(reading, strays)
        return f"The facts do not mention {name!r}.{names.hint(name)}"
    rows, tags = lexicon.encode(wording), [spellings().tag(word) for word in wording]
    strange = [i for i in new if rows[i] == UNKNOWN and (lexicon.kind(wording[i]) != OTHER or tags[i] == "WRB")]
    content = [row for row, word in zip(rows, wording, strict=True) if lexicon.kind(word) != OTHER]
    is_named = cues[content][:, np.array(chain) // 2].any(axis=0).all()
    asked = [i for i in strange if tags[i] == "WRB" or (i and wording[i - 1] in ("how", "what", "which"))]
    if asked or (strange and not is_named):
        return f"No training question has a word like {listed([reading.spelled[i] for i in asked or strange])}."
    return None


def _whole_name(reading: Reading, strays: list[int]) -> str:
    """The first of some words that look like part of a name, with the rest of it: `Jaws 7`."""
    unmarked = iter(not mention.marked for mention in reading.mentions)
    parts = {*strays, *(i for i, word in enumerate(reading.wording) if word == ENTITY and next(unmarked))}
    start = end = strays[0]
    while start - 1 in parts:
        start -= 1
    while end in parts:
        end += 1
    return " ".join(reading.spelled[start:end])
