"""The examples of a table: which column holds the labels, and which predicate a row is about."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from kanlp.errors import KanlpError
from kanlp.files.cells import SAMPLE, Row, Table
from kanlp.files.decimals import check_settled
from kanlp.files.headings import folded
from kanlp.files.margins import without_dashes
from kanlp.files.notes import listed, note, shown
from kanlp.files.reading import Reading
from kanlp.logic.records import Fact
from kanlp.logic.tabular import LINKING, chosen_columns, named_triple, table_facts
from kanlp.logic.tokens import NUMBER

_WORDS = {
    **dict.fromkeys(("+1", "+", "true", "yes", "y", "pos", "positive"), True),
    **dict.fromkeys(("-", "\u2212", "false", "no", "n", "neg", "negative"), False),
}
_LETTERS = frozenset("ynYN")
_NUMBERS = {1.0: True, 0.0: False, -1.0: False}
_LABEL = re.compile(r"label|class|truth|holds|(is)?(true|positive)")


class Wanted(NamedTuple):
    """What is known of the predicates before the examples are read."""

    targets: Sequence[str]
    arities: Mapping[str, int]

    def has(self, name: str) -> bool:
        return name in self.targets or name in self.arities


@lru_cache(maxsize=256)
def label_of(cell: str) -> bool | None:
    """What a cell says as a label, or None if it is none."""
    return _NUMBERS.get(float(cell)) if NUMBER.fullmatch(cell) else _WORDS.get(cell.casefold())


def table_examples(table: Table, reading: Reading, wanted: Wanted) -> Iterator[tuple[Fact, bool | None]]:
    """Each row's atom, and its label if the table has labels."""
    check_settled(table)
    rows = list(table.rows)
    if not rows:
        return
    first = rows[0][1]
    header = table.has_header(reading.header)
    chosen = chosen_columns(first, reading, table.place(rows[0][0]), settled=len(first) <= 3)
    label = _label_column(table, rows, header, chosen, wanted)
    labels: dict[int, bool] = {}
    if label is not None:
        header = label_of(first[label]) is None or _is_headed_y(table, rows, label, header)
        if header:
            rows = without_dashes(table, [rows[0], *(row for row in rows[1:] if row[1] != first)])
        labels = {number: _label(table, number, cells[label]) for number, cells in rows[header:]}
        columns = [column for column in chosen or range(len(first)) if column != label]
        rows = [(number, [cells[column] for column in columns]) for number, cells in rows]
        name = first[label] if header and wanted.has(first[label]) else table.name
        table, reading = replace(table, name=name, header=header), replace(reading, columns=None)
    for fact in _atoms(table, rows, reading, wanted, label is not None):
        yield fact, labels.get(fact.line or 0)


def _is_headed_y(table: Table, rows: list[Row], label: int, stated: bool | None) -> bool:
    """A column of labels is often headed y, which is also a label."""
    number, first = rows[0]
    if first[label].casefold() != "y":
        return False
    if stated is not None:
        return stated
    below = [cells for _, cells in rows[1:]]
    letters = _LETTERS.intersection(cells[label] for cells in below)
    names = set(first).difference([first[label]])
    if letters and (first[label] == "Y" or any(not names.isdisjoint(cells) for cells in below)):
        return False
    if any(map(str.islower, letters)):
        raise KanlpError(f"{table.place(number)}: y may be a heading or a label. Give --header or --no-header.")
    return bool(below)


def _label(table: Table, number: int, cell: str) -> bool:
    label = label_of(cell)
    if label is None:
        cause = f"{cell!r} is not a label" if cell else "the label is missing"
        raise KanlpError(f"{table.place(number)}: {cause}. Write 1 or 0, true or false, yes or no, pos or neg, + or -.")
    return label


def _label_column(
    table: Table, rows: list[Row], header: bool | None, chosen: list[int] | None, wanted: Wanted
) -> int | None:
    (number, first), sample = rows[0], [cells for _, cells in rows]
    body = [cells for cells in sample[1:] if cells != first] or sample
    where = table.place(number)
    # A few other cells are slips in a column of labels, which are reported when it is read.
    shares = [sum(label_of(cell) is not None for cell in column) / len(body) for column in zip(*body, strict=True)]
    headed = [c for c, cell in enumerate(first) if header is not False and _LABEL.fullmatch(folded(cell))]
    headed = [c for c in headed if shares[c] or (folded(first[c]) == "label" and _is_bare(first, body, c))]
    headed = headed or [c for c, cell in enumerate(first) if header is not False and shares[c] and wanted.has(cell)]
    if len(headed) == 1 and len(first) > 1:
        return headed[0]
    if len(first) == 1 or (len(first) == 3 and any(wanted.arities.get(cells[1]) == 2 for cells in body[:SAMPLE])):
        return None  # Triples may well end in `yes`.
    fitting = headed or [c for c in chosen or range(len(first)) if _holds_labels([cells[c] for cells in body])]
    fitting = [c for c in fitting if first[c] and (header is not False or label_of(first[c]) is not None)]
    needed = len(wanted.targets) == 1 and wanted.arities.get(wanted.targets[0]) == len(chosen or first)
    if needed and not headed and not any(map(wanted.has, body[0])):
        return None  # Each column is an argument.
    if len(fitting) > 1:
        raise KanlpError(
            f"{where}: columns {' and '.join(str(c + 1) for c in fitting)} could each hold the labels. "
            "Add a header in which just one is called 'label'."
        )
    for column in fitting:
        note(f"{where}: took column {column + 1} as the labels. If it is an argument, add a column called 'label'.")
        return column
    return None


def _is_bare(first: list[str], body: list[list[str]], column: int) -> bool:
    """Whether a column called `label` is not the relation of triples."""
    triple = named_triple(first, body[:SAMPLE], True)
    return triple is None or triple[1] != column


def _holds_labels(cells: list[str]) -> bool:
    """Among words, a stray cell is a slip. Among numbers, a 2 shows that the column holds no labels."""
    others = [cell for cell in cells if cell and label_of(cell) is None]
    if others and not _LETTERS.isdisjoint(cells):  # Beside s, n is north.
        return False
    return 2 * len(others) < sum(map(bool, cells)) and not any(cell[-1].isdigit() for cell in others)


def _atoms(table: Table, rows: list[Row], reading: Reading, wanted: Wanted, labelled: bool) -> Iterator[Fact]:
    first, body = rows[0][1], [cells for _, cells in rows[1:SAMPLE]]
    width, header = len(reading.chosen or first), table.has_header(reading.header)
    table = replace(table, rows=iter(rows))
    if reading.layout == "triples" or (header is not False and named_triple(first, body, header) is not None):
        return table_facts([table], reading)
    if reading.layout is None and not reading.chosen and width > 1:
        if width == 3 and any(wanted.has(cells[1]) for cells in body or [first]):
            return table_facts([table], reading)
        for column, heading in enumerate(first):
            headed = header is not False and bool(LINKING.fullmatch(folded(heading)))
            if headed or all(cells[column] in wanted.targets for cells in body or [first]):
                return _by_column(table, rows[headed or not wanted.has(heading) :], column)
    if not wanted.has(table.name) and len(wanted.targets) == 1:
        table = replace(table, name=wanted.targets[0])
    named = wanted.has(table.name) and wanted.arities.get(table.name, width) == width
    if width == 3 and not named and reading.layout is None and not (labelled and header):
        return table_facts([table], reading)
    if len(wanted.targets) > 1 and not wanted.has(table.name) and labelled:
        raise KanlpError(
            f"{table.source}: nothing says which of {listed(wanted.targets)} these rows are about. "
            "Add a column called 'predicate', or name the file for one."
        )
    if not table.name:
        raise KanlpError(f"{table.source}: nothing names the predicate. Give a target, or {{'name': frame}}.")
    if width >= 3 and (named or labelled):
        reading = replace(reading, layout="relations")
    return table_facts([table], reading)


def _by_column(table: Table, rows: list[Row], column: int) -> Iterator[Fact]:
    """Predicates of lower arity leave their last cells empty."""
    for number, cells in rows:
        args = cells[:column] + cells[column + 1 :]
        while args and not args[-1]:
            args.pop()
        if not cells[column] or "" in args:
            raise KanlpError(
                f"{table.place(number)}: a cell is empty in {shown(cells)}. Fill it in, or remove the row."
            )
        yield Fact(cells[column], tuple(args), number)
