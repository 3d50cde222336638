"""The default tagger: each spelling's commonest tag and its lemma, and a look at a word's two neighbours.

The lexicon has one tag for each spelling, and makes verbs of all bears and flies. So it only gives the odds
that the neighbours then shift. Each spelling is looked up once, and a text is tagged as one array.
"""

import re

import numpy as np

from kanlp.errors import KanlpError
from kanlp.words.spellings import PAST_OR_ING, PLURALS, Spellings
from kanlp.words.tagging import END, LONGEST, NAME, NOUN, OTHER, VERB, Coder, Codes, Word

_TOKEN = re.compile(
    r"[^\W_]+(?:'[a-z]+)?(?:\.(?<=\b[A-Z]\.)|\.(?<=\b(?:Mr|Dr|St)\.)|\.(?<=\bMrs\.))?|[.!?](?!\w)|[\n,;:]"
)
_CLITIC = re.compile(r"(?:n't|'s|'d|'ll|'re|'ve|'m)$")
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


class English:
    language = "en"

    def __init__(self, argument: str | None = None) -> None:
        if argument:
            raise KanlpError("The tagger 'english' takes no model. For other languages, use --tagger spacy:MODEL.")
        self.coder, self._spellings = Coder(), Spellings()
        self._numbers: dict[str, int] = {}
        #: For each spelling: its code as a verb, as anything else, and inside a sentence; its role as a neighbour.
        self._readings = np.empty((0, 4), dtype=np.int32)
        self._odds = np.empty(0, dtype=np.float32)

    def tag(self, text: str) -> Codes:
        tokens = _TOKEN.findall("\n" + text.replace("\u2019", "'") + "\n")
        if new := sorted(set(tokens).difference(self._numbers)):
            self._numbers.update(zip(new, range(len(self._numbers), len(self._numbers) + len(new)), strict=True))
            readings = np.array(list(map(self._read, new)))
            self._readings = np.concatenate([self._readings, readings[:, :4].astype(np.int32)])
            self._odds = np.concatenate([self._odds, readings[:, 4].astype(np.float32)])
        spellings = np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))
        verbs, others, inside, roles = self._readings[spellings].T
        before = np.roll(roles, 1)
        odds = self._odds[spellings] + _LEFT[before] + _RIGHT[np.roll(roles, -1)]
        # A capital after an article is no sign of a name: old books and fables write "the Porcupine".
        is_plain = (before == _ROLES["determiner"]) | (np.roll(others, 1) == END)
        codes = np.where(odds > 0, verbs, np.where(is_plain, others, inside))
        codes = codes[codes >= 0]
        return np.asarray(codes[(codes != END) | (np.roll(codes, 1) != END)])

    def _read(self, token: str) -> tuple[int, int, int, int, float]:
        if not token[0].isalnum() or len(token) > LONGEST:
            code = END if token in ".!?\n" else -1
            return code, code, code, _ROLES["end"], 0
        spellings, spelled = self._spellings, _CLITIC.sub("", token).rstrip(".") or token
        spelled = {"ca": "can", "wo": "will"}.get(spelled, spelled) if spelled != token else spelled
        word, tag = spelled.lower(), spellings.tag(spelled)
        lemma = spellings.lemma(word, tag)
        kind, role = spellings.kind(lemma, tag), _ROLE_OF_WORD.get(word, _ROLE_OF_TAG.get(tag, ""))
        if token.endswith("'s") and kind == NOUN:
            role = "determiner"
        elif token.endswith(("n't", "'ll", "'d")):
            role = "modal"
        elif kind == OTHER and tag.startswith("VB"):
            role = "modal" if lemma == "do" else "auxiliary"
        odds = self._verb_odds(word, lemma, tag) if kind in (NOUN, VERB) else -SURE
        if odds == SURE:
            return (code := self.coder[Word(lemma, VERB)]), code, code, _ROLES[role], odds
        other = self.coder[Word(word if tag == "VBG" else PLURALS.get(word, lemma), NOUN if kind == VERB else kind)]
        verb = other if odds == -SURE else self.coder[Word(lemma, VERB)]
        is_name = kind == NOUN and spelled.istitle() and lemma not in spellings.lexicon
        return verb, other, self.coder[Word(word, NAME)] if is_name else other, _ROLES[role], odds

    def _verb_odds(self, word: str, lemma: str, tag: str) -> float:
        """Only a bare stem or one with -s can be both. It can be a verb if the lexicon has its participle as one."""
        if tag in PAST_OR_ING:
            return SURE if word in self._spellings.lexicon or tag != "VBG" else LEANING
        if tag.startswith("VB"):
            return LEANING
        return -LEANING if lemma in self._spellings.verbs and word.startswith(lemma[:-1]) else -SURE
