"""Prolog text cut into statements of tokens, for programs and for files of facts."""

import math
import re
from collections.abc import Iterator

from kanlp import limits
from kanlp.errors import KanlpError, place

_NUMBER = r"-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?"
NUMBER = re.compile(_NUMBER)
QUOTED = r"""'(?:[^'\\\n]|''|\\.)*+'|"(?:[^"\\\n]|""|\\.)*+\""""
COMMENT = r"%.*|/\*(?s:.*?)\*/"
_TOKEN = re.compile(
    rf"""[^\S\n]*+(
        [(),\n] | [^\W\d]\w* | {_NUMBER}(?!\w)
      | \w+ | \.(?!\s|%|/\*|$)\w*.?   # Neither a name nor a full stop: kept whole, for the message.
      | {QUOTED} | {COMMENT} | /\*
      | :- | \?- | :: | \\\+ | \\==? | =:= | =\\= | =\.\. | =< | >= | == | <= | != | -> | \S
    )""",
    re.VERBOSE,
)
_ESCAPE = {mark: re.compile(rf"""{mark}({mark})|\\(['"\\])""") for mark in "'\""}


def statements(text: str, source: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each statement's first line and its tokens, of which the last is its full stop."""
    line = start = first_line
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if token[0] not in "\n.%/'\"":
            tokens.append(token)
        elif token == "\n" or token[0] == "%" or (token[:2] == "/*" and token != "/*"):
            line += token.count("\n")
            if not tokens:
                start = line
        elif token in ("'", '"', "/*"):
            opened = "a /* comment is never closed" if token == "/*" else f"a {token} is not closed on its line"
            raise KanlpError(f"{place(source, line)}: {opened}.")
        else:
            tokens.append(token)
            if token == ".":
                check_size(tokens, place(source, start))
                yield start, tokens
                start, tokens = line, []
    if tokens:
        raise KanlpError(f"{place(source, start)}: {unbalanced(tokens) or 'the full stop is missing.'}")


def check_size(tokens: list[str], where: str) -> None:
    """Refuse terms that nest too deeply or have too many arguments. Lists may be long."""
    commas: list[float] = [-math.inf]
    for token in tokens if len(tokens) > limits.NESTING else ():
        if token in ("(", "[", "{"):
            commas.append(0 if token == "(" else -math.inf)
        elif token in (")", "]", "}") and len(commas) > 1:
            commas.pop()
        commas[-1] += token == ","
        if len(commas) - 1 > limits.NESTING:
            raise KanlpError(f"{where}: brackets nest over {limits.NESTING} deep, which is the limit.")
        if commas[-1] >= limits.ARITY:
            raise KanlpError(f"{where}: a term has over {limits.ARITY} arguments, which is the limit.")


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def unbalanced(tokens: list[str]) -> str | None:
    """What is wrong with a statement's brackets, if anything."""
    for opening, closing in ("()", "[]"):
        surplus = tokens.count(opening) - tokens.count(closing)
        if surplus:
            lone, missing = (opening, closing) if surplus > 0 else (closing, opening)
            return f"unbalanced brackets: a '{lone}' has no '{missing}'."
    return None


def is_variable(token: str) -> bool:
    """Whether a word starts as Prolog's variables do."""
    return token[0] == "_" or token[0].isupper()


def is_name(token: str) -> bool:
    """Whether a token is a Prolog atom, bare or in single quotes."""
    return token[0] == "'" or (token[0].isalpha() and not token[0].isupper())


def token_text(token: str) -> str:
    """A token without its quotes. A backslash escapes a quote or a backslash, and is otherwise text."""
    if token[0] not in "'\"":
        return token
    return _ESCAPE[token[0]].sub(lambda match: match[1] or match[2], token[1:-1])
