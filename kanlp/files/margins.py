"""What surrounds a table's data: titles, footnotes, and empty rows and columns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from kanlp.errors import KanlpError
from kanlp.files.cells import NUMERAL, SAMPLE, Row, Table
from kanlp.files.headings import is_header
from kanlp.files.notes import note, shown

# More narrow rows than this are data with cells missing, not a title or a footnote.
_MARGIN = 30
_COMMENT = re.compile(r"#(\s|#|$)|```")
_FOOTNOTE = re.compile(r"[#*†]|```|\(\d+ rows?\)|(sources?|notes?|exported|generated)\b.*[: ]", re.IGNORECASE)
_DASHES = re.compile(r"[-\u2013\u2014]*")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def trimmed(table: Table) -> Table:
    """The table's header and data, in rows of one width. Any other row that holds something gets a note."""

    def rows() -> Iterator[Iterator[Row]]:
        head = list(islice((row for row in table.rows if not _is_blank(table, row)), SAMPLE))
        if not head:
            return
        titles = _titles(head)
        if titles:
            _passed_over(table, head[:titles], "above")
        del head[:titles]
        yield _body(table, chain(head, table.rows), *_columns(table, head))

    return replace(table, rows=chain.from_iterable(rows()))


def is_dashes(cells: list[str]) -> bool:
    return all(map(_DASHES.fullmatch, cells))


def without_dashes(table: Table, rows: list[Row]) -> list[Row]:
    """A header and its rows, less a first row of dashes, unless the rows below have the same for names."""
    if len(rows) < 3 or not is_dashes(dashes := rows[1][1]):
        return rows
    if all(any(cells[column] == dash for _, cells in rows[2:]) for column, dash in enumerate(dashes)):
        return rows
    _passed_over(table, rows[1:2], "above")
    return [rows[0], *rows[2:]]


def _is_blank(table: Table, row: Row) -> bool:
    """Whether a row holds nothing. The table counts it among its blanks, unless it is just an empty line."""
    number, cells = row
    if any(cells):
        return False
    if len(cells) > 1:
        table.blanks.append(number)
    return True


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _titles(head: list[Row]) -> int:
    """How many rows stand above the table."""
    return _above_header(head) or _narrow_rows(head)


def _above_header(head: list[Row]) -> int:
    """The rows above one that is plainly a header, if they are narrower or are a phrase set apart."""
    for index, (number, cells) in enumerate(head[:_MARGIN]):
        if _filled(cells) > 1 and is_header(cells, []):
            # A comma in a title can split it into as many cells as the header has.
            # One that touches the header must show by more: the header's words are not among the data.
            touching = (
                is_header(cells, [below for _, below in head[2:]]) and len(head) > 2 and _is_new(head[0][1], head[1:])
            )
            apart = index == 1 and (number > head[0][0] + 1 or touching) and any(" " in cell for cell in head[0][1])
            narrow = all(_filled(above) < _filled(cells) for _, above in head[:index])
            return index if narrow or (apart and not is_header(head[0][1], [])) else 0
    return 0


def _is_new(cells: list[str], rows: list[Row]) -> bool:
    return set(cells).difference([""]).isdisjoint(cell for _, row in rows for cell in row)


def _narrow_rows(head: list[Row]) -> int:
    """The rows at the top that hold less than most do, and do not look like data with a cell missing."""
    counts = Counter(_filled(cells) for _, cells in head if not _COMMENT.match(cells[0]))
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    titles = 0
    for index, (number, cells) in enumerate(head[: min(_MARGIN, len(head) - 1)]):
        following, below = head[index + 1]
        rest = [cells for _, cells in head[index + 2 :]]
        filled, gap = _filled(cells), following > number + 1
        if _COMMENT.match(cells[0]) and (filled != usual or usual == 1 or is_header(below, rest)):
            titles = index + 1
        elif usual == 1:
            # In one column, a title shows only as a phrase that is set apart from single words or from a header.
            words = not any(" " in cell for cells in [below, *rest] for cell in cells)
            if not (filled == 1 and gap and " " in "".join(cells) and (words or is_header(below, rest))):
                break
            titles = index + 1
        elif filled >= usual or (not cells[0] and below[0] and filled == usual - 1 and all(cells[1:usual]) and not gap):
            break  # The second is a header with no name for a column of row numbers.
        elif (filled == 1 and titles == index) or gap or (_filled(below) >= usual and is_header(below, rest)):
            titles = index + 1
    return titles


def _columns(table: Table, head: list[Row]) -> tuple[int, list[int]]:
    """The number of cells in a row, and which of them are not empty throughout."""
    number, first = head[0]
    lengths = Counter(len(cells) for _, cells in head if len(cells) > 1 or len(first) == 1)
    length = max(len(first), lengths.most_common(1)[0][0])
    used = {index for _, cells in head if len(cells) <= length for index, cell in enumerate(cells) if cell}
    if max(used) >= len(first):
        raise KanlpError(
            f"{table.place(number)}: expected {max(used) + 1} cells as in the rows below, but found {len(first)} in "
            f"{shown(first)}. If this is a title, put an empty line after it. If it is a header, name each column."
        )
    return length, sorted(used)


def _body(table: Table, rows: Iterator[Row], length: int, used: list[int]) -> Iterator[Row]:
    width, whole = len(used), len(used) == length
    held: list[Row] = []  # Rows that are footnotes if no data follows them.
    last: Row = (0, [""])
    for row in rows:
        number, cells = row
        if not (whole and len(cells) == length and "" not in cells) or width == 1:
            if _is_blank(table, row):
                continue
            if len(held) < _MARGIN and last[0] and _is_footnote(cells, width, bool(held) or number > last[0] + 1):
                held.append(row)
                continue
            row = _fitted(table, row, used)
        if held:
            yield from [_fitted(table, early, used) for early in held]
            held.clear()
        last = row
        yield row
    if held:
        _passed_over(table, held, "below")
        table.blanks[:] = [number for number in table.blanks if number < last[0]]
    elif _is_total(last[1]):
        note(f"{table.place(last[0])}: kept {shown(last[1])} as data. If it is a row of totals, remove it.")


def _is_footnote(cells: list[str], width: int, apart: bool) -> bool:
    text = next(filter(None, cells))
    if width == 1:
        return bool(_COMMENT.match(text) or (apart and " " in text and _FOOTNOTE.match(text)))
    if _filled(cells) == 1 and ((apart and " " in text) or _FOOTNOTE.match(text)):
        return True
    return _filled(cells) < width and (_is_total(cells) or bool(apart and _FOOTNOTE.match(text)))


def _is_total(cells: list[str]) -> bool:
    label, *sums = [cell for cell in cells if cell] or [""]
    return bool(_TOTAL.fullmatch(label)) and all(map(NUMERAL.fullmatch, sums))


def _fitted(table: Table, row: Row, used: list[int]) -> Row:
    number, cells = row
    kept = [cells[index] if index < len(cells) else "" for index in used]
    if _filled(kept) < _filled(cells):
        found = len(kept) + _filled(cells) - _filled(kept)
        advice = " Put double quotes around a name that holds the separator, or give --separator."
        raise KanlpError(
            f"{table.place(number)}: expected {len(used)} {'cell' if len(used) == 1 else 'cells'}, but found {found} "
            f"in {shown(cells)}.{advice if table.separator else ''}"
        )
    return number, kept


def _passed_over(table: Table, rows: list[Row], side: str) -> None:
    number, cells = rows[0]
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    note(f"{table.place(number)}: passed over {shown([cell for cell in cells if cell])}{more}, {side} the table.")
