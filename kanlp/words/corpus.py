"""The text of files, folders, tables and strings, a block at a time. In a block, a line break ends a passage."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.files.notes import note
from kanlp.files.streams import BLOCK, text_blocks
from kanlp.files.text import ending, opening
from kanlp.models import is_model
from kanlp.words.columns import TABLES, column_texts

#: A path or a list of paths. Anything else that can be iterated over gives texts, or lists of their words.
Corpus = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Iterable[str]]

_MARKED_UP = ("html", "htm", "xml", "json", "jsonl", "rtf")
#: Text is taken to be wrapped if half its lines have three quarters of a width that lies between these.
NARROWEST, WIDEST = 30, 140
_BROKEN_WORD = re.compile(r"-\n(?<=[^\W\d_]-\n)[ \t]*(?=[^\W\d_])")
_LIKE_A_PATH = re.compile(r"\S+|.{1,250}\.[a-z]{2,4}")
#: How many items show whether a corpus is paths, and how many files with a fault are named.
_GLANCE, _FAULTS = 20, 8


def blocks_of(corpus: Corpus, column: str | None, encoding: str | None) -> Iterator[str]:
    if hasattr(corpus, "columns"):
        raise KanlpError("A frame is no corpus. Give its column of text, as in frame['review'].")
    items = iter([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    first = list(islice(items, _GLANCE))
    if all(isinstance(item, os.PathLike) if isinstance(corpus, Iterator) else _is_path(item) for item in first):
        paths = (Path(item if isinstance(item, os.PathLike) else str(item)) for item in chain(first, items))
        return _of_paths(paths, column, encoding)
    return _gathered(item if isinstance(item, str) else _joined(item) for item in chain(first, items))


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


def _joined(words: object) -> str:
    if isinstance(words, Iterable) and not isinstance(words, bytes):
        return " ".join(map(str, words))
    if words is None or words != words:  # A missing cell of a frame is not equal to itself.
        return ""
    raise KanlpError(f"A corpus is paths, or texts, or lists of words. {words!r} is out of place.")


def _gathered(texts: Iterable[str]) -> Iterator[str]:
    held, size = [], 0
    for text in texts:
        held.append(unwrapped(normalised(text)) if "\n" in text else normalised(text))
        if (size := size + len(text)) >= BLOCK:
            yield "\n".join(held)
            held, size = [], 0
    yield "\n".join(held)


def _of_paths(paths: Iterable[Path], column: str | None, encoding: str | None) -> Iterator[str]:
    """A file that was named must be text. One that merely lies in a folder is passed over, with the reason."""
    seen: set[Path] = set()
    for path in paths:
        if is_model(path):
            raise KanlpError(f"{path}: this is a saved model. For new bases over saved profiles, give them alone.")
        faults = []
        for file in (file for file in _files(path) if file.resolve() not in seen):
            seen.add(file.resolve())
            try:
                yield from _of_file(file, column, encoding)
            except KanlpError as error:
                if file == path:
                    raise
                faults.append(str(error))
        if faults:
            more = [f"and {len(faults) - _FAULTS} more"] * (len(faults) > _FAULTS)
            note("\n  ".join([f"{path}: some files were passed over, or read only in part:", *faults[:_FAULTS], *more]))


def _files(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Hidden files and saved models are no part of a corpus, and a link may lead in a circle."""
    if not path.is_dir():
        yield path
    elif path.resolve() not in above and not is_model(path):
        with opening(path):
            entries = sorted(path.iterdir())
        for entry in entries:
            if not entry.name.startswith((".", "~$", "__MACOSX")):
                yield from _files(entry, above | {path.resolve()})


def _of_file(path: Path, column: str | None, encoding: str | None) -> Iterator[str]:
    if ending(path) in TABLES:
        yield from _gathered(column_texts(path, column, encoding))
        return
    if ending(path) in _MARKED_UP:
        note(f"{path}: this is read as plain text, so its tags and keys count as words.")
    yield from map(unwrapped, map(normalised, text_blocks(path, encoding)))
