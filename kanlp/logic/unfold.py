"""Read clauses as rules: put helpers back in place, and group literals into conditions."""

import math
from collections.abc import Callable, Iterator
from itertools import count

from kanlp.logic.clauses import (
    Atom,
    Clause,
    Comparison,
    Count,
    Literal,
    Negation,
    Predicate,
    Term,
    Variable,
    binds,
    instance,
    is_numeric,
    substitute,
    variables,
)
from kanlp.logic.rules import Condition, Rule, head_of, local_variables, renamed
from kanlp.logic.tokens import NUMBER

#: The one crisp clause that defines a helper, or None for any other predicate.
Helpers = Callable[[Predicate], Clause | None]
#: Helpers nested deeper are computed as relations. Each level could double the length of a body.
MAX_DEPTH = 4

_MIRRORED = {"<": ">", "=<": ">=", ">": "<", ">=": "=<", "=": "=", "=:=": "=:="}


class Beyond(Exception):
    """A valid clause that our evaluator does not cover. ProbLog can still run it."""

    def __init__(self, line: int | None, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def unfold(clause: Clause, helpers: Helpers) -> Rule:
    return _Unfolding(clause, helpers).rule()


class _Unfolding:
    def __init__(self, clause: Clause, helpers: Helpers) -> None:
        self.clause, self.helpers = clause, helpers
        self.head = head_of(*clause.head.predicate)
        self.fresh = (Variable(f"#{i}") for i in count())

    def rule(self) -> Rule:
        clause, head = self.clause, self.head
        binding: dict[Variable, Term] = {}
        equalities: list[Condition] = []
        for term, variable in zip(clause.head.args, head.args, strict=True):
            if isinstance(term, Variable) and term not in binding:
                binding[term] = variable
            else:
                equal = Comparison(variable, "=", term if isinstance(term, str) else binding[term])
                equalities.append(Condition((equal,)))
        body = self.body(clause, binding)
        # Each condition has the place of its first literal, which keeps the order in which it was written.
        placed: list[tuple[int, Condition]] = []
        direct: dict[int, list[Literal]] = {}
        bounds: set[int] = set()
        compared = self.compared_only(body)
        for place, literal in enumerate(body):
            if place in bounds:
                continue
            if isinstance(literal, Count) or (isinstance(literal, Atom) and self.is_counter(literal)):
                placed.append((place, self.counted(literal, body, bounds)))
            elif (isinstance(literal, Negation) or compared.isdisjoint(literal.args)) and (
                condition := self.helper_condition(literal)
            ):
                placed.append((place, condition))
            else:
                direct[place] = self.inlined(literal, exact=True)
        placed += self.grouped([(place, x) for place, literals in direct.items() for x in literals])
        placed.sort(key=lambda entry: entry[0])
        conditions = (c._replace(literals=renamed(c.literals, head)) for _, c in placed)
        return Rule(head, (*conditions, *equalities), clause.probability, clause.exception, clause.line)

    def compared_only(self, body: list[Literal | Count]) -> set[Variable]:
        """The variables of numeric tests that only helpers bind. Those helpers must join the tests' condition."""
        tested = variables(x for x in body if isinstance(x, Comparison) and is_numeric(x))
        if not tested:
            return set()
        return set(tested) - set(variables(x for x in body if isinstance(x, Atom) and not self.helpers(x.predicate)))

    def body(self, clause: Clause, binding: dict[Variable, Term]) -> list[Literal | Count]:
        """A clause's body under a binding of its head, with fresh names for its other variables."""
        body: list[Literal | Count] = []
        for literal in clause.body:
            own = [literal.goal, Atom("", (literal.result,))] if isinstance(literal, Count) else [literal]
            for variable in variables(own):
                if variable not in binding:
                    binding[variable] = next(self.fresh)
            if isinstance(literal, Count):
                template = variables([instance(Atom("", literal.template), binding)])
                result = binding[literal.result]
                if not isinstance(result, Variable) or len(template) != len(literal.template):
                    raise self.beyond("it counts in a form of its own")
                body.append(Count(tuple(template), instance(literal.goal, binding), result))
            else:
                body.append(substitute(literal, binding))
        return body

    def definition(self, atom: Atom) -> list[Literal | Count] | None:
        """The body that a helper's atom stands for."""
        clause = self.helpers(atom.predicate)
        parameters = variables([clause.head]) if clause else []
        if clause is None or len(parameters) != len(atom.args):
            return None
        return self.body(clause, dict(zip(parameters, atom.args, strict=True)))

    def inlined(self, literal: Literal, exact: bool, depth: int = 0) -> list[Literal]:
        """The literal with helpers put in place. With `exact`, only those that add no groundings."""
        definition = self.definition(literal) if isinstance(literal, Atom) and depth < MAX_DEPTH else None
        if definition is None or any(
            isinstance(x, Count) or (isinstance(x, Atom) and self.is_counter(x)) for x in definition
        ):
            return [literal]
        literals = [x for x in definition if not isinstance(x, Count)]
        if exact and any(variable not in literal.args for variable in local_variables(literals, Atom("", ()))):
            return [literal]
        return [part for x in literals for part in self.inlined(x, exact, depth + 1)]

    def helper_condition(self, literal: Literal) -> Condition | None:
        """A helper over the head's variables is a condition of its own, with one coin for all its groundings."""
        atom = literal.atom if isinstance(literal, Negation) else literal
        if not isinstance(atom, Atom) or any(variable not in self.head.args for variable in variables([atom])):
            return None
        literals = tuple(self.inlined(atom, exact=False))
        if literals == (atom,):
            return None
        return Condition(literals, 0, 1) if isinstance(literal, Negation) else Condition(literals)

    def is_counter(self, atom: Atom) -> bool:
        clause = self.helpers(atom.predicate)
        return clause is not None and any(isinstance(x, Count) and x.result in clause.head.args for x in clause.body)

    def counted(self, literal: Atom | Count, body: list[Literal | Count], bounds: set[int]) -> Condition:
        """The condition that a count makes with the comparisons on its result. Their places join `bounds`."""
        *guards, counting = [literal] if isinstance(literal, Count) else self.definition(literal) or [literal]
        if not isinstance(counting, Count) or counting.result in self.head.args:
            raise self.beyond("it counts in a form of its own")
        literals = tuple(self.inlined(counting.goal, exact=True))
        local = {variable for variable in variables([counting.goal]) if variable not in self.head.args}
        same = [isinstance(g, Atom) and self.same_extension(g, counting.goal) for g in guards]
        if local != set(counting.template) or not all(same):
            raise self.beyond("it counts something other than the groundings of one goal over its head")
        low, high = float(bool(guards)), math.inf
        for place, other in enumerate(body):
            args = (*other.goal.args, other.result) if isinstance(other, Count) else other.args
            if other is not literal and (counting.result in args or not local.isdisjoint(args)):
                least, most = self.range_of(other, counting.result)
                low, high = max(low, least), min(high, most)
                bounds.add(place)
        return Condition(literals, int(low), None if high == math.inf else int(high))

    def same_extension(self, guard: Atom, goal: Atom) -> bool:
        """Whether `guard` says just that `goal` has a grounding."""
        forms = [renamed(self.inlined(atom, exact=False), self.head) for atom in (guard, goal)]
        return forms[0] == forms[1]

    def range_of(self, literal: Literal | Count, result: Variable) -> tuple[float, float]:
        """The counts from `low` up to but not including `high` that a comparison allows."""
        if isinstance(literal, Comparison):
            left, op, right = (
                literal if literal.left == result else (literal.right, _MIRRORED.get(literal.op, ""), literal.left)
            )
            if left == result and isinstance(right, str) and NUMBER.fullmatch(right) and abs(float(right)) < 2**31:
                above, past = math.ceil(float(right)), math.floor(float(right)) + 1
                ranges = {">=": (above, math.inf), ">": (past, math.inf), "<": (0, above), "=<": (0, past)}
                ranges["=:="] = above, past
                if right == str(above):
                    ranges["="] = above, past
                if op in ranges:
                    return ranges[op]
        raise self.beyond("it uses a count other than to compare it with a number")

    def grouped(self, literals: list[tuple[int, Literal]]) -> Iterator[tuple[int, Condition]]:
        """Literals that share variables form one condition, and a test joins the one that binds it."""
        if any(
            isinstance(x, Comparison) and not is_numeric(x) and x.left == x.right and variables([x])
            for _, x in literals
        ):
            raise self.beyond("it compares a variable with itself")
        groups: list[list[tuple[int, Literal]]] = []
        tests = [entry for entry in literals if not binds(entry[1])]
        for entry in (entry for entry in literals if binds(entry[1])):
            joined = [g for g in groups if not set(variables([entry[1]])).isdisjoint(variables(x for _, x in g))]
            groups = [g for g in groups if g not in joined] + [[*(e for g in joined for e in g), entry]]
        bound = set(variables(x for group in groups for _, x in group)).union(variables([self.head]))
        for place, test in tests:
            needed = bound.intersection(variables([test]))
            home = next((g for g in groups if needed <= set(variables(x for _, x in g))), None)
            if home is None and needed <= set(self.head.args) and not is_numeric(test):
                denied = test.atom if isinstance(test, Negation) else Comparison(test.args[0], "=", test.args[1])
                yield place, Condition((denied,), 0, 1)
                continue
            if home is None:
                home = [entry for group in groups for entry in group]
                groups = [home]
                if not needed <= set(variables(x for _, x in home)):
                    raise self.beyond("it compares variables that only a helper or its head binds")
            home.append((place, test))
        for group in groups:
            found = tuple(x for _, x in sorted(group, key=lambda entry: entry[0]))
            alone = len(found) == 1 and not local_variables(found, self.head)
            if not alone and not any(isinstance(x, Atom) for x in found):
                raise self.beyond("it sets a variable only by equations")
            each = self.clause.probability is not None and bool(local_variables(found, self.head))
            yield min(place for place, _ in group), Condition(found, each=each)

    def beyond(self, reason: str) -> Beyond:
        return Beyond(self.clause.line, reason)
