"""How the tables that a program was learned from became facts, so that later ones can follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from kanlp.files.columns import ColumnType
from kanlp.logic.dependencies import reachable


@dataclass(frozen=True)
class Column:
    heading: str
    predicate: str
    type: ColumnType
    #: Whether its cells are words, whose profiles rules may read.
    words: bool = False


@dataclass(frozen=True)
class Link:
    """A column that holds the keys of another table."""

    heading: str
    predicate: str
    parent: str
    #: Whether no two rows pointed at the same one in training. The other table is then no lookup table.
    paired: bool


@dataclass(frozen=True)
class TableSchema:
    #: Its unary predicate, which also starts the name of each row.
    name: str
    headings: tuple[str, ...]
    key: str | None
    columns: tuple[Column, ...]
    links: tuple[Link, ...]

    @property
    def predicates(self) -> list[str]:
        return [self.name, *(column.predicate for column in self.columns), *(link.predicate for link in self.links)]


@dataclass(frozen=True)
class Class:
    #: In rules: `-1.0` for the spelling `-1`.
    constant: str
    spelling: str
    count: int


@dataclass(frozen=True)
class Schema:
    label: Column
    #: The commonest in training comes first.
    classes: tuple[Class, ...]
    #: The one whose rows are labelled comes first.
    tables: tuple[TableSchema, ...]

    @property
    def target(self) -> str:
        """The predicate of a row and its class."""
        return self.label.predicate

    @property
    def rows(self) -> str:
        """The unary predicate of the labelled rows."""
        return self.tables[0].name

    @property
    def about_rows(self) -> list[TableSchema]:
        """The labelled table and those whose rows belong to its rows. The others are lookup tables."""
        return self._leading_to_rows(by_pairs=True)

    def _leading_to_rows(self, by_pairs: bool) -> list[TableSchema]:
        parents = {(table.name, 1): {(link.parent, 1) for link in table.links} for table in self.tables}
        for table in self.tables:
            for link in (link for link in table.links if link.paired and by_pairs):
                parents[link.parent, 1].add((table.name, 1))
        return [table for table in self.tables if (self.rows, 1) in reachable((table.name, 1), parents)]

    @property
    def one_way(self) -> set[str]:
        """The predicates that lead from a row to what it shares with others: a value, or a row of a lookup table."""
        # A link that was one-to-one in training may be so by chance.
        own = {table.name: table for table in self._leading_to_rows(by_pairs=False)}
        outward = {link.predicate for table in own.values() for link in table.links if link.parent not in own}
        return outward | {column.predicate for table in self.tables for column in table.columns}

    def with_sizes(self, relations: Mapping[str, Sequence[tuple[str, ...]]]) -> Self:
        """The schema that remembers how large each column's numbers are in these facts."""

        def sized(column: Column) -> Column:
            values = (float(value) for _, value in relations.get(column.predicate, ()))
            return replace(column, type=column.type.sized(values))

        return replace(self, tables=tuple(replace(t, columns=tuple(map(sized, t.columns))) for t in self.tables))

    @property
    def phrases(self) -> dict[str, str]:
        """English for each predicate. Unlike other relations, a column says which argument is the value."""
        columns = [self.label, *(column for table in self.tables for column in table.columns)]
        return {
            **{table.name: f"{{0}} is a row of {_words(table.name)}" for table in self.tables},
            **{column.predicate: f"{{0}}'s {_words(column.predicate)} is {{1}}" for column in columns},
            **{link.predicate: "{0} belongs to {1}" for table in self.tables for link in table.links},
        }

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> Self:
        """From what `asdict` gave. Anything else raises ValueError, TypeError or KeyError."""
        classes = tuple(Class(_text(c["constant"]), _text(c["spelling"]), int(c["count"])) for c in saved["classes"])
        tables = tuple(map(_table, saved["tables"]))
        keyed = {table.name for table in tables if table.key is not None}
        if len(classes) < 2 or not tables or any(link.parent not in keyed for t in tables for link in t.links):
            raise ValueError("a class, a table or a key is missing")
        return cls(_column(saved["label"]), classes, tables)


def _words(predicate: str) -> str:
    return re.sub(r"[\W_]+", " ", predicate)


def _table(saved: Mapping[str, Any]) -> TableSchema:
    links = tuple(
        Link(_text(k["heading"]), _text(k["predicate"]), _text(k["parent"]), bool(k["paired"])) for k in saved["links"]
    )
    key = None if saved["key"] is None else _text(saved["key"])
    headings, columns = tuple(map(_text, saved["headings"])), tuple(map(_column, saved["columns"]))
    return TableSchema(_text(saved["name"]), headings, key, columns, links)


def _column(saved: Mapping[str, Any]) -> Column:
    kind = ColumnType.of(saved["type"])
    return Column(_text(saved["heading"]), _text(saved["predicate"]), kind, bool(saved["words"]))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, not {value!r}")
    return value
