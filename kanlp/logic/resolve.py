"""From the ids and labels that users type to the names of a program."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain

from kanlp.errors import KanlpError, near_match
from kanlp.logic.clauses import (
    Comparison,
    Literal,
    variables,
    with_args,
)
from kanlp.logic.goals import parse_goal
from kanlp.logic.rules import with_name
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary

Goal = tuple[Literal, ...]


class UnknownName(KanlpError):
    """A goal is well formed, but names something that the program lacks."""


def read_goal(text: str, vocabulary: Vocabulary, store: Store) -> Goal:
    """The goal in the program's names."""
    return resolve_literals(parse_goal(text, Known(vocabulary, store)), vocabulary, store)


@dataclass(frozen=True)
class Known:
    """Holds each text that names an entity."""

    vocabulary: Vocabulary
    store: Store

    def __contains__(self, text: object) -> bool:
        return text in self.store.codes or text in self.vocabulary.labels


def resolve_literals(literals: Sequence[Literal], vocabulary: Vocabulary, store: Store) -> Goal:
    try:
        goal = [with_name(literal, lambda predicate: vocabulary.entry(*predicate).name) for literal in literals]
    except KanlpError as error:
        raise UnknownName(str(error)) from None
    for variable in variables(goal) if vocabulary.labels else ():
        # A label that is mistyped would otherwise match everything.
        if len(variable.name) > 5 and (
            close := get_close_matches(variable.name.casefold(), vocabulary.labels.folded(), 1, 0.88)
        ):
            raise UnknownName(
                f"{variable.name} would be a variable, but looks like a name.{near_match(close[0], vocabulary.labels)} "
                "For a variable, use a shorter word."
            )
    for n, literal in enumerate(goal):
        if not isinstance(literal, Comparison) or literal.op in ("=", "\\="):
            args = (resolve_name(term, vocabulary, store) if isinstance(term, str) else term for term in literal.args)
            goal[n] = with_args(literal, tuple(args))
    return tuple(goal)


def resolve_name(text: str, vocabulary: Vocabulary, store: Store, hint: bool = True) -> str:
    """The id that a user means by an id or a label."""
    if text in store.codes:
        return text
    try:
        name = vocabulary.labels.id_of(text, store.codes)
    except KanlpError as error:
        raise UnknownName(str(error)) from None
    if name is None:
        advice = near_match(text, chain(store.names, vocabulary.labels)) or _variable_hint(text) if hint else ""
        raise UnknownName(f"unknown constant {text!r}.{advice}")
    return name


def _variable_hint(name: str) -> str:
    shaped = name.isidentifier() and name[0].isupper() and name[-2:].isdigit()
    return " A variable's name cannot have two digits in a row." if shaped else ""
