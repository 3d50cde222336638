"""The cores. Threads share the facts and their cached joins, and the kernels release Python's lock."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from kanlp.cores import cores
from kanlp.ilp.clock import Clock

T = TypeVar("T")
R = TypeVar("R")


class Workers:
    """Results come in the order of their inputs, so they do not depend on the number of jobs."""

    def __init__(self, jobs: int | None, clock: Clock) -> None:
        self.jobs = jobs or cores()
        self._clock = clock
        # A target's thread waits while its parts run, so the parts need threads of their own.
        self._targets, self._parts = ThreadPoolExecutor(self.jobs), ThreadPoolExecutor(self.jobs)
        self._unfinished: list[None] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:  # After Ctrl-C, the threads end at their next look at the clock.
            self._clock.stopped.set()
        self._targets.shutdown(cancel_futures=True)
        self._parts.shutdown(cancel_futures=True)

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> Iterable[R]:
        def counted(item: T) -> R:
            try:
                return function(item)
            finally:
                self._unfinished.pop()

        self._unfinished += [None] * len(items)
        return self._targets.map(counted, items) if self.jobs > 1 else map(counted, items)

    def spread(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`map` from inside one of its items. It takes more cores once there are too few items to fill them."""
        results: list[R] = []
        for done, item in enumerate(items):
            if 0 < len(self._unfinished) < self.jobs:
                return results + list(self._parts.map(function, items[done:]))
            results.append(function(item))
        return results
