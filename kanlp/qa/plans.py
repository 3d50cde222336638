"""Choose a parse, an entity and a query together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kanlp.qa.doubts import doubt
from kanlp.qa.knowledge import Chain, Reached, relation_counts
from kanlp.qa.lessons import Mode
from kanlp.qa.parses import Mention
from kanlp.qa.understand import Meaning, Understanding

#: A chain is tried if it has this share of the best weight so far. A query is run if it is this likely.
TRIED, SURE = 0.05, 0.4
#: What a chain's probability is multiplied by if an entity is not of its kind; if it is, but the chain has no
#: answer; and the same where "no" or "0" is an answer.
MISFIT, EMPTY, UNLISTED = 0.003, 0.05, 0.3
#: On a new wording: the weight of the network's log-odds, and what a chain loses for each relation that is named and
#: that it lacks, for each that it has and that is not named, and for each step.
SOFTER, UNUSED, UNNAMED, STEP = 0.3, 3.0, 2.0, 1.0
#: What a chain reaches from each entity that the first mention may name and that fits it.
Reach = dict[int, dict[int, Reached]]


class Plan(NamedTuple):
    meaning: Meaning
    mode: Mode
    #: The chain's place among the chains, and the probability that this query is meant.
    number: int
    chance: float
    reached: Reach
    #: Whether the entities are of the chain's kinds.
    fits: bool
    score: float


class _Option(NamedTuple):
    number: int
    #: The network's probability for the chain, times its fit.
    weight: float
    fit: float
    reached: Reach

    def ends(self) -> set[int]:
        return {end for own in self.reached.values() for end in own}


class Planner:
    def __init__(self, understanding: Understanding, chains: Sequence[Chain]) -> None:
        self.understanding, self.chains, self._steps = understanding, chains, relation_counts(chains)
        self.knowledge, self.lexicon = understanding.names.knowledge, understanding.lexicon

    def best(self, meanings: Sequence[Meaning]) -> Plan | str:
        """The plan for a question, or the reason to decline it."""
        best = self._plan(meanings[0])
        for meaning in meanings[1:]:
            if -meaning.cost > best.score:
                best = max(best, self._plan(meaning), key=lambda plan: plan.score)
        if cause := doubt(best.meaning.parse, self.chains[best.number], self.lexicon, self.understanding.names):
            return cause
        if best.chance < SURE or (best.mode != Mode.LIST and not best.fits):
            return "The question is not like any that I was trained on."
        return best

    def _plan(self, meaning: Meaning) -> Plan:
        """The entity's kind and the facts rule out many chains, which leaves the network less to decide."""
        mode, chances = self._mode(meaning), self._chances(meaning)
        options: list[_Option] = []
        heaviest = 0.0
        for number in np.argsort(-chances, kind="stable").tolist():
            if chances[number] < TRIED * heaviest:
                break
            fit, reached = self._fit(mode, meaning.parse.mentions, self.chains[number])
            options.append(_Option(number, float(chances[number]) * fit, fit, reached))
            heaviest = max(heaviest, options[-1].weight)
        best = max(options, key=lambda option: (option.weight, -option.number))
        # Chains that give the same answers do not compete.
        same = sum(option.weight for option in options if option.ends() == ends) if (ends := best.ends()) else heaviest
        chance = float(meaning.modes[mode]) * same / sum(option.weight for option in options)
        score = math.log(meaning.modes[mode] * same + 1e-30) - meaning.cost
        return Plan(meaning, mode, best.number, chance, best.reached, best.fit > MISFIT, score)

    def _mode(self, meaning: Meaning) -> Mode:
        modes, parse = meaning.modes, meaning.parse
        if len(parse.mentions) == 2:
            return Mode.YES_NO
        cues = self.lexicon.counting[list(self.lexicon.encode(parse.wording))].sum()
        return Mode.COUNT if modes[Mode.COUNT] > modes[Mode.LIST] or cues > 1 else Mode.LIST

    def _chances(self, meaning: Meaning) -> np.ndarray:
        """On a new wording the network is too sure of itself, so the cues to relations get a say of their own."""
        lexicon, steps, wording = self.lexicon, self._steps, meaning.parse.wording
        if wording in lexicon.wordings:
            return meaning.chains
        named = lexicon.cues[list(lexicon.encode(wording))].any(axis=0)
        odds = SOFTER * np.log(meaning.chains + 1e-12) - UNUSED * ((steps == 0) @ named.astype(np.int64))
        for word in lexicon.naming.keys() & wording:
            odds -= 2 * UNUSED * ~steps[:, list(lexicon.naming[word])].any(axis=1)
        return np.asarray(softmax(odds - UNNAMED * ((steps > 0) @ (1.0 - named)) - STEP * steps.sum(axis=1)))

    def _fit(self, mode: Mode, mentions: Sequence[Mention], chain: Chain) -> tuple[float, Reach]:
        knowledge, first = self.knowledge, mentions[0]
        reached: Reach = {}
        for codes in (first.exact, first.others):
            if not reached:
                reached = {code: own for code in codes if (own := knowledge.follow(code, chain, rules=True))}

        def unlisted(mention: Mention, label: int) -> float:
            if len(chain) == 1 and self.understanding.guesses(mention, label):
                return 1.0
            if not any(knowledge.is_of_kind(label, code) for code in mention.codes):
                return MISFIT
            return EMPTY if mode == Mode.LIST else UNLISTED

        fit = 1.0 if reached else unlisted(first, chain[0])
        if mode == Mode.YES_NO and knowledge.starts(chain[-1] ^ 1).isdisjoint(mentions[1].codes):
            fit *= unlisted(mentions[1], chain[-1] ^ 1)
        return fit, reached
