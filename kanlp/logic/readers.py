"""The built-in readers of fact files: triples in a table, and ground Prolog facts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations
from pathlib import Path
from typing import NamedTuple

from kanlp.errors import KanlpError, place
from kanlp.files.reading import Reading
from kanlp.files.tables import read_rows
from kanlp.files.text import read_text
from kanlp.logic.tokens import NUMBER, is_name, is_variable, statements, token_text, unbalanced

_PLAIN_HEADERS = frozenset(
    f"{subject} {relation} {target}"
    for subject, target in (("head", "tail"), ("subject", "object"), ("source", "target"))
    for relation in ("relation", "relationship", "predicate", "type", "label")
)
# Other headers, which could also be facts.
_SHORT_HEADERS = ("s p o", "h r t")
_COLUMN_NAMES = (
    r"(head|subject|subj|source|src|from|start)(entity|node)?(id|name)?|(entity|node|e)1",
    r"(relation|relationship|rel|predicate|pred|property|verb|(meta)?edge|type|label)(type|id|name)?",
    r"(tail|object|obj|target|destination|dst|to|end)(entity|node)?(id|name)?|(entity|node|e)2",
)
# Prolog opens, after any comments, with a directive, a probability or a fact. A row may open with
# `paris(texas)` too, but goes on with a separator.
_PROLOG_OPENING = re.compile(
    r"""(?:\s | %.* | /\*(?s:.*?)\*/)*+
    (?: [:?]- | [0-9.]+\s*::\s*[^\t,|;\n]*\( | \w+\.[ ]*$
      | (?:\w+|'[^'\n]*') \( (?:'[^'\n]*'|[^()\n])*+ (?: \( | $ | \)[ \t]*(?:\.(?!\w)|:-|%|$) ) )""",
    re.VERBOSE | re.MULTILINE,
)


class Fact(NamedTuple):
    name: str
    args: tuple[str, ...]
    line: int | None


def read_triples(path: Path, reading: Reading) -> Iterable[Fact]:
    """Rows of subject, relation and object, or of those three in the order that a header names."""
    return _triples(read_text(path, reading.encoding), str(path))


def read_prolog(path: Path, reading: Reading) -> Iterable[Fact]:
    """Ground facts of any arity. Directives are passed over, never run."""
    return _prolog(read_text(path, reading.encoding), str(path))


def read_by_content(path: Path, reading: Reading) -> Iterable[Fact]:
    """Prolog facts or triples, for a file whose ending does not say which."""
    text = read_text(path, reading.encoding)
    return (_prolog if _PROLOG_OPENING.match(text) else _triples)(text, str(path))


def _triples(text: str, source: str) -> Iterator[Fact]:
    rows = read_rows(text, source, 3)
    first = next(rows, None)
    if first is None:
        return
    line, header = first
    order = _header_order(header, (cells for _, cells in read_rows(text, source, 3) if cells != header))
    if order is None:
        yield Fact(header[1], (header[0], header[2]), line)
    subject, relation, target = order or (0, 1, 2)
    for line, cells in rows:
        # Files that were joined end to end repeat their header.
        if order is None or cells != header:
            yield Fact(cells[relation], (cells[subject], cells[target]), line)


def _header_order(first: list[str], others: Iterable[list[str]]) -> Sequence[int] | None:
    """The columns of the subject, relation and object, if the first row is plainly a header."""
    words = [re.sub(r"[\W_]", "", cell).casefold() for cell in first]
    for order in permutations(range(3)):
        named = [words[column] for column in order]
        if " ".join(named) in _PLAIN_HEADERS:
            return order
        if " ".join(named) in _SHORT_HEADERS or all(map(re.fullmatch, _COLUMN_NAMES, named)):
            break
    else:
        order = (0, 1, 2)
        if words[1] not in ("relation", "relationship", "predicate"):  # As in `drug, relation, disease`.
            return None
    # `node1, edge, node2` may be a header or a fact. It is a fact if `edge` is one of the data's relations.
    relations = {cells[order[1]] for cells in others}
    return order if relations and first[order[1]] not in relations else None


def _prolog(text: str, source: str) -> Iterator[Fact]:
    names: dict[str, str] = {}
    for line, tokens in statements(text, source):
        if tokens[0] in (":-", "?-"):
            # Without its full stop, a directive would take the next fact with it.
            if any((a == ")" or a.isdigit()) and is_name(b) and b != "as" for a, b in pairwise(tokens)):
                raise KanlpError(f"{place(source, line)}: the full stop after this directive is missing.")
            continue
        if tokens[:2] == ["pos", "("] and tokens[3:4] == ["("] and tokens[-2] == ")":
            tokens = [*tokens[2:-2], "."]
        words = tokens[2:-2:2]
        marks = ["(", *[","] * (len(words) - 1), ")"] if words else ["."]
        if tokens[1::2] != marks or not is_name(tokens[0]):
            raise KanlpError(f"{place(source, line)}: {_fault(tokens)}")
        for word in (tokens[0], *words):
            if word not in names:
                if not _is_constant(word):
                    raise KanlpError(f"{place(source, line)}: {_fault(tokens)}")
                names[word] = token_text(word)
        yield Fact(names[tokens[0]], tuple([names[word] for word in words]), line)


def _is_constant(token: str) -> bool:
    return is_name(token) or token[0] == '"' or NUMBER.fullmatch(token) is not None


def _fault(tokens: list[str]) -> str:
    """Why a statement is not a ground fact, and what to do about it."""
    if brackets := unbalanced(tokens):
        return brackets
    if tokens[:2] == ["neg", "("] and tokens[3:4] == ["("]:
        return "neg(...) is a negative example, not a fact. Remove it: what is not stated counts as false."
    if tokens[1:2] == ["::"]:
        return "this fact has a probability, and facts must be certain. Remove the probability, or the fact."
    if ":-" in tokens:
        return "this is a rule, and only facts are read here. Write out the facts that follow from it."
    for index, token in enumerate(tokens):
        if index == 0 or (tokens[index - 1] in ("(", ",") and token != "."):
            if is_variable(token):
                return f"{token} is a variable, and a fact has none. If it is a name, write '{token}'."
            if token == "[" or (index > 0 and _is_constant(token) and tokens[index + 1] == "("):
                kind = "a list" if token == "[" else f"the compound term {token}(...)"
                return f"{kind} cannot be an argument. Quote it as one name, or make facts of its parts."
            if not (is_name(token) if index == 0 else _is_constant(token)):
                break
        elif token not in (("(",) if index == 1 else (",", ")")) or tokens[index - 1] == ")":
            if tokens[index - 1] == ")":
                return f"expected a full stop after the fact, but found {token!r}."
            break
    return f"did not expect {token!r} here. Put single quotes around a name with odd characters."
