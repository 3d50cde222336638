"""Telling the user what a reader passed over or decided. Python prints these on standard error unless told not to."""

from collections.abc import Sequence


def note(message: str) -> None:
    import logging

    logging.getLogger("kanlp").warning("%s", message)


def shown(cells: Sequence[str]) -> str:
    """A row, short enough for a message."""
    text = ", ".join(cells).rstrip(", ")
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str]) -> str:
    """The first few names."""
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return ", ".join(map(repr, names[:8])) + more
