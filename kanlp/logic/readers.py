"""The built-in readers of fact files, and the reading of ground Prolog facts."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from kanlp.errors import KanlpError, place
from kanlp.files.reading import Reading
from kanlp.files.tables import binary_tables, read_tables, text_table
from kanlp.files.text import composed, ending, read_content, read_text, stem, text_of
from kanlp.logic.rdf import Graph, parse_graph
from kanlp.logic.records import Fact
from kanlp.logic.tabular import table_facts
from kanlp.logic.tokens import NUMBER, is_name, is_variable, statements, token_text, unbalanced

__all__ = ["Fact", "read_by_content", "read_prolog", "read_rdf", "read_tabular"]

# Prolog opens, after any comments, with a directive, a probability or a fact. A row may open with
# `paris(texas)` too, but goes on with a separator.
_PROLOG_OPENING = re.compile(
    r"""(?:\s | %.* | /\*(?s:.*?)\*/)*+
    (?: [:?]- | [0-9.]+\s*::\s*[^\t,|;\n]*\( | \w+\.[ ]*$
      | (?:\w+|'[^'\n]*') \( (?:'[^'\n]*'|[^()\n])*+ (?: \( | $ | \)[ \t]*(?:\.(?!\w)|:-|%|$) ) )""",
    re.VERBOSE | re.MULTILINE,
)
# RDF opens with a declaration, or with a whole statement whose predicate is an IRI.
_RDF_OPENING = re.compile(
    r"""(?:\s | \#.*)*+ (?: @prefix\s | @base\s | (?i:prefix)\s+\S*:\s*< | (?i:base)\s+<
      | (?:<\S*>|_:\S+) [ \t]+ <\w+:\S*> [ \t]+ .*\.[ \t]*$ )""",
    re.VERBOSE | re.MULTILINE,
)


def read_tabular(path: Path, reading: Reading) -> Iterable[Fact]:
    """Triples, or one relation, from each table of a delimited text, a workbook or a Parquet file."""
    return table_facts(read_tables(path, reading), reading)


def read_prolog(path: Path, reading: Reading) -> Iterable[Fact]:
    """Ground facts of any arity. Directives are passed over, never run."""
    return _prolog(read_text(path, reading.encoding), str(path))


def read_rdf(path: Path, reading: Reading) -> Graph:
    """Turtle, and N-Triples, which is a part of it."""
    return parse_graph(read_text(path, reading.encoding), str(path), stem(path))


def read_by_content(path: Path, reading: Reading) -> Iterable[Fact]:
    """Any of those, for a file whose ending does not say which."""
    if ending(path) in ("json", "jsonl", "jsonld", "xml", "rdf", "owl", "graphml", "html", "nq", "trig"):
        raise KanlpError(f"{path}: .{ending(path)} files are not read. Save the facts as a table, Turtle or Prolog.")
    data = read_content(path)
    tables = binary_tables(data, path, reading)
    if tables is not None:
        return table_facts(tables, reading)
    text = text_of(data, path, reading.encoding)
    if _PROLOG_OPENING.match(text):
        return _prolog(text, str(path))
    if _RDF_OPENING.match(text):
        return parse_graph(text, str(path), stem(path))
    return table_facts([text_table(text, path, reading)], reading)


def _prolog(text: str, source: str) -> Iterator[Fact]:
    names: dict[str, str] = {}
    for line, tokens in statements(composed(text, source), source):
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
