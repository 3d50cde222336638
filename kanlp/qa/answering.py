"""Choose a reading, an entity and a query together, and run the query."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kanlp.files.notes import listed
from kanlp.qa.doubts import doubt
from kanlp.qa.knowledge import Chain, Reached
from kanlp.qa.lessons import Mode
from kanlp.qa.lexicon import UNKNOWN
from kanlp.qa.readings import Mention
from kanlp.qa.reports import Answer, Reply
from kanlp.qa.understand import Meaning, Understanding

#: A chain is tried if it has this share of the best weight so far. A query is run if it is this likely.
TRIED, SURE = 0.05, 0.4
#: What a chain's probability is multiplied by if an entity is not of its kind; if it is, but the chain has no
#: answer; and the same where "no" or "0" is an answer.
MISFIT, EMPTY, UNLISTED = 0.003, 0.05, 0.3
#: On a new wording: the weight of the network's log-odds, and what a chain loses for each relation that is named and
#: that it lacks, for each that it has and that is not named, and for each step.
SOFTER, UNUSED, UNNAMED, STEP = 0.3, 3.0, 2.0, 1.0


class _Plan(NamedTuple):
    meaning: Meaning
    mode: Mode
    #: The chain's place among the chains, and the probability that this query is meant.
    chain: int
    chance: float
    #: What it reaches from each entity that the first mention may name and that fits it.
    reached: dict[int, dict[int, Reached]]
    #: Whether the entities are of the chain's kinds.
    fits: bool
    score: float


class Answerer:
    def __init__(self, understanding: Understanding, chains: Sequence[Chain]) -> None:
        self.understanding, self.chains, self.cues = understanding, chains, understanding.lexicon.cues
        self.knowledge = understanding.names.knowledge
        #: How often each chain uses each relation.
        self._steps = np.array([np.bincount(np.array(chain) // 2, minlength=self.cues.shape[1]) for chain in chains])

    def replies(self, texts: Sequence[str], top: int, why: bool) -> list[Reply]:
        meanings = self.understanding.meanings(texts)
        plans = [own if isinstance(own, str) else self._best(own) for own in meanings]
        keys = [(p.meaning.reading.wording, p.mode, p.chain) if why and isinstance(p, _Plan) else None for p in plans]
        deciding, replies = self.understanding.deciding(filter(None, keys)), []
        for text, plan, key in zip(texts, plans, keys, strict=True):
            if isinstance(plan, str):
                replies.append(Reply(text, declined=plan))
                continue
            query, found = self._run(plan, top or None, why)
            words = tuple(dict.fromkeys(self._word(plan.meaning, place) for place in (deciding[key] if key else ())))
            if isinstance(found, str):
                replies.append(Reply(text, (), found, query, words))
            else:
                replies.append(Reply(text, tuple(found[0]), None, query, words, found[1], self._ignored(plan.meaning)))
        return replies

    def _ignored(self, meaning: Meaning) -> tuple[str, ...]:
        rows = self.understanding.lexicon.encode(meaning.reading.wording)
        return tuple(word for word, row in zip(meaning.reading.spelled, rows, strict=True) if row == UNKNOWN)

    def _word(self, meaning: Meaning, place: int) -> str:
        lexicon, word, spelled = (
            self.understanding.lexicon,
            meaning.reading.wording[place],
            meaning.reading.spelled[place],
        )
        return spelled if word in lexicon.rows else f"{spelled} (as {lexicon.synonym(word)})"

    def _best(self, meanings: Sequence[Meaning]) -> _Plan | str:
        best: _Plan | None = None
        for meaning in meanings:
            if best is None or -meaning.cost > best.score:
                best = max(filter(None, (best, self._plan(meaning))), key=lambda plan: plan.score)
        assert best
        understanding, reading = self.understanding, best.meaning.reading
        if cause := doubt(reading, self.chains[best.chain], understanding.lexicon, understanding.names):
            return cause
        if best.chance < SURE or (best.mode != Mode.LIST and not best.fits):
            return "The question is not like any that I was trained on."
        return best

    def _plan(self, meaning: Meaning) -> _Plan:
        """The entity's kind and the facts rule out many chains, which leaves the network less to decide."""
        modes, mentions = meaning.modes, meaning.reading.mentions
        lexicon = self.understanding.lexicon
        counts = (
            modes[Mode.COUNT] > modes[Mode.LIST]
            or lexicon.counting[list(lexicon.encode(meaning.reading.wording))].sum() > 1
        )
        mode = Mode.YES_NO if len(mentions) == 2 else Mode.COUNT if counts else Mode.LIST
        chances = self._chances(meaning)
        order = np.argsort(-chances, kind="stable").tolist()
        options: list[tuple[float, int, dict[int, dict[int, Reached]]]] = []
        for number in order:
            if options and chances[number] < TRIED * max(options)[0]:
                break
            fit, reached = self._fit(mode, mentions, self.chains[number])
            options.append((float(chances[number]) * fit, -number, reached))
        weight, number, reached = max(options)
        # Chains that give the same answers do not compete.
        ends = [{end for own in found.values() for end in own} for _, _, found in options]
        chosen = ends[order.index(-number)]
        same = max(weight, sum(option[0] for option, own in zip(options, ends, strict=True) if own and own == chosen))
        chance = float(modes[mode]) * same / sum(option[0] for option in options)
        return _Plan(
            meaning,
            mode,
            -number,
            chance,
            reached,
            weight > 1.01 * MISFIT * chances[-number],
            math.log(modes[mode] * same + 1e-30) - meaning.cost,
        )

    def _chances(self, meaning: Meaning) -> np.ndarray:
        """On a new wording the network is too sure of itself, so the cues to relations get a say of their own."""
        lexicon = self.understanding.lexicon
        if meaning.reading.wording in lexicon.wordings:
            return meaning.chains
        named = self.cues[list(lexicon.encode(meaning.reading.wording))].any(axis=0)
        odds = SOFTER * np.log(meaning.chains + 1e-12) - UNUSED * ((self._steps == 0) @ named.astype(np.int64))
        for word in lexicon.naming.keys() & meaning.reading.wording:
            odds -= 2 * UNUSED * ~self._steps[:, list(lexicon.naming[word])].any(axis=1)
        return np.asarray(
            softmax(odds - UNNAMED * ((self._steps > 0) @ (1.0 - named)) - STEP * self._steps.sum(axis=1))
        )

    def _fit(
        self, mode: Mode, mentions: Sequence[Mention], chain: Chain
    ) -> tuple[float, dict[int, dict[int, Reached]]]:
        knowledge, first = self.knowledge, mentions[0]
        reached: dict[int, dict[int, Reached]] = {}
        for codes in (first.exact, first.others):
            if not reached:
                reached = {code: own for code in codes if (own := knowledge.follow(code, chain, rules=True))}

        def unlisted(mention: Mention, label: int) -> float:
            if len(chain) == 1 and self._guesses(mention, label):
                return 1.0
            if not any(knowledge.is_of_kind(label, code) for code in mention.codes):
                return MISFIT
            return EMPTY if mode == Mode.LIST else UNLISTED

        fit = 1.0 if reached else unlisted(first, chain[0])
        if mode == Mode.YES_NO and knowledge.starts(chain[-1] ^ 1).isdisjoint(mentions[1].codes):
            fit *= unlisted(mentions[1], chain[-1] ^ 1)
        return fit, reached

    def _guesses(self, mention: Mention, label: int) -> dict[int, tuple[float, str]]:
        """Only for the subject of a relation, and only if it has no facts of that."""
        if label % 2 or not self.knowledge.starts(label).isdisjoint(mention.codes):
            return {}
        return dict(self.understanding.guesser.guesses(label, mention.text))

    def _run(self, plan: _Plan, top: int | None, why: bool) -> tuple[str | None, tuple[list[Answer], int] | str]:
        """The query, and either the answers with their number or the reason for none."""
        knowledge, chain, mentions = self.knowledge, self.chains[plan.chain], plan.meaning.reading.mentions
        if len({frozenset(own) for own in plan.reached.values()}) > 1:
            return None, f"{mentions[0].text!r} may be any of {listed([*map(knowledge.name, plan.reached)])}."
        start, reached = next(iter(plan.reached.items()), (next(iter(mentions[0].codes), None), {}))
        name = mentions[0].text if start is None else knowledge.name(start)
        if plan.mode == Mode.YES_NO:
            return self._whether(plan, name, reached)
        query = knowledge.query(name, chain)
        if plan.mode == Mode.COUNT and start is not None:
            counted = sorted(knowledge.name(code) for code, own in reached.items() if own.probability >= 0.5)
            return query, ([Answer(str(len(counted)), plan.chance, (f"counted: {listed(counted) or 'none'}",))], 1)
        if reached:
            order = sorted(reached, key=lambda code: (-reached[code].probability, -reached[code].ways, code))
            answers = [
                Answer(
                    knowledge.name(code),
                    plan.chance * reached[code].probability,
                    tuple(knowledge.proof(chain, reached[code].path)) if why else (),
                )
                for code in order[:top]
            ]
            return query, (answers, len(order))
        guesses = self._guesses(mentions[0], chain[0]) if len(chain) == 1 and plan.mode == Mode.LIST else {}
        likely = sorted(guesses, key=lambda code: -guesses[code][0])
        likely = [code for code in likely if guesses[code][0] >= guesses[likely[0]][0] / 2]
        answers = [Answer(knowledge.name(c), plan.chance * guesses[c][0], (guesses[c][1],), True) for c in likely[:top]]
        return query, (answers, len(likely)) if answers else "Neither facts nor rules answer the query."

    def _whether(
        self, plan: _Plan, name: str, reached: dict[int, Reached]
    ) -> tuple[str | None, tuple[list[Answer], int] | str]:
        knowledge, chain, (first, second) = self.knowledge, self.chains[plan.chain], plan.meaning.reading.mentions
        fitting = knowledge.starts(chain[-1] ^ 1)
        end = max(second.codes, key=lambda code: (code in reached, code in fitting), default=None)
        if len({code in reached for code in second.exact if code in fitting}) > 1:
            return None, f"{second.text!r} may be any of {listed([*map(knowledge.name, second.exact)])}."
        query = knowledge.query(name, chain, second.text if end is None else knowledge.name(end))

        def answer(chance: float, proof: Sequence[str], guess: bool = False) -> tuple[list[Answer], int]:
            return [
                Answer("yes" if chance >= 0.5 else "no", plan.chance * max(chance, 1 - chance), tuple(proof), guess)
            ], 1

        if end in reached:
            return query, answer(reached[end].probability, knowledge.proof(chain, reached[end].path))
        # The facts are taken to be complete for a subject that has any.
        subject, other, label = (
            (second, first, chain[0] ^ 1) if len(chain) == 1 and chain[0] % 2 else (first, second, chain[0])
        )
        known = [code for code in subject.codes if code in knowledge.starts(label)]
        if known:
            values = reached if subject is first else knowledge.neighbours(label, known[0])
            return query, answer(
                0, [f"for {subject.text} the facts give {listed([*map(knowledge.name, values)]) or 'nothing'}"]
            )
        for chance, reason in self._of(other, self._guesses(subject, label) if len(chain) == 1 else {}):
            return query, answer(chance, [reason], guess=True)
        return query, f"Neither facts nor rules say anything of this about {subject.text!r}."

    @staticmethod
    def _of(mention: Mention, guesses: dict[int, tuple[float, str]]) -> Iterator[tuple[float, str]]:
        return (guesses[code] for code in mention.codes if code in guesses)
