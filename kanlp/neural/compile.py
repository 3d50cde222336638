"""In the child: from a ground program to an SDD, and from that to sums of products.

klaycircuits is right on annotated disjunctions only if "exactly one of these" is conjoined and their denied
literals weigh 1. So each choice enters with that constraint, and those literals are then left out.
"""

from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any

from problog.logic import term2list
from pysdd.sdd import SddManager, Vtree

from kanlp.errors import KanlpError
from kanlp.logic.stock import terms
from kanlp.neural.outline import FALSE, LEARNED, NEURAL, TRUE, Variable

#: An SDD, with the disjunctions that it speaks of.
Diagram = tuple[Any, frozenset[Any]]


class Compiler:
    def __init__(self, formula: Any, atoms: Mapping[Any, Any], blame: Callable[[str], None]) -> None:
        """`formula` has no cycles, and `atoms` names its choices. `blame` is told which predicate is being compiled."""
        self.formula, self.blame = formula, blame
        groups: dict[Any, list[int]] = {}
        for index, node, kind in formula:
            if kind == "atom" and not node.is_extra:
                groups.setdefault(index if node.group is None else node.group, []).append(index)
        self.variables: list[Variable] = []
        self.numbers: dict[int, int] = {}
        #: The variables of each disjunction that has several choices, with a last one for "none of these".
        self.groups: dict[int, range] = {}
        for indexes in groups.values():
            first, several = len(self.variables) + 1, len(indexes) > 1
            self.numbers.update(zip(indexes, range(first, first + len(indexes)), strict=True))
            self.variables += [
                _variable(x.probability, atoms[x.identifier], several) for x in map(formula.get_node, indexes)
            ]
            if several:
                self.variables.append(Variable("left", list(range(first, first + len(indexes))), "", True))
                self.groups |= dict.fromkeys(own := range(first, len(self.variables) + 1), own)
        # With each disjunction's choices side by side on a linear vtree, a decision among them becomes one sum.
        self.manager = SddManager.from_vtree(Vtree(max(len(self.variables), 1), vtree_type="right"))
        self.nodes: list[list[tuple[int, int]]] = [[], [(0, TRUE)]]
        self._emitted: dict[int, int] = {}
        self.diagram, self._choice = cache(self._diagram), cache(self._only)
        self._constraint = cache(lambda group: reduce(self.manager.disjoin, map(self._choice, group)))

    def both(self, one: Diagram, other: Diagram) -> Diagram:
        return self.manager.conjoin(one[0], other[0]), one[1] | other[1]

    def root(self, diagram: Diagram) -> int:
        return self._emit(self._constrained(*diagram))

    def _diagram(self, index: int | None) -> Diagram:
        manager = self.manager
        if not index:
            return manager.false() if index is None else manager.true(), frozenset()
        if index < 0:
            sdd, groups = self.diagram(-index)
            return self._constrained(manager.negate(sdd), groups), groups
        if (number := self.numbers.get(index)) is not None:
            if number in self.groups:
                return self._choice(number), frozenset([self.groups[number]])
            return manager.literal(number), frozenset()
        node = self.formula.get_node(index)
        parts = list(map(self.diagram, node.children))
        if node.name is not None and not str(node.name.functor).startswith(("choice", "body_", "kanlp", "problog_")):
            self.blame(node.name.signature)
        join = manager.conjoin if type(node).__name__ == "conj" else manager.disjoin
        return reduce(join, (sdd for sdd, _ in parts)), frozenset().union(*(groups for _, groups in parts))

    def _only(self, number: int) -> Any:
        literals = (
            self.manager.literal(other if other == number else -other) for other in reversed(self.groups[number])
        )
        return reduce(self.manager.conjoin, literals)

    def _constrained(self, sdd: Any, groups: frozenset[Any]) -> Any:
        return reduce(self.manager.conjoin, map(self._constraint, sorted(groups, key=min)), sdd)

    def _emit(self, sdd: Any) -> int:
        if sdd.is_false() or sdd.is_true():
            return TRUE if sdd.is_true() else FALSE
        if sdd.id not in self._emitted:
            sums = self._terms(sdd)
            if len(sums) > 1 or sums[0][0]:
                self._emitted[sdd.id] = len(self.nodes)
                self.nodes.append(sums)
            else:
                self._emitted[sdd.id] = sums[0][1]
        return self._emitted[sdd.id]

    def _terms(self, sdd: Any) -> list[tuple[int, int]]:
        sums = []
        for prime, sub in [(sdd, self.manager.true())] if sdd.is_literal() else sdd.elements():
            if sub.is_false():
                continue
            if prime.literal > 0 or -prime.literal not in self.groups:
                sums.append((prime.literal, self._emit(sub)))
            elif -prime.literal == self.groups[-prime.literal][-1]:
                sums.append((0, self._emit(sub)))
            else:
                sums += self._terms(sub)
        return sums


def _variable(weight: Any, name: Any, exclusive: bool) -> Variable:
    atom = terms.text_of((name.args[2] if str(name.functor) == "choice" else name).with_probability()) if name else ""
    if weight.functor == NEURAL:
        number, keys, output = weight.args
        source = int(number), list(map(terms.name_of, term2list(keys, False))), int(output)
        return Variable("neural", source, atom, exclusive)
    if weight.functor == LEARNED:
        return Variable("learned", int(weight.args[0]), atom, exclusive)
    if not 0 <= float(weight) <= 1:
        raise KanlpError(f"{atom} has {weight} for its probability, which must be from 0 to 1.")
    return Variable("fixed", float(weight), atom, exclusive)
