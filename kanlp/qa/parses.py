"""Find the entities in a question. What is left, with a mark in the place of each, is its wording."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kanlp.errors import near_match
from kanlp.qa.knowledge import Knowledge
from kanlp.words.spellings import Spellings

Wording = tuple[str, ...]
ENTITY = "[]"
spellings = cache(Spellings)
#: The most words in a question, and the most mentions that are tried in it.
MAX_WORDS, MAX_MENTIONS = 100, 16
#: How many characters of punctuation a name may start or end with.
MARGIN = 3
_TOKEN = re.compile(r"n't|'(?:s|d|ll|re|ve|m)\b|[^\W_]+?(?=n't)|[^\W_]+", re.IGNORECASE)
_FORMS = {"n't": "not", "an": "a"}
_BRACKETS = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    #: The entities that it may name: those spelled just so, and then the others.
    exact: tuple[int, ...]
    others: tuple[int, ...]
    marked: bool = False

    @property
    def codes(self) -> tuple[int, ...]:
        return self.exact + self.others


class Parse(NamedTuple):
    wording: Wording
    #: How the question spells each word of the wording.
    spelled: tuple[str, ...]
    mentions: tuple[Mention, ...]


class Question(NamedTuple):
    #: A name in brackets is one token.
    tokens: list[str]
    mentions: list[Mention]

    def parses(self) -> Iterator[Parse]:
        """Each choice of one or two mentions that includes those in brackets."""
        marked, lemmas = sum(mention.marked for mention in self.mentions), list(map(lemma, self.tokens))
        for chosen in (*combinations(self.mentions, 1), *combinations(self.mentions, 2)):
            if sum(m.marked for m in chosen) == marked and (len(chosen) == 1 or chosen[0].end <= chosen[1].start):
                wording, spelled = list(lemmas), list(self.tokens)
                for mention in reversed(chosen):
                    wording[mention.start : mention.end] = [ENTITY]
                    spelled[mention.start : mention.end] = [mention.text]
                yield Parse(tuple(wording), tuple(spelled), chosen)


class Names:
    """Letter case, accents, punctuation and the ending of the last word make no difference to a name."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._codes: dict[tuple[str, ...], list[int]] = {}
        given = knowledge.labels.given
        for code in np.unique(knowledge.graph.sources).tolist():
            name = knowledge.facts.names[code]
            for text in {name, given.get(name, name), knowledge.name(code)}:
                self._codes.setdefault(_key(text), []).append(code)
        self._prefixes = {key[:length] for key in self._codes for length in range(1, len(key))}

    def parse(self, text: str) -> Question:
        tokens: list[str] = []
        mentions: list[Mention] = []
        for number, part in enumerate(_BRACKETS.split(unicodedata.normalize("NFC", text).replace("\u2019", "'"))):
            if number % 2:
                mentions.append(
                    self._mention(len(tokens), len(tokens) + 1, part.strip(), _key(part))._replace(marked=True)
                )
                tokens.append(part)
            else:
                found = list(_TOKEN.finditer(part))
                mentions += self._mentions(part, found[: MAX_WORDS + 1], len(tokens))
                tokens += [match[0] for match in found]
        longest = sorted(mentions, key=lambda m: (not m.marked, -len(m.text)))[:MAX_MENTIONS]
        return Question(tokens, sorted(longest))

    def named(self, text: str) -> tuple[int, ...]:
        """The entities that an answer may name."""
        return self._mention(0, 0, text, key).codes if (key := _key(text)) in self._codes else ()

    def hint(self, text: str) -> str:
        """A sentence to end a message with, if a name is spelled nearly so."""
        return near_match(text, (name for name in self._shown if abs(len(name) - len(text)) < 4))

    @cached_property
    def _shown(self) -> list[str]:
        return [self.knowledge.name(code) for codes in self._codes.values() for code in codes]

    def _mentions(self, text: str, found: Sequence[re.Match[str]], offset: int) -> Iterator[Mention]:
        keys = [_folded(match[0]) for match in found]
        for start in range(len(found)):
            for end in range(start + 1, len(found) + 1):
                key = tuple(keys[start:end])
                if key in self._codes or (*key[:-1], lemma(key[-1])) in self._codes:
                    first, last = found[start].start(), found[end - 1].end()
                    around = text[max(first - MARGIN, 0) : last + MARGIN]
                    yield self._mention(offset + start, offset + end, text[first:last], key, around)
                if key not in self._prefixes:
                    break

    def _mention(self, start: int, end: int, text: str, key: tuple[str, ...], around: str = "") -> Mention:
        """The punctuation `around` the words tells `C++` from `C`."""
        codes = list(dict.fromkeys(self._codes.get(key) or self._codes.get((*key[:-1], lemma(key[-1])), [])))
        if len(codes) < 2:
            return Mention(start, end, text, tuple(codes), ())
        around, names = around or text, {code: self.knowledge.name(code) for code in codes}
        fits = {code: (len(name) * (name.lower() in around.lower()), name in around) for code, name in names.items()}
        best = max(fits.values())
        exact = tuple(code for code in codes if fits[code] == best)
        return Mention(
            start, end, text, exact, tuple(c for c in codes if c not in exact and fits[c][0] in (0, best[0]))
        )


@lru_cache(1 << 16)
def lemma(token: str) -> str:
    word = token.lower()
    return _FORMS.get(word) or (spellings().lemma(word, spellings().tag(word)) if word.isalpha() else word)


def _key(name: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(_folded(name.replace("\u2019", "'")))) or (name.strip(),)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
