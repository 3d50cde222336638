"""Splitting a text into cells. Every cell stays text: `007`, `NA` and `1e5` are names."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice
from operator import methodcaller

from kanlp.errors import KanlpError, place
from kanlp.files.cells import SAMPLE, Row
from kanlp.files.notes import note
from kanlp.files.text import check_lines

# On a tie the earlier one wins, as it is the less likely to be part of a name.
_SEPARATORS = "\t|;,"
# A first line that tells Excel the separator.
_STATED_SEPARATOR = re.compile(r'"?sep=([\t|;,])"?[ \t;,]*')
_MARKDOWN_RULE = re.compile(r"\|?(?: *+:?-{3,}+:? *+\|?)+ *")
_BLOCK, _FIRST_LINES = 1 << 20, 100_000
# A comma that is neither in a number nor in a phrase.
_BARE_COMMA = re.compile(r"(?<!\d),(?! )|,(?![\d ])")


def split_rows(text: str, source: str, separator: str | None) -> tuple[Iterator[Row], str]:
    """Every line's cells, without the spaces around them, and the separator."""
    check_lines(text, source)
    later = chain.from_iterable(map(methodcaller("split", "\n"), _blocks(text)))
    lines = list(later if '"' in text else islice(later, _FIRST_LINES))
    if stated := _STATED_SEPARATOR.fullmatch(lines[0]):
        separator, lines[0] = stated[1], ""
    sample = list(islice((line for line in lines if line.strip() and not line.startswith(("#", "```"))), SAMPLE))
    if separator is None:
        separator = _separator(sample or lines[:SAMPLE], source)
    if separator == "|":
        lines[:SAMPLE] = ["" if _MARKDOWN_RULE.fullmatch(line) else line for line in lines[:SAMPLE]]
    if separator == " ":
        return ((number, _words(line)) for number, line in enumerate(chain(lines, later), 1)), separator
    if '"' not in text:  # The usual large file, which is split without a step of Python for each line.
        split = map(methodcaller("split", separator), chain(lines, later))
        return enumerate(map(list, map(partial(map, str.strip), split)), 1), separator
    widths = Counter(len(_cells(line, separator)) for line in sample)
    # Stray quotes can only make a row look narrower than it is.
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return _quoted_rows(lines, separator, width, source), separator


def _blocks(text: str) -> Iterator[str]:
    """Runs of whole lines. All lines of a large file at once would take four times its size."""
    start = 0
    while (end := text.find("\n", start + _BLOCK)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _quoted_rows(lines: list[str], separator: str, width: int, source: str) -> Iterator[Row]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if '"' not in line:
            yield number, list(map(str.strip, line.split(separator)))
        elif _leaves_quote_open(line, separator) and (separator in ",;" or _is_broken(lines, number, separator, width)):
            yield number, _spanning_cells(line, numbered, separator, width, place(source, number))
        else:
            cells = _cells(line, separator)
            if separator in "\t|" and 1 < len(cells) < width == line.count(separator) + 1:
                # Two stray quotes in different names, which only look like one quoted cell.
                cells = list(map(str.strip, line.split(separator)))
            yield number, cells


def _is_broken(lines: list[str], number: int, separator: str, width: int) -> bool:
    """Whether this line or the next is too short for a row. If not, an open quote between tabs is part of a name."""
    return any(line.strip() and line.count(separator) + 1 < width for line in lines[number - 1 : number + 1])


def _separator(sample: list[str], source: str) -> str:
    """The one that splits the most rows alike. A table of one column gets the tab."""
    votes = {}
    for separator in _SEPARATORS:
        split = [_cells(line, separator) for line in sample if separator in line]
        split = [cells for cells in split if len(cells) > 1]
        # One that few rows hold is part of their names. A title is not split, so rows are counted after it.
        title = next((index for index, line in enumerate(sample) if separator in line), 0)
        in_names = separator == "," and not any(map(_BARE_COMMA.search, sample))
        after_title = len(split) == len(sample) - title > 1 + in_names
        if split and (2 * len(split) >= len(sample) or separator == "\t" or after_title):
            width, count = Counter(map(len, split)).most_common(1)[0]
            votes[separator] = (count, separator == "\t", not in_names, width == 3)
    best = max(votes, key=votes.__getitem__, default="\t")
    for rival, (count, _, likely, _) in votes.items():
        if rival != best != "\t" and likely and count == votes[best][0]:
            note(f"{source}: both {best!r} and {rival!r} split the rows. Took {best!r}; --separator says otherwise.")
    return best


@cache
def _cell(separator: str) -> re.Pattern[str]:
    # A cell is quoted only if the quotes enclose all of it. The csv module would instead drop the quotes
    # of `"Weird Al" Yankovic`, or in strict mode refuse both that and a space after a closing quote.
    mark = re.escape(separator)
    return re.compile(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*))[{mark}]')


def _cells(line: str, separator: str) -> list[str]:
    return [(bare or quoted.replace('""', '"')).strip() for quoted, bare in _cell(separator).findall(line + separator)]


def _words(line: str) -> list[str]:
    found = re.findall(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)', line)
    return [(bare or quoted.replace('""', '"')).strip() for quoted, bare in found]


def _leaves_quote_open(line: str, separator: str) -> bool:
    found = _cell(separator).findall(line + separator)
    return any(bare.lstrip().startswith('"') and bare.count('"') % 2 for _, bare in found if bare)


def _spanning_cells(
    line: str, following: Iterator[tuple[int, str]], separator: str, width: int, where: str
) -> list[str]:
    """A row with a line break inside a quoted cell. Takes the rest of the row from `following`."""
    taken = []

    def feed() -> Iterator[str]:
        for part in chain([line], (later for _, later in following)):
            taken.append(part)
            yield part + "\n"

    fault = KanlpError(
        f'{where}: a cell opens with " and does not close. To keep a quote in a name, '
        'double it and put the whole cell in quotes, as in """Tis".'
    )
    try:
        cells = next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise fault from None
    # Lines that are whole rows by themselves were caught between two stray quotes.
    if width > 1 and all(part.count(separator) >= width - 1 for part in taken if part.strip()):
        raise fault
    return [cell.strip() for cell in cells]
