"""A profile's value at a meaning between words, such as 30% run and 70% jump."""

import math
from collections.abc import Mapping

import numpy as np

from kanlp.errors import KanlpError
from kanlp.words.curves import curve
from kanlp.words.space import Space

Blend = str | Mapping[str, float]


def value_at(space: Space, row: int, blend: Blend) -> float:
    """A point on the curve if the words are neighbours in the basis, and else the weighted mean of their values."""
    shares: dict[int, float] = {}
    for word, share in _shares(blend):
        part = space.vectors.row(word, space.kind)
        shares[part] = shares.get(part, 0) + share
    rows, weights = np.array(list(shares)), np.array(list(shares.values()))
    places = np.array([place for part in rows for place in np.flatnonzero(space.rows == part)])
    if len(places) == len(rows) == 2 and abs(places[0] - places[1]) == 1:
        return float(curve(space.centred(np.array([row]))[0])(places @ weights))
    return float(space.centred(np.array([row]), rows)[0] @ weights)


def _shares(blend: Blend) -> list[tuple[str, float]]:
    """They are scaled to sum to 1, and words that all lack one get equal shares."""
    try:
        if isinstance(blend, str):
            parts = [part.partition(":") for part in blend.split(",") if part.strip()]
            if len({bool(colon) for _, colon, _ in parts}) > 1:
                raise ValueError
            shares = [(word.strip(), float(share.strip().removesuffix("%") or 1)) for word, _, share in parts]
        else:
            shares = list(blend.items())
        total = sum(share for _, share in shares)
        if all(share >= 0 for _, share in shares) and 0 < total < math.inf:
            return [(word, share / total) for word, share in shares]
    except (ValueError, TypeError):
        pass
    raise KanlpError(
        f"A blend gives each of its words a share that is not negative, as in run:0.3,jump:0.7, and not {blend!r}."
    )
