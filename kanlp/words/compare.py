"""How alike words and phrases are, how well a noun suits a verb, and the basis words behind that."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kanlp.words.bases import basis_kind
from kanlp.words.reports import Comparison, Neighbour
from kanlp.words.space import Space
from kanlp.words.tagging import ADJECTIVE, NAME, NOUN, OTHER, VERB
from kanlp.words.vectors import Matrix, Rows, Vectors, unit

REASONS = 4
#: A basis word is given as a reason only if it counts for this share of the first one.
TELLING = 0.3
WORD = re.compile(r"[^\W_][\w/]*")


class _Pair(NamedTuple):
    score: float
    space: Space
    rows: Rows


def similar(space: Space, row: int, top: int, kinds: Sequence[str]) -> list[Neighbour]:
    rows = space.vectors.of_kind(*kinds)
    rows = rows[rows != row]
    (own,), others = unit(space.whitened(np.array([row]))), unit(space.whitened(rows))
    scores = others @ own
    return [
        Neighbour(space.vectors.name(rows[i]), float(scores[i]), _shared(space, row, rows[i]))
        for i in np.argsort(-scores, kind="stable")[: top or None].tolist()
    ]


def likeness(spaces: Mapping[str, Space], a: str, b: str) -> Comparison:
    """Phrases of one length are compared word by word, class by class. Otherwise each word meets its closest."""
    vectors = spaces[VERB].vectors
    first, second = _content(vectors, str(a)), _content(vectors, str(b))

    def basis_of(row: int) -> str:
        return basis_kind(vectors.kind(row))

    def scored(x: str, y: str) -> _Pair:
        i, j = _like_readings(vectors, x, y)
        space = spaces[basis_of(i) if basis_of(i) == basis_of(j) else VERB]
        one, other = unit(space.whitened(rows := np.array([i, j])))
        return _Pair(float(one @ other), space, rows)

    if len(first) == len(second):
        by_class = (sorted(words, key=lambda word: basis_of(vectors.row(word))) for words in (first, second))
        # A word's commonest class may not be its class here, so the given order is tried too.
        orders = list(map(scored, first, second)), list(map(scored, *by_class))
        pairs = max(orders, key=lambda order: sum(pair.score for pair in order))
    else:
        grid = [[scored(x, y) for y in second] for x in first]
        pairs = [max(line, key=lambda pair: pair.score) for line in (*grid, *zip(*grid, strict=True))]
    words = [word for pair in pairs for word in pair.space.words]
    one, other = np.hstack([pair.space.centred(pair.rows) for pair in pairs])
    worths = np.minimum(one, other), one - np.maximum(other, 0), other - np.maximum(one, 0)
    return Comparison(a, b, float(np.mean([pair.score for pair in pairs])), *(_reasons(words, own) for own in worths))


def fit(spaces: Mapping[str, Space], verb: str, noun: str) -> Comparison:
    """word2vec's log-odds that the noun comes near the verb. Vectors from elsewhere give only their cosine."""
    space = spaces[VERB]
    vectors = space.vectors
    i, j = vectors.row(verb, VERB), vectors.row(noun, NOUN)
    score = vectors.units[i] @ vectors.units[j] if vectors.outputs is None else vectors.inputs[i] @ vectors.outputs[j]
    return Comparison(verb, noun, float(score), _shared(space, i, j))


def _content(vectors: Vectors, text: str) -> list[str]:
    words = WORD.findall(text)
    if not words or vectors.find(text) is not None:
        return [text]
    return [word for word in words if vectors.kind(vectors.row(word)) != OTHER] or words


def _like_readings(vectors: Vectors, a: str, b: str) -> tuple[int, int]:
    """Beside `wasp`, `fly` is a noun."""
    options = [(vectors.row(a, kind), vectors.row(b, kind)) for kind in (NOUN, VERB, ADJECTIVE)]
    alike = [(i, j) for i, j in options if len({vectors.kind(i), vectors.kind(j)} - {NAME}) <= 1]
    commonest = vectors.row(a), vectors.row(b)
    return max(alike, key=lambda pair: int(vectors.counts[list(pair)].prod()), default=commonest)


def _shared(space: Space, i: int, j: int) -> tuple[str, ...]:
    """The basis words that both are close to."""
    return _reasons(space.words, space.centred(np.array([i, j])).min(axis=0))


def _reasons(words: Sequence[str], worth: Matrix) -> tuple[str, ...]:
    order = np.argsort(-worth, kind="stable")
    return tuple(dict.fromkeys(words[i] for i in order if worth[i] > max(TELLING * worth.max(), 1e-4)))[:REASONS]
