"""Graded steps along one direction, for a target with more measurements than examples of its rarer label.

There, some crisp rule fits by luck, and a direction of a few terms chosen from so many does too. A ridge
regression spreads the weight. Its marginal likelihood sets the shrinkage, and says whether it beats the crisp rules.
"""

import numpy as np
from scipy.special import expit

from kanlp.ilp.bodies import Origin
from kanlp.ilp.induce.bits import Focus, unpack
from kanlp.ilp.induce.covering import Covering
from kanlp.ilp.induce.directions import Direction, measurements
from kanlp.ilp.induce.edges import MAX_TERMS, ROWS, most_telling, standardised
from kanlp.ilp.induce.graded import VAGUE, Graded, regression
from kanlp.kernels import Bools, Floats
from kanlp.logic.clauses import atoms_of

#: The prior precisions that are tried for the weight of a standardised measurement.
PRECISIONS = (1.0, 3.0, 10.0, 30.0, 100.0)
#: The direction keeps the largest weights that hold this share of its squared length, and at most so many.
#: More terms rank a little better, and are longer to read.
SHARE, MOST_TERMS = 0.9, 32
#: How many steps lie between the middle negative and the middle positive.
STEPS = 6
#: At most this many measurements are fitted, those that tell most on their own.
MAX_INPUTS = 256


def wide(covering: Covering) -> Graded | None:
    """None if the measurements are few, or the crisp rules explain the labels better."""
    explorer, labels = covering.explorer, covering.target.labels
    if not explorer.nodes or not explorer.language.settings.proposals or len(labels) > ROWS or covering.given.any():
        return None
    table = explorer.nodes[0].beam.table
    slots, x, examples = measurements(table, Focus.of(labels, ~labels))
    if len(slots) <= MAX_TERMS or not 1 < min(labels.sum(), (~labels).sum()) < len(slots):
        return None
    x = x[np.argsort(examples)]
    varied, spread, z = standardised(x)
    if len(x) != len(labels) or len(varied) <= MAX_TERMS:
        return None
    z[np.isnan(x[:, varied]).any(axis=1)] = 0  # A sum says nothing where a term is missing.
    fitted = most_telling(z, labels)[:MAX_INPUTS]
    evidence, precision, weights = max(
        (_ridge(z[:, fitted], labels, precision) for precision in PRECISIONS), key=lambda found: found[0]
    )
    # Choosing the columns by the labels is not free.
    evidence -= len(fitted) * np.log(len(varied) / len(fitted))
    if evidence <= _crisp_evidence(covering, len(varied)):
        return None
    order = np.argsort(-np.abs(weights[:-1]), kind="stable")
    shares = np.cumsum(weights[order] ** 2) / np.sum(weights[order] ** 2)
    kept = fitted[order[: np.clip(np.searchsorted(shares, SHARE) + 1, 2, MOST_TERMS)]]
    weights = _ridge(z[:, kept], labels, precision)[2]
    in_own_units = np.zeros(x.shape[1])
    in_own_units[varied[kept]] = weights[:-1] / spread[kept]
    direction = Direction.along(in_own_units, slots, x)
    known = ~np.isnan(direction.values)
    if len(np.unique(labels[known])) < 2:
        return None
    levels = np.unique(direction.values[known].round(9))
    middles = [np.median(direction.values[known & side]) for side in (~labels, labels)]
    cuts = np.unique(np.searchsorted(levels, np.linspace(middles[0], middles[1], STEPS)).clip(1, len(levels) - 1))
    op = ">=" if direction.sign > 0 else "<"
    steps = (
        covering.pool.add(direction.step(table, op, levels[c - 1], levels[c]), Origin.DIRECTION) for c in cuts.tolist()
    )
    chances = np.where(known, expit(z[:, kept] @ weights[:-1] + weights[-1]), labels.mean())
    return Graded(chances, [step for step in steps if step], alone=True)


def _ridge(z: Floats, labels: Bools, precision: float) -> tuple[float, float, Floats]:
    evidence, weights = regression(z.T, labels, np.full(z.shape[1], precision))
    return evidence, precision, weights


def _crisp_evidence(covering: Covering, measured: int) -> float:
    """Each term of a crisp sum also pays for being chosen among the measurements."""
    crisp, labels = covering.best, covering.target.labels
    sums = (rule for rule in crisp.rules if rule.origin == Origin.DIRECTION)
    terms = sum(len(atoms_of(condition.literals)) for rule in sums for condition in rule.conditions)
    evidence, _ = regression(unpack(crisp.covered[None], len(labels)), labels, np.array([VAGUE]))
    return float(evidence - np.log(2) * crisp.bits - terms * np.log(measured))
