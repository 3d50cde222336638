"""Reasons to decline a question that the network would answer."""

import re
from collections import Counter

import numpy as np

from kanlp.files.notes import listed
from kanlp.qa.knowledge import Chain
from kanlp.qa.lexicon import UNKNOWN, Lexicon
from kanlp.qa.parses import ENTITY, Names, Parse, spellings
from kanlp.words.tagging import ADJECTIVE, NOUN, OTHER

#: No chain denies or compares, and a profile does not show that a word does.
_DENIAL = re.compile(
    "not?|never|none|neither|nor|nobody|without|except|exclude|besides|outside|than|cannot"
    "|(do|does|did|is|are|was|were|has|have|ca)nt"
)


def doubt(parse: Parse, chain: Chain, lexicon: Lexicon, names: Names) -> str | None:
    """New words are let pass if known ones name each relation, and if they stand where they change little."""
    wording, spelled = parse.wording, parse.spelled
    if wording in lexicon.wordings:
        return None
    new = [i for i, word in enumerate(wording) if word not in lexicon.rows]
    if denials := [spelled[i] for i in new if _DENIAL.fullmatch(wording[i])]:
        return f"The question has {denials[0]!r}, and no query can deny or compare."
    strays, is_yes_or_no = lexicon.strays(parse), wording[0] in lexicon.openers and len(parse.mentions) == 1
    if left_out := [spelled[i] for i in (new if is_yes_or_no else strays) if names.named(spelled[i])]:
        return f"No training question of this kind has a place for a further name, {left_out[0]!r}."
    if strays:
        name = _whole_name(parse, strays)
        return f"The facts do not mention {name!r}.{names.hint(name)}"
    rows, steps = lexicon.encode(wording), Counter(label // 2 for label in chain)
    strange = [
        i for i in new if rows[i] == UNKNOWN and (lexicon.kind(wording[i]) != OTHER or _tag(wording[i]) == "WRB")
    ]
    # For one step, a word such as `when` is cue enough.
    content = [row for row, word in zip(rows, wording, strict=True) if len(chain) == 1 or lexicon.kind(word) != OTHER]
    is_named = np.all(lexicon.cues[content][:, list(steps)].any(axis=0))
    weighty = [i for i in strange if _is_weighty(parse, i, lexicon)]
    if weighty or (strange and not is_named):
        return f"No training question has a word like {listed([spelled[i] for i in weighty or strange])}."
    for word, count in Counter(wording).items():
        if word in lexicon.naming and max(steps[relation] for relation in lexicon.naming[word]) < count:
            return f"No query that I was trained on takes {spelled[wording.index(word)]!r} together with the rest."
    return None


def _is_weighty(parse: Parse, place: int, lexicon: Lexicon) -> bool:
    """As in "how old", "what salary", "how many women", "north York" and "York's mayor"."""
    before, word, after = ("", *parse.wording, "")[place : place + 3]
    if "WRB" in (_tag(word), _tag(before)) or (before and lexicon.counting[lexicon.encode((before,))[0]]):
        return lexicon.kind(word) in (NOUN, ADJECTIVE, OTHER)
    is_beside = ENTITY in (before, after) or before == "'s" or _tag(before) in ("WP", "WDT")
    return is_beside and lexicon.kind(word) == NOUN


def _tag(word: str) -> str:
    return spellings().tag(word) if word else ""


def _whole_name(parse: Parse, strays: list[int]) -> str:
    """The first of some words that look like part of a name, with the rest of it: `Jaws 7`."""
    unmarked = iter(not mention.marked for mention in parse.mentions)
    parts = {*strays, *(i for i, word in enumerate(parse.wording) if word == ENTITY and next(unmarked))}
    start = end = strays[0]
    while start - 1 in parts:
        start -= 1
    while end in parts:
        end += 1
    return " ".join(parse.spelled[start:end])
