"""Clauses, facts and queries as a program that stock ProbLog runs."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from kanlp.kernels import Ints
from kanlp.logic.binding import check_bound, in_binding_order
from kanlp.logic.clauses import Atom, Clause, Literal, Predicate, Variable, atoms_of, instance, substitute, variables
from kanlp.logic.names import DIGITS, is_number, numeral, value_of
from kanlp.logic.printer import Dialect, clause_text, literal_text
from kanlp.logic.store import Store
from kanlp.logic.values import Valued

#: The first line of an export.
MARK = "% Exported by kanlp."
#: Facts that are formatted at once: few enough for the processor's cache.
_BLOCK = 4096
#: The text of each of a store's names, by its code.
Spellings = NDArray[np.object_]


def _exact(text: str) -> str:
    """ProbLog rounds a float as it reads it. A quotient of integers gives it the very float that we use."""
    value = value_of(text)
    if round(value, DIGITS) == value:
        return numeral(value)
    exact = Decimal(repr(value))
    places = -int(exact.as_tuple().exponent)
    return f"({int(exact.scaleb(places))}/10**{places})"


PROBLOG = Dialect(number=_exact)


def spellings(store: Store, spell: Callable[[str], str]) -> Spellings:
    return np.array(list(map(spell, store.names)), dtype=object)


def formatted(form: str, rows: Ints, spelled: Spellings, between: str) -> Iterator[str]:
    """Each row in a form with a `%s` for each name. Rows come joined in blocks, as a string for each is slow."""
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        yield between.join([form] * len(block)) % tuple(spelled[block.ravel()].tolist())


def facts_text(store: Store, predicate: Predicate, spelled: Spellings, dialect: Dialect = PROBLOG) -> Iterator[str]:
    """One fact a line, in blocks of lines."""
    arity = predicate[1]
    form = dialect.predicate(predicate).replace("%", "%%") + (f"({','.join(['%s'] * arity)})." if arity else ".")
    return formatted(form, store.rows(predicate), spelled, "\n")


def problog_lines(
    clauses: Sequence[Clause],
    store: Store,
    predicates: Sequence[Predicate],
    queries: Sequence[Clause],
    comments: Sequence[Sequence[str]] = (),
) -> Iterator[str]:
    """The clauses, each under its comment, then the facts of the predicates, then the queries from `query`."""
    everything = [*clauses, *(clause for clause in queries if clause.body)]
    valued = Valued(everything, store, is_number)
    for number, clause in enumerate(clauses):
        yield from comments[number] if comments else ()
        yield clause_text(valued.clause(clause), PROBLOG)
    yield from ("", "% the facts")
    spelled = spellings(store, PROBLOG.constant)
    for predicate in predicates:
        yield from facts_text(store, predicate, spelled)
    read = {atom.predicate for clause in everything for atom in atoms_of(clause.body)}
    read.update(clause.head.predicate for clause in queries)
    for name, arity in sorted(read.difference(clause.head.predicate for clause in everything)):
        if not len(store.rows((name, arity))):  # To ProbLog a predicate with no clause is an error.
            yield f"{literal_text(Atom(name, (Variable('_'),) * arity))} :- fail."
    yield from valued.lines(PROBLOG)
    for clause in queries:
        if clause.body:
            yield clause_text(valued.clause(clause), PROBLOG)
        yield f"query({literal_text(clause.head)})."


def query(head: Atom, body: Sequence[Literal] = ()) -> Clause:
    """An atom to ask for, with the conjunction that it stands for, if there is one."""
    check_bound(body)
    named = {variable: Variable(f"V{i}") for i, variable in enumerate(variables([head]))}
    # ProbLog tests from left to right, so what binds must come first.
    ordered = sorted((substitute(literal, named) for literal in body), key=lambda x: not isinstance(x, Atom))
    return Clause(instance(head, named), tuple(in_binding_order(ordered)))
