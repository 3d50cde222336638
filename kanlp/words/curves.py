"""The curve through a profile's values. Basis word i stands at x = i."""

import numpy as np
from numpy.typing import ArrayLike

from kanlp.kan.splines import Spline


def curve(values: ArrayLike, places: ArrayLike | None = None) -> Spline:
    """A cubic spline that never overshoots, so that every peak is at a word and a blend lies between its two words.

    Its slopes are Fritsch and Butland's, and each knot is double, which leaves two coefficients for each value.
    """
    y = np.asarray(values, dtype=np.float64)
    x = np.arange(len(y), dtype=np.float64) if places is None else np.asarray(places, dtype=np.float64)
    gaps = np.diff(x)
    rises = np.diff(y) / gaps
    before, after = np.append(rises[0], rises), np.append(rises, rises[-1])
    left, right = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = 3 * (left + right) / ((2 * right + left) / before + (right + 2 * left) / after)
    slopes = np.where(before * after > 0, mean, 0)
    knots = np.repeat(np.concatenate([[x[0] - gaps[0]], x, [x[-1] + gaps[-1]]]), 2)
    return Spline(knots, np.column_stack([y - slopes * left / 3, y + slopes * right / 3]).ravel())


def peaks(values: ArrayLike) -> list[int]:
    """The places of the local maxima above zero, the highest first."""
    y = np.pad(np.asarray(values, dtype=np.float64), 1, constant_values=-np.inf)
    places = np.flatnonzero((y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:]) & (y[1:-1] > 0))
    return [int(place) for place in places[np.argsort(-y[places + 1], kind="stable")]]
