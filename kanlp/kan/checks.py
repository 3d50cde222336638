"""Refusing bad numbers, shapes and settings, with their place."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kanlp.errors import KanlpError, near_match


def check_input(x: Tensor, columns: int, name: str = "x") -> None:
    if not isinstance(x, Tensor):
        raise KanlpError(f"A module takes a tensor, not {type(x).__name__}. A KAN's predict() takes arrays and tables.")
    if x.ndim == 0 or x.shape[-1] != columns:
        raise KanlpError(f"{name} has shape {tuple(x.shape)}, but the model needs {columns} in the last dimension.")


def check_finite(x: Tensor, name: str = "x", labels: Sequence[str] | None = None) -> None:
    """Rows and columns count from 0."""
    if math.isfinite(x.detach().sum()):
        return
    for *row, column in (~x.isfinite()).nonzero()[:1].tolist():  # A sum can also overflow.
        value = x[*row, column].item()
        place = f"row {row[0] if len(row) == 1 else tuple(row)}, " if row else ""
        place += f"column {column}" + (f" ({labels[column]!r})" if labels else "")
        raise KanlpError(f"{name} has {'NaN' if math.isnan(value) else value} in {place}. Values must be finite.")


def column_names(data: Any) -> list[str] | None:
    """Those of a data frame, if they are text."""
    names = list(getattr(data, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_rows(data: Any, columns: int, name: str) -> Tensor:
    """Finite numbers [..., columns], from a tensor, array, data frame or lists. One column may come flat."""
    if isinstance(data, Tensor) and not data.is_complex():
        rows = data.detach()
    else:
        rows = torch.from_numpy(_numbers(data, name))
    rows = rows if rows.is_floating_point() else rows.double()
    rows = rows[:, None] if rows.ndim == columns == 1 else rows
    check_input(rows, columns, name)
    check_finite(rows, name, column_names(data))
    return rows


def _numbers(data: Any, name: str) -> np.ndarray:
    try:
        cells = np.asarray(np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else data)
    except ValueError:
        lengths = [np.size(row) for row in data]
        odd = next((n for n, length in enumerate(lengths) if length != lengths[0]), 0)
        raise KanlpError(f"Row {odd} of {name} has {lengths[odd]} values, but row 0 has {lengths[0]}.") from None
    if cells.dtype.kind not in "biuf":
        table = np.asarray(data, dtype=object).reshape(len(cells) if cells.ndim else 1, -1)
        for (row, column), cell in np.ndenumerate(table):
            if cells.dtype.kind in "mM" or not hasattr(cell, "__float__") or isinstance(cell, np.complexfloating):
                raise KanlpError(f"{name} has {cell!r} in row {row}, column {column}, which is not a real number.")
    return np.require(cells, np.float32 if cells.dtype == np.float32 else np.float64, ["C", "W"])


def check_count(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise KanlpError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def check_amount(name: str, value: Any, most: float = math.inf) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= most or math.isinf(value):
        span = "of at least 0" if most == math.inf else f"from 0 to {most:g}"
        raise KanlpError(f"{name} must be a number {span}, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, choices: Sequence[str]) -> None:
    if value not in choices:
        raise KanlpError(f"{name} must be one of {', '.join(choices)}, not {value!r}.{near_match(str(value), choices)}")


def check_index(name: str, value: Any, count: int) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < count:
        raise KanlpError(f"There is no {name} {value!r}: they are numbered 0 to {count - 1}.")
    return int(value)
