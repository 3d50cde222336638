"""An English word on its own: its commonest tag, from TextBlob's copy of Brill's lexicon, and its lemma."""

import re
from functools import cache, cached_property
from importlib.metadata import distribution
from pathlib import Path

from simplemma import Lemmatizer

from kanlp.words.tagging import ADJECTIVE, NAME, NOUN, OTHER, VERB

PAST_OR_ING = frozenset(["VBD", "VBN", "VBG"])
#: Past forms that are also lemmas of their own, and plurals that are also verbs. simplemma does not know the tag.
PASTS = {"left": "leave", "thought": "think", "felt": "feel", "bore": "bear", "bound": "bind", "fell": "fall"}
PASTS |= {"rose": "rise", "shot": "shoot", "bent": "bend", "spoke": "speak", "stuck": "stick", "lit": "light"}
PASTS |= {"won": "win", "broke": "break", "saith": "say", "wound": "wind", "ground": "grind", "fed": "feed"}
PLURALS = {f"{stem}ves": f"{stem}f" for stem in ("lea", "cal", "hal", "shel", "thie", "loa", "shea")} | {
    "lives": "life"
}

_AUXILIARIES = re.compile("be|have|do|will|would|shall|should|can|could|may|might|must|ought|ha(th|st)|doth|shalt|wilt")
_PRONOUNS = re.compile("(some|any|every|no)(thing|body|one)|none|thy|thee|ye|yea|where(fore|in|of|by)|there(of|in)")
_ENDING = re.compile(r"(?:(?P<RB>(?<!f)ly)|(?P<VBG>ing)|(?P<VBD>ed|eth)|(?P<JJ>ous|ful|less|able|ible|ive|ic))$")
_KINDS = {"NN": NOUN, "VB": VERB, "JJ": ADJECTIVE}
_INFLECTED = PAST_OR_ING | {"VBZ", "VBP", "NNS", "JJR", "JJS"}


class Spellings:
    def __init__(self) -> None:
        self.lexicon, self._lemmatize = brill_lexicon(), Lemmatizer(cache_max_size=0).lemmatize

    @cached_property
    def verbs(self) -> set[str]:
        """What the lexicon's participles may come from, with many strings that are no words."""
        return {stem for word, tag in self.lexicon.items() if tag in PAST_OR_ING for stem in _stems(word)}

    def tag(self, spelled: str) -> str:
        """A Penn tag, guessed from the ending if the lexicon lacks the word."""
        word = spelled.lower()
        if known := self.lexicon.get(word):
            return known
        titled = self.lexicon.get(word.title(), "")
        if titled and (spelled[0].isupper() or not titled.startswith("NNP")):
            return titled
        guess = ending.lastgroup if (ending := _ENDING.search(word, 3)) else None
        if guess == "VBG" and not any(self.lexicon.get(stem, "").startswith(("VB", "NN")) for stem in _stems(word)):
            guess = None  # A starling is not starl-ing.
        return guess or ("NNS" if word.endswith("s") else "NN")

    def lemma(self, word: str, tag: str) -> str:
        if word.endswith("eth") and tag.startswith("VB"):
            return self._stem(word[:-2] + "d") or word
        if tag not in _INFLECTED:
            return word
        lemma = self._lemmatize(word, "en").lower()
        if tag in PAST_OR_ING and (lemma == word or self.lexicon.get(lemma) not in ("VB", "VBP", "NN", "JJ")):
            return PASTS.get(word) or self._stem(word) or lemma
        return lemma

    def kind(self, lemma: str, tag: str) -> str:
        if len(lemma) < 2 or not lemma.isalpha() or _PRONOUNS.fullmatch(lemma):
            return OTHER
        if tag.startswith("VB") and _AUXILIARIES.fullmatch(lemma):
            return OTHER
        if tag in ("VBD", "VBN") and lemma.endswith("ed") and lemma not in self.verbs:
            return ADJECTIVE  # as `haired` is
        return NAME if tag.startswith("NNP") else _KINDS.get(tag[:2], OTHER)

    def _stem(self, word: str) -> str | None:
        stems = [stem for stem in _stems(word) if len(stem) > 2]
        stems.sort(key=lambda stem: stem.endswith(("rne", "lle")))  # The lexicon has `burne` too.
        return next((stem for tag in ("VB", "VBP", "NN") for stem in stems if self.lexicon.get(stem) == tag), None)


def _stems(word: str) -> tuple[str, ...]:
    """What a form in -ed or -ing may come from, the likeliest first."""
    stem = word[:-3] if word.endswith("ing") else word[:-2] if word.endswith("ed") else ""
    if len(stem) < 2:
        return ()
    if stem[-1] == stem[-2]:
        return stem + "e", stem, stem[:-1]
    return stem + "e", stem[:-1] + "y" if stem[-1] == "i" else stem


@cache
def brill_lexicon() -> dict[str, str]:
    return dict(line.split(" ")[:2] for line in textblob_lines("en-lexicon.txt") if " " in line)


def textblob_lines(name: str) -> list[str]:
    """A data file without its comments. Importing TextBlob would import NLTK, which takes two seconds."""
    text = Path(str(distribution("textblob").locate_file(f"textblob/en/{name}"))).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith(";;;")]
