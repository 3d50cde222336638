"""A goal's shape, in which placeholders stand for the keys of inputs, so that many goals share one circuit."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from kanlp.errors import KanlpError
from kanlp.logic.names import is_number, spell, unquote
from kanlp.neural.goals import DEPTH, TOKEN, closes_early
from kanlp.neural.outline import OPEN, READING_NAMES, Outline

#: Stands for the nth input key of a goal.
PLACEHOLDER = "kanlp_key_"
_PLACEHOLDER = re.compile(rf"{PLACEHOLDER}(\d+)")
#: A value that ProbLog writes just so.
_PLAIN = re.compile(r"0|[1-9]\d*|[a-z]\w*")


class Shape(NamedTuple):
    #: The goal with placeholders, and the keys that they stand for.
    text: str
    keys: tuple[str, ...]
    #: The same with its computed arguments left open, and their values.
    opened: str
    values: tuple[str, ...]

    @property
    def spelled(self) -> str:
        """The goal as stock ProbLog takes it."""
        return filled(self.text, list(map(spell, self.keys)))


class Shaper:
    """A key that the program itself mentions keeps its name, since the program may treat it apart."""

    def __init__(self, outline: Outline, keys: Container[str]) -> None:
        self.keys, self.constants, self.reads_names = keys, set(outline.constants), outline.reads_names
        self.inputs, self.outputs = set(outline.inputs), set(outline.outputs)

    def shape(self, goal: str) -> Shape:
        found = TOKEN.findall(goal.strip().removeprefix("?-").strip().removesuffix("."))
        # Only a space between two words, or beside an operator, means anything.
        tokens = [
            t
            for i, t in enumerate(found)
            if not t.isspace() or not (found[i - 1] in "([," or found[i + 1 : i + 2] in ([")"], ["]"], [","], []))
        ]
        if not tokens:
            raise KanlpError("The goal is empty.")
        is_atom = len(tokens) > 3 and tokens[1] == "(" and not closes_early(tokens[1:])
        places, depth, argument = [], 0, 0
        for token in tokens:
            depth += DEPTH.get(token, 0)
            argument += token == "," and depth == 1
            places.append((argument, depth))
        signature = f"{_name(tokens[0])}/{argument + 1}" if is_atom else ""
        names = {
            i: _name(t)
            for i, t in enumerate(tokens)
            if (t[0].isalnum() or t[0] in "'_") and tokens[i + 1 : i + 2] != ["("]
        }
        # Beside an operator, a name may be compared or computed with.
        alone = {i for i in names if 0 < i < len(tokens) - 1 and tokens[i - 1] in "([,|" and tokens[i + 1] in ")],|"}
        kept = {name for i, name in names.items() if i not in alone}
        is_opaque = not self.reads_names and READING_NAMES.isdisjoint(tokens)
        keys: dict[str, str] = {}
        opened, values = dict[int, str](), list[str]()
        for i, name in names.items():
            token, position = tokens[i], f"{signature}/{places[i][0]}"
            if (token[0].isupper() or token[0] == "_") and name not in self.keys:
                continue  # a variable
            is_key = name in self.keys and not is_number(name)
            if name not in self.constants and name not in kept and (position in self.inputs or (is_key and is_opaque)):
                tokens[i] = keys.setdefault(name, f"{PLACEHOLDER}{len(keys)}")
                continue
            tokens[i] = spell(name) if token[0] == "'" or token[0].isupper() else token
            if position in self.outputs and i in alone and places[i][1] == 1 and not is_key and _PLAIN.fullmatch(token):
                opened[i] = f"{OPEN}{len(values)}"
                values.append(name)
        return Shape(
            _text(tokens), tuple(keys), _text(opened.get(i, token) for i, token in enumerate(tokens)), tuple(values)
        )


def filled(text: str, keys: Sequence[str]) -> str:
    return _PLACEHOLDER.sub(lambda match: keys[int(match[1])], text)


def _text(tokens: Iterable[str]) -> str:
    return "".join(" " if token.isspace() else token for token in tokens)


def _name(token: str) -> str:
    return unquote(token) if token[0] == "'" and len(token) > 1 else token
