"""Facts from Python objects: tuples, atoms, pandas frames, networkx graphs, and mappings of relations."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError
from kanlp.files.cells import Table
from kanlp.files.frames import frame_table, is_frame, is_from
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.tables import read_tables
from kanlp.logic.clauses import Atom
from kanlp.logic.records import Fact
from kanlp.logic.tabular import relation_facts, table_facts

# The attributes that may name an edge's relation, the surest first.
_EDGE_NAMES = ("relation", "predicate", "relationship", "label", "type")


def holds_facts(item: object) -> bool:
    """Whether this is one source of many facts, rather than a list of sources."""
    return isinstance(item, Mapping) or is_frame(item) or is_from(item, "networkx", "Graph")


def object_facts(item: Any, source: str, reading: Reading) -> Iterable[Fact]:
    if isinstance(item, Atom):
        return [Fact(_name(item.name, source), tuple([_name(arg, source) for arg in item.args]), None)]
    if isinstance(item, tuple | list) and len(item) == 3:
        subject, relation, target = (_name(part, source) for part in item)
        return [Fact(relation, (subject, target), None)]
    if isinstance(item, Mapping):
        return (fact for name, rows in item.items() for fact in _relation(_name(name, source), rows, source, reading))
    if is_from(item, "networkx", "Graph"):
        return _edges(item, source, None)
    if is_frame(item):
        return _triples(frame_table(item, source, "the frame", reading.decimal), reading)
    raise KanlpError(
        f"{source}: expected a path, a (subject, relation, object) tuple, an Atom, a frame, a graph "
        f"or a mapping of relations, not {reprlib.repr(item)}."
    )


def _triples(table: Table, reading: Reading) -> Iterator[Fact]:
    fault = f"{table.source}: a frame by itself must hold triples. Give one relation as {{'name': frame}}."
    if reading.layout == "relations":
        raise KanlpError(fault)
    for fact in table_facts([table], reading):
        if fact.name is table.name:
            raise KanlpError(fault)
        yield fact


def _relation(name: str, rows: Any, source: str, reading: Reading) -> Iterator[Fact]:
    source = f"{name!r} in {source}"
    if isinstance(rows, str | os.PathLike):
        tables = [replace(table, name=name) for table in read_tables(Path(rows), reading)]
        for fact in table_facts(tables, replace(reading, layout="relations")):
            if fact.name != name:
                raise KanlpError(f"{rows}: this file holds triples, not the one relation {name!r}.")
            yield fact
    elif is_frame(rows):
        yield from relation_facts(frame_table(rows, source, name, reading.decimal))
    elif is_from(rows, "networkx", "Graph"):
        yield from _edges(rows, source, name)
    elif isinstance(rows, Iterable) and not isinstance(rows, Mapping | bytes):
        for number, row in enumerate(rows, 1):
            # A set has no order, and a mapping would give its keys.
            single = isinstance(row, str | bytes | Mapping | set | frozenset) or not isinstance(row, Iterable)
            yield Fact(name, tuple([_name(arg, f"{source}, row {number}") for arg in ([row] if single else row)]), None)
    else:
        raise KanlpError(f"{source}: expected rows, a frame, a graph or a path, not {rows!r}.")


def _edges(graph: Any, source: str, name: str | None) -> Iterator[Fact]:
    """A fact for each edge, and one each way where the graph is undirected."""
    if graph.is_multigraph():
        edges = list(graph.edges(keys=True, data=True))
    else:
        edges = [(start, end, None, data) for start, end, data in graph.edges(data=True)]
    present = {attribute for *_, data in edges for attribute in data}
    attribute = next((attribute for attribute in _EDGE_NAMES if attribute in present), None)
    keyed = any(isinstance(key, str) for _, _, key, _ in edges)
    if name is None and attribute is None and not keyed and edges:
        name = "edge"
        others = f" They have {listed(sorted(map(str, present)))}." if present else ""
        note(f"{source}: the edges have no attribute 'relation', so each is a fact of 'edge'.{others}")
    names: dict[str, object] = {}
    for start, end, key, data in edges:
        where = f"{source}, edge {start!r} to {end!r}"
        relation = name or (data.get(attribute) if attribute else key if isinstance(key, str) else None)
        if relation is None:
            raise KanlpError(f"{where}: other edges name their relation by {attribute or 'key'!r}, and this does not.")
        relation, pair = _name(relation, where), (_name(start, where), _name(end, where))
        for text, node in zip(pair, (start, end), strict=True):
            if names.setdefault(text, node) != node:
                raise KanlpError(f"{source}: the nodes {names[text]!r} and {node!r} would get one name.")
        yield Fact(relation, pair, None)
        if not graph.is_directed() and start != end:
            yield Fact(relation, (pair[1], pair[0]), None)
    if edges and len(names) < len(graph):
        note(f"{source}: nodes without edges are in no fact: {len(graph) - len(names)} of {len(graph)}.")


def _name(value: object, source: str) -> str:
    # A float has no one spelling, and NaN is how a missing cell arrives.
    if isinstance(value, bool) or not isinstance(value, str | Integral):
        raise KanlpError(f"{source}: a name is text or an integer, not {value!r}.")
    if value == "":
        raise KanlpError(f"{source}: a name is empty.")
    return str(value)
