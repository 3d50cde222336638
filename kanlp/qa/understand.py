"""From a question's text to its likeliest parses, each with the network's view of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from kanlp.qa.guesses import Guess, Guesser
from kanlp.qa.lessons import Mode
from kanlp.qa.lexicon import FIRST_WORD, UNKNOWN, Lexicon
from kanlp.qa.network import Chooser, padded
from kanlp.qa.parses import MAX_WORDS, Mention, Names, Parse, Wording, lemma

#: How many parses the network sees, and by how many nats one may trail the best before that.
PARSES, TRAILING = 4, 12.0
#: How many words that only profiles know are tried as names, and what each costs beyond the cost of a name.
STRANGERS, STRANGER_COST = 4, 1.0
#: The most words that are given as having decided, and the share of the weightiest that each must have.
DECIDING, DECIDES = 4, 0.3
BATCH = 2048


class Meaning(NamedTuple):
    parse: Parse
    #: In nats.
    cost: float
    modes: np.ndarray
    chains: np.ndarray


class Understanding:
    def __init__(self, names: Names, lexicon: Lexicon, network: Chooser) -> None:
        self.names, self.lexicon, self.network = names, lexicon, network
        self._guesser = Guesser(names.knowledge, lexicon.given) if lexicon.given else None
        self._seen: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    def meanings(self, texts: Sequence[str]) -> list[list[Meaning] | str]:
        """For each text, its parses or the reason why it has none."""
        found = list(map(self._parses, texts))
        encode = self.lexicon.encode
        self._run(encode(parse.wording) for own in found if not isinstance(own, str) for _, parse in own)
        return [
            own if isinstance(own, str) else [Meaning(r, cost, *self._seen[encode(r.wording)]) for cost, r in own]
            for own in found
        ]

    def deciding(self, asked: Iterable[tuple[Wording, Mode, int]]) -> dict[tuple[Wording, Mode, int], list[int]]:
        """For each wording with its mode and chain, the places of the words that the network would miss most."""
        variants = {}
        for key in set(asked):
            rows = self.lexicon.encode(key[0])
            places = (place for place, row in enumerate(rows) if row >= FIRST_WORD)
            variants[key] = {-1: rows} | {i: tuple(UNKNOWN if row == rows[i] else row for row in rows) for i in places}
        self._run(rows for own in variants.values() for rows in own.values())
        deciding = {}
        for (wording, mode, chain), own in variants.items():
            chances = {i: float(self._seen[rows][0][mode] * self._seen[rows][1][chain]) for i, rows in own.items()}
            odds = {i: np.log(chance + 1e-12) - np.log1p(1e-7 - chance) for i, chance in chances.items()}
            losses = {i: odds[-1] - odds[i] for i in own if i >= 0}
            order = sorted(losses, key=lambda i: -losses[i])[:DECIDING]
            deciding[wording, mode, chain] = [i for i in order if losses[i] > max(DECIDES * losses[order[0]], 0)]
        return deciding

    def guesses(self, mention: Mention, label: int) -> dict[int, Guess]:
        """Only for the subject of a relation, and only if it has no facts of that."""
        if not self._guesser or label % 2 or not self.names.knowledge.starts(label).isdisjoint(mention.codes):
            return {}
        return self._guesser.guesses(label, mention.text)

    def _is_guessable(self, word: str) -> bool:
        return self._guesser is not None and self._guesser.knows(word)

    def _parses(self, text: str) -> list[tuple[float, Parse]] | str:
        question, lexicon = self.names.parse(text), self.lexicon
        if len(question.tokens) > MAX_WORDS:
            return f"The question has more than {MAX_WORDS} words."
        marked = [mention for mention in question.mentions if mention.marked]
        if len(marked) > 2:
            return "The question names more than two things."
        for mention in marked:
            if not mention.codes and not self._is_guessable(mention.text):
                return f"The facts do not mention {mention.text!r}.{self.names.hint(mention.text)}"
        named = {mention.start for mention in question.mentions if mention.end == mention.start + 1}
        strangers = [
            Mention(i, i + 1, token, (), ())
            for i, token in enumerate(question.tokens)
            if i not in named and lemma(token) not in lexicon.rows and self._is_guessable(token)
        ]
        parses = question._replace(mentions=sorted(question.mentions + strangers[:STRANGERS])).parses()
        costs = [(lexicon.cost(r) + STRANGER_COST * sum(not m.codes for m in r.mentions), r) for r in parses]
        if not costs:
            return "The question names nothing that the facts mention."
        costs.sort(key=lambda option: option[0])
        return [option for option in costs[:PARSES] if option[0] <= costs[0][0] + TRAILING]

    @torch.no_grad()
    def _run(self, wordings: Iterable[tuple[int, ...]]) -> None:
        new = sorted(set(wordings).difference(self._seen), key=len)
        for start in range(0, len(new), BATCH):
            modes, chains = self.network(torch.from_numpy(padded(batch := new[start : start + BATCH])))
            self._seen.update(zip(batch, zip(modes.exp().numpy(), chains.exp().numpy(), strict=True), strict=True))
