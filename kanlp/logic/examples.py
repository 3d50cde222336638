"""Positive and negative examples, from Prolog, from labelled tables and from memory."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError, place
from kanlp.files.cells import Table, cell_text
from kanlp.files.frames import frame_table, is_frame
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.tables import read_tables
from kanlp.files.text import ending, stem
from kanlp.logic.clauses import Atom
from kanlp.logic.facts import Use, add_facts
from kanlp.logic.labelled import Wanted, label_of, table_examples
from kanlp.logic.objects import object_facts
from kanlp.logic.prolog_reader import Prolog, parse_prolog
from kanlp.logic.readers import Tables, read_prolog
from kanlp.logic.records import Fact
from kanlp.logic.sources import InMemory, Source, opened

Relations = dict[str, list[tuple[str, ...]]]
#: Some facts, and whether they hold.
_Batch = tuple[Iterable[Fact], bool]
_NEGATIVE_NAMES = ("neg", "negative", "negatives")


@dataclass(frozen=True)
class Examples:
    """Each predicate's distinct argument tuples, in the order read. A predicate with none has no key."""

    positive: Relations
    negative: Relations
    #: Where an early example of each predicate stands, for later messages.
    places: dict[str, str]
    #: The atoms that were given both ways. They stay on both sides.
    contradictions: list[Atom]

    def __len__(self) -> int:
        return sum(map(len, chain(self.positive.values(), self.negative.values())))

    @property
    def arities(self) -> dict[str, int]:
        return {name: len(rows[0]) for name, rows in chain(self.positive.items(), self.negative.items())}


def read_examples(
    sources: Source,
    reading: Reading | None = None,
    targets: Sequence[str] = (),
    arities: Mapping[str, int] | None = None,
) -> Examples:
    """The examples of any mix of sources. Whatever `read_facts` takes gives positives.

    `targets` and the known `arities` tell what a table's rows are about. They leave no example out.
    """
    reading, wanted = reading or Reading(), Wanted(list(targets), arities or {})
    sides: dict[bool, Relations] = {True: {}, False: {}}
    uses: dict[str, Use] = {}
    for source, content in _with_aleph_negatives(opened(sources, reading, "examples"), reading):
        added = [add_facts(sides[holds], uses, source, facts) for facts, holds in _batches(source, content, wanted)]
        if not any(added) and ending(Path(source)) != "n":
            raise KanlpError(f"{source}: {'it' if isinstance(content, InMemory) else 'the file'} has no examples.")
    positive, negative = ({name: dict.fromkeys(rows) for name, rows in sides[x].items()} for x in (True, False))
    return Examples(
        {name: list(rows) for name, rows in positive.items()},
        {name: list(rows) for name, rows in negative.items()},
        {name: where for name, (_, where) in uses.items()},
        [Atom(name, row) for name, rows in positive.items() for row in rows if row in negative.get(name, ())],
    )


def _with_aleph_negatives(
    contents: Iterable[tuple[str, Iterable[Fact]]], reading: Reading
) -> Iterator[tuple[str, Iterable[Fact]]]:
    """Aleph keeps the negatives for `name.f` in `name.n`."""
    seen = []
    for source, content in contents:
        if not isinstance(content, InMemory):
            seen.append(Path(source))
        yield source, content
    for path in seen:
        if ending(path) == "f":
            partner = path.with_name(f"{stem(path)}.n{path.name[len(stem(path)) + 2 :]}")
            if partner.is_file() and partner.resolve() not in map(Path.resolve, seen):
                note(f"{path}: read the negative examples from {partner.name}.")
                yield str(partner), read_prolog(partner, reading)


def _batches(source: str, content: Iterable[Fact], wanted: Wanted) -> Iterable[_Batch]:
    if isinstance(content, InMemory):
        return _objects(content.item, source, content.reading, wanted)
    if isinstance(content, Tables):
        return [batch for table in content.tables for batch in _table(table, content.reading, wanted)]
    path = Path(source)
    bare = ending(path) != "n" and stem(path).casefold() not in _NEGATIVE_NAMES
    if not isinstance(content, Prolog):
        return [(content, bare)]
    for rule in content.rules:
        raise rule.fault("this is a rule, and only examples are read here. Move it to the background.")
    for fact, _ in content.uncertain:
        raise KanlpError(f"{place(source, fact.line)}: an example has no probability. Write pos(...) or neg(...).")
    return [(content.facts, bare), (content.negatives, False)]


def _table(table: Table, reading: Reading, wanted: Wanted) -> list[_Batch]:
    bare = ending(Path(table.source)) != "n" and table.name.casefold() not in _NEGATIVE_NAMES
    sides: dict[bool, list[Fact]] = {True: [], False: []}
    for fact, label in table_examples(table, reading, wanted):
        sides[bare if label is None else label].append(fact)
    return [(facts, holds) for holds, facts in sides.items()]


def _objects(item: Any, source: str, reading: Reading, wanted: Wanted) -> Iterator[_Batch]:
    if is_frame(item):
        yield from _table(frame_table(item, source, "", reading.decimal), reading, wanted)
    elif isinstance(item, Mapping):
        for key, value in item.items():
            yield from _entry(key, value, source, reading, wanted)
    elif isinstance(item, tuple | list) and not isinstance(item, Atom) and len(item) in (2, 4):
        yield _atom(item[0] if len(item) == 2 else item[:3], source, reading), _holds(item[-1], source)
    else:
        yield object_facts(item, source, reading), True


def _entry(key: Any, value: Any, source: str, reading: Reading, wanted: Wanted) -> Iterator[_Batch]:
    """An atom and its label, or a predicate and its examples."""
    if isinstance(key, str) and isinstance(value, str | os.PathLike):
        for table in read_tables(Path(value), reading):
            yield from _table(replace(table, name=key), reading, Wanted([key], wanted.arities))
    elif isinstance(key, str) and is_frame(value):
        yield from _table(frame_table(value, source, key, reading.decimal), reading, Wanted([key], wanted.arities))
    elif not isinstance(key, str) or not isinstance(value, Iterable):
        yield _atom(key, source, reading), _holds(value, source)
    elif key in ("pos", "neg"):
        yield from ((_atom(atom, source, reading), key == "pos") for atom in value)
    elif isinstance(value, Mapping):
        yield from ((object_facts({key: [row]}, source, reading), _holds(x, source)) for row, x in value.items())
    else:
        yield object_facts({key: value}, source, reading), True


def _atom(atom: Any, source: str, reading: Reading) -> Iterable[Fact]:
    if not isinstance(atom, str):
        return object_facts(atom, source, reading)
    facts = parse_prolog(atom.strip().removesuffix(".") + ".", source).facts
    if len(facts) != 1:
        raise KanlpError(f"{source}: expected one atom, such as 'parent(ann, bob)', not {atom!r}.")
    return [facts[0]._replace(line=None)]


def _holds(label: object, source: str) -> bool:
    holds = label_of(cell_text(label) or str(label))
    if holds is None:
        raise KanlpError(f"{source}: a label is True or False, not {label!r}.")
    return holds
