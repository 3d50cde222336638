"""Very large and very small numbers, whose squares leave the range of a float."""

import numpy as np

from kanlp.errors import KanlpError
from kanlp.kan.splines import Vector

LARGEST = 1e100  # A fit squares its values, and divides one column by another.


def check_magnitude(values: Vector, what: str) -> None:
    """Refuse values that are too large to fit, or all too small."""
    largest = float(np.abs(values).max())
    if largest and not 1 / LARGEST <= largest <= LARGEST:
        raise KanlpError(
            f"{what} has {largest:.3g} as its largest size, and a fit needs that to be from {1 / LARGEST:g} to "
            f"{LARGEST:g}. Change its unit, or take logarithms."
        )


def rms(values: Vector) -> float:
    """The root mean square, with no overflow on the way."""
    largest = float(np.abs(values).max())
    return largest * float(np.sqrt(np.mean((values / largest) ** 2))) if 0 < largest < np.inf else largest
