"""A file's text, whatever its compression, encoding and line ends."""

import codecs
import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from kanlp import limits
from kanlp.errors import KanlpError, near_match, place
from kanlp.files.notes import note

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_BLOCK = 1 << 22
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def ending(path: Path) -> str:
    """The lower-case ending that says what a file holds: `tsv` for `facts.TSV.gz`."""
    if path.suffix.lower() in _COMPRESSIONS:
        path = path.with_suffix("")
    return path.suffix.lower().removeprefix(".")


def stem(path: Path) -> str:
    """A file's name without its endings: `facts` for `facts.TSV.gz`."""
    name = Path(path.stem).stem if path.suffix.lower() in _COMPRESSIONS else path.stem
    return unicodedata.normalize("NFC", name)


def composed(text: str, source: str) -> str:
    """The text with accents as they are typed. macOS can store `ñ` as two characters, which look the same."""
    if unicodedata.is_normalized("NFC", text):
        return text
    note(f"{source}: some letters were stored in another Unicode form, and are read as they are typed (NFC).")
    return unicodedata.normalize("NFC", text)


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, with `\\n` for each line end. The file is read once, so it may be a pipe."""
    return text_of(read_content(path), path, encoding)


def read_content(path: Path, most: int = -1) -> bytes:
    """The bytes of a file, less any compression. With `most`, only that many are read."""
    if most >= 0:
        with opening(path), path.open("rb") as file, unpacked(file, path) as stream:
            return stream.read(most)
    data = read_bytes(path)
    with unpacked(packed := io.BytesIO(data), path) as stream:
        if stream is packed:  # There is no compression, and so nothing to copy or to limit.
            return data
        if len(content := stream.read(limits.UNPACKED)) < limits.UNPACKED:
            return content
    del content
    # Anything larger is measured before it is held.
    with unpacked(io.BytesIO(data), path) as stream:
        size = sum(map(len, limited_blocks(stream, path, len(data), _BLOCK)))
    with unpacked(io.BytesIO(data), path) as stream:
        return stream.read(size)


def limited_blocks(stream: IO[bytes], path: Path, size: int, block: int) -> Iterator[bytes]:
    """The content of a file of `size` bytes, unless it unpacks to too much."""
    total = 0
    while data := stream.read(block):
        check_unpacked(total := total + len(data), size, path)
        yield data


def check_unpacked(total: int, size: int, path: Path) -> None:
    if total > limits.most_unpacked(size):
        raise KanlpError(
            f"{path}: this unpacks to over {limits.UNPACKED // 10**6} MB and over {limits.RATIO} times its size, "
            "which is the limit. If it is real data, unpack it or save it as plain text."
        )


def check_lines(text: str, source: str) -> None:
    """Refuse a line that is over the limit, in one step for each stretch of that length."""
    start = 0
    while len(text) - start > limits.LINE:
        end = text.rfind("\n", start, start + limits.LINE + 1)
        if end < 0:
            where = place(source, text.count("\n", 0, start) + 1)
            raise KanlpError(f"{where}: the line has over {limits.LINE:,} characters, which is the limit.")
        start = end + 1


def text_of(data: bytes, path: Path, encoding: str | None = None) -> str:
    """The text of a file's content."""
    text = _decode(data, path) if encoding is None else _decode_as(data, encoding, path)
    if "\0" in text:
        raise KanlpError(
            f"{path}: this is binary data, not text. If it is text, name its encoding, as in --encoding utf-16-le."
        )
    # Files that were joined end to end keep a byte-order mark at each seam.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").removeprefix("\ufeff")


def read_bytes(path: Path) -> bytes:
    """The bytes of a file, or the reason why they cannot be had."""
    with opening(path):
        return path.read_bytes()


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        siblings = []
        with suppress(OSError):
            siblings = [entry.name for entry in path.parent.iterdir() if entry.name != path.name]
        raise KanlpError(f"{path}: no such file.{near_match(path.name, siblings)}") from None
    except IsADirectoryError:
        raise KanlpError(f"{path}: this is a folder, not a file.") from None
    except OSError as error:
        raise KanlpError(f"{path}: cannot read it: {error.strerror}.") from None


@contextmanager
def unpacked(file: IO[bytes] | Path, path: Path) -> Iterator[IO[bytes]]:
    """A stream of a file's content. The block should only read it, as any fault there is put down to the file."""
    from xopen import xopen

    try:
        with xopen(file, "rb", threads=0) as stream:
            yield stream
    except (MemoryError, KanlpError):
        raise
    except Exception as error:  # Each of xopen's back ends has an exception class of its own.
        raise KanlpError(f"{path}: the compressed file is damaged or cut short ({error}).") from None


def _decode(data: bytes, path: Path) -> str:
    from bs4 import UnicodeDammit

    if data in _EMPTY:
        return ""
    # Latin-1 fits any bytes, so to reach it is to fail, and it keeps the library from guessing further.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    if decoded.unicode_markup is None or decoded.original_encoding == "latin-1":
        raise KanlpError(
            f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, name its encoding with --encoding."
        )
    return decoded.unicode_markup


def _decode_as(data: bytes, encoding: str, path: Path) -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise unknown_encoding(encoding) from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise KanlpError(f"{place(str(path), line)}: this is not {encoding} text ({error.reason}).") from None


def unknown_encoding(encoding: str) -> KanlpError:
    from encodings.aliases import aliases

    return KanlpError(f"Unknown encoding {encoding!r}.{near_match(encoding, aliases.values())}")


def read_lines(path: Path, encoding: str | None = None) -> dict[int, str]:
    """The items of a file with one a line, by line number. Empty lines and `%` comments are skipped."""
    check_lines(text := read_text(path, encoding), str(path))
    stripped = (line.strip() for line in composed(text, str(path)).split("\n"))
    lines = {number: line for number, line in enumerate(stripped, 1) if line and not line.startswith("%")}
    if not lines:
        raise KanlpError(f"{path}: the file is empty.")
    return lines
