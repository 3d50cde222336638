"""Measurements enter rules through a KAN of one layer: an edge's curve gives intervals, and many edges a direction.

The KAN is small enough for Newton's method in NumPy. Importing torch would take longer than all the fitting.
"""

import numpy as np
from scipy.special import expit

from kanlp.kan.splines import Spline, basis, extended
from kanlp.kernels import Bools, Floats, Ints

GRID, DEGREE = 6, 3
#: How strongly an edge is drawn towards a straight line, alone and as one of many, and how strongly towards zero.
SMOOTHING, JOINT_SMOOTHING, SHRINKAGE = 0.3, 100.0, 0.5
#: At most this many rows are fitted.
ROWS = 2000
#: A direction keeps at most this many measurements, and each must add this much to the log-likelihood.
MAX_TERMS, TERM_GAIN = 8, 0.3
#: Edges are fitted for at most this many measurements, those that tell most on their own.
MAX_INPUTS = 40


def edge_intervals(x: Floats, labels: Bools) -> Floats:
    """The stretches [intervals, 2] between the points where one edge's curve crosses the base rate."""
    step = len(x) // ROWS + 1
    x, labels = x[::step], labels[::step]
    if labels.all() or not labels.any():
        return np.empty((0, 2))
    # On ranks, the knots follow the data and far values do no harm.
    ordered = np.sort(x)
    (edge,), bias = _fit_edges(np.searchsorted(ordered, x)[:, None] / len(x), labels, SMOOTHING)
    ranks = np.linspace(0, 1, 101)[:-1]
    crossings = np.flatnonzero(np.diff(expit(edge(ranks) + bias) > labels.mean())) + 1
    bounds = np.concatenate([[-np.inf], ordered[(ranks[crossings] * len(x)).astype(int)], [np.inf]])
    return np.column_stack([bounds[:-1], bounds[1:]])


def leading_direction(x: Floats, labels: Bools) -> Floats:
    """asKAN's leading eigenvector of E[grad f grad f'], over the few columns that earn a place in it.

    The weights are in the columns' own units, and positives lie at the high end. A missing value is NaN.
    """
    step = len(x) // ROWS + 1
    x, labels = x[::step], labels[::step]
    weights = np.zeros(x.shape[1])
    varied, spread, z = standardised(x)
    if len(varied) < 2 or labels.all() or not labels.any():
        return weights
    kept = _select(z, labels)
    if len(kept) > 1:
        edges, _ = _fit_edges(z[:, kept], labels, JOINT_SMOOTHING)
        slopes = np.column_stack([(e(c + 1e-4) - e(c - 1e-4)) / 2e-4 for e, c in zip(edges, z[:, kept].T, strict=True)])
        direction = np.linalg.eigh(slopes.T @ slopes)[1][:, -1]
        weights[varied[kept]] = direction * np.sign(direction @ slopes.mean(axis=0)) / spread[kept]
    return weights


def standardised(x: Floats) -> tuple[Ints, Floats, Floats]:
    """The columns that vary and mostly have a value, their spreads, and their z-scores with 0 for a missing one."""
    valued = np.flatnonzero(np.isnan(x).mean(axis=0) < 0.5)
    varied = valued[np.nanstd(x[:, valued], axis=0) > 0]
    spread = np.nanstd(x[:, varied], axis=0)
    return varied, spread, np.nan_to_num((x[:, varied] - np.nanmean(x[:, varied], axis=0)) / spread)


def most_telling(z: Floats, labels: Bools) -> Ints:
    """Standardised columns by how much each tells on its own, the most first."""
    return np.argsort(-np.abs((labels - labels.mean()) @ z), kind="stable")


def _fit_edges(x: Floats, labels: Bools, smoothing: float) -> tuple[list[Spline], float]:
    """One edge for each column, and a bias, whose sum is the log-odds."""
    rows, count = np.arange(len(x))[:, None], GRID + DEGREE
    knots = extended(np.linspace(x.min(axis=0), x.max(axis=0) + 1e-9, GRID + 1).T, DEGREE)
    design = np.zeros((len(x), x.shape[1], count))
    for column, own in enumerate(knots):
        first, values = basis(x[:, column], own, DEGREE)
        design[rows, column, first[:, None] + np.arange(DEGREE + 1)] = values
    rise, bend = np.diff(np.eye(count), axis=0), np.diff(np.eye(count), 2, axis=0)
    # Shrinkage is on the slope in units of the column's spread, as it is for a straight edge.
    scales = SHRINKAGE * (x.std(axis=0) / (knots[:, 1] - knots[:, 0])) ** 2 / (count - 1)
    penalty = np.kron(np.eye(x.shape[1]), smoothing * bend.T @ bend + 1e-6 * np.eye(count))
    penalty += np.kron(np.diag(scales), rise.T @ rise)
    coefficients = logistic(design.reshape(len(x), -1), labels, penalty)[0]
    edges = [
        Spline(k, c.astype(np.float64), DEGREE)
        for k, c in zip(knots, coefficients[:-1].reshape(-1, count), strict=True)
    ]
    return edges, float(coefficients[-1])


def _select(z: Floats, labels: Bools) -> list[int]:
    """Drop, one at a time, the column whose straight edge the others can best do without."""
    kept: list[int] = np.sort(most_telling(z, labels)[:MAX_INPUTS]).tolist()
    while len(kept) > 1:
        coefficients, _, curvature = logistic(z[:, kept], labels, SHRINKAGE * np.eye(len(kept)))
        worth = (coefficients**2 / np.diag(np.linalg.inv(curvature)) / 2)[:-1]
        if len(kept) <= MAX_TERMS and worth.min() >= TERM_GAIN:
            break
        del kept[int(worth.argmin())]
    return kept


def logistic(design: Floats, labels: Bools, penalty: Floats) -> tuple[Floats, float, Floats]:
    """Newton's method on cross-entropy plus c'Pc / 2. Gives c with a bias last, the loss, and its curvature."""
    design, penalty = np.column_stack([design, np.ones(len(design))]), np.pad(penalty, (0, 1))
    coefficients = np.zeros(design.shape[1])

    def loss(c: Floats) -> float:
        return float(np.logaddexp(0, np.where(labels, -1, 1) * (design @ c)).sum() + c @ penalty @ c / 2)

    now = loss(coefficients)
    for _ in range(30):
        p = expit(design @ coefficients)
        curvature = design.T @ (design * (p * (1 - p))[:, None]) + penalty + 1e-9 * np.eye(len(penalty))
        move = np.linalg.solve(curvature, design.T @ (labels - p) - penalty @ coefficients)
        while (then := loss(coefficients + move)) > now + 1e-9:
            move /= 2
        coefficients, gain, now = coefficients + move, now - then, then
        if gain < 1e-3:
            break
    return coefficients, now, curvature
