"""One spelling for each category in a column of text."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from kanlp.files.notes import listed, note
from kanlp.files.records import Records

#: A spelling in at least so many rows, and so large a share of those with its letters, is no slip.
_ROWS, _SHARE = 3, 0.02
#: Text of up to so many letters is a code, in any case.
_CODE = 2
# Short answers that people type in any case. Letters are answers in pairs, among few other values.
_ANSWERS, _PAIRS, _FEW = {"no", "ok", "na", "n/a", "nan", "ja", "si"}, ("yn", "tf", "mf"), 5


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
    uses = Counter(map(_folded, known))
    exact = {_folded(category, cased=True): category for category in known}
    # Beside codes, a word with just one known spelling still answers to any case.
    alike = {key: c for c in known if uses[key := _folded(c)] == 1 and (len(key) > _CODE or len(uses) == len(known))}
    values = {c: exact.get(_folded(c, cased=True)) or alike.get(_folded(c), c) for c in cells if c}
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
    answers = _ANSWERS.union(*(pair for pair in _PAIRS if len(groups) <= _FEW and groups.keys() >= set(pair)))
    for letters, group in (item for item in groups.items() if item[0] not in answers):
        common = sorted(text for text, count in group.items() if count >= max(_ROWS, _SHARE * group.total()))
        if len(common) > 1 and (len(letters) <= _CODE or not all(map(_is_word, cells.keys() & common))):
            return common
    return []


def _is_word(text: str) -> bool:
    return text.isupper() or text[1:].islower() or not any(map(str.isalpha, text[1:]))
