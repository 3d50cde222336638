"""The text of a learned program, with what the learner knew about each of its clauses."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Record(NamedTuple):
    """Of the `fits` atoms that meet a body, `support` bear the clause out: for an exception, the non-facts."""

    fits: int
    support: int
    example: tuple[str, ...] | None
    #: Whether the counts were scaled up from a sample.
    estimated: bool = False
    #: An atom that the body fits, and that speaks against the clause.
    counterexample: tuple[str, ...] | None = None

    def facts(self, exception: bool) -> int:
        """How many of the atoms that it fits are facts."""
        return self.fits - self.support if exception else self.support


class Note(NamedTuple):
    origin: str
    record: Record | None


@dataclass
class Listing:
    text: str = ""
    #: The lines that each predicate's clauses and helpers take, as a slice, by the user's name for it.
    #: While the text is unedited, a query parses only these and `shared`.
    sections: dict[str, tuple[int, int]] = field(default_factory=dict)
    shared: tuple[int, int] = (0, 0)
    #: The note on the clause that starts on each line.
    notes: dict[int, Note] = field(default_factory=dict)
    #: The names that the learner made up.
    helpers: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    #: The user's names for the predicates that background clauses define.
    background: list[str] = field(default_factory=list)
