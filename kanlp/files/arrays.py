"""Named arrays in safetensors files, which hold no code."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from kanlp.errors import KanlpError
from kanlp.files.folders import writing
from kanlp.files.text import opening

if TYPE_CHECKING:
    import numpy as np


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the arrays to one file."""
    import numpy as np
    from safetensors.numpy import save

    # safetensors copies an array's memory as it lies, whatever its strides.
    data = save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    with writing(path):
        path.write_bytes(data)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of a file, contiguous and writable."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        with opening(path):
            return load_file(path)
    except (SafetensorError, KeyError) as error:  # KeyError: an element type that NumPy lacks.
        raise KanlpError(f"{path}: the file is damaged ({error}).") from None
