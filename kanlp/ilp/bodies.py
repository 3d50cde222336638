"""What flows through the learner: candidate bodies, and the steps that a weight can sit on."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from kanlp.kan.splines import interval, step_knots
from kanlp.kernels import Ints
from kanlp.logic.clauses import Comparison
from kanlp.logic.rules import Conditions

#: The counts at which an edge may step. Doubling keeps a staircase to a few clauses.
THRESHOLDS = tuple(2**power for power in range(11))
LEVELS = len(THRESHOLDS) + 1
_LEVEL_OF_COUNT = interval(np.arange(THRESHOLDS[-1] + 1), step_knots(THRESHOLDS), degree=0).astype(np.uint8)
#: The L1 penalty is per atom of a body. It is multiplied for a step at a higher count, for a constant, and
#: for a conjunction: each is the pick of many more candidates, so it fits the examples better by mere luck.
COUNT_PRICE, CONSTANT_PRICE, CONJUNCTION_PRICE = 4, 3, 3


class Origin(StrEnum):
    """The part of the learner that first came up with a clause."""

    CHAIN = "chain"
    CONDITION = "condition"
    CONSTANT = "constant"
    EXCEPTION = "exception"
    POPULARITY = "popularity"
    MATRIX = "matrix"
    BASE = "base"
    BEAM = "beam"
    COUNT = "count"
    DIRECTION = "direction"
    INVENTED = "invented"
    EDITED = "edited"
    PRIOR = "prior"
    BACKGROUND = "background"


class Shape(StrEnum):
    """How a body depends on the count of its first condition."""

    FIXED = "fixed"  # as written
    RISING = "rising"  # at least 1, 2, 4 ... groundings
    FALLING = "falling"  # fewer than ... 4, 2, 1


class Body(NamedTuple):
    """One column of the table. Its cell is a level: 0 where the body fails, and higher for each step met."""

    conditions: Conditions
    origin: Origin
    shape: Shape = Shape.FIXED
    as_rule: bool = True
    as_exception: bool = True
    #: What multiplies its penalty, where its literals do not settle that.
    price: float | None = None

    @property
    def size(self) -> int:
        """How many literals it has, comparisons aside."""
        return sum(not isinstance(x, Comparison) for condition in self.conditions for x in condition.literals)

    @property
    def has_constant(self) -> bool:
        return any(isinstance(term, str) for c in self.conditions for literal in c.literals for term in literal.args)

    def prices(self) -> list[float]:
        """What multiplies the L1 penalty of a step at each level."""
        if self.price or self.origin is Origin.POPULARITY:
            return [self.price or 1] * LEVELS
        literals = [literal for condition in self.conditions for literal in condition.literals]
        price = float(self.size)
        if self.has_constant:
            price *= CONSTANT_PRICE
        if self.origin is Origin.MATRIX and len(self.conditions) > 1:
            price *= CONJUNCTION_PRICE
        return [price] * 2 + [price * (COUNT_PRICE if len(literals) > 1 else 1)] * (LEVELS - 2)

    def levels(self, counts: Ints) -> Ints:
        """The cells of atoms that meet the conditions, from the counts of the first."""
        if self.shape is Shape.FIXED:
            return np.ones(len(counts), dtype=np.uint8)
        levels = _LEVEL_OF_COUNT.take(counts, mode="clip")
        return levels if self.shape is Shape.RISING else len(THRESHOLDS) - levels

    def at(self, level: int) -> Conditions:
        """The conditions that hold where the cell is at least `level`."""
        first, *rest = self.conditions
        if self.shape is Shape.RISING:
            first = first._replace(low=THRESHOLDS[level - 1])
        elif self.shape is Shape.FALLING:
            first = first._replace(high=THRESHOLDS[-level])
        return first, *rest


class Step(NamedTuple):
    """One clause to be: a body from some level up, as a rule or as an exception."""

    body: Body
    level: int
    exception: bool

    @property
    def conditions(self) -> Conditions:
        return self.body.at(self.level)
