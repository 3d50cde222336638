"""Telling the user what a reader passed over or decided. Python prints these on standard error unless told not to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from kanlp.files.terminal import visible_lines

_QUIET = ContextVar("quiet", default=False)


def note(message: str) -> None:
    import logging

    if not _QUIET.get():
        logging.getLogger("kanlp").warning("%s", visible_lines(message))


@contextmanager
def quiet() -> Iterator[None]:
    """No notes, for a first look at a file that will be read again."""
    token = _QUIET.set(True)
    try:
        yield
    finally:
        _QUIET.reset(token)


def shown(cells: Sequence[str]) -> str:
    """A row, short enough for a message."""
    text = ", ".join(cells).rstrip(", ")
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    """The first few names."""
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return ", ".join(map(repr, names[:8])) + more
