"""What every reader of facts yields."""

from typing import NamedTuple


class Fact(NamedTuple):
    name: str
    args: tuple[str, ...]
    line: int | None
