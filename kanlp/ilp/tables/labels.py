"""The classes in a target column."""

from collections import Counter

from kanlp.errors import KanlpError
from kanlp.files.columns import NUMBER, TEXT, ColumnType, column_type, column_values, kind_of
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, is_missing
from kanlp.ilp.tables.schema import Class

#: More different numbers than this are a quantity. More different words are labels for rows, if few recur.
MOST_CLASSES = 20


def label_type(records: Records, heading: str, reading: Reading) -> ColumnType:
    cells = set(records.columns[heading])
    numeric = all(kind_of(cell) == NUMBER for cell in cells if not is_missing(cell))
    return column_type(records, heading, reading, NUMBER if numeric else TEXT)


def read_labels(records: Records, heading: str, kind: ColumnType, reading: Reading) -> list[str | None]:
    """The class of each row as rules spell it, or None."""
    values = column_values(records, heading, kind, reading)
    values = {cell: value for cell, value in values.items() if not is_missing(cell, among_numbers=False)}
    labels = list(map(values.get, records.columns[heading]))
    if not values:
        raise KanlpError(f"{records.table.source}: no row has a value in column {heading!r}.")
    if missing := labels.count(None):
        note(
            f"{records.table.place(records.numbers[labels.index(None)])}: {heading!r} is missing, so this row is "
            f"left out{f', as are {missing - 1} more' * (missing > 1)}."
        )
    return labels


def classes_of(records: Records, heading: str, kind: ColumnType, labels: list[str | None]) -> tuple[Class, ...]:
    """The commonest first, each in its commonest spelling."""
    counts = Counter(label for label in labels if label is not None)
    where = f"{records.table.source}: column {heading!r}"
    if len(counts) == 1:
        raise KanlpError(f"{where} holds only {next(iter(counts))!r}. Rules need at least two classes to tell apart.")
    if len(counts) > MOST_CLASSES and (kind.kind == NUMBER or 2 * len(counts) > counts.total()):
        raise KanlpError(
            f"{where} has {len(counts):,} different values, and rules predict classes. "
            "Group the values into a few, such as low and high."
        )
    spellings: dict[str | None, str] = {}
    for (label, cell), _ in Counter(zip(labels, records.columns[heading], strict=True)).most_common():
        spellings.setdefault(label, cell)
    ordered = sorted(counts, key=lambda label: (-counts[label], label))
    return tuple(Class(label, spellings[label], counts[label]) for label in ordered)
