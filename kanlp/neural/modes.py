"""In the child: which arguments of a goal can be abstracted without changing its probability."""

from collections.abc import Iterable, Iterator
from typing import Any

from problog.logic import Not, Term, Var, is_ground

from kanlp.logic.stock import terms
from kanlp.logic.stock.faults import heads

Position = tuple[str, int]
_LISTS = (".", "[]")


class Modes:
    def __init__(self, statements: Iterable[Any]) -> None:
        self.clauses: dict[str, list[tuple[Any, Any]]] = {}
        for statement in statements:
            for head in heads(statement):
                self.clauses.setdefault(_key(head), []).append((head, getattr(statement, "body", Term("true"))))
        self.positions = [(key, i) for key, own in self.clauses.items() for i in range(own[0][0].arity)]

    def inputs(self) -> set[Position]:
        """Those whose names are only handed on, alone or in lists, so that any other name would do as well."""
        found = set(self.positions)
        while lost := {position for position in found if not all(self._hands_on(position, found))}:
            found -= lost
        return found

    def outputs(self) -> set[Position]:
        """Those that each clause computes before it uses them. Left open, they give all answers at once."""
        found: set[Position] = set()
        while new := {p for p in self.positions if p not in found and all(self._computes(p, found))}:
            found |= new
        return found

    def _hands_on(self, position: Position, inputs: set[Position]) -> Iterator[bool]:
        for head, body in self.clauses[position[0]]:
            pattern = head.args[position[1]]
            yield all(terms.is_variable(x) or x.functor in _LISTS for x in terms.subterms([pattern]))
            names = set(terms.variable_names([pattern])) - {"_"}
            # A variable that stands twice in the head tests for equality, perhaps with something computed.
            yield sum(isinstance(x, Var) and x.name in names for x in terms.subterms(head.args)) == len(names)
            for atom in terms.calls(body):
                if terms.is_variable(atom):
                    yield atom.name not in names
                    continue
                for i, arg in enumerate(atom.args):
                    yield (_key(atom), i) in inputs or names.isdisjoint(terms.variable_names([arg]))
            yield (
                head.probability is None
                or str(head.probability.functor).startswith("kanlp_")
                or is_ground(head.probability)
            )

    def _computes(self, position: Position, outputs: set[Position]) -> Iterator[bool]:
        for head, body in self.clauses[position[0]]:
            arg = head.args[position[1]]
            if is_ground(arg):
                continue
            others = [x for i, x in enumerate(head.args) if i != position[1]]
            using = (x for x in terms.conjuncts(body) if getattr(arg, "name", None) in terms.variable_names([x]))
            first = next(using, None) if isinstance(arg, Var) and arg.name not in terms.variable_names(others) else None
            if first is None or terms.is_variable(first) or isinstance(first, Not):
                yield False
                continue
            places = [i for i, x in enumerate(first.args) if arg.name in terms.variable_names([x])]
            is_plain = len(places) == 1 and isinstance(first.args[places[0]], Var)
            yield is_plain and ((_key(first), places[0]) in outputs or (_key(first), places[0]) == ("is/2", 0))


def _key(atom: Any) -> str:
    return f"{terms.unspelled(str(atom.functor))}/{atom.arity}"
