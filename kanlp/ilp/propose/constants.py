"""Rules that tie one argument to a constant, such as `speaks(X,french) :- born_in(X,paris)`."""

import numpy as np
from scipy import sparse

from kanlp.ilp.bodies import Body, Origin
from kanlp.ilp.propose.attributes import ANY, Attributes
from kanlp.ilp.propose.evidence import DOUBT, MIN_GAIN, Evidence, best_of, merit
from kanlp.ilp.task import Task
from kanlp.logic.clauses import Comparison
from kanlp.logic.rules import A, Condition

#: Constants overfit more readily than variables do, so they need more examples.
MIN_CONSTANT_SUPPORT = 3
#: How many such rules an argument gets for each example, plus the spare ones, and at most.
QUOTA, SPARE_QUOTA, MAX_QUOTA = 0.25, 20, 3000
#: A name with more attributes than this is a hub. It would share some with any constant, and is left out.
MAX_ATTRIBUTES = 500


def constant_rules(task: Task, attributes: Attributes, evidence: Evidence) -> list[Body]:
    """For each argument of a binary target: a constant there, with an attribute of the other argument."""
    return [body for fixed in (1, 0) for body in _with_constant_at(fixed, task, attributes, evidence)]


def _with_constant_at(fixed: int, task: Task, attributes: Attributes, evidence: Evidence) -> list[Body]:
    other = 1 - fixed
    constants, names = task.rows[:, fixed], task.rows[:, other]
    degrees = np.bincount(constants)
    modest = np.diff(attributes.held.indptr)[names] <= MAX_ATTRIBUTES
    examples = np.flatnonzero((degrees[constants] >= MIN_CONSTANT_SUPPORT) & modest)
    numbered = sparse.csr_array(  # each example's number plus one, at [constant, other argument]
        (examples + 1, (constants[examples], names[examples])), shape=(len(degrees), len(task.store.names))
    )
    together = sparse.coo_array(numbered.sign() @ attributes.held)  # [constants, attributes]
    label, end = attributes.labels[together.col], attributes.ends[together.col]
    circular = (label == attributes.chains.label(task.predicate, other)) & ((end == together.row) | (end == ANY))
    usable = (together.data >= MIN_CONSTANT_SUPPORT) & ~circular
    constant, attribute, support = together.row[usable], together.col[usable], together.data[usable]

    quota = min(int(QUOTA * len(task.rows)) + SPARE_QUOTA, MAX_QUOTA)
    fits = attributes.sizes[attribute] + float(DOUBT)
    best = best_of(merit(support, fits, degrees[constant] / len(task.domains[other])), 8 * quota, MIN_GAIN)
    of_constant = numbered[constant[best]]
    held = attributes.holds(np.repeat(attribute[best], np.diff(of_constant.indptr)), of_constant.indices)
    covers = sparse.csr_array((held, of_constant.data - 1, of_constant.indptr), shape=(len(best), len(task.rows)))
    gains = evidence.gains(covers, np.arange(len(task.rows)), fits[best])
    return [
        Body(
            (
                Condition((attributes.atom(attribute[i], task.variables[other], A),)),
                Condition((Comparison(task.variables[fixed], "=", task.store.names[constant[i]]),)),
            ),
            Origin.CONSTANT,
        )
        for i in best[best_of(gains, quota, MIN_GAIN)].tolist()
    ]
