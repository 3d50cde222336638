"""Word profiles in the HTML report."""

import base64
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from kanlp.sections import Section, overview

if TYPE_CHECKING:
    from kanlp.words.profiles import Profiles

#: The commonest words of each class that the page holds. Each takes a byte for each basis word.
WORDS = 20_000
_CLASSES = "noun", "verb", "adjective"


def profile_sections(profiles: "Profiles") -> Iterator[Section]:
    summary = profiles.summary
    tiles = {f"{kind}s": f"{summary.words[kind]:,}" for kind in _CLASSES}
    yield overview(tiles | ({"words of text": f"{summary.tokens:,}"} if summary.tokens else {}))
    groups = [_group(profiles, kind) for kind in _CLASSES if summary.words[kind]]
    about = (
        "Type some words. A noun's curve is high at the verbs that it is closer to than most nouns are, so words with "
        "like curves are used alike. Verbs and adjectives are drawn over nouns."
    )
    yield Section("Compare words", about, "words", {"groups": groups, "first": " ".join(groups[0]["words"][:3])})


def _group(profiles: "Profiles", kind: str) -> dict[str, Any]:
    values = profiles.array(kind=kind, whitened=False)[:WORDS]
    packed = np.round(127 * values / (np.abs(values).max() or 1)).astype(np.int8).tobytes()
    words = [word.replace(" ", "_") for word in profiles.vocabulary(kind)[:WORDS]]
    return {"basis": profiles.basis(kind), "words": words, "values": base64.b64encode(packed).decode()}
