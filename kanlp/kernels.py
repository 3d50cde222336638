"""How hot loops are compiled, and the array types that they take."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and let other threads run meanwhile.

    Numba notices a change only in a kernel's own file, so a kernel calls no kernel of another file.
    After changing a constant that a kernel imports, delete the `__pycache__` beside the kernel.
    """
    return cast(F, numba.njit(**_OPTIONS)(function))


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so can do without reference counts in its loops."""
    return cast(F, numba.njit(**_OPTIONS, _nrt=False)(function))  # type: ignore[call-overload]


def inlined(function: F) -> F:
    """A part of a kernel that is too small to pay for a call."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


class _Compilation(event.Listener):
    """Times Numba's compiler, which runs one job at a time, with jobs nested inside it."""

    def __init__(self) -> None:
        self.depth = 0
        self._announce: Callable[[], None] | None = None
        self._started = self._finished = 0.0

    def on_start(self, event: event.Event) -> None:
        if not self.depth:
            self._started = time.monotonic()
        self.depth += 1
        if announce := self._announce:
            self._announce = None
            announce()

    def on_end(self, event: event.Event) -> None:
        self._finished = self.seconds if self.depth == 1 else self._finished
        self.depth -= 1

    @contextmanager
    def announced(self, announce: Callable[[], None]) -> Iterator[None]:
        """Call a function once, if compiling starts."""
        self._announce = announce
        try:
            yield
        finally:
            self._announce = None

    @property
    def seconds(self) -> float:
        return self._finished + (time.monotonic() - self._started if self.depth else 0)


compilation = _Compilation()
event.register("numba:compile", compilation)
