"""From ordinary tables to facts and labelled rows."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from kanlp.errors import KanlpError, near_match
from kanlp.files.columns import TEXT, column_type
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, find_heading, is_missing, read_records
from kanlp.ilp.tables.facts import table_facts
from kanlp.ilp.tables.joins import Keys, find_keys, is_id, is_index, is_own_id, is_unique, tells_rows_apart
from kanlp.ilp.tables.labels import classes_of, label_type, read_labels
from kanlp.ilp.tables.naming import plain_name, take
from kanlp.ilp.tables.schema import Column, Link, Schema, TableSchema
from kanlp.ilp.tables.sources import has_column, open_tables
from kanlp.logic.facts import Facts
from kanlp.logic.sources import Source

#: A column, by its table's name and its heading.
Place = tuple[str, str]


@dataclass(frozen=True)
class TableProblem:
    facts: Facts
    #: The name and the class of each row that has one.
    labels: list[tuple[str, str]]
    schema: Schema

    @property
    def target(self) -> str:
        return self.schema.target


def read_problem(
    sources: Source,
    targets: Sequence[str],
    reading: Reading,
    barred: Sequence[str] = (),
    are_words: Callable[[Iterable[str]], bool] | None = None,
) -> TableProblem | None:
    """None if no target heads a column of a table. `barred` names columns or predicates to leave out.

    A column that `are_words` is read even if it names the rows.
    """
    if not has_column(sources, targets, reading):
        return None
    if len(set(targets)) > 1:
        raise KanlpError(f"A table is learned for one target column at a time, not for {listed(targets)}.")
    found = [read_records(table) for table in open_tables(sources, reading)]
    main, heading = _main_table(found, targets[0])
    taken = {target := plain_name(heading)}
    tables = {_table_name(r, taken): r for r in sorted(found, key=lambda r: (r is not main, r.table.name))}

    kind = label_type(main, heading, reading)
    labels = read_labels(main, heading, kind, reading)
    classes = classes_of(main, heading, kind, labels)
    keys = find_keys(tables, heading)
    skipped = next(iter(tables)), heading
    words = {
        (name, h)
        for name, records in tables.items()
        for h, cells in records.columns.items()
        if are_words and (name, h) != skipped and h not in keys[name].links and are_words(cells)
    }
    places = [(name, h) for name in tables for h in _used(name, tables[name], keys[name], skipped, words)]
    predicates = _without(barred, reading.chosen, _predicates(places, keys, taken), tables, keys)
    if are_words and words.isdisjoint(predicates):
        raise KanlpError(
            f"{main.table.source}: --profiles needs a column of words, and none of those that rules may read has "
            "enough different cells with a profile. Check the spellings and --columns, or learn without --profiles."
        )
    if not predicates:
        raise KanlpError(f"{main.table.source}: no column is left to learn {heading!r} from.")
    described = tuple(
        _described(name, records, keys[name], predicates, reading, words) for name, records in tables.items()
    )
    schema = Schema(Column(heading, target, kind), classes, described)
    facts, rows = table_facts(schema, tables, reading)
    labelled = [(row, label) for row, label in zip(rows, labels, strict=True) if label]
    return TableProblem(facts, labelled, schema.with_sizes(facts.relations))


def _main_table(tables: list[Records], target: str) -> tuple[Records, str]:
    holding = [(records, heading) for records in tables if (heading := records.find(target))]
    if len(holding) != 1:
        sources = listed([records.table.source for records, _ in holding]) or "none"
        raise KanlpError(
            f"Just one table must have the column {target!r}, and these do: {sources}. "
            "Put the rows to learn from in one table, and rename the column in any other."
        )
    return holding[0]


def _table_name(records: Records, taken: set[str]) -> str:
    name = plain_name(records.table.name, "table")
    return take(f"{name}_row" if name in taken else name, taken)


def _used(name: str, records: Records, keys: Keys, target: Place, words: Collection[Place]) -> Iterator[str]:
    """The headings of the links, and of the columns that say something about a row."""
    for heading, cells in records.columns.items():
        if heading in keys.links or (name, heading) in words:
            yield heading
        elif (name, heading) == target or (heading == keys.key and is_id(heading)) or all(map(is_missing, cells)):
            continue
        elif not (
            heading == keys.key or is_index(heading) or is_own_id(heading, name) or tells_rows_apart(records, heading)
        ):
            yield heading
        else:
            note(f"{records.table.source}: column {heading!r} names the rows, so rules do not read it.")


def _predicates(places: list[Place], keys: Mapping[str, Keys], taken: set[str]) -> dict[Place, str]:
    """A link carries its table's name, and so does a column whose own is not enough."""
    tables = Counter(plain for _, plain in {(name, plain_name(heading)) for name, heading in places})
    names, reserved = {}, set(taken)
    for name, heading in sorted(places):  # so that names do not depend on the order of the columns
        plain = plain_name(heading)
        shared = heading in keys[name].links or tables[plain] > 1 or plain in reserved
        names[name, heading] = take(f"{name}_{plain}" if shared else plain, taken)
    return names


def _without(
    barred: Sequence[str],
    chosen: Sequence[str],
    predicates: dict[Place, str],
    tables: Mapping[str, Records],
    keys: Mapping[str, Keys],
) -> dict[Place, str]:
    """The predicates that are not barred. Where columns are chosen, only those and the links."""
    headings = [heading for records in tables.values() for heading in records.columns]

    def meant(word: str) -> set[Place]:
        if not find_heading(word, known := [*headings, *predicates.values(), *tables]):
            raise KanlpError(f"The tables have no column or predicate {word!r}.{near_match(word, known)}")
        return {place for place, predicate in predicates.items() if find_heading(word, [*place, predicate])}

    numbered = {str(number): heading for number, heading in enumerate(next(iter(tables.values())).columns, 1)}
    kept = set(predicates)
    if chosen:
        kept = {(name, heading) for name, heading in predicates if heading in keys[name].links}
        kept.update(*(meant(word if word in headings else numbered.get(word, word)) for word in chosen))
    kept.difference_update(*map(meant, barred))
    return {place: predicate for place, predicate in predicates.items() if place in kept}


def _described(
    name: str, records: Records, keys: Keys, predicates: Mapping[Place, str], reading: Reading, words: Collection[Place]
) -> TableSchema:
    own = {heading: predicates[name, heading] for heading in records.columns if (name, heading) in predicates}
    # Ids that point at no table are categories, as their order means nothing.
    columns = tuple(
        Column(
            heading,
            predicate,
            column_type(records, heading, reading, TEXT if is_id(heading) or (name, heading) in words else None),
            (name, heading) in words,
        )
        for heading, predicate in own.items()
        if heading not in keys.links
    )
    links = tuple(
        Link(heading, own[heading], parent, is_unique(records, heading))
        for heading, parent in keys.links.items()
        if heading in own
    )
    return TableSchema(name, tuple(records.columns), keys.key, columns, links)
