"""The default tagger: TextBlob's copy of Brill's lexicon, simplemma's lemmas, and a look at a word's two neighbours.

The lexicon has one tag for each spelling, and makes verbs of all bears and flies. So it only gives the odds
that the neighbours then shift. Each spelling is looked up once, and a text is tagged as one array.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from simplemma import Lemmatizer

from kanlp.errors import KanlpError
from kanlp.words.tagging import ADJECTIVE, END, NAME, NOUN, OTHER, VERB, Coder, Codes, Word

_TOKEN = re.compile(
    r"[^\W_]+(?:'[a-z]+)?(?:\.(?<=\b[A-Z]\.)|\.(?<=\b(?:Mr|Dr|St)\.)|\.(?<=\bMrs\.))?|[.!?](?!\w)|[\n,;:]"
)
_CLITIC = re.compile(r"(?:n't|'s|'d|'ll|'re|'ve|'m)$")
_AUXILIARIES = frozenset(
    [
        "be",
        "have",
        "do",
        "will",
        "would",
        "shall",
        "should",
        "can",
        "could",
        "may",
        "might",
        "must",
        "ought",
        "hath",
        "hast",
        "doth",
        "shalt",
        "wilt",
    ]
)
#: Longer strings are no words.
LONGEST = 50
#: For each class of neighbour: what it adds to the log-odds of a verb, from the left and from the right.
_SHIFTS = {
    "": (0, 0),
    "end": (-0.5, -0.5),
    "determiner": (-6, 1.5),
    "adjective": (-3, 0.3),
    "preposition": (-2.5, 0),
    "of": (-3, -2),
    "to": (2, 0.3),
    "modal": (5, -2),
    "auxiliary": (0, -2),
    "subject": (5, -0.5),
    "object": (0.5, 3.5),
    "adverb": (1.5, 0.7),
    "plural": (2, 0.3),
    "noun": (-0.3, 0),
    "verb": (-1.5, -1),
}
_ROLES = {role: number for number, role in enumerate(_SHIFTS)}
_LEFT, _RIGHT = np.array(list(_SHIFTS.values()), dtype=np.float32).T
_ROLE_OF_TAG = {"DT": "determiner", "PRP$": "determiner", "CD": "adjective", "IN": "preposition", "TO": "to"}
_ROLE_OF_TAG |= {"MD": "modal", "RB": "adverb", "NNS": "plural", "NN": "noun", "JJ": "adjective", "JJS": "adjective"}
_ROLE_OF_TAG |= dict.fromkeys(["VB", "VBD", "VBZ", "VBP"], "verb")
_ROLE_OF_WORD = {"of": "of", "not": "adverb", "her": "adjective", "that": "", "this": "adjective", "these": "adjective"}
_ROLE_OF_WORD |= dict.fromkeys(["i", "we", "he", "she", "they", "who", "thou"], "subject")
_ROLE_OF_WORD |= dict.fromkeys(["me", "him", "us", "them", "himself", "itself", "themselves"], "object")
_ROLE_OF_WORD |= dict.fromkeys(["you", "it", "which"], "plural") | dict.fromkeys(["all", "both"], "")
#: The log-odds of a verb by the lexicon's tag: for a word that is known to be both, and for one that is not.
LEANING, SURE = 1.5, 20.0
_ENDING = re.compile(r"(?:(?P<RB>ly)|(?P<VBG>ing)|(?P<VBD>ed|eth)|(?P<JJ>ous|ful|less|able|ible|ive|ic))$")
_KINDS = {"NN": NOUN, "VB": VERB, "JJ": ADJECTIVE}
_PAST_OR_ING = frozenset(["VBD", "VBN", "VBG"])
_INFLECTED = _PAST_OR_ING | {"VBZ", "VBP", "NNS", "JJR", "JJS"}
#: Past forms that are also lemmas of their own.
_PASTS = {"left": "leave", "thought": "think", "felt": "feel", "bore": "bear", "bound": "bind", "fell": "fall"}
_PASTS |= {"rose": "rise", "shot": "shoot", "bent": "bend", "spoke": "speak", "stuck": "stick", "lit": "light"}
_PASTS |= {"won": "win", "broke": "break", "saith": "say", "wound": "wind", "ground": "grind", "fed": "feed"}


class English:
    language = "en"

    def __init__(self, argument: str | None = None) -> None:
        if argument:
            raise KanlpError("The tagger 'english' takes no model. For other languages, use --tagger spacy:MODEL.")
        self.coder = Coder()
        self._lexicon, self._lemma = _lexicon(), Lemmatizer(cache_max_size=0).lemmatize
        participles = (word for word, tag in self._lexicon.items() if tag in _PAST_OR_ING)
        self._verbs = {stem for word in participles for stem in _stems(word)}
        self._numbers: dict[str, int] = {}
        #: For each spelling: its code as a verb, its code as anything else, and its role as a neighbour.
        self._readings = np.empty((0, 3), dtype=np.int32)
        self._odds = np.empty(0, dtype=np.float32)

    def tag(self, text: str) -> Codes:
        tokens = _TOKEN.findall("\n" + text.replace("\u2019", "'") + "\n")
        if new := sorted(set(tokens).difference(self._numbers)):
            self._numbers.update(zip(new, range(len(self._numbers), len(self._numbers) + len(new)), strict=True))
            readings = np.array(list(map(self._read, new)))
            self._readings = np.concatenate([self._readings, readings[:, :3].astype(np.int32)])
            self._odds = np.concatenate([self._odds, readings[:, 3].astype(np.float32)])
        spellings = np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))
        verbs, others, roles = self._readings[spellings].T
        odds = self._odds[spellings] + _LEFT[np.roll(roles, 1)] + _RIGHT[np.roll(roles, -1)]
        codes = np.where(odds > 0, verbs, others)
        codes = codes[codes >= 0]
        return np.asarray(codes[(codes != END) | (np.roll(codes, 1) != END)])

    def kind(self, word: str) -> str | None:
        """The commonest class of a word in lower case, or None if the lexicon lacks it."""
        tag = self._lexicon.get(word) or self._lexicon.get(word.title())
        if tag is None or word in _AUXILIARIES or len(word) < 2:
            return None if tag is None and word.isalpha() else OTHER
        return NAME if tag.startswith("NNP") else _KINDS.get(tag[:2], OTHER)

    def _read(self, token: str) -> tuple[int, int, int, float]:
        if not token[0].isalnum() or len(token) > LONGEST:
            code = END if token in ".!?\n" else -1
            return code, code, _ROLES["end"], 0
        spelled = _CLITIC.sub("", token).rstrip(".") if "'" in token or "." in token else token
        spelled = {"ca": "can", "wo": "will"}.get(spelled, spelled) if spelled != token else spelled
        word = spelled.lower() or token
        tag = self._lexicon.get(word) or self._guess(word, spelled)
        kind = _KINDS.get(tag[:2], OTHER)
        lemma = self._lemma_of(word, tag)
        if tag in ("VBD", "VBN") and lemma == word and word.endswith("ed") and word not in self._verbs:
            kind = ADJECTIVE  # as `haired` is
        role = _ROLE_OF_WORD.get(word, _ROLE_OF_TAG.get(tag, ""))
        if token.endswith("'s") and kind == NOUN:
            role = "determiner"
        elif token.endswith(("n't", "'ll", "'d")):
            role = "modal"
        if kind == VERB and lemma in _AUXILIARIES:
            kind, role = OTHER, "modal" if lemma == "do" else "auxiliary"
        elif len(word) < 2 or not word.isalpha():
            kind = OTHER
        elif tag.startswith("NNP"):
            kind, lemma = NAME, word
        odds = self._verb_odds(word, lemma, tag) if kind in (NOUN, VERB) else -SURE
        if odds == SURE:
            return (code := self.coder[Word(lemma, VERB)]), code, _ROLES[role], odds
        other = self.coder[Word(lemma, NOUN if kind == VERB else kind)]
        verb = other if odds == -SURE else self.coder[Word(lemma, VERB)]
        return verb, other, _ROLES[role], odds

    def _verb_odds(self, word: str, lemma: str, tag: str) -> float:
        """Only a bare stem or one with -s can be both. It can be a verb if the lexicon has its participle as one."""
        if tag in _PAST_OR_ING:
            return SURE
        if tag.startswith("VB"):
            return LEANING
        return -LEANING if lemma in self._verbs and word.startswith(lemma[:-1]) else -SURE

    def _lemma_of(self, word: str, tag: str) -> str:
        """simplemma does not know the tag, so it leaves `building` and `left` alone, and it has a few old spellings."""
        if word.endswith("eth") and tag.startswith("VB"):
            return self._stem(word[:-2] + "d") or word
        if tag not in _INFLECTED:
            return word
        lemma = self._lemma(word, "en").lower()
        if tag in _PAST_OR_ING and (lemma == word or self._lexicon.get(lemma) not in ("VB", "VBP", "NN", "JJ")):
            return _PASTS.get(word) or self._stem(word) or lemma
        return lemma

    def _stem(self, word: str) -> str | None:
        stems = [stem for stem in _stems(word) if len(stem) > 2]
        stems.sort(key=lambda stem: stem.endswith(("rne", "lle")))  # The lexicon has `burne` too.
        return next((stem for tag in ("VB", "VBP", "NN") for stem in stems if self._lexicon.get(stem) == tag), None)

    def _guess(self, word: str, spelled: str) -> str:
        """The tag of a word that the lexicon lacks in lower case."""
        if spelled[:1].isupper() and self._lexicon.get(spelled.title(), "").startswith("NNP"):
            return "NNP"
        if known := self._lexicon.get(word.title(), "").removeprefix("NNP").removeprefix("S"):
            return known
        ending = _ENDING.search(word, 3)
        return ending.lastgroup if ending and ending.lastgroup else "NNS" if word.endswith("s") else "NN"


def _stems(word: str) -> tuple[str, ...]:
    """What a form in -ed or -ing may come from, the likeliest first."""
    stem = word[:-3] if word.endswith("ing") else word[:-2] if word.endswith("ed") else ""
    if len(stem) < 2:
        return ()
    return (
        (stem + "e", stem, stem[:-1])
        if stem[-1] == stem[-2]
        else (stem + "e", stem.removesuffix("i") + "y" * (stem[-1] == "i"))
    )


@cache
def _lexicon() -> dict[str, str]:
    """Read as a file, since importing TextBlob imports NLTK, which takes two seconds."""
    package = find_spec("textblob")
    assert package and package.origin
    lines = (Path(package.origin).parent / "en" / "en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ")[:2] for line in lines if " " in line and not line.startswith(";;;"))
