"""The tables among files, folders and frames, and a first look that tells them from files of facts."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError, near_match
from kanlp.files.cells import SAMPLE, Table
from kanlp.files.frames import frame_table, is_frame
from kanlp.files.headings import is_header
from kanlp.files.notes import quiet
from kanlp.files.reading import Reading
from kanlp.files.records import find_heading
from kanlp.files.tables import first_rows, read_tables
from kanlp.files.text import ending
from kanlp.logic.objects import holds_facts
from kanlp.logic.readers import read_tabular
from kanlp.logic.sources import Source, files_at
from kanlp.plugins import registered

#: The name of a frame that was given none.
UNNAMED = "rows"


def open_tables(sources: Source, reading: Reading) -> list[Table]:
    if reading.header is False:
        raise KanlpError("Ordinary tables need a header, so --no-header does not apply.")
    return [table for name, item in _items(sources) for table in _tables(name, item, reading, whole=True)]


def has_column(sources: Source, targets: Sequence[str], reading: Reading) -> bool:
    """Whether a target heads a column."""
    return bool(targets) and any(_heads_column(*look, targets, reading) for look in _first_looks(sources, reading))


def check_spelling(sources: Source, targets: Sequence[str], reading: Reading) -> None:
    """Refuse a target that names nothing, if it looks like a slip for a column."""
    for table, rows in _first_looks(sources, reading) if targets else ():
        headings = [cell for cell in rows[0] if _heads_column(table, rows, [cell], reading)]
        for target in targets:
            if hint := near_match(target, headings):
                raise KanlpError(f"{table.source}: there is no column {target!r} to learn.{hint}")


def _first_looks(sources: Source, reading: Reading) -> Iterator[tuple[Table, list[list[str]]]]:
    """Each table with its first rows. Whatever cannot be read here is left for the reader of facts to explain."""
    # To look into an iterator would use it up.
    if reading.header is False or reading.layout or isinstance(sources, Iterator):
        return
    for name, item in _items(sources):
        if isinstance(item, tuple):  # There may be millions of triples.
            continue
        looks = []
        with quiet(), suppress(KanlpError):
            for table in _tables(name, item, reading, whole=False):
                looks.append((table, [cells for _, cells in islice(table.rows, SAMPLE)] or [[]]))
        yield from looks


def _heads_column(table: Table, rows: list[list[str]], targets: Sequence[str], reading: Reading) -> bool:
    first, *body = rows
    for heading in filter(None, (find_heading(target, first) for target in targets)):
        index = first.index(heading)
        if table.header is not None or reading.header:
            return table.header is not False
        # The first of some triples also holds the name of a relation.
        if len(first) == 3 and index == 1:
            return is_header(first, body) is True
        if not any(cells[index] == heading for cells in body if cells != first):
            return True
    return False


def _items(sources: Source) -> Iterator[tuple[str | None, Any]]:
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes) and not holds_facts(sources)
    for item in sources if several and isinstance(sources, Iterable) else [sources]:
        if isinstance(item, Mapping):
            yield from ((str(name), value) for name, value in item.items())
        else:
            yield None, item


def _tables(name: str | None, item: Any, reading: Reading, whole: bool) -> Iterator[Table]:
    if isinstance(item, str | os.PathLike):
        for path in files_at(Path(item)):
            plugin = registered("readers").get(ending(path))
            if plugin and plugin.load() is not read_tabular:
                if whole:
                    raise KanlpError(f"{path}: this file holds facts, and only tables can be joined to a table.")
            elif whole or os.path.isfile(path):  # noqa: PTH113 (A pipe can be read only once.)
                tables = read_tables(path, reading) if whole else first_rows(path, reading)
                yield from (replace(table, name=name) if name and len(tables) == 1 else table for table in tables)
    elif is_frame(item):
        source = f"the frame {name!r}" if name else "the frame"
        yield frame_table(item if whole else item.head(0), source, name or UNNAMED, reading.decimal)
    elif whole:
        raise KanlpError(f"Expected a table as a path or a pandas frame, not a {type(item).__name__}.")
