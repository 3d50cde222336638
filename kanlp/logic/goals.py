"""A goal as a user types it, with names pasted from the data, in quotes or not."""

import re
from collections.abc import Callable, Container
from typing import NamedTuple, TypeVar

from kanlp import limits
from kanlp.errors import KanlpError
from kanlp.logic.brackets import ground_name
from kanlp.logic.clauses import ANONYMOUS, Atom, Comparison, Literal, Negation, Term, Variable, is_numeric
from kanlp.logic.names import unquote
from kanlp.logic.parser import COMPARISONS, SLIPS, parse_sum
from kanlp.logic.tokens import NUMBER, is_variable, tokens_of

T = TypeVar("T")

_QUOTED = r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\""""
# A quote opens a name only at its start, so O'Brien needs none.
_NOT_QUOTED = r"""(?!['"])"""
_OPERATOR = "|".join(map(re.escape, sorted([*COMPARISONS, *SLIPS], key=len, reverse=True)))
# A predicate, or the left side of a comparison.
_OPENING = re.compile(rf"{_QUOTED}|{_NOT_QUOTED}(?:(?!{_OPERATOR})[^(),])+")
# Brackets that pair up are part of the name, as in Paris (Texas).
_ARGUMENT = re.compile(rf"{_QUOTED}|{_NOT_QUOTED}(?:[^(),]|\((?:[^()]|\([^()]*\))*\))+")
_BRACKET, _TERM_END = re.compile(rf"{_QUOTED}|[()]"), re.compile(r"\s*(?:[,)]|$)")
_COMPOUND = re.compile(r"\w*\(")
_COMPARISON = re.compile(_OPERATOR)
_NEGATION = re.compile(r"\\\+|not(?=\s*\(|\s+[^\s=<>\\,])")
_OPEN, _CLOSE, _COMMA = re.compile(r"\("), re.compile(r"\)"), re.compile(",")
_COUNT, _DENIAL = re.compile(r"(at_least|fewer_than)\(\s*(\d{1,9})\s*,"), re.compile(r"\\\+\s*\(")
_PROBABILITY, _REMARK = re.compile(r"^[0-9.]+\s*::"), re.compile(r"(?<=\.)\s+% .*$")
_WORD = re.compile(r"\w+")
_TWO_DIGITS = re.compile(r"\d\d")


class UnknownName(KanlpError):
    """A goal is well formed, but names something that the program lacks."""


def parse_goal(text: str, constants: Container[str]) -> tuple[Literal, ...]:
    """The literals of a conjunction. `constants` tells a pasted name such as `Paris` from a variable."""
    goal = _Goal(text.strip().removeprefix("?-").removesuffix(".").strip(), constants)
    if not goal.rest:
        raise KanlpError("The goal is empty. Write one such as parent(ann, X).")
    if len(literals := goal.to_the_end(goal.literal)) > limits.GOAL:
        raise KanlpError(f"the goal has over {limits.GOAL} literals, which is the limit.")
    return literals


class Bounded(NamedTuple):
    """`at_least(low, ...)`, `fewer_than(high, ...)` or `\\+(...)`, as `show` prints them."""

    literals: tuple[Literal, ...]
    low: int
    high: int | None


def parse_rule(text: str, constants: Container[str]) -> tuple[Literal, list[Literal], list[Bounded]]:
    """The head, the plain literals and the counts of a rule. A probability in front is passed over."""
    head, neck, body = _PROBABILITY.sub("", text.strip()).partition(":-")
    if not neck:
        raise KanlpError("a rule needs ':-', as in aunt(X, Y) :- sister(X, A), parent(A, Y).")
    first, *others = parse_goal(head, constants)
    if others or isinstance(first, Comparison):
        raise KanlpError("the head of a rule is one atom.")
    rest = _Goal(_REMARK.sub("", body).strip().removesuffix(".").strip(), constants)
    parts = rest.to_the_end(rest.part)
    return first, [x for x in parts if not isinstance(x, Bounded)], [x for x in parts if isinstance(x, Bounded)]


class _Goal:
    def __init__(self, text: str, constants: Container[str]) -> None:
        self.rest = text
        self.constants = constants
        self.anonymous = 0

    def listed(self, item: Callable[[], T]) -> tuple[T, ...]:
        """One item, or several with commas between them."""
        items = [item()]
        while self.take(_COMMA):
            items.append(item())
        return tuple(items)

    def to_the_end(self, item: Callable[[], T]) -> tuple[T, ...]:
        items = self.listed(item)
        if self.rest:
            raise self.expected("a comma or the end")
        return items

    def part(self) -> Literal | Bounded:
        if count := _COUNT.fullmatch(self.take(_COUNT)):
            bracketed = self.take(_OPEN)
            literals = self.closed() if bracketed else (self.literal(),)
            self.need(_CLOSE, "')' after the count")
            bound = int(count[2])
            return Bounded(literals, bound, None) if count[1] == "at_least" else Bounded(literals, 0, bound)
        return Bounded(self.closed(), 0, 1) if self.take(_DENIAL) else self.literal()

    def closed(self) -> tuple[Literal, ...]:
        """Literals up to a closing bracket."""
        literals = self.listed(self.literal)
        self.need(_CLOSE, "a comma or ')'")
        return literals

    def literal(self) -> Literal:
        if not self.take(_NEGATION):
            return self.positive()
        bracketed = self.take(_OPEN)
        atom = self.positive()
        if not isinstance(atom, Atom):
            raise KanlpError("only an atom can be negated; write the opposite comparison, such as \\= for =.")
        if bracketed and not self.take(_CLOSE):
            raise self.expected("')' after the one negated atom")
        return Negation(atom)

    def positive(self) -> Atom | Comparison:
        opening = self.need(_OPENING, "a predicate")
        if op := self.take(_COMPARISON):
            return self.comparison(self.term(opening), op)
        args = self.listed(self.argument) if self.take(_OPEN) else ()
        if args and not self.take(_CLOSE):
            raise self.expected("a comma or ')'")
        return Atom(unquote(opening) if opening[0] in "'\"" else opening, args)

    def comparison(self, left: Term, op: str) -> Comparison:
        if op in SLIPS:
            raise KanlpError(SLIPS[op])
        if _COMPARISON.match(self.rest):
            raise self.expected("a name or a variable")
        comparison = Comparison(left, COMPARISONS[op], self.argument())
        if is_numeric(comparison):
            first, second = (parse_sum(x) or x if isinstance(x, str) else x for x in comparison.args)
            comparison = Comparison(first, comparison.op, second)
            for side in comparison.args:
                if isinstance(side, str) and not NUMBER.fullmatch(side):
                    raise KanlpError(f"{op} compares numbers, and {side!r} is not one.")
        return comparison

    def argument(self) -> Term:
        return self.compound() or self.term(self.need(_ARGUMENT, "a name or a variable"))

    def compound(self) -> str | None:
        """The name of a ground compound term, however it is spaced, if one comes next."""
        depth = 0
        for mark in _BRACKET.finditer(self.rest) if _COMPOUND.match(self.rest) else ():
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth == 0:
                text, rest = self.rest[: mark.end()], self.rest[mark.end() :]
                # A table may hold the name just as it is typed.
                name = text if text in self.constants else ground_name(tokens_of(text))
                if name is None or not _TERM_END.match(rest):
                    return None
                self.rest = rest.lstrip()
                return name
        return None

    def term(self, word: str) -> Term:
        if word[0] in "'\"":
            return unquote(word)
        if word == "_":
            self.anonymous += 1
            return Variable(f"{ANONYMOUS}{self.anonymous}")
        # A mistyped id such as Q76044 must be reported as unknown, not match everything as a variable.
        pasted = (len(word) > 1 and word in self.constants) or _TWO_DIGITS.search(word)
        return Variable(word) if is_variable(word) and _WORD.fullmatch(word) and not pasted else word

    def take(self, pattern: re.Pattern[str]) -> str:
        """The next piece of text if it fits the pattern, and otherwise nothing."""
        match = pattern.match(self.rest)
        if match is None:
            return ""
        self.rest = self.rest[match.end() :].lstrip()
        return match[0].rstrip()

    def need(self, pattern: re.Pattern[str], wanted: str) -> str:
        if piece := self.take(pattern):
            return piece
        if self.rest.startswith(("'", '"')):
            raise KanlpError(f"a {self.rest[0]} is never closed. Inside quotes, write a quote twice.")
        raise self.expected(wanted)

    def expected(self, wanted: str) -> KanlpError:
        return KanlpError(f"expected {wanted}, but " + (f"found {self.rest!r}." if self.rest else "it ends."))
