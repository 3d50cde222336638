"""A short formula for a network's probability, by sparse regression on simple functions of its inputs."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray
from scipy.special import expit, logit, xlogy

Vector = NDArray[np.float64]
MAX_TERMS = 7
#: What a term must add to the log-likelihood, in units of log(examples), for each step of its complexity.
PRICE = 0.75
#: A coefficient is rounded to the fewest digits within so many standard errors.
ROUNDING = 3.0


class Formula(NamedTuple):
    text: str
    #: The root mean square of its distance from the network's probability.
    error: float


class _Link(NamedTuple):
    #: From a probability to the scale on which terms are summed, back again, and the slope of the way back.
    inward: Callable[[Vector], Vector]
    outward: Callable[[Vector], Vector]
    slope: Callable[[Vector], Vector]
    form: str
    complexity: float


_LINKS = (
    _Link(logit, expit, lambda p: p * (1 - p), "1/(1 + exp(-({})))", 1),
    _Link(np.asarray, np.asarray, np.ones_like, "{}", 0),
    _Link(np.log, np.exp, np.asarray, "exp({})", 1),
)


def find_formula(x: Vector, chances: Vector, labels: Vector, names: Sequence[str]) -> Formula:
    """The network's `chances` guide the search, and the `labels`, which may be soft, settle it."""
    terms, costs, columns = zip(*_terms(x, list(map(sympy.Symbol, names))), strict=True)
    design, chances, price = np.column_stack(columns), chances.clip(1e-6, 1 - 1e-6), PRICE * math.log(max(len(x), 3))

    def linearised(link: _Link, own: Vector, now: Vector) -> tuple[Vector, Vector]:
        """The normal equations of a step of Fisher scoring from some probabilities."""
        slope = link.slope(now)
        weighted = own * (slope**2 / (now * (1 - now) + 1e-3))[:, None]
        information = weighted.T @ own
        information += np.diag(1e-9 * np.diag(information) + 1e-12)
        return information, weighted.T @ (link.inward(now) + (labels - now) / slope)

    def search(link: _Link) -> tuple[float, _Link, list[int], Vector, Vector]:
        """Drop up to two terms and add one while that pays, and then fit the best exactly."""
        gram, pulls = linearised(link, design, chances)

        def length(own: list[int]) -> float:
            gain = pulls[own] @ np.linalg.solve(gram[np.ix_(own, own)], pulls[own]) / 2
            return float(price * sum(costs[i] for i in own) - gain)

        chosen, best = list[int](), [0]
        while not chosen or length(best) < length(chosen) - 1e-6:
            chosen = best
            kept = [list(own) for drop in range(3) for own in combinations(chosen, max(len(chosen) - drop, 0))]
            grown = [
                [*own, term] for own in kept if len(own) < MAX_TERMS for term in range(len(terms)) if term not in own
            ]
            best = min((*filter(None, kept), *grown), key=length)
        own, now = design[:, chosen], chances
        for _ in range(4):
            information, target = linearised(link, own, now)
            coefficients = np.linalg.solve(information, target).astype(np.float64)
            now = link.outward((own @ coefficients).clip(-30, 30)).clip(1e-6, 1 - 1e-6)
        loss = -(xlogy(labels, now) + xlogy(1 - labels, 1 - now)).sum()
        return loss + price * (link.complexity + sum(costs[i] for i in chosen)), link, chosen, coefficients, information

    _, link, chosen, coefficients, information = min(map(search, _LINKS), key=lambda found: found[0])
    rounded = _rounded(coefficients, np.linalg.inv(information).astype(np.float64))
    total = sympy.Add(
        *(sympy.Float(c, 6) * terms[i] if c % 1 else int(c) * terms[i] for c, i in zip(rounded, chosen, strict=True))
    )
    error = np.sqrt(np.mean((link.outward(design[:, chosen] @ rounded).clip(0, 1) - chances) ** 2))
    return Formula(link.form.format(sympy.sstr(total, full_prec=False)), float(error))


def _terms(x: Vector, symbols: Sequence[Any]) -> Iterator[tuple[Any, float, Vector]]:
    """Each with its complexity and its values."""
    yield sympy.Integer(1), 1, np.ones(len(x))
    for s, u in zip(symbols, x.T, strict=True):
        yield from ((s, 1, u), (s**2, 1.5, u**2), (s**3, 2, u**3))
        if u.min() > 0:
            yield from ((sympy.log(s), 2, np.log(u)), (sympy.sqrt(s), 2.2, np.sqrt(u)), (1 / s, 2, 1 / u))
        elif u.max() > 0 > u.min():
            yield sympy.Abs(s), 2, np.abs(u)
        if np.abs(u).max() < 10:
            yield from ((sympy.exp(s), 2.2, np.exp(u)), (sympy.exp(-s), 2.2, np.exp(-u)))
        for rate in (1, 2, 3, sympy.pi, 2 * sympy.pi):
            if 2 < float(rate) * np.ptp(u) < 15:
                yield sympy.sin(rate * s), 2 + 0.2 * (rate != 1), np.sin(float(rate) * u)
                yield sympy.cos(rate * s), 2 + 0.2 * (rate != 1), np.cos(float(rate) * u)
    for (s, u), (t, v) in combinations(zip(symbols, x.T, strict=True), 2):
        yield s * t, 2, u * v


def _rounded(coefficients: Vector, covariance: Vector) -> Vector:
    """One at a time. The others then move to make up for it, as they must where terms are alike."""
    coefficients, covariance = coefficients.copy(), covariance.copy()
    for i in np.argsort(-np.diag(covariance) / (coefficients**2 + 1e-30)).tolist():
        value, variance = float(coefficients[i]), max(float(covariance[i, i]), 1e-30)
        options = (float(f"{value:.{digits}g}") for digits in range(1, 7))
        simple = next((x for x in options if (x - value) ** 2 <= ROUNDING**2 * variance), value)
        coefficients += covariance[:, i] / variance * (simple - value)
        coefficients[i] = simple
        covariance -= np.outer(covariance[:, i], covariance[i]) / variance
        covariance[i] = covariance[:, i] = 0
    return coefficients
