"""Runs a kernel on torch's own threads.

Those spin for a while after each of torch's operations, so threads of ours would find the cores taken:
a pool of Python threads made a layer no faster on two cores than on one.
"""

import ctypes
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

SHARE = 8_000  # Input values that make a thread worth waking.
_Body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# Looked up through torch's library, this is the OpenMP runtime that torch uses. Not every build has the symbol.
_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)


@contextmanager
def limited_threads(jobs: int | None) -> Iterator[None]:
    """Let torch use so many threads for a while."""
    before = torch.get_num_threads()
    torch.set_num_threads(jobs or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def spread(kernel: Callable[..., None], arguments: tuple[object, ...], items: int, values: int) -> None:
    """Call `kernel(*arguments, begin, end)` on parts of a range. It must release Python's lock."""
    parts = 1 if values < 2 * SHARE else min(values // SHARE, items, torch.get_num_threads())
    if parts <= 1:
        kernel(*arguments, 0, items)
        return
    waiting = iter([(items * part // parts, items * (part + 1) // parts) for part in range(parts)])
    outcomes: list[BaseException | None] = []

    def work(_: object) -> None:
        try:
            for begin, end in waiting:
                kernel(*arguments, begin, end)
                outcomes.append(None)
        except BaseException as error:  # It cannot pass through OpenMP.
            outcomes.append(error)

    if _parallel:
        _parallel(_Body(work), None, torch.get_num_threads(), 0)
    else:
        with ThreadPoolExecutor(parts) as pool:
            pool.map(work, range(parts))
    if outcomes != [None] * parts:
        raise next(filter(None, outcomes), KeyboardInterrupt())
