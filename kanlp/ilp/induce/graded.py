"""Tell noise on crisp rules from a target that is a matter of degree.

The mistakes of the best crisp rules are noise if the simplest columns say nothing about them. Each of those may
be too weak to pay for a rule, so they are judged together, by the Bayes factor of a logistic regression.
"""

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.induce.bits import unpack
from kanlp.ilp.induce.covering import Covering
from kanlp.ilp.induce.edges import logistic
from kanlp.kernels import Bools, Floats

#: How many tables give columns, and how many the first and each other one gives.
TABLES, FIRST_COLUMNS, COLUMNS = 4, 240, 40
#: The prior standard deviations that are tried for a column's weight, and the log Bayes factor that decides.
SPREADS, DECIDING = (0.15, 0.5), 2.0


def is_graded(covering: Covering) -> bool:
    explorer, count = covering.explorer, len(covering.target.rows)
    examples = explorer.examples
    groups = []
    for node in explorer.nodes[:TABLES]:
        table = node.beam.table
        if len(table.examples) == len(examples):
            # Chosen without a look at the labels, or they would seem to tell more than they do.
            sets = node.beam.sets[: COLUMNS if table.body else FIRST_COLUMNS]
            holds = np.zeros((len(sets), count + 1), dtype=np.bool_)
            holds[:, table.blocks.examples] = unpack(table.blocks.covers(sets))
            groups.append(holds[:, examples])
    steps = [c.cover for c in covering.pool.candidates.values() if c.origin == Origin.DIRECTION][:COLUMNS]
    labels, fired = covering.target.labels[examples], unpack(covering.best.covered, count)[examples]
    if labels.all() or not groups:
        return False
    options = [np.concatenate(groups)]
    if steps and covering.best.rules:
        options.append(unpack(np.array(steps), count)[:, examples])
    plain = _evidence(fired, options[0][:0], labels, 1.0)
    found = [_evidence(fired, columns, labels, spread) - plain for columns in options for spread in SPREADS]
    return max(found) > DECIDING


def _evidence(fired: Bools, columns: Bools, labels: Bools, spread: float) -> float:
    """Laplace's approximation of the log marginal likelihood."""
    precisions: Floats = np.array([0.05, *[spread**-2] * len(columns)])
    _, loss, curvature = logistic(np.vstack([fired, columns]).T.astype(np.float64), labels, np.diag(precisions))
    return float(-loss + (np.log(precisions).sum() - np.linalg.slogdet(curvature)[1]) / 2)
