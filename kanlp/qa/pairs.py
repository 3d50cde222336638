"""Questions with their answers, from files or from Python."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kanlp.errors import KanlpError, place
from kanlp.files.headings import folded
from kanlp.files.reading import Reading
from kanlp.files.tables import read_table
from kanlp.files.text import ending, read_lines
from kanlp.words.columns import TABLES

#: A file, several, a mapping, or (question, answers) pairs.
Questions = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]


class Pair(NamedTuple):
    question: str
    answers: tuple[str, ...]
    place: str


def read_pairs(source: Questions, encoding: str | None = None) -> list[Pair]:
    if hasattr(source, "columns"):
        raise KanlpError("Give a frame's columns as pairs, as in zip(frame['question'], frame['answer']).")
    if isinstance(source, str | os.PathLike):
        source = [source]
    items = source.items() if isinstance(source, Mapping) else source
    pairs: list[Pair] = []
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            pairs += _of_file(Path(item), encoding)
        elif isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str):
            pairs.append(_pair(item[0], item[1], f"question {number}"))
        else:
            raise KanlpError(f"question {number}: expected a path, or a question and its answers, not {item!r}.")
    if not pairs:
        raise KanlpError("There are no questions.")
    return pairs


def _of_file(path: Path, encoding: str | None) -> Iterator[Pair]:
    if ending(path) in TABLES and ending(path) != "tsv":  # In those a row may have any number of cells.
        rows = [(number, list(cells)) for number, cells in read_table(path, Reading(encoding=encoding))]
    else:
        rows = [(number, list(map(_unquoted, line.split("\t")))) for number, line in read_lines(path, encoding).items()]
    headings = [folded(cell) for cell in rows[0][1]] if rows else []
    asking = next((i for i, heading in enumerate(headings) if heading in ("question", "questions", "q")), None)
    answering = [i for i, heading in enumerate(headings) if heading.startswith("answer") or heading == "a"]
    for number, cells in rows[asking is not None :]:
        question, columns = asking or 0, answering if asking is not None and answering else range(len(cells))
        answers = (cell for i, cell in enumerate(cells) if i in columns and i != question)
        yield _pair("".join(cells[question : question + 1]), "|".join(answers), place(str(path), number))


def _unquoted(cell: str) -> str:
    """As a spreadsheet quotes a cell."""
    inner = cell.strip()[1:-1]
    is_quoted = (
        len(cell.strip()) > 1 and cell.strip()[0] == cell.strip()[-1] == '"' and '"' not in inner.replace('""', "")
    )
    return inner.replace('""', '"') if is_quoted else cell


def _pair(question: str, given: object, where: str) -> Pair:
    if isinstance(given, bool):
        given = "yes" if given else "no"
    if given is None or (isinstance(given, float) and math.isnan(given)):  # An empty cell of a frame.
        given = ""
    listed = given.split("|") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    answers = tuple(dict.fromkeys(filter(None, (str(answer).strip() for answer in listed))))
    if not answers or not question.strip():
        raise KanlpError(f"{where}: expected a question, a tab, and its answers with | between them.")
    return Pair(question.strip(), answers, where)
