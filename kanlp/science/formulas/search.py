"""The search for a table's formula."""

import time
from contextlib import suppress

import numpy as np
import sympy
from numpy.typing import ArrayLike

from kanlp.kan.splines import Vector
from kanlp.progress import Report
from kanlp.science.formulas.candidates import Formula
from kanlp.science.formulas.constants import written
from kanlp.science.formulas.growth import OutOfTime
from kanlp.science.formulas.judging import MEAN, Judge
from kanlp.science.formulas.schedule import Search
from kanlp.science.magnitudes import check_magnitude

RESERVE = 0.1  # The share of the time that is kept for tidying the formulas on offer.
FINALISTS = 8  # That are tidied.


def find_formulas(
    x: ArrayLike,
    y: ArrayLike,
    *,
    seconds: float = 25,
    seed: int = 0,
    report: Report | None = None,
) -> list[Formula]:
    """Formulas for y in the columns of x [rows, n], from simple to accurate, or the one exact formula."""
    start, random = time.monotonic(), np.random.default_rng(seed)
    order = random.permutation(len(target := np.asarray(y, dtype=np.float64)))
    columns, target = np.asarray(x, dtype=np.float64)[order].T, target[order]
    check_magnitude(target, "y")
    for i, values in enumerate(columns):
        check_magnitude(values, f"x{i}")
    kept = _distinct(columns)
    if not kept or not np.ptp(target):
        mean = float(target.mean() if np.ptp(target) else target[0])
        return [Formula(written(mean), float(np.std(target - mean)), not np.ptp(target), True, MEAN)]

    def say(text: str) -> None:
        if report:
            report(text, min((time.monotonic() - start) / (seconds or 1), 1.0))

    with np.errstate(all="ignore"):
        judge = Judge(columns[kept], target, [sympy.Symbol(f"x{i}") for i in kept])
        search = Search(judge, start + seconds * (1 - RESERVE), random, say)
        with suppress(OutOfTime):
            for entry in search.entries():
                if exact := judge.exact(entry):
                    return [exact]
        say("Tidying the formulas")
        if leaders := search.leaders():
            judge.reweigh(judge.best(leaders).tree)
        return judge.ladder(judge.front(leaders, FINALISTS), start + seconds)


def _distinct(columns: Vector) -> list[int]:
    """The columns that vary, and are no multiples of earlier ones."""
    kept: list[int] = []
    units = np.empty_like(columns)
    for i in np.flatnonzero(np.ptp(columns, axis=1)).tolist():
        units[i] = columns[i] / columns[i, abs(columns[i]).argmax()]
        alike = np.flatnonzero(np.isclose(units[i, :9], units[kept, :9], 1e-15, 0).all(1))
        if not any(np.allclose(units[i], units[kept[k]], 1e-15, 0) for k in alike):
            kept.append(i)
    return kept
