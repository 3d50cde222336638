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
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile on first use, cache on disk, and let other threads run meanwhile.

    Numba notices a change only in a kernel's own file, so a kernel calls no kernel of another file.
    After changing a constant that a kernel imports, delete the `__pycache__` beside the kernel.
    """
    return _cached(function)


def lean_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so can do without reference counts in its loops."""
    return _cached(function, _nrt=False)


def inlined(function: F) -> F:
    """A part of a kernel that is too small to pay for a call."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def _cached(function: F, **options: Any) -> F:
    """The cache is in NUMBA_CACHE_DIR, beside the source or in the user's cache folder: the first that is writable."""
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # None is.
        compilation.kept = False
        return cast(F, numba.njit(**_OPTIONS, **options)(function))


class _Compilation(event.Listener):
    """Times Numba's compiler, which runs one job at a time, with jobs nested inside it."""

    def __init__(self) -> None:
        self.depth = 0
        #: Whether what is compiled can be kept for the next run.
        self.kept = True
        self._announce: Callable[[str], None] | None = None
        self._started = self._finished = 0.0

    def on_start(self, event: event.Event) -> None:
        if not self.depth:
            self._started = time.monotonic()
        self.depth += 1
        if self.depth == 1 and self._announce:
            self._announce(event.data["dispatcher"].py_func.__module__)

    def on_end(self, event: event.Event) -> None:
        self._finished = self.seconds if self.depth == 1 else self._finished
        self.depth -= 1

    @contextmanager
    def announced(self, announce: Callable[[str], None]) -> Iterator[None]:
        """Call a function with the name of a kernel's module, whenever one starts to compile."""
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
