"""A function of y as a ratio of polynomials, which is linear algebra once written as N - y D = 0."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement, islice

import numpy as np
from scipy.linalg import solve_triangular

from kanlp.kan.splines import Vector
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.greedy import linked
from kanlp.science.formulas.trees import Term, Tree, call

MOST_MONOMIALS, HIGHEST = 130, 5  # In N and in D, and their degree. The cost grows with the cube of the first.
MOST_TERMS = 14  # A longer ratio is an approximation.


def ratios(sample: Sample, floor: float) -> Iterator[Tree]:
    sample = sample.head(4 * MOST_MONOMIALS)
    sizes = np.sqrt(np.mean(sample.x**2, axis=1))
    for link, values in islice(linked(sample), 8):
        typical = float(np.median(abs(values))) or 1.0
        for degree in range(1, HIGHEST + 1):
            if math.comb(sample.width + degree, degree) > min(MOST_MONOMIALS, sample.rows / 3):
                break
            picks = combinations_with_replacement(range(sample.width + 1), degree)
            exponents = np.array([np.bincount(pick, minlength=sample.width + 1)[1:] for pick in picks])
            monomials = np.prod((sample.x / sizes[:, None]) ** exponents[..., None], axis=1)
            design = np.concatenate([monomials, -monomials * values / typical])
            design /= np.linalg.norm(design, axis=0)
            if (null := _null(design, floor)) is None:
                continue
            scaled = null.reshape(2, -1) / np.prod(sizes**exponents, axis=1) * [[typical], [1]]
            top, bottom = (
                tuple(Term(c, tuple(map(float, a))) for c, a in zip(part.tolist(), exponents, strict=True) if c)
                for part in scaled
            )
            if top and bottom and len(top) + len(bottom) <= MOST_TERMS:
                yield link.back((call("", top).times(call("", bottom, -1)),))
            break


def _null(design: Vector, floor: float) -> Vector | None:
    """A mix of the vectors that is zero to within the floor, without its negligible parts."""
    norms = np.linalg.norm(design, axis=1) + 1e-300
    if not np.isfinite(norms).all():
        return None
    triangle = np.linalg.qr((design / norms[:, None]).T, mode="r") + 1e-16 * np.eye(len(design))
    null = np.ones(len(design))
    for _ in range(3):  # Inverse iteration.
        null = solve_triangular(
            triangle, solve_triangular(triangle, null, trans="T", check_finite=False), check_finite=False
        )
        null /= np.linalg.norm(null)
    if not np.linalg.norm(triangle @ null) < floor:
        return None
    return np.where(abs(null) > max(1e-5, floor**0.5), null / norms, 0)
