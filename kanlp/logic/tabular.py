"""The facts of a table: triples, or the rows of one relation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from typing import NamedTuple

from kanlp.errors import KanlpError, near_match
from kanlp.files.cells import NUMERAL, SAMPLE, Row, Table
from kanlp.files.decimals import check_settled
from kanlp.files.headings import folded, is_header
from kanlp.files.margins import without_dashes
from kanlp.files.notes import listed, note, shown
from kanlp.files.reading import Reading
from kanlp.logic.records import Fact

# Headings for the subject, relation and object, the surest first. Those of the first three are never data.
_PLAIN = [
    (subject, "relation|relationship|predicate|type|label", target)
    for subject, target in (("subject", "object"), ("head", "tail"), ("source", "target"))
]
_LIKELY = [
    ("s", "p", "o"),
    ("h", "r", "t"),
    (
        r"(head|subject|subj|source|src|from|start)(entity|node)?(id|name)?|(entity|node|e)1",
        r"(relation|relationship|rel|predicate|pred|property|verb|(meta)?edge|type|label)(type|id|name)?",
        r"(tail|object|obj|target|destination|dst|to|end)(entity|node)?(id|name)?|(entity|node|e)2",
    ),
]
_RELATION = ("relation", "relationship", "predicate")
LINKING = re.compile(r"(relation(ship)?|predicate)(type|name)?|(edge|link|interaction)type")
# With fewer rows, a column of relations need not repeat itself.
_ENOUGH = 20


class _Form(NamedTuple):
    columns: list[int]
    triples: bool
    header: bool


def table_facts(tables: Iterable[Table], reading: Reading) -> Iterator[Fact]:
    return chain.from_iterable(_facts(table, reading) for table in tables)


def relation_facts(table: Table) -> Iterator[Fact]:
    """The rows of a table that is known to be one relation, whatever its columns are called."""
    head = list(islice(table.rows, 1))
    if head:
        yield from _rows(table, head, _Form(list(range(len(head[0][1]))), False, bool(table.header)))


def _facts(table: Table, reading: Reading) -> Iterator[Fact]:
    check_settled(table)
    head = list(islice(table.rows, SAMPLE))
    return _rows(table, head, _form(table, head, reading)) if head else iter(())


def _rows(table: Table, head: list[Row], form: _Form) -> Iterator[Fact]:
    columns, triples, header = form
    # Files that were joined end to end repeat their header.
    repeated = head[0][1] if header and table.header is None else None
    subject, relation, target = columns if triples else (0, 0, 0)
    new = tuple.__new__  # Spares each fact a call of Python.
    for number, cells in chain(without_dashes(table, head)[1:] if header else head, table.rows):
        if "" in cells:
            _check_filled(table, number, cells, columns)
        if cells == repeated:
            continue
        if triples:
            yield new(Fact, (cells[relation], (cells[subject], cells[target]), number))
        else:
            yield Fact(table.name, tuple([cells[column] for column in columns]), number)


def _check_filled(table: Table, number: int, cells: list[str], columns: list[int]) -> None:
    for column in columns:
        if not cells[column]:
            advice = "Fill it in, or remove the row."
            if cells.count("") == len(cells) - 1 > 1:
                advice = "If this is a note, remove it. If it is a fact, separate its cells as in the other rows."
            raise KanlpError(
                f"{table.place(number)}: cell {column + 1} of {len(cells)} is empty in {shown(cells)}. {advice}"
            )


def _form(table: Table, head: list[Row], reading: Reading) -> _Form:
    (number, first), body = head[0], [cells for _, cells in head[1:]]
    where = table.place(number)
    said = table.has_header(reading.header)
    named = None if table.header is False else named_triple(first, body, said)
    columns = chosen_columns(first, reading, where, settled=named is not None or len(first) <= 3)
    if columns is None and named is not None:
        return _Form(named, True, True)
    chosen = columns is not None
    if named is not None or (chosen and not all(map(str.isdecimal, reading.chosen))):
        said = True
    elif not first[0] and body and _counts([cells[0] for cells in body]) and said is not False:
        said, columns = True, columns or list(range(1, len(first)))  # Row numbers, as pandas and R write them.
    columns = columns or list(range(len(first)))
    first, body = [first[c] for c in columns], [[cells[c] for c in columns] for cells in body]
    triples = len(columns) == 3 and reading.layout != "relations"
    if triples:
        header = _heads_triples(first, body, where) if said is None else said
        if reading.layout is None and not chosen:
            _check_triples(table, first if header else None, body if header else [first, *body])
    else:
        if reading.layout == "triples" or (reading.layout is None and not chosen):
            _check_relation(table, [first, *body], where, reading)
        header = _heads_relation(table, first, body, where) if said is None else said
    if header and reading.header and table.header is None and not named and is_header(first, body) is False:
        note(f"{where}: took {shown(first)} as a header, as --header says, though it looks like a fact.")
    return _Form(columns, triples, header)


def _counts(column: list[str]) -> bool:
    return all(map(str.isdecimal, column)) and len(set(column)) == len(column)


def named_triple(first: list[str], body: list[list[str]], header: bool | None) -> list[int] | None:
    """The columns of the subject, relation and object, if the first row is a header that names them."""
    words = [folded(cell) for cell in first]
    for patterns in _PLAIN + _LIKELY:
        found = [[column for column, word in enumerate(words) if re.fullmatch(part, word)] for part in patterns]
        # Beside `relation`, a column `type` or `label` is something else.
        found[1] = [column for column in found[1] if words[column] in _RELATION] or found[1]
        orders = list(islice(product(*found), 2))
        if len(orders) == 1:
            order = list(orders[0])
            if patterns in _PLAIN or header or (header is None and _is_no_fact(first, body, order[1])):
                return order
    # As in `drug, relation type, disease` and `drug, disease, relation`.
    linking = [column for column, word in enumerate(words) if LINKING.fullmatch(word)]
    if (
        len(first) == 3
        and len(linking) == 1
        and header is not False
        and (header or _is_no_fact(first, body, linking[0]))
    ):
        subject, target = (column for column in range(3) if column != linking[0])
        return [subject, linking[0], target]
    return None


def _is_no_fact(first: list[str], body: list[list[str]], relation: int) -> bool:
    """`node1, edge, node2` may be a header or a fact. It is a fact if `edge` is one of the data's relations."""
    relations = {cells[relation] for cells in body if cells != first}
    return bool(relations) and first[relation] not in relations


def chosen_columns(first: list[str], reading: Reading, where: str, settled: bool) -> list[int] | None:
    """The columns that the option lists. A table that needs no option and has none of them is not the one meant."""
    if not reading.chosen:
        return None
    words = [cell.casefold() for cell in first]
    found = {}
    for name in reading.chosen:
        if name.isdecimal():
            if 1 <= int(name) <= len(first):
                found[name] = int(name) - 1
        elif words.count(name.casefold()) > 1:
            raise KanlpError(f"{where}: several columns are called {name!r}. Give --columns their numbers.")
        elif name.casefold() in words:
            found[name] = words.index(name.casefold())
    missing = [name for name in reading.chosen if name not in found]
    if not missing:
        return list(found.values())
    fault = f"{where}: there is no column {missing[0]!r} among {listed(first)}."
    if settled and all(map(str.isdecimal, found)):
        note(f"{fault} Read this table without --columns.")
        return None
    raise KanlpError(fault + near_match(missing[0], first))


def _heads_triples(first: list[str], body: list[list[str]], where: str) -> bool:
    if not body or not _is_no_fact(first, body, 1) or (evidence := is_header(first, body)) is False:
        return False
    # The second column does not show in `Drug, Link, Disease`. And each relation has objects of its own kind, so
    # numbers below a word in the third show little.
    telling = slice(0, 3, 2) if evidence is None else slice(2)
    header = is_header(first[telling], [cells[telling] for cells in body])
    if header:
        note(f"{where}: took {shown(first)} as a header. Give --no-header if it is a fact.")
    elif evidence or (len(body) > 2 and len({cells[1] for cells in body}) < len(body)):
        note(f"{where}: read {shown(first)} as a fact, though no name in it recurs. Give --header if it is a header.")
    return bool(header)


def _heads_relation(table: Table, first: list[str], body: list[list[str]], where: str) -> bool:
    header = is_header(first, body)
    if header is None and len(first) == 1 and folded(first[0]).removesuffix("s") == folded(table.name).rstrip("s"):
        header = True
    read = f"{where}: read as the relation {table.name}/{len(first)}"
    if header:
        note(f"{read}, with {shown(first)} as its header. Give --no-header if that is a fact.")
    elif header is None:
        note(f"{read}, with {shown(first)} as a fact. Give --header if that is a header, or --no-header.")
    else:
        note(f"{read}.")
    return bool(header)


def _check_triples(table: Table, header: list[str] | None, rows: list[list[str]]) -> None:
    """Refuse three columns whose second does not look like relations."""
    if not rows:
        return
    subjects, relations, objects = (Counter(column) for column in zip(*rows, strict=True))
    if all(map(NUMERAL.fullmatch, relations)) and not all(map(NUMERAL.fullmatch, subjects + objects)):
        cause = "the second holds numbers"
    elif len(rows) >= _ENOUGH and len(relations) > max(len(rows) / 2, min(len(subjects), len(objects) - 1)):
        cause = "the second seldom repeats"
    elif header is not None and (len(relations) == len(rows) > 2 or is_header(header[1:2], [])):
        cause = f"the second is called {header[1]!r}"
    elif len(relations.keys() & subjects.keys()) > len(relations) / 2 and len(objects) < len(relations) > 2:
        cause = "the second holds the same things as the first"
    else:
        return
    raise KanlpError(
        f"{table.source}: three columns are read as subject, relation and object, but {cause}. Give --layout triples "
        f"if that is right, --layout relations if each row is a fact of {table.name!r}, or --columns to choose "
        "or reorder them, as in --columns 1,3,2."
    )


def _check_relation(table: Table, rows: list[list[str]], where: str, reading: Reading) -> None:
    """Refuse a table that may be triples in disguise."""
    width = len(rows[0])
    if width == 1 and all(len(cell.split()) >= 3 or re.search("[,;|]", cell) for (cell,) in rows):
        raise KanlpError(
            f"{where}: found one column in {shown(rows[0])}. If it holds several, give --separator, as in "
            f"--separator space. If each row is one name, a fact of {table.name!r}, give --layout relations."
        )
    if width > 3 or reading.layout == "triples":
        raise KanlpError(
            f"{where}: there {'is 1 column' if width == 1 else f'are {width} columns'}, and no header says which are "
            f"subject, relation and object. Name those with --columns, or give --layout relations if each row is a "
            f"fact of {table.name!r}." + " To learn one column from the others, name it with --target." * (width > 3)
        )
    if width == 2 and any(folded(cell) in _RELATION for cell in rows[0]):
        raise KanlpError(
            f"{where}: the header {shown(rows[0])} is that of triples with a column missing. "
            f"Add it, or give --layout relations if each row is a fact of {table.name!r}."
        )
