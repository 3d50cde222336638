"""Choose and order the words of a basis."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.notes import listed, note
from kanlp.files.text import read_lines
from kanlp.words.settings import Choice, Listed
from kanlp.words.tagging import ADJECTIVE, NAME, NOUN, VERB
from kanlp.words.tours import shortest_path
from kanlp.words.vectors import Matrix, Rows, Vectors

#: The classes that a basis of verbs, and one of nouns, describes.
DESCRIBED = {VERB: (NOUN,), NOUN: (VERB, ADJECTIVE)}
SIZE = 64
#: How many of the commonest words are described in choosing a basis, and how many of those nearest to a head.
TARGETS, NEAR_HEAD = 3000, 300
#: A basis is chosen among this many times its size of common words, which occur at least so often if they can.
CANDIDATES, READABLE = 18, 20
#: So many of the commonest words of a class, and at most this share, fit anything: make, go, thing, way.
LIGHT, LIGHT_SHARE = 24, 0.03
#: How strongly a commoner word is preferred. More gives a plainer basis that tells less.
FAMILIARITY = 0.25
#: In telling words apart: how far a basis word is discounted for being like one that was taken.
REDUNDANCY = 1.0


def choose_bases(vectors: Vectors, choice: Choice, earlier: Mapping[str, Rows] | None = None) -> dict[str, Rows]:
    """The verbs and the nouns, each in order. `earlier` ones stay unless the choice says how to replace them."""
    head = vectors.row(choice.head, NOUN) if choice.head else None
    apart = _known(vectors, words_in(choice.apart)) if choice.apart is not None else np.empty(0, dtype=np.intp)
    bases, size = {}, choice.size or SIZE
    for kind, given in ((VERB, choice.verbs), (NOUN, choice.nouns)):
        targets = vectors.of_kind(*DESCRIBED[kind])[:TARGETS]
        own = apart[[basis_kind(vectors.kind(row)) == kind for row in apart]]
        if len(own) > 1:
            targets = own
        elif head is not None:
            targets = _nearest(vectors, head, targets, NEAR_HEAD)
        if given is not None:
            basis = _listed(vectors, words_in(given), kind)
        elif earlier and (choice.size, choice.head, choice.apart) == (None,) * 3:
            basis = earlier[kind]
        else:
            candidates = _candidates(vectors, kind, size)
            familiar = np.minimum(3 * size / np.arange(1, len(candidates) + 1), 1) ** FAMILIARITY
            pick = _telling if len(own) > 1 else _covering
            basis = candidates[pick(vectors.units[candidates], vectors.units[targets], familiar, size)]
        order = "tour" if choice.order == "given" and given is None else choice.order
        bases[kind] = _ordered(vectors, basis, targets, head, order)
    return bases


def basis_kind(kind: str) -> str:
    """The class of the words that describe a word of this class."""
    return NOUN if kind in DESCRIBED[NOUN] else VERB


def words_in(given: Listed) -> list[str]:
    """Text holds words between commas, unless it names a file with one a line."""
    if isinstance(given, Path) or (isinstance(given, str) and "," not in given and ("." in given or "/" in given)):
        given = ",".join(read_lines(Path(given)).values())
    words = given.split(",") if isinstance(given, str) else given or ()
    return list(dict.fromkeys(filter(None, map(str.strip, words))))


def _known(vectors: Vectors, words: Sequence[str]) -> Rows:
    rows = {word: vectors.find(word) for word in words}
    if sum(row is not None and vectors.kind(row) == NOUN for row in rows.values()) > len(rows) / 2:
        rows = {word: vectors.find(word, NOUN) for word in words}  # Among animals, a fly is one too.
    unknown = [word for word, row in rows.items() if row is None]
    if len(rows) - len(unknown) < 2:
        why = vectors.why_unknown(unknown[0]) if unknown else ""
        raise KanlpError(f"It takes two words with a profile to tell apart. {why}".strip())
    if unknown:
        note(f"These words have no profile, and play no part in the basis: {listed(unknown)}.")
    known = np.unique([row for row in rows.values() if row is not None])
    if len({basis_kind(vectors.kind(row)) for row in known}) == len(known):
        raise KanlpError("A noun and a verb have different bases. Give two of one class to tell apart.")
    return known


def _listed(vectors: Vectors, words: Sequence[str], kind: str) -> Rows:
    rows = list(dict.fromkeys(vectors.row(word, kind) for word in words))
    if len(rows) < 2:
        raise KanlpError(f"A basis needs at least two different {kind}s.")
    if others := [vectors.lemmas[row] for row in rows if vectors.kind(row) not in (kind, NAME)]:
        note(f"These are in the basis as listed, though they are not known as {kind}s: {listed(others)}.")
    return np.array(rows)


def _candidates(vectors: Vectors, kind: str, size: int) -> Rows:
    """Common content words that a reader would take for this class."""
    rows = vectors.of_kind(kind)
    rows = rows[min(LIGHT, int(LIGHT_SHARE * len(rows))) :][: 2 * CANDIDATES * size]
    rows = rows[[len(word := vectors.lemmas[row]) > 2 and word.isalpha() and vectors.find(word) == row for row in rows]]
    if len(rows) < 2:
        raise KanlpError(
            f"Too few {kind}s have a vector to make a basis. Give more text, or list some with --{kind}s. "
            "Text that is not English needs --tagger spacy:MODEL."
        )
    return rows[: np.clip(np.count_nonzero(vectors.counts[rows] >= READABLE), 2 * size, CANDIDATES * size)]


def _nearest(vectors: Vectors, head: int, rows: Rows, count: int) -> Rows:
    return rows[np.argsort(-vectors.units[rows] @ vectors.units[head], kind="stable")[:count]]


def _covering(candidates: Matrix, targets: Matrix, familiar: np.ndarray, size: int) -> list[int]:
    """Greedily, so that every target has some basis word close by (facility location)."""
    closeness = np.maximum(candidates @ targets.T, 0) ** 2  # [candidates, targets]
    chosen: list[int] = []
    for _ in range(min(size, len(candidates))):
        gains = familiar * closeness.sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        np.maximum(closeness - closeness[chosen[-1]], 0, out=closeness)
    return chosen


def _telling(candidates: Matrix, targets: Matrix, familiar: np.ndarray, size: int) -> list[int]:
    """Those that some targets are close to and others not, and that are unlike each other in which."""
    closeness = candidates @ targets.T
    spread = closeness - closeness.mean(axis=1, keepdims=True)
    worth, likeness = familiar * spread.std(axis=1) * (1 + closeness.max(axis=1)), np.zeros(len(candidates))
    chosen: list[int] = []
    for _ in range(min(size, len(candidates))):
        gains = worth * (1 - REDUNDANCY * likeness**2)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        likeness = np.maximum(likeness, candidates @ candidates[chosen[-1]])
    return chosen


def _ordered(vectors: Vectors, basis: Rows, targets: Rows, head: int | None, order: str) -> Rows:
    if order == "head" and head is not None:
        return _nearest(vectors, head, basis, len(basis))
    if order == "general":  # The more general a word, the more often it is used.
        return np.sort(basis)
    if order == "given":
        return basis
    # A step costs what the curves jump by there. Where targets are few, the basis words' own likeness decides.
    described = vectors.units[np.concatenate([targets, basis])]
    columns = vectors.units[basis] @ (described - described.mean(axis=0)).T
    products = columns @ columns.T
    return basis[shortest_path(np.diag(products)[:, None] + np.diag(products) - 2 * products, np.random.default_rng(0))]
