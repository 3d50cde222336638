"""Which words speak of a relation, and which of counting."""

from collections.abc import Callable, Mapping, Sequence

from kanlp.qa.knowledge import Chain
from kanlp.qa.lessons import Lesson, Mode
from kanlp.qa.parses import ENTITY, Wording

#: A word is a cue if this share of its wordings use the relation.
CUE = 0.9
#: A content word of so many wordings is one even if it never stands alone.
COMMON = 3


def relation_cues(
    lessons: Mapping[Wording, Lesson], chains: Sequence[Chain], is_content: Callable[[str], bool]
) -> dict[int, dict[str, bool]]:
    """With whether each can stand alone. A rare word that never does is only there by chance."""
    uses: dict[int, set[int]] = {}
    for number, lesson in enumerate(lessons.values()):
        for label in lesson.best(chains):
            uses.setdefault(label // 2, set()).add(number)
    places, cues = _places(lessons), {}
    for relation, wordings in uses.items():
        cues[relation], left = dict[str, bool](), set(wordings)
        for word in sorted(_precise(places, wordings), key=lambda w: (not is_content(w), -len(places[w]), w)):
            if places[word] & left or (len(places[word]) >= COMMON and is_content(word)):
                cues[relation][word] = bool(places[word] & left)
                left -= places[word]
    return cues


def counting_cues(lessons: Mapping[Wording, Lesson]) -> set[str]:
    counts = {number for number, lesson in enumerate(lessons.values()) if lesson.mode == Mode.COUNT}
    return _precise(_places(lessons), counts)


def _places(lessons: Mapping[Wording, Lesson]) -> dict[str, set[int]]:
    places: dict[str, set[int]] = {}
    for number, wording in enumerate(lessons):
        for word in set(wording) - {ENTITY}:
            places.setdefault(word, set()).add(number)
    return places


def _precise(places: Mapping[str, set[int]], wordings: set[int]) -> set[str]:
    return {word for word, own in places.items() if len(own & wordings) >= CUE * len(own)}
