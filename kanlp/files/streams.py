"""Files that may be larger than memory, a block at a time."""

import codecs
import csv
import io
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.files.text import limited_blocks, opening, text_of, unknown_encoding, unpacked

BLOCK = 1 << 21
_MARKS = {
    "utf-8": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
#: Where a block may end, the best first.
_ENDS = (b"\n\n", b"\n\r\n", b"\n", b". ", b" ", b"\t", b"\r")
_CONTINUING = bytes(range(0x80, 0xC0))


def text_blocks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A file's text as `read_text` gives it, in pieces that end at a paragraph, a line or a word if they can."""
    contents = byte_blocks(path)
    first = next(contents, b"")
    if first.startswith(b"PK\x03\x04") or first[257:262] == b"ustar":
        raise KanlpError(f"{path}: this is an archive. Unpack it, or save the document as plain text.")
    encoding = next((name for name, marks in _MARKS.items() if first.startswith(marks)), encoding)
    contents = chain([first], contents)
    if encoding:  # Only in UTF-8 and its like can a line's end be told from the bytes.
        contents = _in_utf8(contents, encoding, path)
    rest = b""
    for data in contents:
        rest += data
        if len(rest) >= BLOCK:
            cuts = (place + len(end) for end in _ENDS if (place := rest.rfind(end, len(rest) // 2, -1)) >= 0)
            cut = next(cuts, None) or max(len(rest.rstrip(_CONTINUING)) - 1, len(rest) - 4)
            yield text_of(rest[:cut], path, encoding and "utf-8")
            rest = rest[cut:]
    yield text_of(rest, path, encoding and "utf-8")


def delimited_rows(blocks: Iterator[str], separator: str) -> Iterator[list[str]]:
    """The cells of each row."""
    csv.field_size_limit(1 << 30)
    return csv.reader(_lines(blocks), delimiter=separator)


def _lines(blocks: Iterator[str]) -> Iterator[str]:
    rest = ""
    for block in blocks:
        whole, end, rest = (rest + block).rpartition("\n")
        yield from io.StringIO(whole + end)
    yield rest


def byte_blocks(path: Path) -> Iterator[bytes]:
    with opening(path):
        file = path.open("rb")
    with file, unpacked(file, path) as stream:
        # A pipe has no size to judge by.
        yield from limited_blocks(stream, path, path.stat().st_size if path.is_file() else sys.maxsize, BLOCK)


def _in_utf8(contents: Iterator[bytes], encoding: str, path: Path) -> Iterator[bytes]:
    try:
        "".encode(encoding)  # Codecs such as hex are no encodings of text.
        yield from (text.encode() for text in codecs.iterdecode(contents, encoding))
    except LookupError:
        raise unknown_encoding(encoding) from None
    except UnicodeError as error:
        raise KanlpError(f"{path}: this is not {encoding} text ({getattr(error, 'reason', error)}).") from None
