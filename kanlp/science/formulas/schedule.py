"""The order of the search's steps, from cheap to dear, and when it gives up on noise."""

import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from kanlp.science.formulas import edges
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.growth import LARGEST, Entry, Pool, StrictPool
from kanlp.science.formulas.judging import Judge
from kanlp.science.formulas.ratios import ratios
from kanlp.science.formulas.reduction import Reduction, reductions, selection, surrogate
from kanlp.science.formulas.trees import length, size, terms, used_columns

FIRST_ROWS, NOISY_ROWS = 160, 480  # That trees grow on. Exact data needs few, and noise needs more.
NOISY = 0.1  # An error that calls for more rows, whether it looks like noise or not.
SWEEPS = 6  # Of one pool, before a new one starts from its leaders.
SYMBOLS_A_SWEEP = 12  # A formula that leaves only noise must outlast one more sweep for each so many symbols.
PROGRESS = 0.997  # A best formula has changed if its error falls below this share.
FEWEST_FOR_NETWORK, SECONDS_FOR_NETWORK = 100, 4  # With fewer rows or seconds, a deep KAN is not worth its start.
RATIO, MERGED = "a ratio of polynomials", ", on columns merged by a KAN's slopes"


class Side(NamedTuple):
    """A pool on a view of the problem, whose trees pass to the main one."""

    view: Reduction
    pool: Pool
    note: str  # For the route.


class Search:
    def __init__(self, judge: Judge, deadline: float, random: np.random.Generator, say: Callable[[str], None]) -> None:
        self.judge, self.say, self.random = judge, say, random
        self.deadline, self.seconds = deadline, deadline - time.monotonic()
        self.pool = Pool(judge.sample.head(FIRST_ROWS), judge.floor, np.inf, random)
        self.sides: list[Side] = []
        self.kept: list[Entry] = []  # The leaders of earlier pools.

    def entries(self) -> Iterator[Entry]:
        """Simplified trees, any of which may be exact."""
        self.say("Reading KAN edges")
        for tree, route in edges.straight(self.judge.sample):
            self.kept.append(Entry(0, -1, 1, tree, route))  # A long sum may be lost once its exponents move.
            yield from self.pool.offer([tree], route)
        yield from self.pool.leaders()
        self.pool.deadline = self.deadline  # Whatever the limit, there is now something to offer.
        # A very few rows cannot show whether misses are noise, and then the guesses cost little.
        best = self.judge.best(self.pool.leaders())
        if self.judge.sample.rows < FIRST_ROWS or not self.judge.leaves_noise(best.tree):
            yield from _guesses(self.judge.sample, self.pool)
        self.say("Growing formulas")
        yield from self._grow()

    def _grow(self) -> Iterator[Entry]:
        best, calm = self.judge.best(self.pool.leaders()), 0
        for sweep in count(1):
            self.pool.check_time()
            last, best = best, self.judge.best([best, *self.pool.leaders()])
            quiet = best.error > 3 * self.judge.floor and self.judge.leaves_noise(best.tree)
            stood = sweep > 1 and length(best.tree) >= length(last.tree) and best.error > PROGRESS * last.error
            calm = calm + 1 if stood else 0
            if quiet and calm > _patience(best):
                self.kept.append(best)
                return
            few = self.pool.sample.rows < min(NOISY_ROWS, self.judge.sample.rows)
            if few and (quiet or (sweep > 2 and best.error > NOISY)):
                self.judge.reweigh(best.tree)
                best = self.judge.best([best])
                yield from self._restart(NOISY_ROWS)
            elif sweep % SWEEPS == 0:
                yield from self._restart(self.pool.sample.rows)
            if sweep % SWEEPS == 2:
                yield from self._branch(best)
            largest = min(LARGEST, 3 + 2 * sweep, size(best.tree) + 1 if quiet else LARGEST)
            yield from self.pool.sweep(largest)
            for side in self.sides:
                yield from self._passed(side, side.pool.sweep(min(largest, 10)))

    def _restart(self, rows: int) -> Iterator[Entry]:
        leaders = self.pool.leaders()
        self.kept += leaders
        self.pool = Pool(self.judge.sample.head(rows), self.judge.floor, self.deadline, self.random)
        for entry in leaders:
            yield from self.pool.offer([entry.tree], entry.route)
        yield from self.pool.guess()

    def _branch(self, best: Entry) -> Iterator[Entry]:
        """Start pools on other views: the columns in use, whole exponents, and what a deep KAN's slopes suggest."""
        sample, self.sides = self.judge.sample, []
        used = used_columns(best.tree) or list(range(sample.width))
        if len(used) < sample.width - 1:
            yield from self._start(selection(sample, used), Pool)
        if sample.width > 1 and sample.rows >= FEWEST_FOR_NETWORK and self.seconds >= SECONDS_FOR_NETWORK:
            self.say("Looking for separability and symmetry")
            slopes = surrogate(sample, int(self.random.integers(2**31)), self.pool.check_time)
            for view in reductions(sample, *slopes):
                yield from self._start(view, Pool, MERGED)
        yield from self._start(selection(sample, used), StrictPool)

    def _start(self, view: Reduction, kind: type[Pool], note: str = "") -> Iterator[Entry]:
        pool = kind(view.sample.head(self.pool.sample.rows), self.judge.floor, self.deadline, self.random)
        self.sides.append(Side(view, pool, note))
        return self._passed(self.sides[-1], pool.guess() if kind is StrictPool else _guesses(view.sample, pool))

    def _passed(self, side: Side, entries: Iterator[Entry]) -> Iterator[Entry]:
        for entry in entries:
            yield from self.pool.offer([side.view.restored(entry.tree)], entry.route + side.note)

    def leaders(self) -> list[Entry]:
        return [*self.kept, *self.pool.leaders()]


def _patience(best: Entry) -> int:
    """Further sweeps for a formula that leaves only noise. The longer and odder it is, the likelier a neater one."""
    odd = sum(exponent % 0.5 != 0 for term in terms(best.tree) for exponent in term.exponents)
    return int(length(best.tree) // SYMBOLS_A_SWEEP) + odd


def _guesses(sample: Sample, pool: Pool) -> Iterator[Entry]:
    yield from _read(sample, pool, edges.CLOSE)
    yield from pool.offer(ratios(sample, pool.floor), RATIO)
    yield from pool.guess()
    yield from pool.leaders()
    yield from _read(sample, pool, edges.ROUGH)


def _read(sample: Sample, pool: Pool, misses: tuple[float, float]) -> Iterator[Entry]:
    # Noise can push a small y across zero. Without such rows, the networks can still work on a log scale.
    low, high = sorted((-sample.y.min(), sample.y.max()))
    if 0 < low < high / 30 and (rows := abs(sample.y) > 2 * low).mean() > 0.4:
        sample = Sample(sample.x[:, rows], sample.y[rows], sample.positive)
    for network in (edges.layer, edges.ridges):
        for tree, route in network(sample, pool, misses):
            yield from pool.offer([tree], route)
