"""Compare the pairs of a file."""

from pathlib import Path

from kanlp.errors import KanlpError, place
from kanlp.files.notes import listed, note
from kanlp.files.text import read_lines
from kanlp.words.profiles import Profiles
from kanlp.words.reports import Comparison
from kanlp.words.vectors import UnknownWord


def compare_file(profiles: Profiles, path: Path, fit: bool) -> list[Comparison]:
    """One result for each line. Further columns, such as a rating, are passed over."""
    results, unknown = [], {}
    for number, line in read_lines(path).items():
        separator = next((mark for mark in "\t;," if mark in line), None)
        cells = [cell.strip().strip('"') for cell in line.split(separator)]
        if len(cells) < 2 or (separator is None and any(cell.isalpha() for cell in cells[2:])):
            raise KanlpError(f"{place(str(path), number)}: expected two words or phrases with a tab between them.")
        try:
            results.append(profiles.compare(cells[0], cells[1], fit))
        except UnknownWord as error:
            unknown[error.word] = number
            results.append(Comparison(cells[0], cells[1], None))
    if unknown:
        note(f"{path}: these words have no profile, so their pairs have no score: {listed(list(unknown))}.")
    return results
