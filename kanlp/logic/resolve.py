"""From the ids and labels that users type to the names of a program."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import note
from kanlp.logic.clauses import Literal, Variable, is_numeric, variables, with_args
from kanlp.logic.goals import UnknownName, parse_goal
from kanlp.logic.rules import with_name
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary

Goal = tuple[Literal, ...]


def read_goal(text: str, vocabulary: Vocabulary, store: Store) -> Goal:
    """The goal in the program's names."""
    goal = resolve_literals(parse_goal(text, Known(vocabulary, store)), vocabulary, store)
    note_variables(goal, vocabulary, store)
    return goal


def note_variables(literals: Sequence[Literal], vocabulary: Vocabulary, store: Store) -> None:
    """Where names have capitals, a word that stands once may be meant as a name that the model lacks."""
    uses = Counter(term.name for x in literals for term in x.args if isinstance(term, Variable))
    words = [name for name, count in uses.items() if count == 1 and len(name) > 2 and name[0] != "_"]
    if words and any(name[:1].isupper() for name in chain(vocabulary.labels, store.names)):
        for word in words:
            if word not in vocabulary.noted:
                vocabulary.noted.add(word)
                note(f"{word} is no name in the model, so it is read as a variable, which stands for anything.")


@dataclass(frozen=True)
class Known:
    """Holds each text that names an entity."""

    vocabulary: Vocabulary
    store: Store

    def __contains__(self, text: object) -> bool:
        labels = self.vocabulary.labels
        # A short word in another case is more likely a variable.
        return (
            text in self.store.codes
            or text in labels
            or (len(str(text)) > 3 and str(text).casefold() in labels.folded())
        )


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
        if not is_numeric(literal):
            args = (resolve_name(term, vocabulary, store) if isinstance(term, str) else term for term in literal.args)
            goal[n] = with_args(literal, tuple(args))
    return tuple(goal)


def resolve_name(text: str, vocabulary: Vocabulary, store: Store, hint: bool = True) -> str:
    """The id that a user means by an id or a label."""
    if text in store.codes:
        return text
    try:
        name = vocabulary.labels.entity(text, store.codes)
    except KanlpError as error:
        raise UnknownName(str(error)) from None
    if name is None:
        advice = near_match(text, chain(store.names, vocabulary.labels)) or _variable_hint(text) if hint else ""
        raise UnknownName(f"unknown constant {text!r}.{advice}")
    return name


def _variable_hint(name: str) -> str:
    shaped = name.isidentifier() and name[0].isupper() and name[-2:].isdigit()
    return " A variable's name cannot have two digits in a row." if shaped else ""
