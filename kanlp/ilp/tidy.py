"""Drop the inequalities that change nothing on the facts, so that rules read shorter."""

from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Literal, Term, Variable, substitute
from kanlp.logic.rules import Rule, X, Y, renamed
from kanlp.logic.store import Store

#: An inequality stays if it takes more steps than this to show that it is idle.
JOIN_STEPS = 200_000


class Tidier:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._possible: dict[tuple[Literal, ...], bool] = {}

    def __call__(self, rule: Rule) -> Rule:
        conditions, said = [], set()
        for condition in rule.conditions:
            literals = tuple(x for x in condition.literals if x not in said and self._matters(x, condition.literals))
            conditions.append(condition._replace(literals=literals))
            if condition.low and (distinct := Comparison(X, "\\=", Y)) in literals:
                said.add(distinct)
        return rule._replace(conditions=tuple(conditions))

    def _matters(self, literal: Literal, literals: tuple[Literal, ...]) -> bool:
        """Two variables can be equal only if the atoms between them can close into a loop."""
        match literal:
            case Comparison(Variable() as left, "\\=", Variable() as right):
                loop = renamed(
                    [substitute(atom, {right: left}) for atom in _between(left, right, literals)], Atom("", ())
                )
            case _:
                return True
        if loop not in self._possible:
            try:
                self._possible[loop] = len(join.groundings(self.store, loop, (), most=1, work=JOIN_STEPS)[0]) > 0
            except join.TooLarge:
                self._possible[loop] = True
        return self._possible[loop]


def _between(start: Variable, end: Variable, literals: tuple[Literal, ...]) -> list[Atom]:
    """The atoms on a shortest path between two variables, or none."""
    paths: dict[Term, list[Atom]] = {start: []}
    queue: list[Term] = [start]
    for term in queue:
        for atom in literals:
            if isinstance(atom, Atom) and term in atom.args:
                for other in atom.args:
                    if other not in paths:
                        paths[other] = [*paths[term], atom]
                        queue.append(other)
    return paths.get(end, [])
