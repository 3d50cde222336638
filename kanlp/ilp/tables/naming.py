"""Names for tables, columns and rows that need no quotes where that is possible."""

import re
import unicodedata

from kanlp.files.records import is_missing

_WHOLE = re.compile(r"(\d+)\.0+")


def plain_name(heading: str, kind: str = "column") -> str:
    """`Mean Radius` and `meanRadius` give `mean_radius`. A script other than Latin stays, and needs quotes."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", heading).casefold()
    bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", spaced))
    name = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFC", bare)).strip("_")
    return name if name[:1].isalpha() else f"{kind}_{name}".rstrip("_")


def take(name: str, taken: set[str]) -> str:
    """The name, with a number if it is taken. It is then taken."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}_{number}"
    taken.add(free)
    return free


def key_text(cell: str) -> str:
    """A key as it is compared, and empty if it is missing. pandas writes 17 as 17.0 in a column with a gap."""
    if whole := _WHOLE.fullmatch(cell):
        return whole[1]
    return "" if cell != "NA" and is_missing(cell) else cell  # NA is also Namibia's code.


def row_name(table: str, key: str | int) -> str:
    return f"{table}_{key}"
