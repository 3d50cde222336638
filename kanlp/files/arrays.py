"""Named arrays in safetensors files, which hold no code."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from kanlp.errors import KanlpError
from kanlp.files.folders import writing
from kanlp.files.text import opening

if TYPE_CHECKING:
    import numpy as np

_CHECKSUM = "crc32"


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the arrays to one file."""
    import numpy as np
    from safetensors.numpy import save

    # safetensors copies an array's memory as it lies, whatever its strides.
    laid = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    data = save(laid, {_CHECKSUM: _checksum(laid)})
    with writing(path):
        path.write_bytes(data)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a file, contiguous and writable."""
    from safetensors import SafetensorError, safe_open

    try:
        with opening(path), safe_open(path, "np") as file:
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            stated = (file.metadata() or {}).get(_CHECKSUM)
    except (SafetensorError, KeyError) as error:  # KeyError: an element type that NumPy lacks.
        raise KanlpError(f"{path}: the file is damaged ({error}).") from None
    if stated and stated != _checksum(arrays):
        raise KanlpError(f"{path}: the file is damaged (its numbers are not those that were saved).")
    return arrays


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    return str(reduce(lambda crc, name: zlib.crc32(arrays[name].ravel().data, crc), sorted(arrays), 0))
