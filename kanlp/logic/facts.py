"""Facts from files and from memory, gathered by predicate."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError, place
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.text import ending, stem
from kanlp.logic.clauses import Atom
from kanlp.logic.objects import holds_facts, object_facts
from kanlp.logic.rdf import Graph, share_names
from kanlp.logic.readers import Fact, read_by_content
from kanlp.logic.vocabulary import arguments
from kanlp.plugins import registered

Triple = tuple[str | int, str | int, str | int]
#: Frames and graphs are iterable too, and their libraries are not imported to name them.
Source = str | os.PathLike[str] | Mapping[str, Any] | Iterable[str | os.PathLike[str] | Triple | Atom | Any]
# Beyond this many facts a program wrote them, and looking for slips in every name would slow the reading.
_TYPED_BY_HAND = 20_000
_PAPERS = re.compile(r"(readme|licen[cs]e|copying|changelog)(?![a-z_])")


@dataclass(frozen=True)
class Facts:
    """Each predicate's argument tuples, in the order read. A fact that was given twice is here twice."""

    relations: dict[str, list[tuple[str, ...]]]
    # Where each predicate's first fact stands, for later messages.
    places: dict[str, str]

    def __len__(self) -> int:
        return sum(map(len, self.relations.values()))

    @property
    def arities(self) -> dict[str, int]:
        return {name: len(rows[0]) for name, rows in self.relations.items() if rows}


def read_facts(sources: Source, reading: Reading | None = None) -> Facts:
    """The facts of a file, folder, frame, graph or mapping of relations, or of any mix, tuples and atoms too."""
    relations: dict[str, list[tuple[str, ...]]] = {}
    places: dict[str, str] = {}
    for source, facts in _opened(sources, reading or Reading()):
        name = None
        for name, args, line in facts:
            rows = relations.get(name)
            if rows is None:
                relations[name], places[name] = [args], place(source, line)
            elif len(args) == len(rows[0]):
                rows.append(args)
            else:
                raise KanlpError(
                    f"{place(source, line)}: {name!r} has arity {len(args)} here, but {len(rows[0])} at "
                    f"{places[name]}. Give each arity a name of its own."
                )
        if name is None:
            raise KanlpError(f"{source}: {'it' if source.endswith(' facts') else 'the file'} has no facts.")
    gathered = Facts(relations, places)
    _note_lookalikes(gathered)
    return gathered


def _note_lookalikes(facts: Facts) -> None:
    """Point out names that may be one name typed in two ways. They are never merged."""
    typed = facts.relations.values() if len(facts) <= _TYPED_BY_HAND else ()
    for names in (facts.relations, dict.fromkeys(name for rows in typed for row in rows for name in row)):
        first: dict[str, str] = {}
        pairs = [
            (known, name)
            for name in names
            if (known := first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name
        ]
        if pairs:
            more = f", as are {len(pairs) - 1} more pairs like them" if len(pairs) > 1 else ""
            note(f"{pairs[0][0]!r} and {pairs[0][1]!r} are two names{more}. If they mean one thing, spell them alike.")


def _opened(sources: Source, reading: Reading) -> Iterator[tuple[str, Iterable[Fact]]]:
    """Each source's name in messages, and its facts."""
    graphs: list[Graph] = []
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | Atom) and not holds_facts(sources)
    items: Iterable[object] = sources if several and isinstance(sources, Iterable) else [sources]
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            for path in _files(Path(item)):
                plugin = registered("readers").get(ending(path))
                facts = (plugin.load() if plugin else read_by_content)(path, reading)
                if isinstance(facts, Graph):
                    graphs.append(facts)
                else:
                    yield str(path), facts
        else:
            source = f"item {number} of the facts" if several or not holds_facts(item) else "the facts"
            yield source, object_facts(item, source, reading)
    # RDF comes last, as a name in one file can depend on a prefix in a later one.
    share_names(graphs)
    yield from ((graph.source, graph) for graph in graphs)


def _files(path: Path) -> list[Path]:
    """The file itself, or the files of facts in a folder."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where the reader would name the cause.)
        return [path]
    try:
        # Office keeps a lock file, `~$name.xlsx`, beside an open workbook.
        entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith((".", "~$")))
    except OSError as error:
        raise KanlpError(f"{path}: cannot read it: {error.strerror}.") from None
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


def check_arities(facts: Facts, arities: Mapping[str, int]) -> None:
    """Refuse facts that use a known predicate with another number of arguments."""
    for name, arity in facts.arities.items():
        if arities.get(name, arity) != arity:
            raise KanlpError(f"{facts.places[name]}: {name!r} takes {arguments(arities[name])}, not {arity}.")
