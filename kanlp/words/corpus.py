"""The text of files, folders, tables and strings, a block at a time. In a block, a line break ends a passage."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.files.records import find_heading
from kanlp.files.streams import BLOCK, delimited_rows, text_blocks
from kanlp.files.tables import read_tables
from kanlp.files.text import NotText, ending
from kanlp.models import MANIFEST

#: A path or a list of paths. Anything else that can be iterated over gives texts, or lists of their words.
Corpus = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Iterable[str]]

_DELIMITED, _BINARY_TABLES = ("csv", "tsv"), ("xlsx", "xlsm", "xlsb", "xls", "ods", "parquet")
#: Text is taken to be wrapped if half its lines have three quarters of a width that lies between these.
NARROWEST, WIDEST = 30, 140
_BROKEN_WORD = re.compile(r"-\n(?<=[^\W\d_]-\n)[ \t]*(?=[^\W\d_])")
_LIKE_A_PATH = re.compile(r"\S+|.{1,250}\.[a-z]{2,4}")
_SAMPLE = 200


def blocks_of(corpus: Corpus, column: str | None, encoding: str | None) -> Iterator[str]:
    items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    blocks: Iterator[str]
    if isinstance(items, list | tuple) and all(map(_is_path, items)):
        blocks = chain.from_iterable(_of_path(Path(path), column, encoding) for path in _each_once(items))
    else:
        blocks = _gathered(item if isinstance(item, str) else _joined(item) for item in items)
    return map(normalised, blocks)


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\xad", "")


def unwrapped(text: str) -> str:
    """Hard-wrapped lines joined into their paragraphs. Text with one passage a line stays as it is."""
    lines = text.split("\n")
    widths = sorted(filter(None, map(len, lines[:5000])))
    width = widths[len(widths) * 9 // 10] if len(widths) > 2 else 0
    if not NARROWEST <= width <= WIDEST or widths[len(widths) // 2] < 0.75 * width:
        return text
    if sum(line.endswith((".", "?", "!")) for line in lines[:5000]) > 0.6 * len(widths):
        return text  # one sentence a line
    if _BROKEN_WORD.search(text):
        known = set(re.findall(r"\w+", text))
        text = re.sub(r"\b(\w+)-\n[ \t]*(\w+)", lambda m: m[1] + "-" * (m[1] + m[2] not in known) + m[2], text)
    return "\n".join(paragraph.replace("\n", " ") for paragraph in re.split(r"\n\s*\n", text))


def _is_path(item: object) -> bool:
    """Also a string that looks like one, so that a slip in it gets its message."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return os.path.exists(item) or bool(_LIKE_A_PATH.fullmatch(item))  # noqa: PTH110


def _each_once(paths: Iterable[str | os.PathLike[str]]) -> Iterable[str | os.PathLike[str]]:
    return {os.path.realpath(path): path for path in paths}.values()


def _joined(words: object) -> str:
    if isinstance(words, Iterable) and not isinstance(words, bytes):
        return " ".join(map(str, words))
    if words is None or words != words:  # A missing cell of a frame is not equal to itself.
        return ""
    raise KanlpError(f"A corpus is paths, or texts, or lists of words. {words!r} is out of place.")


def _gathered(texts: Iterable[str]) -> Iterator[str]:
    held, size = [], 0
    for text in texts:
        held.append(unwrapped(text) if "\n" in text else text)
        if (size := size + len(text)) >= BLOCK:
            yield "\n".join(held)
            held, size = [], 0
    yield "\n".join(held)


def _of_path(path: Path, column: str | None, encoding: str | None) -> Iterator[str]:
    if not path.is_dir():
        yield from _of_file(path, column, encoding)
        return
    skipped = []
    for file in _files(path):
        blocks = _of_file(file, column, encoding)
        try:
            first = next(blocks, "")
        except NotText:
            skipped.append(str(file.relative_to(path)))
            continue
        yield from chain([first], blocks)
    if skipped:
        note(f"{path}: these files are not text, and were passed over: {listed(skipped)}.")


def _files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Hidden files and saved models are no part of a corpus, and a link may lead in a circle."""
    if folder.resolve() in above or (above and (folder / MANIFEST).is_file()):
        return
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        yield from _files(entry, above | {folder.resolve()}) if entry.is_dir() else [entry]


def _of_file(path: Path, column: str | None, encoding: str | None) -> Iterator[str]:
    if ending(path) in _BINARY_TABLES:
        for table in read_tables(path, Reading()):
            yield from _gathered(_column((cells for _, cells in table.rows), column, table.source))
    elif ending(path) in _DELIMITED:
        blocks = text_blocks(path, encoding)
        first = next(blocks)
        separator = "\t" if ending(path) == "tsv" else _separator(first)
        yield from _gathered(_column(delimited_rows(chain([first], blocks), separator, str(path)), column, str(path)))
    else:
        yield from map(unwrapped, text_blocks(path, encoding))


def _separator(start: str) -> str:
    """Running text is full of commas, so only the first line can tell."""
    return max(",;\t", key=start.lstrip().partition("\n")[0].count)


def _column(rows: Iterator[list[str]], column: str | None, source: str) -> Iterator[str]:
    rows = (row for row in rows if any(row))
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        return
    headings = [cell.strip() for cell in sample[0]]
    if column is None:
        words = [sum(len(row[i].split()) for row in sample if i < len(row)) for i in range(len(headings))]
        place = words.index(max(words))
        has_header = len(headings[place].split()) <= 3
        if len(headings) > 1:
            name = repr(headings[place]) if has_header else place + 1
            note(f"{source}: the text is taken from column {name}. --column names another.")
    elif heading := find_heading(column, headings):
        place, has_header = headings.index(heading), True
    else:
        raise KanlpError(f"{source}: there is no column {column!r}.{near_match(column, headings)}")
    for row in chain(sample[has_header:], rows):
        # Text that was typed without quotes spills over its separators.
        yield ", ".join(row[place : place + 1 + max(len(row) - len(headings), 0)])
