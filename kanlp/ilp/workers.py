"""The cores. Threads share the facts and their cached joins, and the kernels release Python's lock."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, TypeVar

from kanlp.ilp.clock import Clock, OutOfTime
from kanlp.ilp.pipeline import Spread
from kanlp.ilp.study import Study

T = TypeVar("T")
R = TypeVar("R")
#: Some work on one target. It can be pickled, and its result depends only on itself and the study.
Job = Callable[[Study, Clock, Spread], R]


class Workers(Protocol):
    def run(self, jobs: Sequence[Job[R]], clock: Clock) -> Iterable[R | None]:
        """The results in the order of the jobs, with None for those that the clock cut short."""


@contextmanager
def workers_for(study: Study, clock: Clock) -> Iterator[Workers]:
    if study.settings.scheduler:
        from kanlp.ilp.cluster import connected

        with connected(study.settings.scheduler, study, clock) as cluster:
            yield cluster
        return
    # A target's thread waits while its parts run, so the parts need threads of their own.
    with ThreadPoolExecutor(study.budget.jobs) as targets, ThreadPoolExecutor(study.budget.jobs) as parts:
        try:
            yield Threads(study, targets, parts)
        except BaseException:
            clock.stopped.set()  # The threads end at their next look at the clock.
            raise


class Threads:
    def __init__(self, study: Study, targets: ThreadPoolExecutor, parts: ThreadPoolExecutor) -> None:
        self._study, self._jobs, self._targets, self._parts = study, study.budget.jobs, targets, parts
        #: One item for each job, as a list can be changed from several threads without a lock.
        self._unfinished: list[None] = []

    def run(self, jobs: Sequence[Job[R]], clock: Clock) -> Iterable[R | None]:
        def counted(job: Job[R]) -> R | None:
            try:
                return job(self._study, clock, self._spread)
            except OutOfTime:
                return None
            finally:
                self._unfinished.pop()

        self._unfinished += [None] * len(jobs)
        return self._targets.map(counted, jobs) if self._jobs > 1 else map(counted, jobs)

    def _spread(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`map` from inside a job. It takes more cores once there are too few jobs to fill them."""
        results: list[R] = []
        for done, item in enumerate(items):
            if 0 < len(self._unfinished) < self._jobs:
                return results + list(self._parts.map(function, items[done:]))
            results.append(function(item))
        return results
