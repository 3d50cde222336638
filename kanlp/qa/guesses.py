"""Where facts and rules say nothing of a word, guess from the names whose profiles are like its own."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from kanlp.qa.knowledge import Knowledge
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import NOUN
from kanlp.words.vectors import Matrix, unit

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
    codes: list[int]
    profiles: Matrix
    bar: float


class Guesser:
    def __init__(self, knowledge: Knowledge, profiles: Profiles | None) -> None:
        self.knowledge, self.profiles = knowledge, profiles
        self._subjects = cache(self._find_subjects)

    def knows(self, word: str) -> bool:
        profiles = self.profiles
        if profiles is None or (row := profiles.vectors.find(word, NOUN)) is None or profiles.vectors.kind(row) != NOUN:
            return False
        return any(self._votes(2 * relation, word) is not None for relation in range(len(self.knowledge.relations)))

    def guesses(self, label: int, word: str) -> dict[int, Guess]:
        """For each value of a relation. Empty if profiles have nothing to say."""
        knowledge, profiles, votes = self.knowledge, self.profiles, self._votes(label, word)
        if profiles is None or votes is None or (subjects := self._subjects(label)) is None:
            return {}
        order = np.argsort(-votes, kind="stable")
        names = [knowledge.name(code) for code in subjects.codes]
        guesses = {}
        for value in knowledge.starts(label ^ 1):
            has = np.isin(subjects.codes, knowledge.neighbours(label ^ 1, value))
            chance, name = float(votes @ has), knowledge.name(value)
            if name in profiles:
                rows = [profiles.vectors.row(other, NOUN) for other in (word, *names)]
                own, *others = profiles.vectors.units[rows] @ profiles.vectors.units[profiles.vectors.row(name)]
                standing = (own - np.quantile(others, 1 - has.mean())) / max(float(np.std(others)), 1e-6)
                chance = (1 - OWN) * chance + OWN * float(expit(2 * standing))
            like = [f"{names[i]} ({'yes' if has[i] else 'no'})" for i in order[:3]]
            guesses[value] = Guess(
                float(np.clip(chance, 1 - SUREST, SUREST)),
                f"the profile of {word} is most like those of {', '.join(like)}",
            )
        return guesses

    def _votes(self, label: int, word: str) -> np.ndarray | None:
        if self.profiles is None or word not in self.profiles or (subjects := self._subjects(label)) is None:
            return None
        likeness = subjects.profiles @ unit(self.profiles.array([word]))[0]
        return np.asarray(softmax(SHARPNESS * likeness)) if likeness.max() >= subjects.bar else None

    def _find_subjects(self, label: int) -> _Subjects | None:
        profiles, name, starts = self.profiles, self.knowledge.name, list(self.knowledge.starts(label))
        if (
            profiles is None
            or np.mean([name(code) in profiles for code in starts[:: len(starts) // 50 + 1]] or 0) < WORDS
        ):
            return None
        codes = [code for code in starts if name(code) in profiles]
        if len(codes) < LEAST:
            return None
        rows = unit(profiles.array(map(name, codes)))
        nearest = np.sort(rows[:200] @ rows.T, axis=1)[:, -2]
        return _Subjects(codes, rows, NEAR * float(np.median(nearest)))
