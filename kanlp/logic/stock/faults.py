"""ProbLog's errors as one message each, which names the place and, where it can be had, the variable."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

from problog.clausedb import _AutoDict
from problog.engine import UnknownClause
from problog.errors import ProbLogError
from problog.logic import AnnotatedDisjunction, Clause, Or, is_ground

from kanlp.errors import KanlpError, near_match
from kanlp.logic.clauses import ANONYMOUS
from kanlp.logic.stock.guards import Guard
from kanlp.logic.stock.terms import unspelled

_ADVICE = {
    "NegativeCycle": " A predicate depends on its own negation.",
    "InconsistentEvidenceError": " The evidence has probability 0.",
}


def describe(error: Exception, guard: Guard) -> str:
    if isinstance(error, KanlpError):
        return str(error)
    kind = type(error).__name__
    if not isinstance(error, ProbLogError):
        cause = "a term or a recursion is nested too deeply" if isinstance(error, RecursionError) else str(error)[:500]
        return f"{guard.place(None)}: ProbLog failed on this program: {cause.rstrip('.')} ({kind})."
    cause, advice = str(error.base_message).rstrip("."), _ADVICE.get(kind, "")
    if isinstance(error, UnknownClause):
        advice = near_predicate(error.signature, guard.programs)
    return f"{guard.place(error.location)}: {cause[:2000]} ({kind}).{advice}"


def heads(statement: Any) -> list[Any]:
    if isinstance(statement, Clause):
        return [statement.head]
    if isinstance(statement, AnnotatedDisjunction):
        return list(statement.heads)
    return list(statement.to_list()) if isinstance(statement, Or) else [statement]


def defined(programs: Iterable[Any]) -> set[tuple[str, int]]:
    found = (head for program in programs for statement in program for head in heads(statement))
    return {(unspelled(str(head.functor)), head.arity) for head in found if head.functor != "_directive"}


def near_predicate(signature: str, programs: Iterable[Any]) -> str:
    """A sentence to end a message with, if the programs define the name at another arity, or one like it."""
    signatures = sorted(f"{name}/{arity}" for name, arity in defined(programs))
    same = [other for other in signatures if other.rpartition("/")[0] == signature.rpartition("/")[0]]
    return f" Did you mean {same[0]!r}?" if same else near_match(signature, signatures)


def unbound_choice(guard: Guard, database: Any, node: Any, context: Sequence[Any], **_: Any) -> NoReturn:
    """In place of ProbLog's own complaint about a probabilistic clause, which names no variable."""
    places = {i for i, value in enumerate(context) if i not in node.locvars and not is_ground(value)}
    names = list(_names_at(guard.programs, node.location, places))
    raise KanlpError(
        f"{guard.place(database.lineno(node.location))}: {lacking(names)} when this probabilistic clause is used "
        "(NonGroundProbabilisticClause). Give it one in the body, with an atom that is not negated."
    )


def lacking(names: Sequence[str]) -> str:
    shown = ", ".join("_" if name.startswith(ANONYMOUS) else name for name in names)
    return f"{shown or 'a variable'} {'have' if len(names) > 1 else 'has'} no value"


def _names_at(programs: Iterable[Any], location: object, places: set[int]) -> Iterator[str]:
    """Numbers the clause's variables as ProbLog did when it compiled it."""
    for statement in (statement for program in programs for statement in program):
        if any(head.location == location for head in heads(statement)):
            numbers = _AutoDict()
            for head in heads(statement):
                head.apply(numbers)
            if isinstance(statement, Clause | AnnotatedDisjunction):
                statement.body.apply(numbers)
            yield from (name for name, number in numbers.items() if number in places and isinstance(name, str))
            return
