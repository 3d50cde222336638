"""How alike words and phrases are, how well a noun suits a verb, and the basis words behind that."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from kanlp.words.bases import basis_kind
from kanlp.words.reports import Comparison, Neighbour
from kanlp.words.space import Space
from kanlp.words.tagging import ADJECTIVE, NAME, NOUN, OTHER, VERB
from kanlp.words.vectors import Matrix, Vectors, unit

REASONS = 4
#: A basis word is given as a reason only if it counts for this share of the first one.
TELLING = 0.3
WORD = re.compile(r"[^\W_][\w/]*")


def similar(space: Space, row: int, top: int, kinds: Sequence[str]) -> list[Neighbour]:
    rows = space.vectors.of_kind(*kinds)
    rows = rows[rows != row]
    (own,), others = unit(space.whitened(np.array([row]))), unit(space.whitened(rows))
    scores = others @ own
    return [
        Neighbour(space.vectors.name(rows[i]), float(scores[i]), _reasons(space, _shared(space, row, rows[i])))
        for i in np.argsort(-scores, kind="stable")[: top or None].tolist()
    ]


def likeness(spaces: Mapping[str, Space], a: str, b: str) -> Comparison:
    """Phrases of one length are compared word by word, class by class. Otherwise each word meets its closest."""
    vectors = spaces[VERB].vectors
    first, second = _content(vectors, a), _content(vectors, b)

    def scored(x: str, y: str) -> tuple[float, Space, int, int]:
        i, j = _like_readings(vectors, x, y)
        space = spaces[
            VERB if basis_kind(vectors.kind(i)) != basis_kind(vectors.kind(j)) else basis_kind(vectors.kind(i))
        ]
        one, other = unit(space.whitened(np.array([i, j])))
        return float(one @ other), space, i, j

    if len(first) == len(second):
        places = (
            sorted(words, key=lambda word: basis_kind(vectors.kind(vectors.row(word)))) for words in (first, second)
        )
        # A word's commonest class may not be its class here, so the given order is tried too.
        pairs = max(
            list(map(scored, first, second)), list(map(scored, *places)), key=lambda own: sum(p[0] for p in own)
        )
    else:
        grid = [[scored(x, y) for y in second] for x in first]
        pairs = [max(line, key=lambda pair: pair[0]) for line in (*grid, *zip(*grid, strict=True))]
    words: list[str] = [word for _, space, _, _ in pairs for word in space.words]
    shared = np.concatenate([_shared(space, i, j) for _, space, i, j in pairs])
    one, other = np.hstack([space.centred(np.array([i, j])) for _, space, i, j in pairs])
    reasons = (_best(words, worth) for worth in (shared, one - np.maximum(other, 0), other - np.maximum(one, 0)))
    return Comparison(a, b, float(np.mean([pair[0] for pair in pairs])), *reasons)


def fit(spaces: Mapping[str, Space], verb: str, noun: str) -> Comparison:
    """word2vec's log-odds that the noun comes near the verb. Vectors from elsewhere give only their cosine."""
    space = spaces[VERB]
    vectors = space.vectors
    i, j = vectors.row(verb, VERB), vectors.row(noun, NOUN)
    score = vectors.units[i] @ vectors.units[j] if vectors.outputs is None else vectors.inputs[i] @ vectors.outputs[j]
    return Comparison(verb, noun, float(score), _reasons(space, _shared(space, i, j)))


def _content(vectors: Vectors, text: str) -> list[str]:
    words = WORD.findall(text) or [text]
    if len(words) == 1 or vectors.find(text) is not None:
        return [text if vectors.find(text) is not None else words[0]]
    return [word for word in words if vectors.kind(vectors.row(word)) != OTHER] or words


def _like_readings(vectors: Vectors, a: str, b: str) -> tuple[int, int]:
    """Beside `wasp`, `fly` is a noun."""
    options = [(vectors.row(a, kind), vectors.row(b, kind)) for kind in (NOUN, VERB, ADJECTIVE)]
    alike = [(i, j) for i, j in options if len({vectors.kind(i), vectors.kind(j)} - {NAME}) <= 1]
    commonest = vectors.row(a), vectors.row(b)
    return max(alike, key=lambda pair: int(vectors.counts[list(pair)].prod()), default=commonest)


def _shared(space: Space, i: int, j: int) -> Matrix:
    return np.asarray(space.centred(np.array([i, j])).min(axis=0))


def _reasons(space: Space, worth: Matrix) -> tuple[str, ...]:
    return _best(space.words, worth)


def _best(words: Sequence[str], worth: Matrix) -> tuple[str, ...]:
    order = np.argsort(-worth, kind="stable")
    return tuple(dict.fromkeys(words[i] for i in order if worth[i] > max(TELLING * worth.max(), 1e-4)))[:REASONS]
