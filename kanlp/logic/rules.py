"""Rules as people read them and as the evaluator runs them: a head, and conditions on its arguments.

In `rules.pl` one such rule may take several clauses, since ProbLog needs helpers to count groundings
and to toss one coin for all of them.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.clauses import (
    ANONYMOUS,
    Atom,
    Comparison,
    Literal,
    Negation,
    Predicate,
    Term,
    Variable,
    anonymous_singletons,
    atoms_of,
    binds,
    instance,
    substitute,
    variables,
)

X, Y, A = Variable("X"), Variable("Y"), Variable("A")


class Condition(NamedTuple):
    """The literals have at least `low` groundings, and fewer than `high`.

    Conditions share only the head's variables. With `each`, every grounding tosses the rule's coin
    again, as in a ProbLog clause with no helper.
    """

    literals: tuple[Literal, ...]
    low: int = 1
    high: int | None = None
    each: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it says just that the literals hold."""
        return self.low == 1 and self.high is None

    @property
    def is_denial(self) -> bool:
        """Whether it says just that they do not."""
        return self.low == 0 and self.high == 1

    def mapped(self, change: Callable[[Literal], Literal]) -> "Condition":
        return self._replace(literals=tuple(map(change, self.literals)))

    def holds(self, counts: Ints) -> Bools:
        return counts >= self.low if self.high is None else (counts >= self.low) & (counts < self.high)


Conditions = tuple[Condition, ...]


class Rule(NamedTuple):
    """The head is `head_of(name, arity)`: a constant in it becomes a condition such as `Y = c`."""

    head: Atom
    conditions: tuple[Condition, ...]
    probability: float | None = None
    exception: bool = False
    line: int | None = None

    @property
    def weight(self) -> float:
        """-log(1 - p). The weights of independent coins add up."""
        return math.inf if self.probability in (None, 1) else -math.log1p(-(self.probability or 0.0))


def probability(rules: Floats, exceptions: Floats) -> Floats:
    """(1 - prod(1 - p)) * prod(1 - q), from the summed weights of the rules and exceptions that fire."""
    return np.asarray(-np.expm1(-rules) * np.exp(-exceptions))


def head_variables(arity: int) -> tuple[Variable, ...]:
    return (X, Y)[:arity] if arity <= 2 else tuple(Variable(f"X{i + 1}") for i in range(arity))


def head_of(name: str, arity: int) -> Atom:
    return Atom(name, head_variables(arity))


def local_variables(literals: Iterable[Literal], head: Atom) -> list[Variable]:
    """The variables whose values tell one grounding from another."""
    return [variable for variable in variables(filter(binds, literals)) if variable not in head.args]


def local_names() -> Iterator[Variable]:
    yield from map(Variable, "ABCDEFGHIJKM")
    yield from (Variable(f"V{i}") for i in count(1))


def renamed(literals: Sequence[Literal], head: Atom, names: Iterator[Variable] | None = None) -> tuple[Literal, ...]:
    """The literals with standard names for their local variables, so that equal conditions compare equal."""
    local, names = local_variables(literals, head), names or local_names()
    binding: dict[Variable, Term] = dict(zip(local, names, strict=False))
    for variable in variables(literals):
        if variable not in binding and variable not in head.args:  # stands only in a negation
            binding[variable] = Variable(ANONYMOUS + next(names).name)
    return tuple([substitute(literal, binding) for literal in literals])


def head_constants(conditions: Iterable[Condition]) -> dict[Variable, str]:
    """The head variables that a condition of their own fixes, as `Y = c`."""
    fixed: dict[Variable, str] = {}
    for condition in conditions:
        match condition:
            case Condition((Comparison(Variable() as variable, "=", str() as constant),), 1, None):
                fixed.setdefault(variable, constant)
    return fixed


def with_head_constants(rule: Rule) -> tuple[Atom, list[Condition]]:
    """The head as people write it, `r(X,c)`, and the other conditions."""
    fixed = head_constants(rule.conditions)
    if not fixed:
        return rule.head, list(rule.conditions)
    conditions = [c.mapped(lambda x: substitute(x, fixed)) for c in rule.conditions]
    said = {Condition((Comparison(constant, "=", constant),)) for constant in fixed.values()}
    return instance(rule.head, fixed), [condition for condition in conditions if condition not in said]


def as_written(rule: Rule) -> tuple[Atom, list[Condition]]:
    """The same, with local variables that differ from one condition to the next, and `_` for those used once."""
    head, conditions = with_head_constants(rule)
    names = local_names()
    apart = (anonymous_singletons(rule.head, renamed(c.literals, rule.head, names)) for c in conditions)
    return head, [c._replace(literals=literals) for c, literals in zip(conditions, apart, strict=True)]


def reads(rule: Rule) -> set[Predicate]:
    return {atom.predicate for condition in rule.conditions for atom in atoms_of(condition.literals)}


def with_names(rule: Rule, head: str, name_of: Callable[[Predicate], str]) -> Rule:
    """The rule with another name for its head, and for each predicate that it reads."""
    conditions = (c.mapped(lambda x: with_name(x, name_of)) for c in rule.conditions)
    return rule._replace(head=Atom(head, rule.head.args), conditions=tuple(conditions))


def with_name(literal: Literal, name_of: Callable[[Predicate], str]) -> Literal:
    if isinstance(literal, Atom):
        return Atom(name_of(literal.predicate), literal.args)
    if isinstance(literal, Negation):
        return Negation(Atom(name_of(literal.atom.predicate), literal.args))
    return literal
