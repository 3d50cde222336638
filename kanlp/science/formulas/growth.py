"""A pool of fitted trees, which grows by trying the neighbours of the best of each size in turn."""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from kanlp.science.formulas import greedy
from kanlp.science.formulas.atoms import Stock
from kanlp.science.formulas.fitting import Sample, fit
from kanlp.science.formulas.moves import neighbours
from kanlp.science.formulas.rounding import simplified
from kanlp.science.formulas.trees import Tree, length, opened, shape, size

LARGEST = 14  # Terms and functions in a tree that still grows. Larger ones mostly approximate.
SLACK = 0.1  # The share of the squared error that a simple exponent is worth while a tree is unfinished.
PRICE = 0.04  # Of a symbol, in the logarithm of the error, among trees of one size.
BEHIND = 4  # A tree waits if a smaller one has an error this many times lower.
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
        self._seen: set[object] = set()
        self._order = count()

    @cached_property
    def stock(self) -> Stock:
        return Stock.of(self.sample)

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def offer(self, trees: Iterable[Tree], route: str) -> Iterator[Entry]:
        """Fit and keep some trees. Those that reach the floor come back at once, simplified."""
        for tree in trees:
            self.check_time()
            found = fit(opened(tree) or tree, self.sample, steps=20)
            if found.error < 0.3 * self._lowest.get(size(tree), math.inf):
                found = fit(found.tree, self.sample, steps=80)
            # Fits that end at one error are one formula, however they write it.
            mark = size(found.flat.tree), f"{found.error:.4g}"
            if not math.isfinite(found.error) or mark in self._seen:
                continue
            self._seen.add(mark)
            entry = self._entry(found.tree, found.error, route)
            heapq.heappush(self._waiting[mark[0]], entry)
            self._lowest[mark[0]] = min(found.error, self._lowest.get(mark[0], math.inf))
            if found.error <= max(self.floor, 1e-9):
                yield self._simplify(entry)

    def guess(self) -> Iterator[Entry]:
        yield from self.offer(greedy.products(self.sample, self.stock), PRODUCTS)
        yield from self.offer(greedy.sums(self.sample, self.stock), SUMS)

    def sweep(self, largest: int = LARGEST) -> Iterator[Entry]:
        """Grow the best waiting tree of each size. Gives each one simplified, and any that reaches the floor."""
        for level in range(1, largest + 1):
            ahead = min((error for other, error in self._lowest.items() if other < level), default=math.inf)
            waiting = self._waiting[level]
            while waiting and waiting[0].error < ahead * (BEHIND if level < 9 else 1):
                self.check_time()
                entry = self._simplify(heapq.heappop(waiting))
                if (mark := shape(entry.tree)) in self._seen or not math.isfinite(entry.error):
                    continue
                self._seen.add(mark)
                yield entry
                yield from self.grow(entry)
                break

    def grow(self, entry: Entry) -> Iterator[Entry]:
        trees = neighbours(fit(entry.tree, self.sample, steps=0), self.sample, self.stock, self.random)
        return self.offer(trees, entry.route.removesuffix(GROWN) + GROWN)

    def leaders(self) -> list[Entry]:
        """The trees that no shorter one matches, from the shortest, with the best waiting ones among them."""
        for waiting in self._waiting.values():
            if waiting and waiting[0].order not in self._seen and time.monotonic() < self.deadline:
                self._simplify(waiting[0])
        front: list[Entry] = []
        for entry in sorted(self.simple, key=lambda entry: (length(entry.tree), entry.error)):
            if entry.error < (front[-1].error if front else math.inf):
                front.append(entry)
        return front

    def _simplify(self, entry: Entry) -> Entry:
        found = simplified(entry.tree, self.sample, SLACK, self.floor)
        self._seen.add(entry.order)
        self.simple.append(self._entry(opened(found.tree) or found.tree, found.error, entry.route))
        return self.simple[-1]

    def _entry(self, tree: Tree, error: float, route: str) -> Entry:
        return Entry(math.log(max(error, self.floor)) + PRICE * length(tree), next(self._order), error, tree, route)
