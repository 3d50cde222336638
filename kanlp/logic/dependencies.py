"""Which predicates a predicate's clauses read."""

from collections.abc import Iterable

from kanlp.logic.clauses import Clause, Predicate, atoms_of


def dependencies(clauses: Iterable[Clause]) -> dict[Predicate, set[Predicate]]:
    needs: dict[Predicate, set[Predicate]] = {}
    for clause in clauses:
        needs.setdefault(clause.head.predicate, set()).update(atom.predicate for atom in atoms_of(clause.body))
    return needs


def reachable(start: Predicate, needs: dict[Predicate, set[Predicate]]) -> set[Predicate]:
    """A predicate, and all that it depends on."""
    found, queue = {start}, [start]
    for predicate in queue:
        new = needs.get(predicate, found) - found
        found |= new
        queue += new
    return found
