"""The rows that networks read, by their keys."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kanlp import models
from kanlp.errors import KanlpError, near_match
from kanlp.files.columns import NUMBER, column_type, column_values
from kanlp.files.frames import frame_table, is_frame
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.records import Records, find_heading, read_records
from kanlp.files.tables import read_tables
from kanlp.words.profiles import Profiles, open_profiles

#: A table, profiles or the folder of some, a frame, or a mapping from keys to arrays.
InputSource = Any


class UnknownKey(KanlpError):
    """One goal of a batch may have one, and the others still be answered."""


@dataclass(frozen=True)
class Inputs:
    keys: list[str]
    #: Empty if the rows are bare arrays.
    columns: list[str]
    values: Tensor

    @cached_property
    def rows(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def row(self, key: str, where: str) -> int:
        if key not in self.rows:
            raise UnknownKey(f"{where}: the inputs have no row {key!r}.{near_match(key, self.keys)}")
        return self.rows[key]

    def column(self, name: str, where: str) -> int:
        if (heading := find_heading(name, self.columns)) is None:
            raise KanlpError(f"{where}: the inputs have no column {name!r} of numbers.{near_match(name, self.columns)}")
        return self.columns.index(heading)

    def extended(self, more: "Inputs", where: str) -> "Inputs":
        """A new row takes the place of an old one with its key, and the other old rows keep their numbers."""
        values = more.values[:, [more.column(name, where) for name in self.columns]] if self.columns else more.values
        if values.shape[1:] != self.values.shape[1:]:
            raise KanlpError(
                f"{where}: a row has the shape {tuple(values.shape[1:])}, not {tuple(self.values.shape[1:])}."
            )
        rows = torch.cat([self.values, values.to(self.values.device)])
        sources = self.rows | {key: len(self.keys) + row for key, row in more.rows.items()}
        return Inputs(list(sources), self.columns, rows[list(sources.values())])


def read_inputs(source: InputSource, reading: Reading) -> Inputs:
    if source is None or (isinstance(source, list | tuple) and not source):
        return Inputs([], [], torch.empty(0, 0))
    if isinstance(source, list | tuple):
        first, *others = (read_inputs(one, reading) for one in source)
        for more, one in zip(others, source[1:], strict=True):
            first = first.extended(more, str(one))
        return first
    if isinstance(source, Profiles) or models.is_model(source):
        profiles = open_profiles(source)
        return Inputs(profiles.vocabulary(), list(profiles.basis()), torch.from_numpy(profiles.array()))
    if isinstance(source, str | os.PathLike):
        table, *sheets = read_tables(Path(source), reading)
        if sheets:
            raise KanlpError(f"{source}: one table is needed. Choose a sheet with --sheet.")
        return _of_records(read_records(table), reading)
    if is_frame(source):
        return _of_records(read_records(frame_table(source, "the inputs", "inputs", reading.decimal)), reading)
    if isinstance(source, Mapping) and source:
        return _of_arrays(list(map(str, source)), [_tensor(key, row) for key, row in source.items()])
    raise KanlpError(
        f"Inputs are a table, profiles, a frame or a mapping from keys to arrays, not {type(source).__name__}."
    )


def _tensor(key: object, row: Any) -> Tensor:
    try:
        return torch.as_tensor(np.array(row) if isinstance(row, list) else row)
    except (TypeError, ValueError, RuntimeError):
        raise KanlpError(f"The input {key!r} must be an array of numbers.") from None


def _of_arrays(keys: list[str], rows: Sequence[Tensor]) -> Inputs:
    for key, row in zip(keys, rows, strict=True):
        if row.shape != rows[0].shape or not row.isfinite().all():
            raise KanlpError(f"The input {key!r} must be finite numbers of the shape {tuple(rows[0].shape)}.")
    return Inputs(keys, [], torch.stack([torch.atleast_1d(row) for row in rows]))


def _of_records(records: Records, reading: Reading) -> Inputs:
    (first, keys), *others = records.columns.items()
    if not keys:
        raise KanlpError(f"{records.table.source}: the table has no rows.")
    seen: set[str] = set()
    for key, number in zip(keys, records.numbers, strict=True):
        if not key or key in seen:
            raise KanlpError(
                f"{records.table.place(number)}: each row needs a key of its own in {first!r}, not {key!r}."
            )
        seen.add(key)
    columns, skipped = {}, []
    for heading, cells in others:
        if (kind := column_type(records, heading, reading)).kind != NUMBER:
            skipped.append(heading)
            continue
        values = column_values(records, heading, kind, reading)
        for cell in (cell for cell in dict.fromkeys(cells) if cell not in values):
            raise KanlpError(f"{records.place(heading, cell)}: {heading!r} has no value, and a network needs one.")
        columns[heading] = [float(values[cell]) for cell in cells]
    if not columns:
        raise KanlpError(f"{records.table.source}: after the keys in {first!r}, there is no column of numbers.")
    if skipped:
        note(f"{records.table.source}: networks read only numbers, and not {listed(skipped)}.")
    return Inputs(list(keys), list(columns), torch.tensor(list(columns.values()), dtype=torch.float64).T.contiguous())
