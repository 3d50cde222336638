"""A Prolog file of data, sorted into facts, examples, rules and directives. Nothing in it is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from kanlp.errors import KanlpError, place
from kanlp.files.text import composed
from kanlp.logic.brackets import NO_LISTS, argument_tokens, ground_name, is_bracketed, is_constant
from kanlp.logic.parser import Parser
from kanlp.logic.records import Fact
from kanlp.logic.tokens import COMMENT, QUOTED, is_name, is_variable, statements, token_text, unbalanced

_PLAIN = r"(?:[a-z]\w*+|-?[0-9]++(?:\.[0-9]++)?)"
# Nearly all of a large file is plain facts. One match takes each, and only the rest is cut into tokens.
_PIECE = re.compile(
    rf"""(\s*+)(?:
        (?:(pos|neg)\()? ([a-z]\w*+) \( ({_PLAIN}(?:,[ ]*{_PLAIN})*+) \) (?(2)\)) \.(?!\S)
      | ( {COMMENT} | (?: {QUOTED} | {COMMENT} | =\.\. | \.(?!\s|%|/\*|$) | [^.] )*+ \.? )
    )""",
    re.VERBOSE,
)


class Statement(NamedTuple):
    source: str
    line: int
    #: The last is the full stop.
    tokens: list[str]

    @property
    def place(self) -> str:
        return place(self.source, self.line)

    def fault(self, cause: str) -> KanlpError:
        return KanlpError(f"{self.place}: {unbalanced(self.tokens) or cause}")


@dataclass(frozen=True)
class Prolog:
    """Iterating gives the certain facts, among them those in `pos(...)`."""

    facts: list[Fact] = field(default_factory=list)
    #: What stands in `neg(...)`.
    negatives: list[Fact] = field(default_factory=list)
    uncertain: list[tuple[Fact, float]] = field(default_factory=list)
    rules: list[Statement] = field(default_factory=list)
    directives: list[Statement] = field(default_factory=list)

    def __iter__(self) -> Iterator[Fact]:
        return iter(self.facts)


def parse_prolog(text: str, source: str) -> Prolog:
    found, line = Prolog(), 1
    new = tuple.__new__  # Spares each fact a call of Python.
    for space, wrapper, name, args, other in _PIECE.findall(composed(text, source)):
        line += space.count("\n")
        if name:
            fact = new(Fact, (intern(name), tuple(map(intern, args.replace(" ", "").split(","))), line))
            (found.negatives if wrapper == "neg" else found.facts).append(fact)
        else:
            for start, tokens in statements(other, source, line):
                _add(found, Statement(source, start, tokens))
            line += other.count("\n")
    return found


def _add(found: Prolog, statement: Statement) -> None:
    tokens = statement.tokens
    if tokens[0] in (":-", "?-"):
        # Without its full stop, a directive would take the next fact with it.
        if any((a == ")" or a.isdigit()) and is_name(b) and b != "as" for a, b in pairwise(tokens)):
            raise KanlpError(f"{statement.place}: the full stop after this directive is missing.")
        found.directives.append(statement)
    elif ":-" in tokens:
        found.rules.append(statement)
    elif "::" in tokens and (probability := _probability(statement)) is not None:
        found.uncertain.append((_fact(tokens[2:-1], statement), probability))
    elif tokens[0] in ("pos", "neg") and is_bracketed(tokens[1:-1]) and is_bracketed(tokens[3:-2]):
        (found.negatives if tokens[0] == "neg" else found.facts).append(_fact(tokens[2:-2], statement))
    else:
        found.facts.append(_fact(tokens[:-1], statement))


def _probability(statement: Statement) -> float | None:
    if statement.tokens.count("::") > 1 and ";" in statement.tokens:
        raise statement.fault("annotated disjunctions are not supported. State each fact with its own probability.")
    parser = Parser(statement.source)
    parser.tokens, parser.line = statement.tokens, statement.line
    return parser.probability()


def _fact(tokens: list[str], statement: Statement) -> Fact:
    parts = argument_tokens(tokens)
    args = [name for part in parts or () if (name := ground_name(part)) is not None]
    if parts is None or len(args) < len(parts):
        raise statement.fault(_fault([*tokens, "."]))
    return Fact(token_text(tokens[0]), tuple(args), statement.line)


def _fault(tokens: list[str]) -> str:
    """Why some tokens are not a ground fact, and what to do about it."""
    depth = 0
    for before, token in pairwise(["", *tokens]):
        if before in ("", "(", ","):
            if is_variable(token):
                return f"{token} is a variable, and a fact has none. If it is a name, write '{token}'."
            if token == "[":
                return f"a list cannot be an argument. {NO_LISTS}"
            if not (is_constant(token) or token == "(" if before else is_name(token)):
                break
        elif before == ")" and depth == 0:
            return f"expected a full stop after the fact, but found {token!r}."
        elif not (is_name(before) if token == "(" else depth and token in (",", ")")):
            break
        depth += (token == "(") - (token == ")")
    return f"did not expect {token!r} here. Put single quotes around a name with odd characters."
