"""Find out from validation facts that new facts do not join names which some fact links already.

Known facts often do, as when one pair is recorded under two relations. Rules would learn to repeat that.
"""

import math
from collections.abc import Sequence

import numpy as np

from kanlp.ilp.bodies import Body, Origin, Shape, Step
from kanlp.ilp.filters import MIN_SUPPORT
from kanlp.ilp.holdout import Relations
from kanlp.ilp.tabulate import Table
from kanlp.ilp.weigh import Network
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Atom, Predicate
from kanlp.logic.keys import KeyIndex, row_keys
from kanlp.logic.rules import Condition, X, Y
from kanlp.logic.store import Store

#: The known facts must lead one to expect so many linked pairs, and at most this share of those may be found.
EXPECTED, FOUND = 50, 0.1
#: An exception is written if it takes away at least so many expected answers.
ANSWERS = 0.05


def shunning(facts: Store, valid: Relations, targets: Sequence[Predicate]) -> dict[Predicate, float]:
    """The height of an exception that makes linked pairs as rare as they are in `valid`, for the targets that need it.

    The targets are judged together, as most have too few validation facts. One whose own say otherwise is spared.
    """
    binary = {predicate: rows for predicate, rows in valid.items() if predicate[1] == 2}
    if not binary:
        return {}

    def pairs(rows: Ints) -> Ints:
        return row_keys(np.sort(rows, axis=1))

    known = KeyIndex(np.concatenate([pairs(rows) for (_, arity), rows in facts.relations.items() if arity == 2]))
    links = np.bincount(known.positions)
    expected = {p: len(rows) * np.mean(links[known.find(pairs(facts.rows(p)))] > 1) for p, rows in binary.items()}
    found = {p: int(known.holds(pairs(rows)).sum()) for p, rows in binary.items()}
    all_expected, all_found = sum(expected.values()), sum(found.values())
    if all_expected < EXPECTED or all_found > FOUND * all_expected:
        return {}
    spared = {p for p in binary if found[p] >= MIN_SUPPORT and found[p] > FOUND * expected[p]}
    return {p: math.log(all_expected / (all_found + 1)) for p in targets if p not in spared}


def is_link(body: Body) -> bool:
    """Whether it is a single fact between the head's arguments."""
    match body:
        case Body((Condition((Atom(_, args),), 1, None),), origin, Shape.FIXED) if origin is not Origin.PRIOR:
            return args in ((X, Y), (Y, X))
    return False


def exceptions_for_links(table: Table, links: Sequence[Body], predicted: Floats, height: float) -> Network:
    answers = predicted * table.weights * (np.arange(len(predicted)) >= table.examples)
    return Network({Step(body, 1, True): height for body in links if answers[table.column(body)[0]].sum() >= ANSWERS})
