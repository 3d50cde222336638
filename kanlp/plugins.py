"""Entry points. Built-in parts register as an outside package would, and load only when used."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal


@cache
def registered(group: Literal["commands", "models", "readers", "taggers", "vectors"]) -> dict[str, EntryPoint]:
    """The plugins of one group by name, not yet imported."""
    return {entry.name: entry for entry in entry_points(group=f"kanlp.{group}")}
