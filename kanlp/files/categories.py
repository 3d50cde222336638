"""One spelling for each category in a column of text."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from kanlp.files.notes import listed, note
from kanlp.files.records import Records

#: A spelling in at least so many rows, and so large a share of those with its letters, is no slip.
_ROWS, _SHARE = 3, 0.1
#: Text of up to so many letters is a code, in any case.
_CODE = 2
# Short answers that people type in any case.
_ANSWERS = frozenset({"", "y", "n", "yes", "no", "t", "f", "m", "ok", "na", "n/a", "?", "-"})


def categories_of(records: Records, heading: str, cells: Counter[str]) -> tuple[str, ...]:
    """The commonest spelling of each. Case counts only in a column of codes such as `AA`, `Aa` and `aa`."""
    if codes := _told_apart(cells):
        note(
            f"{records.table.source}: column {heading!r} has many of each of {listed(codes)}, so its case counts. "
            "If they mean one thing, spell them alike."
        )
    spellings: dict[str, str] = {}
    for cell, _ in cells.most_common():
        spellings.setdefault(_folded(cell, bool(codes)), cell)
    return tuple(sorted(filter(None, spellings.values())))


def category_values(records: Records, heading: str, cells: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The known spelling of each cell that is not empty."""
    cased = len(set(map(_folded, known))) < len(known)
    spellings = {_folded(category, cased): category for category in known}
    values = {cell: spellings.get(_folded(cell, cased), cell) for cell in cells if cell}
    if changed := [cell for cell, value in values.items() if cell != value]:
        more = f", and {len(changed) - 1} more spellings likewise" * (len(changed) > 1)
        note(f"{records.place(heading, changed[0])}: read {changed[0]!r} as {values[changed[0]]!r}{more}.")
    return values


def _folded(cell: str, cased: bool = False) -> str:
    text = "".join(unicodedata.normalize("NFKC", cell).split()).rstrip(".") or cell
    return text if cased else text.casefold()


def _told_apart(cells: Counter[str]) -> list[str]:
    """Common spellings that differ only in case, and not as those of an ordinary word do."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in cells.items():
        groups[_folded(cell)][_folded(cell, cased=True)] += count
    for letters, group in () if groups.keys() <= _ANSWERS else groups.items():
        common = sorted(text for text, count in group.items() if count >= max(_ROWS, _SHARE * group.total()))
        if len(common) > 1 and (len(letters) <= _CODE or not all(map(_is_word, cells.keys() & common))):
            return common
    return []


def _is_word(text: str) -> bool:
    return text.isupper() or text[1:].islower() or not any(map(str.isalpha, text[1:]))
