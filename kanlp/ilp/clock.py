"""Deadlines for work that can be cut short."""

import math
import threading
import time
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

    @property
    def elapsed(self) -> float:
        return now() - self.start

    @property
    def late(self) -> bool:
        return self.elapsed > self.seconds or self.stopped.is_set()

    def check(self) -> None:
        if self.late:
            raise OutOfTime
