"""The names that a program gives to the user's predicates, and to its own."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kanlp.errors import KanlpError, near_match
from kanlp.logic.clauses import Atom, Predicate
from kanlp.logic.labels import Labels
from kanlp.logic.names import is_reserved
from kanlp.printing import counted

# ProbLog splits a predicate with a negative head in two, and names the halves with these endings.
HALVES = ("_p", "_n")


@dataclass(frozen=True)
class Entry:
    """One of the user's predicates in a program: `name` answers goals, and `stored` holds its facts."""

    arity: int
    name: str
    stored: str


@dataclass(frozen=True)
class Vocabulary:
    """The entries, by the names that the user's data spells."""

    entries: dict[str, Entry]
    #: For entities and predicates alike.
    labels: Labels = field(default_factory=Labels)
    #: English for the predicates whose meaning is known, with `{0}` and `{1}` for their arguments.
    phrases: Mapping[str, str] = field(default_factory=dict)
    #: The words that the user has been told are variables, so that a batch says it once.
    noted: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def of(cls, arities: Mapping[str, int], weighted: bool, apart: Container[str] | None = None) -> "Vocabulary":
        """A predicate keeps its name unless ProbLog needs it. A weighted program stores facts apart.

        `apart` limits that to some predicates.
        """
        taken = {name + ending for name in arities for ending in HALVES}
        clashing = {name for name, arity in arities.items() if name in taken or is_reserved(name, arity)}
        taken.update(arities)
        names = {name: unused_name(f"{slug(name)}_", taken) if name in clashing else name for name in sorted(arities)}
        stored = {
            user: unused_name(f"known_{slug(user)}", taken)
            for user in names
            if weighted and (apart is None or user in apart)
        }
        return cls({user: Entry(arities[user], name, stored.get(user, name)) for user, name in names.items()})

    @cached_property
    def _user_names(self) -> dict[Predicate, str]:
        return {(name, e.arity): user for user, e in self.entries.items() for name in (e.name, e.stored)}

    def user_name(self, predicate: Predicate) -> str:
        """What the user calls one of the program's predicates."""
        return self._user_names.get(predicate, predicate[0])

    @cached_property
    def stored(self) -> dict[Predicate, str]:
        """The name under which each predicate's facts are stored."""
        return {(entry.name, entry.arity): entry.stored for entry in self.entries.values()}

    def as_fact(self, atom: Atom) -> Atom:
        """The atom under the name that holds its predicate's facts."""
        return Atom(self.stored.get(atom.predicate, atom.name), atom.args)

    def program_names(self) -> set[str]:
        """All names that are taken by these entries."""
        return {name + half for e in self.entries.values() for name in (e.name, e.stored) for half in ("", *HALVES)}

    def entry(self, name: str, arity: int | None = None) -> Entry:
        """The entry for a name that a user typed."""
        entry = self.entries.get(name) or self.entries.get(self.labels.id_of(name, self.entries) or "")
        if entry is None:
            raise KanlpError(f"unknown predicate {name!r}.{near_match(name, map(self.labels, self.entries))}")
        if arity not in (None, entry.arity):
            raise KanlpError(f"{name!r} takes {arguments(entry.arity)}, not {arity}.")
        return entry


def arguments(arity: int) -> str:
    return counted(arity, "argument")


def slug(name: str) -> str:
    """A name that needs no quotes and recalls this one."""
    plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    return plain[0].lower() + plain[1:] if plain[:1].isalpha() else f"p{plain}"


def unused_name(name: str, taken: set[str]) -> str:
    """The name, made longer while it or a half of it is taken or ProbLog's own. It is then taken."""
    while not taken.isdisjoint(family := {name, *(name + half for half in HALVES)}) or is_reserved(name, 2):
        name += "_"
    taken.update(family)
    return name
