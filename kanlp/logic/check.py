"""Find the mistakes in edited clauses, among them those that ProbLog would pass over in silence."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from kanlp.errors import KanlpError, near_match, place
from kanlp.logic.clauses import (
    Atom,
    Clause,
    Comparison,
    Count,
    Negation,
    Predicate,
    Term,
    Variable,
    atoms_of,
    variables,
)
from kanlp.logic.dependencies import Needs, dependencies, reachable
from kanlp.logic.names import is_reserved
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import HALVES, Vocabulary, arguments


def check_clauses(clauses: Sequence[Clause], facts: Store, vocabulary: Vocabulary, source: str) -> None:
    checker = _Checker(clauses, facts, vocabulary)
    for clause in clauses:
        for fault in checker.faults(clause):
            raise KanlpError(f"{place(source, clause.line)}: {fault}")


class _Checker:
    def __init__(self, clauses: Sequence[Clause], facts: Store, vocabulary: Vocabulary) -> None:
        self.facts, self.vocabulary = facts, vocabulary
        self.defined = {clause.head.predicate for clause in clauses if not clause.exception}.union(facts.relations)
        self.arities = {name: e.arity for e in vocabulary.entries.values() for name in (e.name, e.stored)}
        self.halves = {
            (c.head.name + half, len(c.head.args)): c.head.name for c in clauses if c.exception for half in HALVES
        }
        self.new_names = {term for clause in clauses for term in clause.head.args}
        self.needs = dependencies(clauses)
        #: The arguments of each counter that its caller must bind.
        self.inputs: dict[Predicate, list[int]] = {}
        for clause in clauses:
            if clause.probability is None and len(clause.body) == 1 and isinstance(only := clause.body[0], Count):
                self.inputs[clause.head.predicate] = [
                    i for i, term in enumerate(clause.head.args) if term in only.goal.args
                ]

    def faults(self, clause: Clause) -> Iterator[str]:
        head = clause.head
        if is_reserved(*head.predicate):
            yield f"{head.name!r} belongs to ProbLog, and a clause here cannot define it."
        if head.predicate in self.halves:
            yield f"ProbLog needs {head.name!r} for the exceptions of {self.halves[head.predicate]!r}. Rename it."
        if head.name in self.arities:
            yield from self.undefined(head.predicate, self.arities.items())
        stored = self.vocabulary.stored.get(head.predicate, head.name)
        if stored != head.name and not clause.body and clause.probability is None:
            yield f"rules read the facts of {head.name!r} as {stored!r}. State this one under that name."
        if clause.exception:
            yield from self.undefined(head.predicate, self.defined)
        for atom in atoms_of(clause.body):
            if is_reserved(*atom.predicate):
                yield f"{atom.name!r} is a built-in of ProbLog, which a model's rules cannot use."
            yield from self.undefined(atom.predicate, self.defined)
            for term in atom.args:
                if isinstance(term, str) and term not in self.facts.codes and term not in self.new_names:
                    yield f"unknown constant {term!r}.{near_match(term, self.facts.names)}"
        yield from unbound(clause, self.inputs)
        yield from unstratified(clause, self.needs)

    def undefined(self, predicate: Predicate, defined: Collection[Predicate]) -> Iterator[str]:
        name, arity = predicate
        if predicate not in defined:
            for other, count in sorted(defined):
                if other == name:
                    yield f"{name!r} takes {arguments(count)}, not {arity}."
            yield f"unknown predicate {name!r}.{near_match(name, (other for other, _ in defined))}"


def unstratified(clause: Clause, needs: Needs) -> Iterator[str]:
    for atom in atoms_of(x for x in clause.body if clause.exception or not isinstance(x, Atom)):
        if clause.head.predicate in reachable(atom.predicate, needs):
            yield f"{clause.head.name!r} depends on its own absence or count, through {atom.name!r}."


def unbound(clause: Clause, inputs: Mapping[Predicate, Sequence[int]]) -> Iterator[str]:
    """ProbLog goes from left to right, and a test on a variable that has no value yet just fails."""
    given = inputs.get(clause.head.predicate, [])
    bound: set[Term] = set(clause.head.args if clause.exception else [clause.head.args[i] for i in given])
    for literal in clause.body:
        needed: Sequence[Term]
        if isinstance(literal, Count):
            needed = [v for v in variables([literal.goal]) if v not in literal.template and not v.is_anonymous]
            if not bound.isdisjoint(literal.template):
                yield "a count must be over variables that first occur in its goal."
            bound.add(literal.result)
        elif isinstance(literal, Atom):
            needed = [literal.args[i] for i in inputs.get(literal.predicate, [])]
        elif isinstance(literal, Negation):
            needed = [v for v in variables([literal]) if not v.is_anonymous]
        else:
            needed = literal.args
            if literal.op == "=" and any(isinstance(term, str) or term in bound for term in needed):
                needed = []
            for variable in variables([literal]) if literal.op == "=:=" else ():
                if variable not in bound:
                    yield f"{variable.shown} has no value yet, and arithmetic only tests. Bind it to a fact first."
        for term in needed:
            if isinstance(term, Variable) and term not in bound:
                yield f"{term.shown} is tested before it has a value. Put a literal that binds it first."
        if isinstance(literal, Atom | Comparison):
            bound.update(literal.args)
    for variable in variables([clause.head]):
        if variable not in bound:
            yield f"{variable.shown} is in the head, but no literal of the body gives it a value."
