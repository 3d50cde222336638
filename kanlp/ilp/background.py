"""Predicates that the user defines by clauses, and the relations that those derive from the facts."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from kanlp.kernels import Ints
from kanlp.logic.clauses import Atom, Clause, Count, Predicate, atoms_of
from kanlp.logic.dependencies import dependencies, reachable
from kanlp.logic.rules import Condition, Rule, head_of, with_name
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond
from kanlp.logic.vocabulary import slug

#: The names that `Folder` gives, with the slug of the head that they serve.
_HELPER = re.compile(r"(.+)_[0-9]+_*(?:_ways|_count)?_*")


@dataclass(frozen=True)
class Background:
    #: Checked clauses in the user's names: crisp ones, and weighted ones without a body.
    definitions: Sequence[Clause] = ()
    #: Predicates without facts that have weighted rules elsewhere.
    guessed: frozenset[Predicate] = frozenset()

    @cached_property
    def needs(self) -> dict[Predicate, set[Predicate]]:
        """What each defined predicate reads."""
        return dependencies(self.definitions)

    @cached_property
    def helpers(self) -> set[Predicate]:
        return helpers_among(self.definitions)

    @cached_property
    def arities(self) -> dict[str, int]:
        """The defined predicates that a user can ask for."""
        return dict(predicate for predicate in self.needs if predicate not in self.helpers)

    @cached_property
    def uncertain(self) -> set[Predicate]:
        return self.through(self.guessed.union(c.head.predicate for c in self.definitions if c.probability is not None))

    def through(self, predicates: Collection[Predicate]) -> set[Predicate]:
        """These predicates, and all that are defined through one of them."""
        return {*predicates, *(p for p in self.needs if not reachable(p, self.needs).isdisjoint(predicates))}

    @cached_property
    def denials(self) -> list[tuple[Predicate, Predicate]]:
        """Each head, with each predicate that it denies or counts."""
        return [
            (clause.head.predicate, atom.predicate)
            for clause in self.definitions
            for atom in atoms_of(x for x in clause.body if not isinstance(x, Atom))
        ]

    def derive(self, facts: Store) -> dict[Predicate, Ints]:
        """Each defined relation in full, its own facts included, unless it is uncertain or only ProbLog can run it."""
        if not self.definitions:
            return {}
        theory, derived = Theory(facts.with_relations({p: facts.rows(p) for p in self.arities.items()})), {}
        theory.add(self.definitions)
        for predicate in sorted(self.needs.keys() - self.uncertain):
            head = head_of(*predicate)
            with suppress(Beyond):
                theory.prepare(Rule(head, (Condition((head,)),)))
                derived[predicate] = theory.store.rows(predicate)
        return derived


def helpers_among(clauses: Sequence[Clause], data: Container[str] = ()) -> set[Predicate]:
    """The heads that only serve other clauses: those with a generated name, and those that return a count."""
    served = {slug(clause.head.name) for clause in clauses}

    def is_helper(clause: Clause) -> bool:
        generated = _HELPER.fullmatch(clause.head.name)
        return bool(generated and generated[1] in served) or any(
            isinstance(x, Count) and x.result in clause.head.args for x in clause.body
        )

    return {c.head.predicate for c in clauses if c.head.name not in data and is_helper(c)}


def with_predicates(
    clause: Clause, name_of: Callable[[Predicate], str], head_name_of: Callable[[Predicate], str] | None = None
) -> Clause:
    """The clause with another name for each predicate. The head's may come from a function of its own."""
    body = (
        x._replace(goal=Atom(name_of(x.goal.predicate), x.goal.args)) if isinstance(x, Count) else with_name(x, name_of)
        for x in clause.body
    )
    head = Atom((head_name_of or name_of)(clause.head.predicate), clause.head.args)
    return clause._replace(head=head, body=tuple(body))


def constants_of(clauses: Iterable[Clause]) -> list[str]:
    literals = (x.goal if isinstance(x, Count) else x for clause in clauses for x in (clause.head, *clause.body))
    return sorted({term for literal in literals for term in literal.args if isinstance(term, str)})
