"""Which predicates a predicate's clauses read."""

from collections.abc import Iterable

from kanlp.logic.clauses import Clause, Predicate, atoms_of

Needs = dict[Predicate, set[Predicate]]


def dependencies(clauses: Iterable[Clause]) -> Needs:
    needs: Needs = {}
    for clause in clauses:
        needs.setdefault(clause.head.predicate, set()).update(atom.predicate for atom in atoms_of(clause.body))
    return needs


def reachable(start: Predicate, needs: Needs) -> set[Predicate]:
    """A predicate, and all that it depends on."""
    found, queue = {start}, [start]
    for predicate in queue:
        new = needs.get(predicate, found) - found
        found |= new
        queue += new
    return found


def is_recursive(predicate: Predicate, needs: Needs) -> bool:
    return any(predicate in needs.get(other, ()) for other in reachable(predicate, needs))


def component(predicate: Predicate, needs: Needs) -> set[Predicate]:
    """A predicate, and all that are recursive together with it."""
    readers: Needs = {}
    for reader in reachable(predicate, needs):
        for read in needs.get(reader, ()):
            readers.setdefault(read, set()).add(reader)
    return reachable(predicate, readers)
