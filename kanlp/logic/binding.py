"""Which variables a conjunction gives values, and an order in which no test comes before its values."""

from collections.abc import Sequence

from kanlp.errors import KanlpError
from kanlp.logic.clauses import Atom, Literal, Term, is_equation, variables


def bound_variables(literals: Sequence[Literal]) -> set[Term]:
    """Those of its atoms, and those that equations tie to these or to constants."""
    bound: set[Term] = set(variables(x for x in literals if isinstance(x, Atom)))
    equations = list(filter(is_equation, literals))
    for equation in equations * len(equations):
        if any(isinstance(term, str) or term in bound for term in equation.args):
            bound.update(variables([equation]))
    return bound


def check_bound(goal: Sequence[Literal]) -> None:
    bound = bound_variables(goal)
    for variable in variables(goal):
        if variable not in bound:
            raise KanlpError(f"{variable.shown} is only tested, so nothing says what it can be.")


def in_binding_order(literals: Sequence[Literal]) -> list[Literal]:
    """The order as written, except that a test waits for its values."""
    waiting, placed = list(literals), list[Literal]()
    bindable = bound_variables(literals)
    while waiting:
        missing = bindable - bound_variables(placed)
        placed.append(waiting.pop(next((i for i, x in enumerate(waiting) if _is_ready(x, missing)), 0)))
    return placed


def _is_ready(literal: Literal, missing: set[Term]) -> bool:
    lacking = [term in missing for term in literal.args]
    return isinstance(literal, Atom) or not (all(lacking) if is_equation(literal) else any(lacking))
