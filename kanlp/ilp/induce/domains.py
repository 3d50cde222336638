"""Make a body safe: every variable of the head needs a literal that gives it a value before it is tested."""

from collections.abc import Collection
from itertools import chain

from kanlp.ilp.induce.forms import plain_literals
from kanlp.ilp.induce.kinds import Kinds
from kanlp.ilp.types import Position, Types, named_types
from kanlp.logic.clauses import Atom, Comparison, Literal, Predicate, Variable, variables
from kanlp.logic.rules import Condition, Conditions, Rule
from kanlp.logic.store import Store


class Domains:
    """For each kind, a unary predicate that holds for all its names: the user's own, or else a type."""

    def __init__(
        self, store: Store, predicates: Collection[Predicate], kinds: Kinds, earlier: Types, taken: set[str]
    ) -> None:
        """`earlier` holds types that given rules read, and `taken` the names of all other predicates."""
        groups: dict[int, list[Position]] = {}
        for position, kind in kinds.of.items():
            if position[0] in predicates:
                groups.setdefault(kind, []).append(position)
        types = named_types(list(groups.values()), store, taken.union(earlier.positions))
        self._kinds, self._names = kinds, {}
        for kind, name in zip(groups, types.positions, strict=True):
            count = len(types.members(name, store))
            whole = (p[0] for p, _ in groups[kind] if p[1] == 1 and len(store.rows(p)) == count)
            same = (old for old, positions in earlier.positions.items() if set(positions) == set(groups[kind]))
            self._names[kind] = next(chain(whole, same), name)
        own = {name: positions for name, positions in types.positions.items() if name in self._names.values()}
        self.types = Types(own | earlier.positions)

    def bare(self, rule: Rule) -> Conditions:
        """An exception's conditions without the domains: it is tried only on atoms that a rule derived."""
        domains = {Condition((Atom(name, (v,)),)) for name in self._names.values() for v in rule.head.args}
        needed = any(_only_tested(rule.head, c) for c in rule.conditions if c.is_plain)
        return rule.conditions if needed else tuple(c for c in rule.conditions if c not in domains) or rule.conditions

    def safe(self, head: Atom, conditions: Conditions) -> Conditions | None:
        """None if a variable needs a domain, and its names stand in no fact."""
        binders = {
            variable: Atom(name, (variable,))
            for i, variable in enumerate(variables([head]))
            if (name := self._names.get(self._kinds.of[head.predicate, i]))
        }
        bound = _bound([x for c in conditions if c.low for x in c.literals])
        try:
            added = []
            for variable in variables([head]):
                if variable not in bound:
                    added.append(Condition((binders[variable],)))
                    bound = _bound([x for c in (*conditions, *added) if c.low for x in c.literals])
            # A count or a denial is written as a helper, which must bind its variables itself.
            own = [
                c if c.is_plain else c._replace(literals=(*(binders[v] for v in _only_tested(head, c)), *c.literals))
                for c in conditions
            ]
        except KeyError:
            return None
        return (*added, *own)


def in_running_order(head: Atom, conditions: Conditions) -> Conditions:
    """Plain conditions become one if some of them test a variable that only another binds."""
    plain = [c for c in conditions if c.is_plain and not _is_equation(c)]
    equations = [c for c in conditions if c.is_plain and _is_equation(c)]
    if any(_only_tested(head, c) for c in plain):
        literals = plain_literals(head, plain)
        literals += [x for c in equations for x in c.literals if len(variables([x])) == 2]
        plain = [Condition(tuple(sorted(literals, key=lambda x: (not isinstance(x, Atom), x[1:2] != ("=",)))))]
        equations = [c for c in equations if len(variables(c.literals)) == 1]
    return (*plain, *equations, *(c for c in conditions if not c.is_plain))


def _bound(literals: list[Literal]) -> set[Variable]:
    bound = set(variables(x for x in literals if isinstance(x, Atom)))
    equations = [variables([x]) for x in literals if isinstance(x, Comparison) and x.op == "="]
    for _ in equations:
        bound.update(v for sides in equations if len(sides) == 1 or not bound.isdisjoint(sides) for v in sides)
    return bound


def _only_tested(head: Atom, condition: Condition) -> list[Variable]:
    if _is_equation(condition):
        return []
    bound = _bound(list(condition.literals))
    return [variable for variable in variables(condition.literals) if variable in head.args and variable not in bound]


def _is_equation(condition: Condition) -> bool:
    only, *others = condition.literals
    return not others and isinstance(only, Comparison) and only.op == "="
