"""The built-in readers of fact files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.files.cells import Table
from kanlp.files.reading import Reading
from kanlp.files.tables import binary_tables, read_tables, text_table
from kanlp.files.text import ending, read_content, read_text, stem, text_of
from kanlp.logic.prolog_reader import Prolog, parse_prolog
from kanlp.logic.rdf import Graph, parse_graph
from kanlp.logic.records import Fact
from kanlp.logic.tabular import table_facts

__all__ = ["Fact", "Tables", "read_by_content", "read_prolog", "read_rdf", "read_tabular"]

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


@dataclass(frozen=True)
class Tables:
    """Iterating gives the facts. A reader of examples takes the tables instead."""

    tables: list[Table]
    reading: Reading

    def __iter__(self) -> Iterator[Fact]:
        return table_facts(self.tables, self.reading)


def read_tabular(path: Path, reading: Reading) -> Tables:
    """Triples, or one relation, from each table of a delimited text, a workbook or a Parquet file."""
    return Tables(read_tables(path, reading), reading)


def read_prolog(path: Path, reading: Reading) -> Prolog:
    """Ground facts of any arity, with examples, rules and directives set aside."""
    return parse_prolog(read_text(path, reading.encoding), str(path))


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
        return Tables(tables, reading)
    text = text_of(data, path, reading.encoding)
    if _PROLOG_OPENING.match(text):
        return parse_prolog(text, str(path))
    if _RDF_OPENING.match(text):
        return parse_graph(text, str(path), stem(path))
    return Tables([text_table(text, path, reading)], reading)
