"""Word profiles as a model: vectors, and a basis of verbs and one of nouns."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from kanlp import models
from kanlp.errors import KanlpError, near_match
from kanlp.fields import as_texts, check_known
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.files.folders import write_text
from kanlp.files.notes import note
from kanlp.files.text import read_text
from kanlp.logic.asking import Asking
from kanlp.sections import Section
from kanlp.words import compare
from kanlp.words.bases import DESCRIBED, basis_kind, choose_bases
from kanlp.words.blends import Blend, value_at
from kanlp.words.curves import peaks
from kanlp.words.reports import Comparison, Neighbour, Profile, Summary
from kanlp.words.settings import Choice
from kanlp.words.space import Space
from kanlp.words.tagging import KINDS, NAME, NOUN, VERB
from kanlp.words.vectors import Matrix, Rows, Vectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from matplotlib.figure import Figure

    from kanlp.words.facts import ProfileFacts

PEAKS = 6
_ARRAYS, _WORDS, _RARE = "vectors.safetensors", "words.json", "rare.tsv"


class Profiles:
    """Made by `kanlp.build_profiles`, or opened by `kanlp.load`."""

    kind: ClassVar[str] = "profiles"
    format_version: ClassVar[int] = 1

    def __init__(self, vectors: Vectors, bases: Mapping[str, Rows], about: Mapping[str, Any]) -> None:
        """`about` has the number of `tokens` in the corpus, and the `training` settings."""
        self.vectors, self.about = vectors, about
        self.spaces = {kind: Space(vectors, kind, bases[kind]) for kind in (VERB, NOUN)}

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vectors.find(word) is not None

    def __repr__(self) -> str:
        return str(self.summary)

    @property
    def summary(self) -> Summary:
        counts = dict(zip(KINDS, np.bincount(self.vectors.kinds, minlength=len(KINDS)).tolist(), strict=True))
        return Summary(self.about["tokens"], counts, self.basis(), self.basis(VERB))

    def basis(self, kind: str = NOUN) -> tuple[str, ...]:
        """The words that describe a word of this class, in order."""
        return self._space(kind).words

    def vocabulary(self, kind: str = NOUN) -> list[str]:
        """The lemmas of a class, the commonest first."""
        return [self.vectors.lemmas[row] for row in self.vectors.of_kind(_checked(kind))]

    def with_basis(self, **choice: Any) -> Self:
        """New bases over the same vectors. The keywords are the fields of `Choice`.

        A basis keeps its words unless it is listed anew, or one of `size`, `head` and `apart` is given.
        """
        check_known(choice, Choice)
        bases = {kind: space.rows for kind, space in self.spaces.items()}
        return type(self)(self.vectors, choose_bases(self.vectors, Choice(**choice), bases), self.about)

    def profile(self, word: str, at: Blend | Iterable[str] = (), kind: str | None = None) -> Profile:
        """`at` holds blends such as `run:0.3,jump:0.7`. `kind` is the class to prefer."""
        row = self._row(word, kind and _checked(kind))
        space = self._space(self.vectors.kind(row))
        (values,) = space.centred(np.array([row]))
        blends = {str(b): value_at(space, row, b) for b in ([at] if isinstance(at, str | Mapping) else at)}
        highest = tuple(space.words[place] for place in peaks(values)[:PEAKS])
        lemma, kind = self.vectors.lemmas[row], self.vectors.kind(row)
        return Profile(lemma, kind, space.words, tuple(values.tolist()), highest, blends)

    def similar(self, word: str, top: int = 10) -> list[Neighbour]:
        """The words of its class with the most similar profiles. `top=0` gives all."""
        top, row = Asking(top).top, self._row(word, None)
        kind = self.vectors.kind(row)
        return compare.similar(self._space(kind), row, top, (NOUN, NAME) if kind == NAME else (kind,))

    def compare(self, a: str, b: str, fit: bool = False) -> Comparison:
        """How alike two words or phrases are, from -1 to 1. With `fit`, how well the noun b suits the verb a."""
        return (compare.fit if fit else compare.likeness)(self.spaces, a, b)

    def array(self, words: Iterable[str] | None = None, kind: str = NOUN, whitened: bool = True) -> Matrix:
        """One row for each word, or for the whole `vocabulary(kind)`, over `basis(kind)`."""
        space, vectors = self._space(kind), self.vectors
        if words is None:
            rows = vectors.of_kind(kind)
        else:
            rows = np.array([vectors.row(word, kind) for word in as_texts(words)], np.intp)
        return space.whitened(rows) if whitened else space.centred(rows)

    def plot(self, words: Iterable[str] = (), path: models.PathLike | None = None, matrix: bool = False) -> Figure:
        """The words' curves, or with `matrix` a heat map of nouns against verbs. It is saved if there is a path."""
        from kanlp.words.plots import plot_curves, plot_matrix

        return models.save_picture((plot_matrix if matrix else plot_curves)(self.spaces, as_texts(words)), path)

    def keyed_vectors(self, kind: str = NOUN) -> KeyedVectors:
        """The whitened profiles of one class, for gensim."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(len(self.basis(kind)))
        keyed.add_vectors([lemma.replace(" ", "_") for lemma in self.vocabulary(kind)], self.array(kind=kind))
        return keyed

    def facts(self, words: Iterable[str] | None = None, kind: str = NOUN) -> ProfileFacts:
        """The whitened values of some words, as they are spelled here, or of a whole class."""
        from kanlp.words.facts import profile_facts

        given = None if words is None else as_texts(words)
        spelled = self.vocabulary(kind) if given is None else given
        return profile_facts(spelled, self.basis(kind), self.array(given, kind))

    def sections(self) -> Iterable[Section]:
        from kanlp.words.sections import profile_sections

        return profile_sections(self)

    def save(self, path: models.PathLike) -> None:
        models.save(self, path)

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    def write(self, folder: Path) -> Mapping[str, Any]:
        vectors = self.vectors
        arrays: dict[str, np.ndarray] = {"kinds": vectors.kinds, "counts": vectors.counts, "inputs": vectors.inputs}
        arrays |= {} if vectors.outputs is None else {"outputs": vectors.outputs}
        save_arrays(folder / _ARRAYS, arrays | {f"{kind}_basis": space.rows for kind, space in self.spaces.items()})
        write_text(folder / _WORDS, json.dumps(vectors.lemmas, indent=0))
        write_text(folder / _RARE, vectors.rare)
        return {"language": vectors.language, **self.about}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        arrays, lemmas = load_arrays(folder / _ARRAYS), json.loads(read_text(folder / _WORDS, "utf-8"))
        bases = {kind: arrays.pop(f"{kind}_basis") for kind in DESCRIBED}
        if {len(array) for array in arrays.values()} != {len(lemmas)} or max(map(max, bases.values())) >= len(lemmas):
            raise KanlpError(f"{folder}: the model is damaged: {_WORDS} and {_ARRAYS} do not match.")
        vectors = Vectors(lemmas, **arrays, language=manifest["language"], rare=read_text(folder / _RARE, "utf-8"))
        return cls(vectors, bases, {key: manifest[key] for key in ("tokens", "training")})

    def _row(self, word: str, kind: str | None) -> int:
        vectors, row = self.vectors, self.vectors.row(word, kind)
        if not kind and "/" not in str(word) and (rival := vectors.rival(row)) is not None:
            note(
                f"{word!r} is taken as {vectors.lemmas[row]}/{vectors.kind(row)}. There is also {vectors.name(rival)}."
            )
        return row

    def _space(self, kind: str) -> Space:
        return self.spaces[basis_kind(_checked(kind))]


def open_profiles(given: Profiles | models.PathLike) -> Profiles:
    profiles = given if isinstance(given, Profiles) else models.load(given)
    if not isinstance(profiles, Profiles):
        raise KanlpError(f"{given}: this is a model of kind {profiles.kind!r}. `kanlp profiles build` makes profiles.")
    return profiles


def _checked(kind: str) -> str:
    if kind not in KINDS:
        raise KanlpError(f"A word's class is one of {', '.join(KINDS)}.{near_match(str(kind), KINDS)}")
    return kind
