"""New rows under a program's rules, apart from the rows that it was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.columns import column_values
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, read_records
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.tables.facts import table_facts
from kanlp.ilp.tables.naming import plain_name
from kanlp.ilp.tables.schema import Schema, TableSchema
from kanlp.ilp.tables.sources import open_tables
from kanlp.ilp.worded import HAS_PROFILE
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.dependencies import reachable
from kanlp.logic.scores import ground_scores
from kanlp.logic.sources import Source
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond

#: Equal weights are summed in different orders, and the noise of that must not break a tie.
_PLACES = 12


@dataclass(frozen=True)
class Batch:
    schema: Schema
    records: Records
    theory: Theory
    #: The target, as the program names it.
    predicate: Predicate
    #: The codes of each row with each class [rows, classes, 2], and their probabilities [rows, classes].
    atoms: Ints
    probabilities: Floats

    @property
    def choices(self) -> Ints:
        """The most probable class of each row. Of equal ones the first is taken, which is the commonest."""
        return np.asarray(self.probabilities.argmax(axis=1))


def read_batch(book: Rulebook, schema: Schema | None, sources: Source, reading: Reading, keep_blanks: bool) -> Batch:
    if schema is None:
        raise KanlpError(
            "This model was not learned from a table with a target column, so it cannot label rows. "
            "Ask it with query, or learn one as in: kanlp learn patients.csv --target outcome -o MODEL."
        )
    tables = _matched(schema, [read_records(table, keep_blanks) for table in open_tables(sources, reading)])
    entries, trained = book.vocabulary.entries, book.given
    predicate = entries[schema.target].name, 2
    wanted = set(map(book.vocabulary.user_name, reachable(predicate, book.theory([schema.target]).needs)))
    replaced = _replaced(schema, tables, wanted)
    kept = {
        table.name: trained.decode(trained.rows((entries[table.name].stored, 1))[:, 0])
        for table in schema.tables
        if table not in replaced and table.name in entries
    }
    facts, rows = table_facts(schema, tables, reading, wanted, kept)
    for column in (c for table in schema.tables for c in table.columns if c.words and c.predicate in facts.relations):
        facts.relations[column.predicate] = _with_words(facts.relations[column.predicate], book)
    gone = [entries.get(name) for name in (schema.target, *(p for table in replaced for p in table.predicates))]
    emptied = {(e.stored, e.arity): np.empty((0, e.arity), dtype=np.int32) for e in gone if e}
    classes = [option.constant for option in schema.classes]
    stored = {entries[name].stored: found for name, found in facts.relations.items() if name in entries}
    store = trained.with_relations(emptied).with_facts(stored, [*rows, *classes])
    theory = Rulebook(book.text, book.source, book.listing, store, book.vocabulary).theory([schema.target])

    codes = theory.store.codes
    atoms = np.empty((len(rows), len(classes), 2), dtype=np.int32)
    atoms[..., 0] = np.array([codes[row] for row in rows], dtype=np.int32)[:, None]
    atoms[..., 1] = [codes[constant] for constant in classes]
    try:
        rules = theory.rules(predicate)
    except Beyond as beyond:
        raise book.refusal(beyond, "predict") from None
    probabilities = ground_scores(theory.store, rules, atoms.reshape(-1, 2)).reshape(atoms.shape[:2])
    return Batch(schema, tables[schema.rows], theory, predicate, atoms, probabilities.round(_PLACES))


def _with_words(cells: list[tuple[str, ...]], book: Rulebook) -> list[tuple[str, ...]]:
    """Each row with its word as the model spells it."""
    trained, labels = book.given, book.vocabulary.labels
    known = set(trained.decode(trained.rows((book.vocabulary.entries[HAS_PROFILE].stored, 1))[:, 0]))
    words = {cell: cell if cell in known else labels.entity(cell, known) for cell in {cell for _, cell in cells}}
    if missing := sorted(cell for cell, word in words.items() if word is None):
        note(f"These words have no profile, so no rule that reads one holds for them: {listed(missing)}.")
    return [(row, words[cell] or cell) for row, cell in cells]


def check_labelled(schema: Schema, sources: Source, reading: Reading) -> None:
    """Refuse tables on which some program for this schema could not be evaluated."""
    tables = _matched(schema, [read_records(table) for table in open_tables(sources, reading)])
    _replaced(schema, tables, {table.name for table in schema.tables})
    tables[schema.rows].needed(schema.label.heading)
    for table in (table for table in schema.tables if table.name in tables):
        for column in table.columns:
            column_values(tables[table.name], tables[table.name].needed(column.heading), column.type, reading)


def _matched(schema: Schema, given: Sequence[Records]) -> dict[str, Records]:
    """Which of the model's tables each one is: that of its name, or else that with the most similar headings."""
    tables: dict[str, Records] = {}
    for records in given:

        def likeness(table: TableSchema, records: Records = records) -> tuple[bool, float]:
            shared = sum(records.find(heading) is not None for heading in table.headings)
            named = plain_name(records.table.name, "table") == table.name
            return named and shared > 0, shared / (len(table.headings) + len(records.columns) - shared)

        table = max(schema.tables, key=likeness)
        if len(given) > 1 and not any(likeness(table)):
            note(f"{records.table.source}: passed over, as it has none of the model's columns.")
        elif tables.setdefault(table.name, records) is not records:
            raise KanlpError(
                f"Both {tables[table.name].table.source} and {records.table.source} look like the table "
                f"{table.name!r}. Give one at a time, or put their rows in one table."
            )
    if schema.rows not in tables:
        raise KanlpError(f"None of the tables has the columns of {schema.rows!r}, whose rows the model labels.")
    return tables


def _replaced(schema: Schema, given: dict[str, Records], wanted: set[str]) -> list[TableSchema]:
    """The tables whose training rows must go: those that are given again, and those about the labelled rows."""
    about_rows = schema.about_rows
    pointed_at = {link.parent for table in schema.tables for link in table.links if link.predicate in wanted}
    for table in about_rows:
        if table.name not in given and (table.name in pointed_at or not wanted.isdisjoint(table.predicates)):
            raise KanlpError(
                f"The rules read the table {table.name!r}, so give it too, with the rows that belong to the new "
                f"{schema.rows!r}. If there are none, give just its header."
            )
    return [table for table in schema.tables if table.name in given or table in about_rows]
