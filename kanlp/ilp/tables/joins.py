"""Which column names the rows of each table, and which columns point at the rows of another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from kanlp.errors import KanlpError
from kanlp.files.columns import TEXT, kind_of
from kanlp.files.notes import listed, note
from kanlp.files.records import Records
from kanlp.ilp.tables.naming import key_text, plain_name

_BARE_ID = re.compile(r"id|key|uuid|guid|identifier|pk")
_ID = re.compile(rf"(?:.+_)?(?:{_BARE_ID.pattern})|id_.+")
# These also end the names of counts and categories, so they mark a key only where no value repeats.
_MAYBE_ID = re.compile(r"(?:.+_)?(?:no|nr|number|code|name)|.+id")
# What pandas and R call a column of row labels when they save it, or read it back.
_INDEX = re.compile(r"column 1|Unnamed: \d+(?:\.\d+)?|index|level_0|\.\.\.1|row\.?names")
#: In fewer rows than this, words may all differ, and numbers may count up, by chance.
_BY_CHANCE = 20


@dataclass
class Keys:
    key: str | None = None
    #: The table that each linking column points at.
    links: dict[str, str] = field(default_factory=dict)


class _Join(NamedTuple):
    child: str
    heading: str
    parent: str
    key: str
    #: Whether the headings leave no doubt. Others are used only to reach a table that is not yet joined.
    sure: bool


def find_keys(tables: Mapping[str, Records], target: str) -> dict[str, Keys]:
    """The first table holds the `target` column. Each other one must be joined to it, perhaps by way of others."""
    main = next(iter(tables))
    keys, groups = {name: Keys() for name in tables}, {name: {name} for name in tables}

    def rank(join: _Join) -> tuple[bool, ...]:
        first = join.key == next(iter(tables[join.parent].columns))
        return not join.sure, not _is_named_for(join.heading, join.parent), join.parent != main, not first

    owners: dict[str, str] = {}
    for child, heading, parent, key, sure in sorted(_joins(tables, (main, target)), key=rank):
        joined, shared = parent in groups[child], plain_name(heading)
        if keys[parent].key not in (None, key) or heading in keys[child].links or (joined and not sure):
            continue
        if sure and owners.setdefault(shared, parent) != parent:  # A key that three tables share has one home.
            continue
        if not sure:
            note(f"Joined {child!r} to {parent!r} by the column {heading!r}, which they share.")
        keys[parent].key, keys[child].links[heading] = key, parent
        groups |= dict.fromkeys(group := groups[child] | groups[parent], group)
    for name, records in tables.items():
        if name not in groups[main]:
            raise KanlpError(
                f"{records.table.source}: nothing joins this table to {main!r}. It has the columns "
                f"{listed(list(records.columns))}. Two tables join by a column with one heading, or as patient_id "
                "does with the id of patients. They must share values, and in one table no value may repeat."
            )
        if keys[name].key is None:
            own = [h for h in records.columns if (name, h) != (main, target) and h not in keys[name].links]
            named = sorted(own, key=lambda h: (not is_id(h), is_index(h)))
            keys[name].key = next((h for h in named if tells_rows_apart(records, h)), None)
    return keys


def is_id(heading: str) -> bool:
    return bool(_ID.fullmatch(plain_name(heading)))


def is_index(heading: str) -> bool:
    return bool(_INDEX.fullmatch(heading))


def is_own_id(heading: str, table: str) -> bool:
    """Whether a column is meant to name its table's rows, even if some of its values repeat."""
    return bool(_BARE_ID.fullmatch(plain_name(heading))) or (is_id(heading) and _is_named_for(heading, table))


def tells_rows_apart(records: Records, heading: str) -> bool:
    """Whether a column holds labels for rows, and not measurements that happen to differ."""
    cells = records.columns[heading]
    if not is_unique(records, heading):
        return False
    if is_id(heading) or is_index(heading):
        return True
    first = heading == next(iter(records.columns))
    if all(kind_of(cell) == TEXT for cell in cells):
        return first or len(cells) >= _BY_CHANCE or bool(_MAYBE_ID.fullmatch(plain_name(heading)))
    if not first or not all(map(str.isdecimal, cells)):
        return False
    counting = cells[0] in ("0", "1") and all(int(cell) == n for n, cell in enumerate(cells, int(cells[0])))
    return bool(_MAYBE_ID.fullmatch(plain_name(heading))) or (counting and len(cells) >= _BY_CHANCE)


def is_unique(records: Records, heading: str) -> bool:
    """Whether no value repeats. An id may be missing in a few rows."""
    keys = list(filter(None, map(key_text, records.columns[heading])))
    filled = 2 * len(keys) > len(records) if is_id(heading) else len(keys) == len(records) > 0
    return filled and len(set(keys)) == len(keys)


def _values(records: Records, heading: str) -> set[str]:
    return set(map(key_text, set(records.columns[heading]))) - {""}


def _is_named_for(heading: str, table: str) -> bool:
    """As `patient`, `PatientID` and `referring_patient_id` are for `patients`, or `train_patients`."""
    stem = re.sub(r"^id_|_?(?:id|key|code|no|nr)$", "", plain_name(heading))
    words = {table, *table.split("_")}
    forms = {re.sub(end, start, w) for w in words for end, start in (("s$", ""), ("es$", ""), ("ies$", "y"), ("$", ""))}
    return any(stem == form or stem.endswith(f"_{form}") for form in forms if form)


def _joins(tables: Mapping[str, Records], target: tuple[str, str]) -> Iterator[_Join]:
    for (child, rows), (parent, others) in permutations(tables.items(), 2):
        named = {plain_name(key).replace("_", ""): key for key in others.columns if not is_index(key)}
        own = next((key for key in others.columns if is_own_id(key, parent)), None)
        for heading in rows.columns:
            pointing = _is_named_for(heading, parent)
            key = named.get(plain_name(heading).replace("_", "")) or (own if pointing else None)
            if key is None or target in ((child, heading), (parent, key)) or not is_unique(others, key):
                continue
            sure = pointing or (is_id(heading) and not _BARE_ID.fullmatch(plain_name(heading)))
            values, keys = _values(rows, heading), _values(others, key)
            labels = is_id(key) or key == next(iter(others.columns)) or all(kind_of(k) == TEXT for k in keys)
            shared = len(values & keys)
            if shared and (sure or (labels and 2 * shared >= min(len(values), len(keys)))):
                yield _Join(child, heading, parent, key, sure)
