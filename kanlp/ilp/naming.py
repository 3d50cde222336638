"""Reading labels for a program's ids."""

import os
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kanlp.errors import KanlpError, place
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.rows import PlacedRow, RowSource, table_rows
from kanlp.files.tables import read_tables
from kanlp.files.text import stem
from kanlp.logic.facts import Facts
from kanlp.logic.labels import Labels

Names = RowSource | Mapping[str, str]
_SHEETS = ("names", "labels")
_HEADINGS = ("name", "label", "title", "preferred name", "preferred label")


def read_names(names: Names, ids: Container[str], reading: Reading) -> dict[str, str]:
    """From a mapping, or a table with a column of ids and a column of labels. Rows for other ids are not needed."""
    if isinstance(names, str | os.PathLike):
        rows, empty = _file_rows(names, reading), f"{names}: the file is empty."
    else:
        given = list(names.items()) if isinstance(names, Mapping) else names
        rows, empty = table_rows(given, reading, "names"), "There are no names."
    if not rows:
        raise KanlpError(empty)
    width = max(len(cells) for _, cells in rows)
    rows = [(where, cells + [""] * (width - len(cells))) for where, cells in rows]
    hits = [sum(cells[column] in ids for _, cells in rows) for column in range(width)]
    if width < 2 or not any(hits):
        example = rows[min(1, len(rows) - 1)]
        cause = "a row needs an id and a name" if width < 2 else "no column holds ids of the facts"
        raise KanlpError(f"{example[0]}: {cause}, but this row has {example[1]}.")
    key = hits.index(max(hits))
    column = _label_column(rows[0], key, ids)
    labels: dict[str, str] = {}
    places: dict[str, str] = {}
    for where, cells in rows:
        name, label = cells[key], " ".join(cells[column].split())
        if name in ids and label:
            places.setdefault(name, where)
            if labels.setdefault(name, label) != label:
                raise KanlpError(f"{where}: {name!r} is named {label!r} here, but {labels[name]!r} at {places[name]}.")
    return labels


def _file_rows(file: str | os.PathLike[str], reading: Reading) -> list[PlacedRow]:
    tables = read_tables(Path(file), reading)
    if len(tables) > 1:  # --sheet is about the facts, which may be in another workbook.
        tables = [table for table in tables if table.name.casefold() in _SHEETS][:1]
        if not tables:
            raise KanlpError(f"{file}: there are several sheets. Call the one with the labels 'names'.")
    return [(place(str(file), line), cells) for table in tables for line, cells in table.rows]


def without_names(facts: Facts, names: Names) -> Facts:
    """The facts less the table of names, where that is one of their sheets or lies in their folder."""
    if not isinstance(names, str | os.PathLike):
        return facts
    file = Path(names)
    inside = [name for name, where in facts.places.items() if where.startswith(f"{file}, ")]
    left_out = [name for name in inside if name.casefold() in _SHEETS or inside == [stem(file)]]
    for name in left_out:
        note(f"{file}: {name!r} holds the names, so it is not learned as facts.")
    return replace(facts, relations={name: rows for name, rows in facts.relations.items() if name not in left_out})


def with_ids(facts: Facts, labels: Labels, entities: Container[str], predicates: Container[str]) -> Facts:
    """Users type labels in later facts too. Taken as new entities, those would hide the ones that they name."""
    if not labels:
        return facts
    relations: dict[str, list[tuple[str, ...]]] = {}
    places: dict[str, str] = {}
    for name, rows in facts.relations.items():
        try:
            ids = {text: labels.entity(text, entities) or text for text in set(chain(*rows)) if text not in entities}
            predicate = name if name in predicates else labels.id_of(name, predicates) or name
        except KanlpError as error:
            raise KanlpError(f"{facts.places[name]}, or a later fact of {name!r}: {error}") from None
        relations.setdefault(predicate, []).extend(tuple([ids.get(text, text) for text in row]) for row in rows)
        places.setdefault(predicate, facts.places[name])
        if len({len(row) for row in relations[predicate]}) > 1:
            raise KanlpError(f"{facts.places[name]}: {name!r} has another arity at {places[predicate]}.")
    return Facts(relations, places)


def _label_column(first: PlacedRow, key: int, ids: Container[str]) -> int:
    where, cells = first
    others = [column for column in range(len(cells)) if column != key]
    if len(others) == 1:
        return others[0]
    headings = [cell.casefold().replace("_", " ") for cell in cells] if cells[key] not in ids else []
    for heading in _HEADINGS:
        if heading in headings and headings.index(heading) != key:
            return headings.index(heading)
    raise KanlpError(f"{where}: there are {len(cells)} columns. Add a header that calls the one to show 'name'.")
