"""Background knowledge: facts, probabilistic facts and rules, checked together."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from kanlp.errors import KanlpError, near_match
from kanlp.files.reading import Reading
from kanlp.logic.check import unstratified
from kanlp.logic.clauses import Atom, Clause, atoms_of
from kanlp.logic.dependencies import dependencies
from kanlp.logic.expand import Expander, head_name
from kanlp.logic.facts import Facts, arity_fault, gather
from kanlp.logic.prolog_reader import Statement
from kanlp.logic.sources import Source
from kanlp.logic.tokens import is_name, token_text


@dataclass(frozen=True)
class Background:
    facts: Facts
    #: Safe, stratified rules in the user's names, and then a weighted clause for each probabilistic fact.
    clauses: list[Clause]
    #: Of every predicate in the facts and clauses, also one that is only declared dynamic, or is a target.
    arities: dict[str, int]
    #: The predicates that were made up for negated conjunctions.
    helpers: frozenset[str]


def read_background(sources: Source, reading: Reading | None = None, targets: Collection[str] = ()) -> Background:
    """What `read_facts` reads, and rules too. A rule may use the `targets`, though nothing defines them yet."""
    facts, chances, rules, directives, uses = gather(sources, reading or Reading())
    derived = set(map(head_name, rules))
    defined = {*uses, *derived, *targets, *_dynamic(directives)}
    expander = Expander(defined, derived)
    found: list[tuple[Statement, Clause]] = []
    for rule in rules:
        head, expanded = expander.clauses(rule)
        for atom in (head, *(atom for clause in expanded for atom in (clause.head, *atoms_of(clause.body)))):
            if atom.name not in defined and atom.name not in expander.helper_names:
                raise rule.fault(
                    f"unknown predicate {atom.name!r}.{near_match(atom.name, defined)} If it is meant to have "
                    f"no facts, declare it with ':- dynamic {atom.name}/{len(atom.args)}.'"
                )
            first = uses.setdefault(atom.name, (len(atom.args), rule.place))
            if first[0] != len(atom.args):
                raise arity_fault(atom.name, (len(atom.args), rule.place), first)
        found += [(rule, clause) for clause in expanded]
    needs = dependencies(clause for _, clause in found)
    for rule, clause in found:
        for fault in unstratified(clause, needs):
            raise KanlpError(f"{rule.place}: this rule is not stratified: {fault}")
        if not clause.body:  # as from `rain :- true.`
            facts.relations.setdefault(clause.head.name, []).append(tuple(map(str, clause.head.args)))
            facts.places.setdefault(clause.head.name, rule.place)
    clauses = [clause for _, clause in found if clause.body]
    clauses += [Clause(Atom(name, args), (), p) for name, atoms in chances.items() for args, p in atoms.items()]
    arities = {name: arity for name, (arity, _) in uses.items()}
    return Background(facts, clauses, arities, frozenset(expander.helper_names))


def _dynamic(directives: Sequence[Statement]) -> Iterator[str]:
    for _, _, tokens in directives:
        if tokens[1] == "dynamic":
            yield from (
                token_text(tokens[i - 1]) for i, mark in enumerate(tokens) if mark == "/" and is_name(tokens[i - 1])
            )
