"""Users' text, spelled so that it cannot act on a terminal."""

import re

# Controls, line breaks, marks that reorder text or stand for a BOM, and halves of surrogate pairs.
UNSEEN = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
# A backslash is plain text to a user, as in `C:\temp`, unless it would be taken for the start of an escape.
_ESCAPE_TAIL = r"u\{([0-9a-f]{1,4})\}"
_TO_ESCAPE = re.compile(rf"[{UNSEEN}]|\\(?={_ESCAPE_TAIL})")
_IN_LINES = re.compile(rf"(?![\n\t])[{UNSEEN}]")
_ESCAPED = re.compile(rf"\\{_ESCAPE_TAIL}")


def visible(text: str) -> str:
    """Text in which no character can act on a terminal."""
    return _TO_ESCAPE.sub(_spelled, text)


def visible_lines(text: str) -> str:
    """The same for a message or a cell, which keeps its lines and tabs, and whatever is spelled out already."""
    return _IN_LINES.sub(_spelled, text)


def _spelled(match: re.Match[str]) -> str:
    return f"\\u{{{ord(match[0]):x}}}"


def unescaped(text: str) -> str:
    """The inverse of `visible`."""
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)
