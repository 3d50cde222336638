"""Where facts and rules say nothing of a word, guess from the names whose profiles are like its own."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from kanlp.qa.knowledge import Knowledge
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import NOUN
from kanlp.words.vectors import Matrix, Rows, unit

#: A relation allows guesses if it has so many subjects, of which this share are nouns with a profile.
LEAST, WORDS = 3, 0.7
#: How sharply the vote favours the most similar, and the weight of the word's own closeness to the answer.
SHARPNESS, OWN = 10.0, 0.3
#: The word must be at least this share as close to some subject as the subjects are to each other.
NEAR = 0.6
#: A guess is never surer than this.
SUREST = 0.9


class Guess(NamedTuple):
    probability: float
    reason: str


class _Subjects(NamedTuple):
    """Those of one relation that have a profile."""

    codes: np.ndarray
    rows: Rows
    profiles: Matrix
    #: How like some of them a word must be.
    bar: float


class Guesser:
    def __init__(self, knowledge: Knowledge, profiles: Profiles) -> None:
        self.knowledge, self.profiles = knowledge, profiles
        self._subjects = cache(self._find_subjects)

    def knows(self, word: str) -> bool:
        """Whether it is a noun like the subjects of some relation."""
        vectors = self.profiles.vectors
        if (row := vectors.find(word, NOUN)) is None or vectors.kind(row) != NOUN:
            return False
        return any(self._votes(2 * relation, word) is not None for relation in range(len(self.knowledge.relations)))

    def guesses(self, label: int, word: str) -> dict[int, Guess]:
        """For each value of a relation. Empty if profiles have nothing to say."""
        knowledge, vectors = self.knowledge, self.profiles.vectors
        if (votes := self._votes(label, word)) is None or (subjects := self._subjects(label)) is None:
            return {}
        nearest = {i: knowledge.name(subjects.codes[i]) for i in np.argsort(-votes, kind="stable")[:3]}
        units, guesses = vectors.units[np.append(vectors.row(word, NOUN), subjects.rows)], {}
        for value in knowledge.starts(label ^ 1):
            has = np.isin(subjects.codes, knowledge.neighbours(label ^ 1, value))
            chance = float(votes @ has)
            if (row := vectors.find(knowledge.name(value))) is not None:
                closeness = units @ vectors.units[row]
                own, others = closeness[0], closeness[1:]
                standing = (own - np.quantile(others, 1 - has.mean())) / max(float(np.std(others)), 1e-6)
                chance = (1 - OWN) * chance + OWN * float(expit(2 * standing))
            like = ", ".join(f"{name} ({'yes' if has[i] else 'no'})" for i, name in nearest.items())
            reason = f"the profile of {word} is most like those of {like}"
            guesses[value] = Guess(float(np.clip(chance, 1 - SUREST, SUREST)), reason)
        return guesses

    def _votes(self, label: int, word: str) -> np.ndarray | None:
        if word not in self.profiles or (subjects := self._subjects(label)) is None:
            return None
        likeness = subjects.profiles @ unit(self.profiles.array([word]))[0]
        return np.asarray(softmax(SHARPNESS * likeness)) if likeness.max() >= subjects.bar else None

    def _find_subjects(self, label: int) -> _Subjects | None:
        profiles, name, starts = self.profiles, self.knowledge.name, list(self.knowledge.starts(label))
        sample = starts[:: len(starts) // 50 + 1]
        if not sample or np.mean([name(code) in profiles for code in sample]) < WORDS:
            return None
        codes = [code for code in starts if name(code) in profiles]
        if len(codes) < LEAST:
            return None
        rows = np.array([profiles.vectors.row(name(code), NOUN) for code in codes])
        units = unit(profiles.array(map(name, codes)))
        nearest = np.sort(units[:200] @ units.T, axis=1)[:, -2]
        return _Subjects(np.array(codes), rows, units, NEAR * float(np.median(nearest)))
