"""Tell noise on crisp rules from a target that is a matter of degree, and smooth the labels of such a target.

The mistakes of the best crisp rules are noise if the simplest bodies say nothing about them. Each of those may
be too weak to pay for a rule, so they are judged together, by the Bayes factor of a logistic regression.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kanlp.ilp.bodies import Origin
from kanlp.ilp.induce.bits import Words, unpack
from kanlp.ilp.induce.covering import Covering
from kanlp.ilp.induce.edges import logistic
from kanlp.ilp.induce.pool import Candidate
from kanlp.kernels import Bools, Floats

#: The most examples in a regression, and the most steps along directions.
ROWS, STEPS = 2500, 40
#: The prior standard deviations that are tried for a body's weight, and the log Bayes factor that decides.
SPREADS, DECIDING = (0.15, 0.5, 1.5), 3.0
#: The prior precision of the crisp rules' weight, and the share of their length that they are charged.
VAGUE, CHARGE = 0.05, 0.7


class Graded(NamedTuple):
    #: The best regression's probability for each example.
    chances: Floats
    #: What it reads.
    bodies: list[Candidate]
    #: Whether these bodies say all that the regression does, so that no others are weighed.
    alone: bool = False


class _Fit(NamedTuple):
    #: Laplace's approximation of the log marginal likelihood.
    evidence: float
    covers: Words
    weights: Floats


def graded(covering: Covering) -> Graded | None:
    """None if the target is crisp rules and noise."""
    labels, crisp = covering.target.labels, covering.best
    rows = covering.explorer.random.permutation(len(labels))[:ROWS]
    simple = covering.explorer.simplest()
    steps = [c for c in covering.pool.candidates.values() if c.origin == Origin.DIRECTION][:STEPS]

    def fit(with_rules: bool, bodies: list[Candidate], spread: float) -> _Fit:
        covers = np.array([*[crisp.covered] * with_rules, *(body.cover for body in bodies)])
        precisions = np.array([*[VAGUE] * with_rules, *[spread**-2] * len(bodies)])
        evidence, weights = regression(unpack(covers, len(labels))[:, rows], labels[rows], precisions)
        return _Fit(evidence - with_rules * CHARGE * np.log(2) * crisp.bits * len(rows) / len(labels), covers, weights)

    options = [(bodies, spread) for bodies in (simple, steps) if bodies for spread in SPREADS]
    beside, bar = [fit(True, *option) for option in options], fit(True, [], 1).evidence + DECIDING
    # A weighted sum that is often wrong is seldom a sharp rule.
    if all(found.evidence < bar for found in beside) and all(rule.origin != Origin.DIRECTION for rule in crisp.rules):
        return None
    best = max([*beside, *(fit(False, *option) for option in options)], key=lambda found: found.evidence)
    sums = np.full(len(labels), best.weights[-1])
    for cover, weight in zip(best.covers, best.weights, strict=False):
        sums += weight * unpack(cover, len(labels))
    return Graded(expit(sums), [*crisp.rules, *simple, *steps])


def regression(columns: Bools | Floats, labels: Bools, precisions: Floats) -> tuple[float, Floats]:
    """The log marginal likelihood, and the weights with a bias last."""
    weights, loss, curvature = logistic(columns.T.astype(np.float64), labels, np.diag(precisions))
    return float(-loss + (np.log(precisions).sum() - np.linalg.slogdet(curvature)[1]) / 2), weights
