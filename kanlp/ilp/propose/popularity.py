"""Bodies that look at one argument at a time: its degree in the target, and what else it takes part in."""

import numpy as np

from kanlp.ilp.bodies import THRESHOLDS, Body, Origin, Shape
from kanlp.ilp.propose.attributes import Attributes
from kanlp.ilp.propose.evidence import best_of
from kanlp.ilp.task import Task
from kanlp.logic.clauses import Atom
from kanlp.logic.rules import A, Condition

#: How many attributes of each argument may become exceptions, by their presence and by their absence.
QUOTA = 8


def popularity_rules(task: Task) -> list[Body]:
    """Weak rules that fit every atom of the right types, and more strongly those with frequent arguments."""
    typed = [Condition((Atom(name, (variable,)),)) for name, variable in zip(task.types, task.variables, strict=True)]
    bodies = [Body(tuple(typed), Origin.POPULARITY, as_exception=False)]
    if len(typed) == 2:
        x, y = task.variables
        for args, other in (((x, A), typed[1]), ((A, y), typed[0])):
            degree = Condition((Atom(task.head.name, args),))
            bodies.append(Body((degree, other), Origin.POPULARITY, Shape.RISING, as_exception=False))
    return bodies


def argument_exceptions(task: Task, attributes: Attributes) -> list[Body]:
    """Exceptions for an argument that has many, or few, facts of some relation.

    An exception scales a probability, so these sharpen every rule at once.
    """
    plain, holders = np.arange(attributes.plain), attributes.plain_holders
    bodies = []
    for position, variable in enumerate(task.variables):
        domain = task.domains[position - len(task.variables)]
        in_facts = holders @ np.bincount(task.rows[:, position], minlength=holders.shape[1]) / len(task.rows)
        in_type = holders @ np.bincount(domain, minlength=holders.shape[1]) / len(domain)
        own = attributes.read(plain, task.predicate)
        usable = ~own | (len(task.variables) == 2)
        own &= attributes.labels[plain] % 2 == position
        for shape, share in ((Shape.RISING, in_type + in_facts / 2), (Shape.FALLING, in_facts)):
            span = (1, None) if shape is Shape.RISING else (0, THRESHOLDS[-1])
            for i in best_of((share + 2 * own) * usable, QUOTA).tolist():
                atom = attributes.atom(i, variable, A)
                whole = shape is Shape.RISING and len(task.variables) == 1  # it binds the head, so may be a rule
                origin = Origin.CONDITION if whole else Origin.EXCEPTION
                bodies.append(Body((Condition((atom,), *span),), origin, shape, as_rule=whole))
    return bodies
