"""Choose the crisp rules that describe a target's examples most briefly, with the examples they get wrong."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from scipy.special import gammaln

from kanlp.ilp.induce.bits import Words, covered_weights, distinct, size
from kanlp.ilp.induce.language import Target
from kanlp.ilp.induce.pool import Candidate
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Comparison
from kanlp.logic.rules import Conditions

#: While looking for a program with no mistake, each costs this many bits: more than a long rule.
MISTAKE = 80.0
#: A mistake counts for so many times its bits, since rules are priced above what an ideal code would spend.
WEIGHT = 1.6
#: Such a program is believed, and not taken for a list of the noise, if it is at most so many times as long as
#: the best description with mistakes, plus some bits, and if it spends at most so many bits on each of those.
EXACT_FACTOR, EXACT_SPARE, EXACT_PER_MISTAKE = 1.5, 20.0, 13.0
#: Bounds on measurements can fence in any few examples, so each further one makes such a program this much longer.
EXACT_PER_BOUND = 20.0
#: So few examples were most likely typed with care, and could never pay for a rule. They get more spare bits.
FEW, FEW_SPARE = 25, 80.0
#: Two rules are dropped at once only in a program of at most this many.
MAX_PAIRED = 8


class Cover(NamedTuple):
    rules: tuple[Candidate, ...]
    covered: Words
    #: The length of the rules, and that of the rules and their mistakes together.
    bits: float
    total: float
    mistakes: int

    @property
    def bodies(self) -> list[Conditions]:
        return [rule.conditions for rule in self.rules]


class Described(Protocol):
    @property
    def bits(self) -> float: ...
    @property
    def total(self) -> float: ...
    @property
    def mistakes(self) -> int: ...
    @property
    def bodies(self) -> list[Conditions]: ...


D = TypeVar("D", bound=Described)


def believed(noisy: D, exact: D, examples: int) -> D:
    """The shortest description that allows mistakes, or the best attempt at a program without any."""
    if examples <= FEW and not noisy.bodies and exact.bits <= _spare(examples):
        return exact
    if exact.mistakes or not may_be_exact(noisy, exact, examples):
        return noisy
    if not noisy.mistakes:
        return min(exact, noisy, key=lambda program: program.bits)
    return exact if exact.bits <= noisy.bits + _spare(examples) + EXACT_PER_MISTAKE * noisy.mistakes else noisy


def may_be_exact(noisy: Described, exact: Described, examples: int) -> bool:
    doubt = EXACT_PER_BOUND * max(_bounds(exact) - _bounds(noisy), 0)
    return exact.bits + doubt <= EXACT_FACTOR * noisy.total + _spare(examples)


def _spare(examples: int) -> float:
    return EXACT_SPARE + FEW_SPARE * (examples <= FEW)


def _bounds(program: Described) -> int:
    literals = (x for body in program.bodies for condition in body for x in condition.literals)
    return sum(isinstance(x, Comparison) and x.op not in ("=", "\\=") for x in literals)


def mistake_bits(target: Target, missed: Ints, wrong: Ints, exact: bool = False) -> Floats:
    """What it takes to say which examples a program gets wrong."""
    count = len(target.rows)
    if exact:
        return np.asarray(MISTAKE * (missed + wrong))
    if target.unlabelled:  # Many atoms that a right rule derives may have gone unstated, but few stated ones are false.
        right = np.count_nonzero(target.labels) - missed
        return _choices(right + wrong, right) + _choices(count - right - wrong, missed) + missed
    mistakes = missed + wrong
    return WEIGHT * (_choices(count, np.minimum(mistakes, count // 2)) + np.maximum(mistakes - count // 2, 0))


def _choices(count: Ints | int, chosen: Ints) -> Floats:
    logs = _log_factorials(1 << int(np.max(count, initial=0)).bit_length())
    return np.asarray(logs[count] - logs[chosen] - logs[count - chosen])


@cache
def _log_factorials(count: int) -> Floats:
    return np.asarray(gammaln(np.arange(count) + 1) / np.log(2))


def shortest_cover(
    target: Target, candidates: Iterable[Candidate], start: Sequence[Candidate], given: Words, most: int, exact: bool
) -> Cover:
    """Local search from `start`, and from greedy covers. `given` holds what a prior covers already."""
    base_rate = target.labels.mean()
    least = min(base_rate, 0.99) if target.unlabelled else 0.5
    fit = [c for c in candidates if c.right > least * (c.right + c.wrong) and not (exact and c.wrong)]
    fit = sorted(fit, key=lambda c: c.bits)
    covers = np.array([c.cover for c in fit], dtype=np.uint64).reshape(len(fit), len(given))
    fit = [*start, *(fit[i] for i in distinct(covers))]
    search = _Search(target, fit, given, most, exact)
    starts = [tuple(range(len(start))), *(search.greedy(price) for price in ((1,) if exact else (1, 4)))]
    total, chosen = min(map(search.descend, dict.fromkeys(starts)))
    covered = search.union(chosen)
    right, wrong = size(covered & target.sides).tolist()
    rules = tuple(fit[i] for i in chosen)
    return Cover(rules, covered, sum(c.bits for c in rules), total, int(target.labels.sum()) - right + wrong)


class _Search:
    def __init__(self, target: Target, candidates: list[Candidate], given: Words, most: int, exact: bool) -> None:
        self.target, self.given, self.most, self.exact = target, given, most, exact
        self.covers = np.array([*(c.cover for c in candidates), given & ~given])  # The last adds nothing.
        self.columns = np.ascontiguousarray(self.covers.T)
        # Of two equally long programs, the one with the wider rules wins.
        self.bits = np.array([*(c.bits - 1e-3 * np.log1p(c.right) for c in candidates), 0])
        self.planes = np.ascontiguousarray(target.sides.T[:, None])

    def union(self, chosen: Sequence[int]) -> Words:
        return np.asarray(np.bitwise_or.reduce(self.covers[list(chosen)], axis=0) | self.given)

    def gains(self, covered: Words) -> Ints:
        """The positives and the negatives that each candidate adds to each set [2, sets, candidates]."""
        return covered_weights(~covered, self.columns, np.arange(len(self.planes) + 1), self.planes).astype(np.int64)

    def greedy(self, price: float) -> tuple[int, ...]:
        """Each time the rule that gains most for its length, with a wrong answer at this price in right ones."""
        chosen: list[int] = []
        while len(chosen) < self.most:
            right, wrong = self.gains(self.union(chosen)[None])[:, 0]
            gains = right - price * wrong
            if gains.max() < (1 if self.exact else 2):
                break
            chosen.append(int(np.argmax(gains / (self.bits + 1))))
        return tuple(sorted(chosen))

    def descend(self, chosen: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
        """Drop up to two rules and add up to one, while that shortens the description."""
        positives = np.count_nonzero(self.target.labels)
        while True:
            drops = range(min(len(chosen), 2 if len(chosen) <= MAX_PAIRED else 1) + 1)
            bases = [kept for drop in drops for kept in combinations(chosen, len(chosen) - drop)]
            covered = np.array([self.union(kept) for kept in bases])
            right, wrong = self.gains(covered) + size(covered & self.target.sides[:, None])[..., None]
            totals = mistake_bits(self.target, positives - right, wrong, self.exact) + self.bits
            totals += np.array([self.bits[list(kept)].sum() for kept in bases])[:, None]
            if len(chosen) >= self.most:
                totals[0, :-1] = np.inf
            base, added = np.unravel_index(np.argmin(totals), totals.shape)
            if totals[base, added] > totals[0, -1] - 1e-9:
                return float(totals[0, -1]), chosen
            chosen = tuple(sorted({*bases[base], int(added)} - {len(self.bits) - 1}))
