"""The bracket structure of Prolog tokens, and the one name of a ground compound term."""

import re
from collections.abc import Container
from itertools import accumulate

from kanlp.logic.tokens import NUMBER, is_name, token_text

NO_LISTS = "Give each list a name, and state its parts as facts, as in cons(l1, l2) and value(l1, a)."

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
# Over one letter for each token: n is a name, and c is any other constant.
_INNERMOST = re.compile(r"n\([nc](?:,[nc])*\)|\([nc](?:,[nc])+\)")


def is_constant(token: str) -> bool:
    return is_name(token) or token[0] == '"' or NUMBER.fullmatch(token) is not None


def outermost(tokens: list[str], marks: Container[str]) -> list[int]:
    """Where some marks stand outside all brackets."""
    return [i for i, depth in enumerate(_depths(tokens)) if depth == 0 and tokens[i] in marks]


def split(tokens: list[str], mark: str) -> list[list[str]]:
    """The parts between the marks that stand outside all brackets."""
    cuts = outermost(tokens, (mark,))
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def is_bracketed(tokens: list[str]) -> bool:
    """Whether one pair of round brackets encloses everything."""
    return tokens[:1] == ["("] and outermost(tokens, (")",)) == [len(tokens) - 1]


def argument_tokens(tokens: list[str]) -> list[list[str]] | None:
    """The arguments of `name(...)` or of a bare name. None for anything else."""
    if not tokens or not is_name(tokens[0]):
        return None
    return [] if len(tokens) == 1 else split(tokens[2:-1], ",") if is_bracketed(tokens[1:]) else None


def ground_name(tokens: list[str]) -> str | None:
    """The constant that a ground term is: `f(a, 'b')` is `f(a,b)`. None if the tokens are no such term."""
    if len(tokens) == 1:
        return token_text(tokens[0]) if is_constant(tokens[0]) else None
    shape = "".join("n" if is_name(t) else "c" if is_constant(t) else t if t in "()," else "?" for t in tokens)
    reduced = 1
    while reduced:
        shape, reduced = _INNERMOST.subn("c", shape)
    return "".join(map(_part, tokens)) if shape == "c" else None


def _part(token: str) -> str:
    """Quotes stay only where they keep two terms apart, as in f('a,b')."""
    if token[0] not in "'\"":
        return token
    text = token_text(token)
    plain = (text.isidentifier() and is_name(text)) or NUMBER.fullmatch(text)
    return text if plain else "'" + text.replace("'", "''") + "'"


def _depths(tokens: list[str]) -> list[int]:
    return list(accumulate([_DEPTH.get(token, 0) for token in tokens]))
