"""Rules that tie one argument to a constant, such as `speaks(X,french) :- born_in(X,paris)`."""

import os
import numpy as np
from scipy import sparse

from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.propose.attributes import Attributes
from kanlp.ilp.propose.evidence import Evidence, merit
from kanlp.ilp.task import Task
from kanlp.logic.clauses import Comparison, Variable
from kanlp.logic.rules import Condition

#: Constants overfit more readily than variables do, so they need more examples.
MIN_SUPPORT = int(os.environ.get("CSUP", 3))
#: How many such rules a target gets for each of its examples and arguments.
QUOTA = float(os.environ.get("CQ", 0.25))
MIN_GAIN = float(os.environ.get("CGAIN", 2))
#: A name with more attributes than this is a hub, and is left out of the search.
MAX_ATTRIBUTES = int(os.environ.get("MAXATT", 500))
A = Variable("A")


def constant_rules(task: Task, attributes: Attributes, evidence: Evidence) -> list[Body]:
    """For each argument of a binary target: the pairs of a constant there and an attribute of the other."""
    bodies = []
    for fixed, open_ in ((1, 0), (0, 1)):
        constants, names = task.rows[:, fixed], task.rows[:, open_]
        degrees = np.bincount(constants)
        examples = np.flatnonzero((degrees[constants] >= MIN_SUPPORT) & (np.diff(attributes.held.indptr)[names] <= MAX_ATTRIBUTES))
        # Each example's number plus one, at [its constant, its other argument].
        cells = examples + 1.0, (constants[examples], names[examples])
        numbered = sparse.csr_array(cells, shape=(len(degrees), attributes.held.shape[0]))
        together = (numbered.sign() @ attributes.held).tocoo()
        frequent = together.data >= MIN_SUPPORT
        constant, attribute, support = together.row[frequent], together.col[frequent], together.data[frequent]
        own_label = 2 * attributes.chains.relations.index(task.predicate[0]) + open_
        circular = (attributes.labels[attribute] == own_label) & np.isin(attributes.ends[attribute] - constant, 0)
        circular |= (attributes.labels[attribute] == own_label) & (attributes.ends[attribute] < 0)
        fits = attributes.sizes[attribute] + 2.0
        alone = merit(support, fits, degrees[constant] / len(task.domains[open_])) + (support == degrees[constant]) * (attributes.labels[attribute] >= attributes.chains.base) * 1e3
        alone[circular] = 0
        quota = int(QUOTA * len(task.rows)) + 20
        best = np.argsort(-alone, kind="stable")[: min(8 * quota, np.count_nonzero(alone > MIN_GAIN))]
        covers = numbered[constant[best]].multiply(attributes.holders[attribute[best]]).tocsr()
        covers = sparse.csr_array((np.ones(covers.nnz), covers.data.astype(np.int64) - 1, covers.indptr), shape=(len(best), len(task.rows)))
        gains = evidence.gains(covers, np.arange(len(task.rows)), fits[best])
        for i in best[np.argsort(-gains, kind="stable")[: min(quota, np.count_nonzero(gains > MIN_GAIN))]].tolist():
            atom = attributes.atom(attribute[i], task.variables[open_], A)
            equal = Comparison(task.variables[fixed], "=", task.store.names[constant[i]])
            bodies.append(Body((Condition((atom,)), Condition((equal,))), Origin.CONSTANT))
    return bodies
