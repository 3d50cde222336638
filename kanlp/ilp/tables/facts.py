"""The facts of tables under a schema, for training and for new rows alike."""

from collections.abc import Collection, Iterable, Mapping

from kanlp.errors import KanlpError
from kanlp.files.columns import column_values
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.records import Records
from kanlp.ilp.tables.naming import key_text, row_name
from kanlp.ilp.tables.schema import Link, Schema, TableSchema
from kanlp.logic.facts import Facts


def table_facts(
    schema: Schema,
    tables: Mapping[str, Records],
    reading: Reading,
    wanted: Collection[str] | None = None,
    kept: Mapping[str, Iterable[str]] | None = None,
) -> tuple[Facts, list[str]]:
    """The facts of the `wanted` predicates, and the name of each row of the main table.

    `kept` has the row names of the tables that are not given, for links to point at.
    """
    given = [table for table in schema.tables if table.name in tables]
    links = [link for table in schema.tables for link in table.links if wanted is None or link.predicate in wanted]
    # The rows that answer to each key's name. Only new rows to be labelled may share a key.
    by_key = {table: {name: [name] for name in names} for table, names in (kept or {}).items()}
    names = {}
    for table in given:
        if table.key and any(link.parent == table.name for link in links):
            tables[table.name].needed(table.key)
        names[table.name], by_key[table.name] = _row_names(table, tables[table.name], table.name == schema.rows)
    relations: dict[str, list[tuple[str, ...]]] = {}
    places: dict[str, str] = {}
    for table in given:
        records, rows = tables[table.name], names[table.name]
        relations[table.name] = [(row,) for row in rows]
        for column in table.columns:
            if wanted is None or column.predicate in wanted:
                heading = records.needed(column.heading)
                values = column_values(records, heading, column.type, reading)
                cells = zip(rows, records.columns[heading], strict=True)
                relations[column.predicate] = [(row, values[cell]) for row, cell in cells if cell in values]
        for link in (link for link in table.links if link in links):
            relations[link.predicate] = _links(link, records, rows, by_key[link.parent])
        places |= dict.fromkeys(table.predicates, records.table.source)
    relations = {name: facts for name, facts in relations.items() if facts}
    return Facts(relations, {name: places[name] for name in relations}), names[schema.rows]


def keys_of(table: TableSchema, records: Records) -> list[str]:
    """Each row's key, which is empty where it has none."""
    heading = table.key and records.find(table.key)
    return list(map(key_text, records.columns[heading])) if heading else [""] * len(records)


def _row_names(table: TableSchema, records: Records, main: bool) -> tuple[list[str], dict[str, list[str]]]:
    names: list[str] = []
    by_key: dict[str, list[str]] = {}
    for number, key in enumerate(keys_of(table, records), 1):
        name = row_name(table.name, key or (f"row_{number}" if table.key else number))
        alike = by_key.setdefault(name, [])
        if alike and not main:
            raise KanlpError(
                f"{records.table.place(records.numbers[number - 1])}: an earlier row also has the key {key!r}. "
                "Keep one of them."
            )
        alike.append(f"{name}_row_{number}" if alike else name)
        names.append(alike[-1])
    return names, by_key


def _links(link: Link, records: Records, rows: list[str], parents: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    heading = records.needed(link.heading)
    cells = records.columns[heading]
    found = {cell: parents.get(row_name(link.parent, key_text(cell)), []) for cell in dict.fromkeys(cells)}
    if lost := [cell for cell, names in found.items() if key_text(cell) and not names]:
        more = f", nor {len(lost) - 1} more of the keys in {heading!r}" * (len(lost) > 1)
        note(f"{records.place(heading, lost[0])}: no row of {link.parent!r} has the key {lost[0]!r}{more}.")
    return [(row, parent) for row, cell in zip(rows, cells, strict=True) for parent in found[cell]]
