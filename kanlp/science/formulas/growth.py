"""A pool of fitted trees, which grows by trying the neighbours of the best of each size in turn."""

import heapq
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from kanlp.science.formulas import greedy
from kanlp.science.formulas.atoms import Stock
from kanlp.science.formulas.fitting import Fit, Flat, Sample, fit, is_tame, refit
from kanlp.science.formulas.moves import neighbours
from kanlp.science.formulas.rounding import simplified
from kanlp.science.formulas.trees import Tree, length, opened, shape, size, skeleton, with_halves

LARGEST = 14  # Terms and functions in a tree that still grows. Larger ones mostly approximate.
SLACK = 0.1  # The share of the squared error that a simple exponent is worth while a tree is unfinished.
PRICE = 0.04  # Of a symbol, in the logarithm of the error, among trees of one size.
BOLD = 1.5  # The same for half of the trees, since a clean tree with a part missing may be nearer the truth.
STALE = 0.5  # Added to the logarithm of the error for each tree of the same skeleton that has grown.
MOST_CHILDREN = 100  # Of one tree. The rest are left to its relatives.
CROWD = 10  # Trees at the floor that are all simplified. More is slow on a noisy curve.
BEHIND = 6  # A tree is dropped if a smaller one has an error this many times lower.
SUMS, PRODUCTS = "a sparse sum", "a product of simple factors"
GROWN = ", then grown"


class OutOfTime(Exception):
    """The search's time limit has passed."""


class Entry(NamedTuple):
    merit: float  # Lower is better.
    order: int
    error: float
    tree: Tree
    route: str


class Pool:
    def __init__(self, sample: Sample, floor: float, deadline: float, random: np.random.Generator) -> None:
        """No error counts as lower than the `floor`, which is that of the rows themselves."""
        self.sample, self.floor, self.deadline, self.random = sample, floor, deadline, random
        self.simple: list[Entry] = []  # Those whose exponents have been rounded.
        self._waiting: dict[int, list[Entry]] = defaultdict(list)
        self._lowest: dict[int, float] = {}
        self._fitted: set[tuple[int, str]] = set()  # Sizes with errors.
        self._shapes: set[object] = set()  # Of the trees that have grown.
        self._rounded: set[int] = set()  # The `order` of each entry that has been simplified.
        self._grown: Counter[object] = Counter()
        self._landed: list[int] = []  # The sizes of trees that reached the floor.
        self._order = count()

    @cached_property
    def stock(self) -> Stock:
        self.check_time()  # On a wide table, this is the longest single step.
        return Stock.of(self.sample)

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def offer(self, trees: Iterable[Tree], route: str, rival: float = math.inf) -> Iterator[Entry]:
        """Fit and keep some trees. Those that reach the floor come back at once, simplified.

        A tree's fit is cut short unless it soon beats the `rival` error.
        """
        for tree in filter(None, trees):
            # Free exponents let a rough tree find its way, and let a nearly right one lose it.
            for careful in (True, False) if rival == math.inf else (self.random.random() < 0.5,):
                self.check_time()
                found = self._fit(opened(tree) or tree, careful, rival)
                # Fits that end at one error are one formula, however they write it.
                mark = size(found.flat.tree), f"{found.error:.4g}"
                if not math.isfinite(found.error) or mark in self._fitted:
                    continue
                self._fitted.add(mark)
                entry = self._entry(found.tree, found.error, route)
                heapq.heappush(self._waiting[mark[0]], entry)
                self._lowest[mark[0]] = min(found.error, self._lowest.get(mark[0], math.inf))
                # On a high floor many trees land. After the first few, only a smaller one is worth the work.
                crowded = len(self._landed) > CROWD and mark[0] >= min(self._landed) and found.error > 1e-12
                if found.error <= max(self.floor, 1e-9) and not crowded:
                    self._landed.append(mark[0])
                    yield self._simplify(entry)

    def _fit(self, tree: Tree, careful: bool, rival: float) -> Fit:
        found = fit(tree, self.sample, "odd" if careful else "all", steps=7)
        if careful and found.error < 3 * rival:
            found = refit(found.flat, found.numbers, found.free, self.sample, steps=15)
            found = refit(found.flat, found.numbers, found.flat.free(self.sample, "all"), self.sample, steps=7)
        if found.error < rival:
            found = refit(found.flat, found.numbers, found.free, self.sample, steps=20)
        if found.error < 0.3 * self._lowest.get(size(tree), math.inf):
            found = refit(found.flat, found.numbers, found.free, self.sample, steps=80)
        return found

    def guess(self) -> Iterator[Entry]:
        yield from self.offer(greedy.products(self.sample, self.stock), PRODUCTS)
        for guesses in (greedy.singles, greedy.sums, greedy.doubles):
            yield from self.offer(guesses(self.sample, self.stock), SUMS)

    def sweep(self, largest: int = LARGEST) -> Iterator[Entry]:
        """Grow the best waiting tree of each size. Gives each one simplified, and any that reaches the floor."""
        levels = range(1, largest + 1)
        small = levels[: largest // 2]  # These are cheap, and likelier.
        for level in (*levels, *small, *small):
            if entry := self._next(level):
                yield entry
                yield from self._grow(entry)

    def _next(self, level: int) -> Entry | None:
        ahead = min((error for other, error in self._lowest.items() if other < level), default=math.inf)
        waiting = self._waiting[level]
        while waiting:
            self.check_time()
            entry = heapq.heappop(waiting)
            if entry.error > ahead * (BEHIND if level < 9 else 1) or not is_tame(entry.tree, self.sample):
                continue
            form = skeleton(entry.tree)
            if (merit := self._merit(entry.tree, entry.error)) > entry.merit:
                heapq.heappush(waiting, entry._replace(merit=merit))
                continue
            self._grown[form] += 1
            entry = self._simplify(entry, self.random.choice([SLACK, BOLD]))
            if (mark := shape(entry.tree, 1)) not in self._shapes and math.isfinite(entry.error):
                self._shapes.add(mark)
                return entry
        return None

    def _grow(self, entry: Entry) -> Iterator[Entry]:
        trees = list(neighbours(fit(entry.tree, self.sample, steps=0), self.sample, self.stock, self.random))
        some = (trees[k] for k in sorted(self.random.permutation(len(trees))[:MOST_CHILDREN]))
        return self.offer(some, entry.route if GROWN in entry.route else entry.route + GROWN, entry.error)

    def leaders(self) -> list[Entry]:
        """The trees that no shorter one matches, from the shortest, with the best waiting ones among them."""
        for waiting in self._waiting.values():
            if waiting and waiting[0].order not in self._rounded and time.monotonic() < self.deadline:
                self._simplify(waiting[0])
        front: list[Entry] = []
        for entry in sorted(self.simple, key=lambda entry: (length(entry.tree), entry.error)):
            if entry.error < (front[-1].error if front else math.inf):
                front.append(entry)
        return front

    def _simplify(self, entry: Entry, slack: float = SLACK) -> Entry:
        found = self._simplified(entry.tree, slack)
        self._rounded.add(entry.order)
        self.simple.append(self._entry(opened(found.tree) or found.tree, found.error, entry.route))
        return self.simple[-1]

    def _simplified(self, tree: Tree, slack: float) -> Fit:
        return simplified(tree, self.sample, slack, self.floor)

    def _entry(self, tree: Tree, error: float, route: str) -> Entry:
        return Entry(self._merit(tree, error), next(self._order), error, tree, route)

    def _merit(self, tree: Tree, error: float) -> float:
        return math.log(max(error, self.floor)) + PRICE * length(tree) + STALE * self._grown[skeleton(tree)]


class StrictPool(Pool):
    """Its exponents stay multiples of a half. Free ones can mimic a sine so well that the sine is never tried."""

    def _fit(self, tree: Tree, careful: bool, rival: float) -> Fit:
        found = fit(
            with_halves(tree) if np.isfinite(Flat.of(tree).numbers).all() else tree, self.sample, "none", steps=7
        )
        return refit(found.flat, found.numbers, found.free, self.sample) if found.error < rival else found

    def _simplified(self, tree: Tree, slack: float) -> Fit:
        return simplified(tree, self.sample, slack, self.floor, "none")
