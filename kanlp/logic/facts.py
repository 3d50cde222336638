"""Facts from files and from memory, gathered by predicate."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from kanlp.errors import KanlpError, place
from kanlp.files.reading import Reading
from kanlp.files.text import ending
from kanlp.logic.clauses import Atom
from kanlp.logic.readers import Fact, read_by_content
from kanlp.logic.vocabulary import arguments
from kanlp.plugins import registered

Triple = tuple[str | int, str | int, str | int]
Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Triple | Atom]


@dataclass(frozen=True)
class Facts:
    """Each predicate's argument tuples, in the order read. A fact that was given twice is here twice."""

    relations: dict[str, list[tuple[str, ...]]]
    # Where each predicate's first fact stands, for later messages.
    places: dict[str, str]

    def __len__(self) -> int:
        return sum(map(len, self.relations.values()))

    @property
    def arities(self) -> dict[str, int]:
        return {name: len(rows[0]) for name, rows in self.relations.items() if rows}


def read_facts(sources: Source, reading: Reading | None = None) -> Facts:
    """The facts of one file, or of any mix of files, (subject, relation, object) tuples and atoms."""
    relations: dict[str, list[tuple[str, ...]]] = {}
    places: dict[str, str] = {}
    for source, facts in _opened(sources, reading or Reading()):
        name = None
        for name, args, line in facts:
            rows = relations.get(name)
            if rows is None:
                relations[name], places[name] = [args], place(source, line)
            elif len(args) == len(rows[0]):
                rows.append(args)
            else:
                raise KanlpError(
                    f"{place(source, line)}: {name!r} has arity {len(args)} here, but {len(rows[0])} at "
                    f"{places[name]}. Give each arity a name of its own."
                )
        if name is None:
            raise KanlpError(f"{source}: the file has no facts.")
    return Facts(relations, places)


def _opened(sources: Source, reading: Reading) -> Iterator[tuple[str, Iterable[Fact]]]:
    """Each source's name in messages, and its facts."""
    items: Iterable[object] = [sources]
    if isinstance(sources, Iterable) and not isinstance(sources, str | bytes | Atom):
        items = sources
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            path = Path(item)
            plugin = registered("readers").get(ending(path))
            yield str(path), (plugin.load() if plugin else read_by_content)(path, reading)
        else:
            source = f"item {number} of the facts"
            yield source, [_in_memory(item, source)]


def _in_memory(item: object, source: str) -> Fact:
    if isinstance(item, Atom):
        return Fact(_name(item.name, source), tuple([_name(arg, source) for arg in item.args]), None)
    if isinstance(item, tuple | list) and len(item) == 3:
        subject, relation, target = (_name(part, source) for part in item)
        return Fact(relation, (subject, target), None)
    raise KanlpError(f"{source}: expected a path, a (subject, relation, object) tuple or an Atom, not {item!r}.")


def _name(value: object, source: str) -> str:
    # A float has no one spelling, and NaN is how a missing cell arrives.
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise KanlpError(f"{source}: a name is text or an integer, not {value!r}.")
    if value == "":
        raise KanlpError(f"{source}: a name is empty.")
    return str(value)


def check_arities(facts: Facts, arities: Mapping[str, int]) -> None:
    """Refuse facts that use a known predicate with another number of arguments."""
    for name, arity in facts.arities.items():
        if arities.get(name, arity) != arity:
            raise KanlpError(f"{facts.places[name]}: {name!r} takes {arguments(arities[name])}, not {arity}.")
