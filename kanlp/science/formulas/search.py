"""The search for a formula: its steps from cheap to dear, and when it stops."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count

import numpy as np
import sympy
from numpy.typing import ArrayLike

from kanlp.kan.splines import Vector
from kanlp.science.formulas import edges
from kanlp.science.formulas.candidates import Formula
from kanlp.science.formulas.constants import written
from kanlp.science.formulas.growth import GROWN, LARGEST, Entry, OutOfTime, Pool
from kanlp.science.formulas.judging import Judge
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.ratios import ratios
from kanlp.science.formulas.reduction import Reduction, reductions, surrogate
from kanlp.science.formulas.trees import size

FIRST_ROWS, NOISY_ROWS = 160, 640  # That trees grow on. Exact data needs few, and noise needs more.
SWEEPS = 8  # Of one pool, before a new one starts from its leaders.
CALM = 3  # Sweeps without a better formula, after which one that leaves only noise ends the search.
RESERVE = 0.1  # The share of the time that is kept for tidying the formulas on offer.
MOST_LEADERS = 8  # That are tidied.
FEWEST_FOR_NETWORK, SECONDS_FOR_NETWORK = 100, 4  # With less, a deep KAN is not worth the import of torch.
RATIO, REDUCED = "a ratio of polynomials", ", on columns merged by a KAN's slopes"


def find_formulas(
    x: ArrayLike,
    y: ArrayLike,
    *,
    seconds: float = 25,
    seed: int = 0,
    report: Callable[[str, float], None] | None = None,
) -> list[Formula]:
    """Formulas for y in the columns of x [rows, n], from simple to accurate, or the one exact formula."""
    start, random = time.monotonic(), np.random.default_rng(seed)
    order = random.permutation(len(target := np.asarray(y, dtype=np.float64)))
    columns, target = np.asarray(x, dtype=np.float64)[order].T, target[order]
    kept = _distinct(columns)
    if not kept or not np.ptp(target):
        mean = float(target.mean() if np.ptp(target) else target[0])
        return [Formula(written(mean), float(np.std(target - mean)), not np.ptp(target), True, "the mean")]

    def say(text: str) -> None:
        if report:
            report(text, min((time.monotonic() - start) / seconds, 1.0))

    with np.errstate(all="ignore"):
        judge = Judge(columns[kept], target, [sympy.Symbol(f"x{i}") for i in kept])
        search = _Search(judge, start + seconds * (1 - RESERVE), random, say)
        with suppress(OutOfTime):
            for entry in search.entries():
                if exact := judge.exact(entry):
                    return [exact]
        say("Tidying the formulas")
        return judge.ladder(search.finalists())


def _distinct(columns: Vector) -> list[int]:
    """The columns that vary, and repeat no earlier one."""
    kept: list[int] = []
    for i, values in enumerate(columns):
        if np.ptp(values) and not any(values[0] == columns[j, 0] and (values == columns[j]).all() for j in kept):
            kept.append(i)
    return kept


def _guesses(sample: Sample, pool: Pool) -> Iterator[Entry]:
    for network in (edges.layer, edges.ridges):
        for tree, route in network(sample, pool):
            yield from pool.offer([tree], route)
    yield from pool.guess()
    yield from pool.offer(ratios(sample, pool.floor), RATIO)
    yield from pool.leaders()


class _Search:
    def __init__(self, judge: Judge, deadline: float, random: np.random.Generator, say: Callable[[str], None]) -> None:
        self.judge, self.say = judge, say
        self.pool = Pool(judge.sample.head(FIRST_ROWS), judge.floor, np.inf, random)
        self.deadline, self.seconds = deadline, deadline - time.monotonic()
        self.smaller: list[tuple[Reduction, Pool]] = []
        self.earlier: list[Entry] = []

    def entries(self) -> Iterator[Entry]:
        """Simplified trees, any of which may be exact."""
        self.say("Reading a KAN's edges")
        sample = self.judge.sample
        for tree, route in edges.straight(sample):
            yield from self.pool.offer([tree], route)
        yield from self.pool.leaders()
        self.pool.deadline = self.deadline  # Whatever the limit, there is now something to offer.
        yield from _guesses(sample, self.pool)
        self.say("Growing formulas")
        yield from self._grow()

    def _reduce(self) -> Iterator[Entry]:
        """Start a pool on each smaller problem that a deep KAN's slopes suggest."""
        sample, pool = self.judge.sample, self.pool
        if sample.width < 2 or sample.rows < FEWEST_FOR_NETWORK or self.seconds < SECONDS_FOR_NETWORK:
            return
        self.say("Looking for separability and symmetry")
        self.smaller = []
        for found in reductions(sample, *surrogate(sample, int(pool.random.integers(2**31)), pool.check_time)):
            small = Pool(found.sample.head(pool.sample.rows), pool.floor, pool.deadline, pool.random)
            self.smaller.append((found, small))
            yield from self._restore(found, _guesses(found.sample, small))
            yield from self._restore(found, small.sweep(6))

    def _restore(self, reduction: Reduction, entries: Iterator[Entry]) -> Iterator[Entry]:
        for entry in entries:
            route = entry.route.removesuffix(GROWN).removesuffix(REDUCED) + REDUCED
            yield from self.pool.offer([reduction.restored(entry.tree)], route)

    def _grow(self) -> Iterator[Entry]:
        best, calm, largest = None, 0, LARGEST
        for sweep in count(1):
            yield from self.pool.sweep(min(largest, 3 + 2 * sweep))
            for reduction, small in self.smaller:
                yield from self._restore(reduction, small.sweep(min(largest, 10)))
            self.pool.check_time()
            last, best = best, self.judge.best(self.pool.leaders() + ([best] if best else []))
            calm = calm + 1 if last and best.error > 0.997 * last.error else 0
            noise = best.error > 3 * self.judge.floor and self.judge.leaves_noise(best.tree)
            few = self.pool.sample.rows < min(NOISY_ROWS, self.judge.sample.rows)
            if noise and not few and calm >= CALM:
                self.earlier.append(best)
                return
            largest = size(best.tree) + 2 if noise else LARGEST
            if noise and few:
                self.judge.reweigh(best.tree)
                yield from self._restart(NOISY_ROWS)
                best = None
            elif sweep % SWEEPS == 0:
                yield from self._restart(self.pool.sample.rows)
            if sweep % SWEEPS == 1 and not (noise and best and size(best.tree) < 2):
                yield from self._reduce()

    def _restart(self, rows: int) -> Iterator[Entry]:
        old = self.pool
        self.earlier = old.leaders()
        self.pool = Pool(self.judge.sample.head(rows), old.floor, old.deadline, old.random)
        for entry in self.earlier:
            yield from self.pool.offer([entry.tree], entry.route)
        yield from self.pool.guess()

    def finalists(self) -> list[Entry]:
        leaders = [*self.earlier, *self.pool.leaders()]
        if leaders:
            self.judge.reweigh(self.judge.best(leaders).tree)
        return self.judge.front(leaders, MOST_LEADERS)
