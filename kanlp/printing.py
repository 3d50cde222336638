"""Counts and results that read well in a sentence, at a Python prompt and in a notebook."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
SHOWN = 30


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Lines(list[T]):
    """A list that shows its first items as a command would print them."""

    def __init__(self, items: Iterable[T] = (), heading: str = "") -> None:
        super().__init__(items)
        self.heading = heading

    def __repr__(self) -> str:
        more = [f"... and {len(self) - SHOWN:,} more"] * (len(self) > SHOWN)
        return "\n".join(filter(None, [self.heading, *map(str, self[:SHOWN]), *more])) if self else "[]"
