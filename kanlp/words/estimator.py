"""Profiles as features for scikit-learn."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from kanlp.errors import KanlpError
from kanlp.files.notes import listed, note
from kanlp.models import PathLike
from kanlp.words.bases import basis_kind
from kanlp.words.build import build_profiles
from kanlp.words.compare import WORD
from kanlp.words.profiles import Profiles, open_profiles
from kanlp.words.tagging import NOUN, OTHER, VERB
from kanlp.words.vectors import Matrix


class ProfileTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Words or texts to whitened profiles: the mean for the nouns, beside the mean for the verbs and adjectives.

    `profiles` is a `Profiles` or its folder. Without it, `fit` builds profiles from the texts, and `settings` has
    keywords for `build_profiles`. With `kind`, such as "noun", words are read as that class where they can be, and
    all are described over its one basis. A text with no known word gets zeros, which is the typical word's profile.
    """

    def __init__(
        self,
        profiles: Profiles | PathLike | None = None,
        kind: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.profiles = profiles
        self.kind = kind
        self.settings = settings

    def fit(self, X: Any, y: Any = None) -> Self:
        texts = _texts(X)
        if self.profiles is None:  # As an iterator, so that no text is taken for a path.
            self.profiles_ = build_profiles(iter(texts), **(self.settings or {}))
        else:
            given = open_profiles(self.profiles)
            self.profiles_ = given.with_basis(**self.settings) if self.settings else given
        if self.kind is not None:
            self.profiles_.basis(self.kind)  # It refuses what is no class.
        return self

    def transform(self, X: Any) -> Matrix:
        bases, texts = self._bases(), _texts(X)
        vectors, found = self.profiles_.vectors, [self._content(text) for text in texts]
        if empty := [text for text, rows in zip(texts, found, strict=True) if not rows]:
            note(f"These texts have no content word with a profile, and get zeros: {listed([t[:40] for t in empty])}.")
        parts = []
        for basis in bases:
            space = self.profiles_.spaces[basis]
            parts.append(part := np.zeros((len(texts), len(space.words)), dtype=np.float32))
            for number, rows in enumerate(found):
                if own := [row for row in rows if self.kind or basis_kind(vectors.kind(row)) == basis]:
                    part[number] = space.whitened(np.array(own)).mean(axis=0)
        return np.hstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The basis words, as in `swim/verb`."""
        names = [f"{word}/{basis}" for basis in self._bases() for word in self.profiles_.spaces[basis].words]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _bases(self) -> tuple[str, ...]:
        check_is_fitted(self)
        return (VERB, NOUN) if self.kind is None else (basis_kind(self.kind),)

    def _content(self, text: str) -> list[int]:
        vectors = self.profiles_.vectors
        rows = (vectors.find(word, self.kind) for word in WORD.findall(text))
        return [row for row in rows if row is not None and vectors.kind(row) != OTHER]


def _texts(given: Any) -> list[str]:
    """A list, a series or one column. A missing cell is an empty text."""
    cells = np.asarray(given if hasattr(given, "__len__") else list(given), dtype=object)
    if cells.ndim == 0 or cells.shape[1:] not in ((), (1,)):
        raise KanlpError("Give a list of words or texts, or one column of them.")
    texts = ["" if repr(cell) in ("None", "nan", "<NA>") else cell for cell in cells.ravel()]
    if odd := [text for text in texts if not isinstance(text, str)]:
        raise KanlpError(f"Give a list of words or texts. {odd[0]!r} is out of place.")
    return texts
