"""From files, folders and Python objects to the readers of their facts."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.text import ending, opening, stem
from kanlp.logic.clauses import Atom
from kanlp.logic.objects import holds_facts, object_facts
from kanlp.logic.rdf import Graph, share_names
from kanlp.logic.readers import Fact, read_by_content
from kanlp.plugins import registered

Triple = tuple[str | int, str | int, str | int]
#: Frames and graphs are iterable too, and their libraries are not imported to name them.
Source = str | os.PathLike[str] | Mapping[str, Any] | Iterable[str | os.PathLike[str] | Triple | Atom | Any]
_PAPERS = re.compile(r"(readme|licen[cs]e|copying|changelog)(?![a-z_])")


@dataclass(frozen=True)
class InMemory:
    """A Python object. Iterating gives its facts."""

    item: Any
    source: str
    reading: Reading

    def __iter__(self) -> Iterator[Fact]:
        return iter(object_facts(self.item, self.source, self.reading))


def opened(sources: Source, reading: Reading, what: str) -> Iterator[tuple[str, Iterable[Fact]]]:
    """Each source's name in messages, and its facts."""
    graphs: list[Graph] = []
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | Atom) and not holds_facts(sources)
    items: Iterable[object] = sources if several and isinstance(sources, Iterable) else [sources]
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            for path in files_at(Path(item)):
                plugin = registered("readers").get(ending(path))
                facts = (plugin.load() if plugin else read_by_content)(path, reading)
                if isinstance(facts, Graph):
                    graphs.append(facts)
                else:
                    yield str(path), facts
        else:
            source = f"item {number} of the {what}" if several or not holds_facts(item) else f"the {what}"
            yield source, InMemory(item, source, reading)
    # RDF comes last, as a name in one file can depend on a prefix in a later one.
    share_names(graphs)
    yield from ((graph.source, graph) for graph in graphs)


def files_at(path: Path) -> list[Path]:
    """The file itself, or the files of facts in a folder."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where the reader would name the cause.)
        return [path]
    with opening(path):
        # Office keeps a lock file, `~$name.xlsx`, beside an open workbook.
        entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "~$")))
    endings = {*registered("readers"), "txt", "tab", "facts"}
    files = [
        entry
        for entry in entries
        if entry.is_file() and ending(entry) in endings and not _PAPERS.match(entry.name.casefold())
    ]
    if not files:
        raise KanlpError(f"{path}: this folder has no files of facts.")
    if {"train", "test"} <= {stem(file).casefold() for file in files}:
        raise KanlpError(f"{path}: this folder holds both training and test facts. Name the files to read.")
    if others := [entry.name for entry in entries if entry not in files]:
        note(f"{path}: passed over {listed(others)}.")
    return files
