"""What a fitted function depends on: each column's importance, and the directions along which it changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.tables.columns import spans_of
from kanlp.science.tables.problem import Problem

ROWS, FEWEST_ROWS = 500, 50  # On which the function is probed.
WORK = 5e6  # Rows times columns times inputs. Each column is probed alone, so a wide table gets fewer rows.
STEP = 1e-4  # Of a column's standard deviation, for derivatives.
QUIET = 0.05  # Directions that together hold less than this share of the squared gradient are not active.


@dataclass(frozen=True)
class Effects:
    #: Shares that sum to 1, the largest first.
    importances: dict[str, float]
    #: The shares of the squared gradient, with each column of numbers in its standard deviations.
    eigenvalues: list[float]
    #: The active ones, of length 1 in the user's units. The columns that weigh most come first.
    directions: list[dict[str, float]]
    #: For some rows, the place along the leading direction and the target.
    points: list[list[float]]


def effects_of(function: Callable[[Vector], Vector], problem: Problem, seed: int) -> Effects:
    """`function` takes inputs [rows, in] to outputs [rows, out]."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(problem.y))[:ROWS]
    spans = spans_of(problem.columns)
    x = problem.x[rows[: max(int(WORK / (len(spans) * problem.x.shape[1])), FEWEST_ROWS)]]
    usual = function(x)

    def change(span: slice, values: Vector) -> Vector:
        moved = x.copy()
        moved[:, span] = values
        return np.nan_to_num(function(moved) - usual, posinf=0, neginf=0)  # A formula may be undefined there.

    # The effect of taking a column from another row. A mean of sizes, not of squares, is not ruled by a few wild rows.
    sizes = np.array([np.abs(change(span, np.roll(x[:, span], 1, axis=0))).mean() for span in spans])
    shares = (sizes / (sizes.sum() or 1)).tolist()
    importances = {problem.columns[n].heading: shares[n] for n in np.argsort(-sizes, kind="stable")}
    starts = {c.heading: span.start for c, span in zip(problem.columns, spans, strict=True) if not c.is_text}
    numeric = {heading: n for heading, n in starts.items() if np.ptp(problem.x[:, n])}
    if not numeric:
        return Effects(importances, [], [], [])
    headings, places = list(numeric), list(numeric.values())
    spreads = problem.x[:, places].std(0)
    slopes = [change(np.s_[n : n + 1], x[:, [n]] + STEP * s).ravel() for n, s in zip(places, spreads, strict=True)]
    values, vectors = np.linalg.eigh(np.stack(slopes) @ np.stack(slopes).T)
    values, vectors = np.maximum(values[::-1], 0) / (values.sum() or 1), vectors.T[::-1]
    directions = []
    for vector in vectors[: max(1, int((values[::-1].cumsum() > QUIET).sum()))]:
        order = np.argsort(-np.abs(vector), kind="stable")
        weights = vector / spreads * np.sign(vector[order[0]])
        weights /= np.linalg.norm(weights)
        directions.append({headings[n]: float(weights[n]) for n in order})
    along = problem.x[rows][:, places] @ np.array([directions[0][heading] for heading in headings])
    return Effects(importances, values.tolist(), directions, sorted(np.c_[along, problem.y[rows]].tolist()))
