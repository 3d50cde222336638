"""Facts and queries as ProbLog text."""

from collections.abc import Iterable, Iterator, Sequence

from kanlp.logic.clauses import Atom, Clause, Literal, Predicate, Variable, instance, substitute, variables
from kanlp.logic.names import spell, spell_predicate
from kanlp.logic.printer import clause_text, literal_text
from kanlp.logic.store import Store

#: The first line of an export.
MARK = "% Exported by kanlp."


def facts_text(store: Store, predicates: Iterable[Predicate]) -> Iterator[str]:
    """One fact a line."""
    spelled = [spell(name) for name in store.names]
    for name, arity in predicates:
        form = spell_predicate(name).replace("%", "%%") + (f"({','.join(['%s'] * arity)})." if arity else ".")
        for row in store.rows((name, arity)).tolist():
            yield form % tuple([spelled[code] for code in row])


def query_lines(head: Atom, body: Sequence[Literal] = ()) -> list[str]:
    """A query for an atom, after the clause that makes it stand for a conjunction, if there is one."""
    named = {variable: Variable(f"V{i}") for i, variable in enumerate(variables([head]))}
    head = instance(head, named)
    # ProbLog tests from left to right, so the atoms that bind must come first.
    ordered = sorted((substitute(literal, named) for literal in body), key=lambda x: not isinstance(x, Atom))
    return [clause_text(Clause(head, tuple(ordered)))] * bool(body) + [f"query({literal_text(head)})."]
