"""Whether a few whole numbers name classes, as digits do, or are amounts, as counts and ratings are."""

import re

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from kanlp.kan.splines import Vector

#: Numbers that count up from 0 or 1 may be classes, if they are at most so many and each has so many rows.
MOST_CODES, CODE_ROWS = 10, 5
TOO_FEW_TO_TELL = 3  # So few values can fall in order by chance.
ROWS = 1500  # That are compared with each other.
SIGNIFICANT = 3.0  # Standard errors.
ORDERED = 0.5  # Amounts gain at least this share as much in closeness as in agreement.
_CLASS = re.compile(r"(.*[\W_])?(class|label|category|type|kind|species|group|cluster|digit)(_?id)?", re.I)


def may_be_codes(distinct: Vector, counts: np.ndarray) -> bool:
    numbered = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    return bool(numbered and len(distinct) <= MOST_CODES and counts.min() >= CODE_ROWS)


def name_classes(heading: str, x: Vector, y: Vector) -> bool:
    """Similar rows tend to share a class. With amounts, those that differ also tend to differ by little."""
    if len(np.unique(y)) <= TOO_FEW_TO_TELL or _CLASS.fullmatch(heading):
        return True
    rows = np.random.default_rng(0).permutation(len(y))[:ROWS]
    ranks, y = rankdata(x[rows], axis=0), y[rows]
    distances = cdist(ranks, ranks, "sqeuclidean") + np.diag(np.full(len(y), np.inf))
    near, any_two = (y - y[distances.argmin(1)]) ** 2, np.subtract.outer(y, y) ** 2
    if not near.any():
        return True
    chance = (any_two > 0).mean()
    agreement = 1 - (near > 0).mean() / chance
    closeness = 1 - near[near > 0].mean() / any_two[any_two > 0].mean()
    return bool(agreement > SIGNIFICANT * np.sqrt((1 - chance) / (chance * len(y))) and closeness < ORDERED * agreement)
