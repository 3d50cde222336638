"""Find the queries that explain each answer, pooling the evidence over all questions of one wording."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np

from kanlp.ilp.propose.paths import paths_between
from kanlp.qa.knowledge import LONGEST, Chain, Knowledge
from kanlp.qa.pairs import Pair
from kanlp.qa.parses import MAX_WORDS, Names, Parse, Wording

#: How many questions of a wording propose and judge chains, and how many chains keep their evidence.
SAMPLE, KEPT = 16, 12
#: The log-odds that one exact answer lends a chain, and how far behind the best a chain is still in the running.
EXACT, BEHIND = 6.0, 9.0
#: At first a chain is dropped if a step reaches more than so many names, plus so many for each answer.
NARROW, NARROW_PER_ANSWER = 300, 20
#: The most steps in a search for paths between two names, and how many parses of a question are tried.
STEPS, PARSES = 50_000, 3
#: The least F1 at which a chain explains an answer.
EXPLAINS = 0.5
#: For fewer questions than this, a chain of several steps needs this share of the full evidence.
FEW, SURELY = 3, 0.75
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}


class Mode(IntEnum):
    LIST = 0
    YES_NO = 1
    COUNT = 2
    #: No query is meant. Only made-up wordings have this mode.
    NONE = 3


class Lesson(NamedTuple):
    """All that is kept of a wording's questions."""

    mode: Mode
    questions: int
    evidence: dict[Chain, float]

    def best(self, chains: Sequence[Chain]) -> Chain:
        """The first of those with most evidence."""
        return max(chains, key=lambda chain: self.evidence.get(chain, 0))


class _Case(NamedTuple):
    number: int
    parse: Parse
    answers: tuple[str, ...]
    #: For each answer, the entities that it may name.
    named: list[tuple[int, ...]]


def truth_of(answers: Sequence[str]) -> bool | None:
    return _TRUTH.get(answers[0].lower().rstrip(".")) if len(answers) == 1 else None


def explain(
    pairs: Sequence[Pair], names: Names, earlier: Mapping[Wording, Lesson]
) -> tuple[dict[Wording, Lesson], list[Pair]]:
    """The lessons, earlier ones included, and the pairs that no query explains."""
    lessons, explainer = dict(earlier), _Explainer(names.knowledge)
    explainer.known.update(chain for lesson in earlier.values() for chain in lesson.evidence)
    options = _parses(pairs, names)
    left = list(range(len(pairs)))
    for turn in range(PARSES):
        groups: dict[Wording, list[_Case]] = {}
        for number in (number for number in left if turn < len(options[number])):
            parse, answers = options[number][turn], pairs[number].answers
            case = _Case(number, parse, answers, [names.named(answer) for answer in answers])
            groups.setdefault(parse.wording, []).append(case)
        explained = set()
        # Lists say most about their chains, so the other kinds choose among those.
        for wording, cases in sorted(groups.items(), key=lambda group: _modes(group[1])[-1]):
            lesson, numbers = explainer.lesson(cases)
            if numbers:
                lessons[wording] = _merged(lessons.get(wording), lesson)
                explained.update(numbers)
        left = [number for number in left if number not in explained]
    return lessons, [pairs[number] for number in left]


def chains_of(lessons: Iterable[Lesson], labels: int) -> list[Chain]:
    """Each relation both ways, and the chains that explain some wording best. Ties go to the short and the common."""
    lessons = list(lessons)
    prior: Mapping[Chain, float] = {}
    for _ in range(3):
        prior = Counter(
            max(own.evidence, key=lambda c: (own.evidence[c] + math.log1p(prior.get(c, 0)) - len(c), c))
            for own in lessons
        )
    return sorted({*prior, *((label,) for label in range(labels))}, key=lambda chain: (len(chain), chain))


def _parses(pairs: Sequence[Pair], names: Names) -> list[list[Parse]]:
    """Each question's parses, the likeliest first: a name is made of words that few questions have."""
    questions = [names.parse(pair.question) for pair in pairs]
    counts = Counter(token.lower() for question in questions for token in set(question.tokens))
    options = []
    for pair, question in zip(pairs, questions, strict=True):
        rarity = np.cumsum([0, *(1 / counts[token.lower()] for token in question.tokens)]).tolist()
        sizes = (2, 1) if truth_of(pair.answers) is not None else (1,)
        fitting = [r for r in question.parses() if len(r.mentions) in sizes and len(r.wording) <= MAX_WORDS]
        fitting.sort(key=lambda r: (-len(r.mentions), -sum(rarity[m.end] - rarity[m.start] for m in r.mentions)))
        options.append(fitting[:PARSES])
    return options


def _modes(cases: Sequence[_Case]) -> tuple[Mode, ...]:
    """A number may be a count, or a name such as a year."""
    if len(cases[0].parse.mentions) == 2:
        return (Mode.YES_NO,)
    counts = sum(len(case.answers) == 1 and case.answers[0].isdecimal() for case in cases)
    return (Mode.LIST, Mode.COUNT) if 2 * counts > len(cases) else (Mode.LIST,)


def _merged(old: Lesson | None, new: Lesson) -> Lesson:
    if old is None or old.mode != new.mode:
        return new
    evidence = Counter(old.evidence)
    evidence.update(new.evidence)
    return Lesson(new.mode, old.questions + new.questions, _leading(evidence))


def _leading(evidence: Mapping[Chain, float]) -> dict[Chain, float]:
    best = max(evidence.values(), default=0)
    running = (chain for chain, worth in evidence.items() if worth > max(best - BEHIND, 0))
    return {
        chain: round(evidence[chain], 2) for chain in sorted(running, key=lambda c: (-evidence[c], len(c), c))[:KEPT]
    }


class _Explainer:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.labels = knowledge, 2 * len(knowledge.relations)
        self.known: set[Chain] = {(label,) for label in range(self.labels)}

    def lesson(self, cases: Sequence[_Case]) -> tuple[Lesson, list[int]]:
        """Also the numbers of the cases that it explains."""
        sample = cases[:: -(-len(cases) // SAMPLE)]
        for wide in (False, True):
            options = [Lesson(mode, 0, self._evidence(mode, sample, wide)) for mode in _modes(cases)]
            best = max(options, key=lambda option: max(option.evidence.values(), default=0))
            if max(best.evidence.values(), default=0) > EXPLAINS * EXACT * len(sample):
                break
        # Among thousands of long chains, one will nearly fit a question or two by luck.
        is_lucky = len(sample) < FEW and all(
            len(chain) > 1 and worth < SURELY * EXACT * len(sample) for chain, worth in best.evidence.items()
        )
        if is_lucky:
            return best, []
        self.known.update(list(best.evidence)[: 3 * (best.mode == Mode.LIST)])
        numbers = [
            case.number
            for case in cases
            if any(self._match(best.mode, case, chain, math.inf) >= EXPLAINS for chain in best.evidence)
        ]
        return best._replace(questions=len(numbers)), numbers

    def _evidence(self, mode: Mode, cases: Sequence[_Case], wide: bool) -> dict[Chain, float]:
        chains = self._between([(c.parse.mentions[0].codes, c.named[0]) for c in cases]) if mode == Mode.LIST else set()
        if mode == Mode.YES_NO:
            true = (case.parse.mentions for case in cases if truth_of(case.answers))
            chains = self.known | self._between([(first.codes, second.codes) for first, second in true])
        elif mode == Mode.COUNT:
            chains = self.known.union(product(range(self.labels if wide else 0), repeat=2))
        evidence = dict.fromkeys(chains, 0.0)
        for case in cases:
            most = math.inf if wide else NARROW + NARROW_PER_ANSWER * len(case.answers)
            for chain in evidence:
                evidence[chain] += EXACT * self._match(mode, case, chain, most) ** 2
            floor = max(evidence.values(), default=0) - 3 * EXACT
            evidence = {chain: worth for chain, worth in evidence.items() if worth >= floor}
        return _leading(evidence)

    def _between(self, ends: Iterable[tuple[Sequence[int], Sequence[int]]]) -> set[Chain]:
        pairs = np.array([pair for starts, goals in ends for pair in product(starts, goals)], dtype=np.int32)
        chains = set()
        for length in range(1, LONGEST + 1 if len(pairs) else 0):
            codes = np.unique(paths_between(self.knowledge.graph, pairs, length, STEPS, STEPS * len(pairs))[0]).tolist()
            chains |= {tuple(code // self.labels**hop % self.labels for hop in range(length)) for code in codes}
        return chains

    def _match(self, mode: Mode, case: _Case, chain: Chain, most: float) -> float:
        """From 0 to 1, for the best of the entities that the mention may name."""
        knowledge, (first, *rest), best = self.knowledge, case.parse.mentions, 0.0
        for start in first.codes:
            fits = start in knowledge.starts(chain[0])
            reached = knowledge.follow(start, chain, most=most) if fits else {}
            if reached is None:
                continue
            if mode == Mode.LIST and reached:
                right = sum(not reached.keys().isdisjoint(codes) for codes in case.named)
                best = max(best, 2 * right / (len(reached) + len(case.named)))
            elif mode == Mode.COUNT and case.answers[0] == str(len(reached)):
                best = max(best, 1 if fits else 0.5)
            elif mode == Mode.YES_NO and truth_of(case.answers) != reached.keys().isdisjoint(rest[0].codes):
                # Any chain of the wrong kinds gives a no.
                ends = any(knowledge.is_of_kind(chain[-1] ^ 1, code) for code in rest[0].codes)
                best = max(best, (knowledge.is_of_kind(chain[0], start) + ends) / 2)
        return best
