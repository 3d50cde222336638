"""Make comparisons in an export mean what they mean to our evaluator.

To us `1.50` is a name of its own with the value 1.5, and a name with no value fails a test. Prolog would
merge it with `1.5` if it stood bare, and stops at a test on a quoted name. So where such a name can reach
a comparison, the export first looks its value up in a table. Each name has at most one value, so the
number of groundings, and of coins, stays the same.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from kanlp.logic.clauses import (
    Atom,
    Clause,
    Comparison,
    Count,
    Literal,
    Predicate,
    Term,
    Variable,
    atoms_of,
    is_numeric,
    substitute,
    variables,
)
from kanlp.logic.names import DIGITS, value_of
from kanlp.logic.printer import Dialect
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import unused_name


class Valued:
    """`is_bare` says which names the export writes as numbers."""

    def __init__(self, clauses: Sequence[Clause], store: Store, is_bare: Callable[[str], bool]) -> None:
        self._is_bare = is_bare
        names = {atom.name for clause in clauses for atom in (clause.head, *atoms_of(clause.body))}
        self.table = unused_name("numeric_value", names.union(name for name, _ in store.relations))
        #: The columns that may hold a name which cannot be compared as it stands.
        self._odd: set[tuple[Predicate, int]] = set()
        self._names: list[str] = []
        comparing = [clause for clause in clauses if any(map(is_numeric, clause.body))]
        if comparing:
            self._find_odd_columns(clauses, store)
        self._needed = any(self.clause(clause) != clause for clause in comparing)
        if self._needed:
            literals = (x for c in clauses for x in (c.head, *c.body) if not isinstance(x, Count) and not is_numeric(x))
            known = {term for literal in literals for term in literal.args if isinstance(term, str)}.union(store.names)
            self._names = sorted(name for name in known if not math.isnan(value_of(name)))

    def clause(self, clause: Clause) -> Clause:
        """The clause with a look-up before the first test of each variable that needs one."""
        if not any(map(is_numeric, clause.body)):
            return clause
        plain = self._plain_variables(clause)
        used = set(
            variables([clause.head, *atoms_of(clause.body), *(x for x in clause.body if isinstance(x, Comparison))])
        )
        used.update(v for x in clause.body if isinstance(x, Count) for v in (x.result, *x.lists))
        fresh = (Variable(f"Value{n}") for n in count(1) if Variable(f"Value{n}") not in used)
        values: dict[Variable, Term] = {}
        body: list[Literal | Count] = []
        for literal in clause.body:
            if isinstance(literal, Comparison) and is_numeric(literal):
                for variable in variables([literal]):
                    if variable not in plain and variable not in values:
                        values[variable] = next(fresh)
                        body.append(Atom(self.table, (variable, values[variable])))
                body.append(substitute(literal, values))
            else:
                body.append(literal)
        return clause._replace(body=tuple(body))

    def lines(self, dialect: Dialect) -> Iterator[str]:
        """The table, if a clause reads it."""
        if self._needed:
            yield from ("", "% the value of each name that spells a number")
            yield from (f"{self.table}({dialect.constant(name)},{dialect.number(name)})." for name in self._names)
            if not self._names:
                yield f"{self.table}(_,_) :- fail."

    def _is_plain(self, name: str) -> bool:
        """Prolog compares a long integer exactly, and we compare the nearest float."""
        return self._is_bare(name) and abs(value_of(name)) < 10**DIGITS

    def _plain_variables(self, clause: Clause) -> set[Term]:
        plain: set[Term] = {literal.result for literal in clause.body if isinstance(literal, Count)}
        for atom in (literal for literal in clause.body if isinstance(literal, Atom)):
            plain.update(term for column, term in enumerate(atom.args) if (atom.predicate, column) not in self._odd)
        return plain

    def _find_odd_columns(self, clauses: Sequence[Clause], store: Store) -> None:
        plain = np.array(list(map(self._is_plain, store.names)), dtype=np.bool_)
        for predicate, rows in store.relations.items():
            self._odd.update((predicate, column) for column in np.flatnonzero(~plain[rows].all(axis=0)).tolist())
        before = -1
        while before < len(self._odd):
            before = len(self._odd)
            for clause in (clause for clause in clauses if not clause.exception):
                safe = self._plain_variables(clause)
                for column, term in enumerate(clause.head.args):
                    if not (self._is_plain(term) if isinstance(term, str) else term in safe):
                        self._odd.add((clause.head.predicate, column))
