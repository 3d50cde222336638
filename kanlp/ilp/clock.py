"""Deadlines for work that can be cut short."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from kanlp.kernels import compilation


def now() -> float:
    """Time stands still while kernels compile. That happens once, and must not eat a user's first run."""
    return time.monotonic() - compilation.seconds


class OutOfTime(Exception):
    """Raised inside a piece of work whose unfinished result is of no use."""


@dataclass(frozen=True)
class Clock:
    """Runs out `seconds` after `start`, or when any of its shares is stopped."""

    seconds: float = math.inf
    start: float = field(default_factory=now)
    stopped: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(cls, seconds: float | None, started: float | None) -> "Clock":
        """`started` is a reading of `time.monotonic`."""
        return cls(seconds or math.inf, now() - (0 if started is None else time.monotonic() - started))

    def share(self, fraction: float) -> "Clock":
        """The clock that runs out after this fraction of the time."""
        return replace(self, seconds=self.seconds * fraction)

    @contextmanager
    def stopped_by_interrupt(self) -> Iterator[None]:
        """The first Ctrl-C stops the clock, and the second the program. A caller's own handler is left alone."""

        def stop(*_: object) -> None:
            self.stopped.set()
            signal.signal(signal.SIGINT, signal.default_int_handler)

        main = threading.current_thread() is threading.main_thread()
        if ours := main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            if ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    @property
    def elapsed(self) -> float:
        return now() - self.start

    @property
    def late(self) -> bool:
        return self.elapsed > self.seconds or self.stopped.is_set()

    def check(self) -> None:
        if self.late:
            raise OutOfTime
