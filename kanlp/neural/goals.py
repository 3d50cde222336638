"""Goals as tokens, and examples: goals with labels. They may be any ProbLog, so they stay text here."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from kanlp.errors import KanlpError, place
from kanlp.files.text import composed, read_text

#: A file, several, a mapping from goals to labels, or such pairs. A label is a truth value or a probability.
Examples = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]
TOKEN = re.compile(
    r"%.*|/\*[\s\S]*?\*/|'(?:[^'\\\n]|''|\\.)*'|\"[^\"]*\"|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?\b|\w+|::|\s+|."
)
#: How each bracket changes the depth of nesting.
DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


class Example(NamedTuple):
    goal: str
    label: float
    place: str


def read_examples(source: Examples, encoding: str | None = None) -> list[Example]:
    """A goal that is given twice counts twice."""
    items = (
        source.items() if isinstance(source, Mapping) else [source] if isinstance(source, str | os.PathLike) else source
    )
    examples: list[Example] = []
    for number, item in enumerate(items, 1):
        match item:
            case str() | os.PathLike():
                examples += _of_file(Path(item), encoding)
            case (str() as goal, label) if _is_label(label):
                examples.append(Example(goal, float(label), f"example {number}"))
            case _:
                raise KanlpError(
                    f"example {number}: expected a path, or a goal and its truth or probability, not {item!r}."
                )
    if not examples:
        raise KanlpError("There are no examples.")
    return examples


def _is_label(label: Any) -> bool:
    return (isinstance(label, Real) or label in (True, False)) and 0 <= float(label) <= 1


def _of_file(path: Path, encoding: str | None) -> Iterator[Example]:
    line, start, tokens = 1, 1, list[str]()
    for token in (*TOKEN.findall(composed(read_text(path, encoding), str(path))), "."):
        if token == "." and tokens:
            while tokens[-1] == " ":
                tokens.pop()
            if tokens[:2] not in (["pos", "("], ["neg", "("]) or tokens[-1] != ")" or closes_early(tokens[1:]):
                raise KanlpError(f"{place(str(path), start)}: expected pos(goal). or neg(goal).")
            if not _is_one_goal(tokens[2:-1]):
                raise KanlpError(
                    f"{place(str(path), start)}: an example is one goal. Put a conjunction in parentheses."
                )
            yield Example("".join(tokens[2:-1]).strip(), float(tokens[0] == "pos"), place(str(path), start))
            tokens = []
        elif token != "." and not token.startswith(("%", "/*")) and (len(tokens) > 1 or not token.isspace()):
            start = start if tokens else line
            tokens.append(" " if token.isspace() else token)
        line += token.count("\n")


def closes_early(tokens: list[str]) -> bool:
    """False if the first token opens a bracket that only the last can close."""
    depth = 0
    return any((depth := depth + DEPTH.get(token, 0)) <= 0 for token in tokens[:-1]) or depth != 1


def _is_one_goal(tokens: list[str]) -> bool:
    depth = 0
    return bool(tokens) and all((depth := depth + DEPTH.get(token, 0)) or token != "," for token in tokens)
