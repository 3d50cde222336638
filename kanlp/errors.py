"""The one exception for a user's mistake, and the words that go into it."""

import difflib
from collections.abc import Iterable


class KanlpError(ValueError):
    """A fault in the user's input. The message names the place and the cause."""


def place(source: str, line: int | None) -> str:
    """Where a fault is, as the start of a message."""
    return source if line is None else f"{source}, line {line}"


def near_match(name: str, known: Iterable[str]) -> str:
    """A sentence to end a message with, if `name` looks like a slip for a known one."""
    folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=0.7)
    return f" Did you mean {folded[close[0]]!r}?" if close else ""
