"""Run the query that a question is taken to mean, and make a reply of what it finds."""

from collections.abc import Sequence
from typing import NamedTuple

from kanlp.files.notes import listed
from kanlp.qa.knowledge import Chain, Reached
from kanlp.qa.lessons import Mode
from kanlp.qa.lexicon import UNKNOWN
from kanlp.qa.parses import Mention, Parse
from kanlp.qa.plans import Plan, Planner
from kanlp.qa.reports import Answer, Reply
from kanlp.qa.understand import Understanding


class _Found(NamedTuple):
    query: str | None
    answers: Sequence[Answer] = ()
    #: How many answers there are in all.
    total: int = 0
    declined: str | None = None


class Answerer:
    def __init__(self, understanding: Understanding, chains: Sequence[Chain]) -> None:
        self.understanding, self.chains, self._planner = understanding, chains, Planner(understanding, chains)
        self.knowledge, self.lexicon = understanding.names.knowledge, understanding.lexicon

    def replies(self, texts: Sequence[str], top: int, why: bool) -> list[Reply]:
        meanings = self.understanding.meanings(texts)
        plans = [own if isinstance(own, str) else self._planner.best(own) for own in meanings]
        keys = [(p.meaning.parse.wording, p.mode, p.number) if why and isinstance(p, Plan) else None for p in plans]
        deciding, replies = self.understanding.deciding(filter(None, keys)), []
        for text, plan, key in zip(texts, plans, keys, strict=True):
            if isinstance(plan, str):
                replies.append(Reply(text, declined=plan))
                continue
            parse, found = plan.meaning.parse, self._run(plan, top or None, why)
            words = tuple(dict.fromkeys(self._word(parse, place) for place in (deciding[key] if key else ())))
            ignored = () if found.declined else self._ignored(parse)
            replies.append(Reply(text, tuple(found.answers), found.declined, found.query, words, found.total, ignored))
        return replies

    def _ignored(self, parse: Parse) -> tuple[str, ...]:
        rows = self.lexicon.encode(parse.wording)
        return tuple(word for word, row in zip(parse.spelled, rows, strict=True) if row == UNKNOWN)

    def _word(self, parse: Parse, place: int) -> str:
        word, spelled = parse.wording[place], parse.spelled[place]
        return spelled if word in self.lexicon.rows else f"{spelled} (as {self.lexicon.synonym(word)})"

    def _run(self, plan: Plan, top: int | None, why: bool) -> _Found:
        knowledge, chain, first = self.knowledge, self.chains[plan.number], plan.meaning.parse.mentions[0]
        if len({frozenset(own) for own in plan.reached.values()}) > 1:
            return self._ambiguous(first, list(plan.reached))
        start, reached = next(iter(plan.reached.items()), (next(iter(first.codes), None), {}))
        name = first.text if start is None else knowledge.name(start)
        if plan.mode == Mode.YES_NO:
            return self._whether(plan, name, reached)
        query = knowledge.query(name, chain)
        if plan.mode == Mode.COUNT and start is not None:
            counted = sorted(knowledge.name(code) for code, own in reached.items() if own.probability >= 0.5)
            proof = f"counted: {listed(counted) or 'none'}"
            return _Found(query, [Answer(str(len(counted)), plan.chance, (proof,))], 1)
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
            return _Found(query, answers, len(order))
        if len(chain) == 1 and plan.mode == Mode.LIST and (guesses := self.understanding.guesses(first, chain[0])):
            ranked = sorted(guesses.items(), key=lambda item: -item[1].probability)
            answers = [
                Answer(knowledge.name(code), plan.chance * guess.probability, (guess.reason,), guess=True)
                for code, guess in ranked
                if guess.probability >= ranked[0][1].probability / 2
            ]
            return _Found(query, answers[:top], len(answers))
        return _Found(query, declined="Neither facts nor rules answer the query.")

    def _whether(self, plan: Plan, name: str, reached: dict[int, Reached]) -> _Found:
        knowledge, chain, (first, second) = self.knowledge, self.chains[plan.number], plan.meaning.parse.mentions
        fitting = knowledge.starts(chain[-1] ^ 1)
        end = max(second.codes, key=lambda code: (code in reached, code in fitting), default=None)
        if len({code in reached for code in second.exact if code in fitting}) > 1:
            return self._ambiguous(second, second.exact)
        query = knowledge.query(name, chain, second.text if end is None else knowledge.name(end))

        def found(chance: float, proof: Sequence[str], guess: bool = False) -> _Found:
            text = "yes" if chance >= 0.5 else "no"
            return _Found(query, [Answer(text, plan.chance * max(chance, 1 - chance), tuple(proof), guess)], 1)

        if end in reached:
            return found(reached[end].probability, knowledge.proof(chain, reached[end].path))
        # The facts are taken to be complete for a subject that has any.
        is_backwards = len(chain) == 1 and chain[0] % 2
        subject, other, label = (second, first, chain[0] ^ 1) if is_backwards else (first, second, chain[0])
        if known := [code for code in subject.codes if code in knowledge.starts(label)]:
            values = map(knowledge.name, knowledge.neighbours(label, known[0]) if is_backwards else reached)
            return found(0, [f"for {subject.text} the facts give {listed(list(values)) or 'nothing'}"])
        guesses = self.understanding.guesses(subject, label) if len(chain) == 1 else {}
        if guess := next((guesses[code] for code in other.codes if code in guesses), None):
            return found(guess.probability, [guess.reason], guess=True)
        return _Found(query, declined=f"Neither facts nor rules say anything of this about {subject.text!r}.")

    def _ambiguous(self, mention: Mention, codes: Sequence[int]) -> _Found:
        return _Found(None, declined=f"{mention.text!r} may be any of {listed([*map(self.knowledge.name, codes)])}.")
