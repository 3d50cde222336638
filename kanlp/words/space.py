"""Words as points over one basis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kanlp.words.bases import DESCRIBED, TARGETS
from kanlp.words.vectors import Matrix, Rows, Vectors

#: Keeps whitening from blowing up the difference between two basis words that are nearly the same.
FLOOR = 0.01


@dataclass(frozen=True)
class Space:
    vectors: Vectors
    #: The class of the basis words.
    kind: str
    rows: Rows

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.vectors.lemmas[row] for row in self.rows)

    def centred(self, rows: Rows, basis: Rows | None = None) -> Matrix:
        """The cosine with each basis word, less that of a typical word [rows, basis]. This is what is drawn."""
        units = self.vectors.units
        return np.asarray((units[rows] - self._typical) @ units[self.rows if basis is None else basis].T)

    def whitened(self, rows: Rows) -> Matrix:
        """The same with the overlap of the basis words taken out, so that near synonyms do not count twice.

        Each value still belongs to its basis word. They have a standard deviation of about 1.
        """
        return np.asarray(self.centred(rows) @ self._whitening)

    @cached_property
    def _common(self) -> Rows:
        rows = self.vectors.of_kind(*DESCRIBED[self.kind])[:TARGETS]
        return rows if len(rows) > 1 else np.arange(len(self.vectors.lemmas))

    @cached_property
    def _typical(self) -> Matrix:
        return np.asarray(self.vectors.units[self._common].mean(axis=0))

    @cached_property
    def _whitening(self) -> Matrix:
        """The inverse square root of the basis's Gram matrix, which is the least change that makes it orthonormal."""
        basis = self.vectors.units[self.rows].astype(np.float64)
        sizes, axes = np.linalg.eigh(basis @ basis.T)
        whitening = axes / np.sqrt(np.abs(sizes) + FLOOR) @ axes.T
        return np.asarray(whitening / max((self.centred(self._common) @ whitening).std(), 1e-6), dtype=np.float32)
