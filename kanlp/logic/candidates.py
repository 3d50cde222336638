"""Given values for a goal's variables, from a table or from Python."""

from collections.abc import Iterator
from contextlib import suppress

from kanlp.errors import KanlpError
from kanlp.files.headings import folded, is_header
from kanlp.files.notes import note
from kanlp.files.rows import PlacedRow
from kanlp.logic.answers import Answerer
from kanlp.logic.asking import Asking
from kanlp.logic.clauses import Atom, Term, Variable, variables
from kanlp.logic.goals import UnknownName
from kanlp.logic.resolve import Goal, resolve_name
from kanlp.logic.results import Answer
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary

#: Rows whose unknown names get a suggestion. Each takes a search through all names.
HINTS = 10
#: Rows that show which columns hold entities.
SAMPLE = 100
_DOUBTFUL_HEADER = "passed over as a header, since it names nothing that the model knows."


def rank_candidates(
    answerer: Answerer, goal: Goal, rows: list[PlacedRow], asking: Asking, header: bool | None
) -> tuple[list[Answer], list[str]]:
    """The answers, best first, and a note for each row that could not be scored."""
    asking.check_each([variable.name for variable in variables(goal)])
    read = list(_bindings(rows, goal, answerer.vocabulary, answerer.theory.store, header))
    notes = [f"{where}: {values}" for where, values in read if not isinstance(values, dict)]
    given = list({tuple(values.values()): values for _, values in read if isinstance(values, dict)}.values())
    if repeated := len(read) - len(notes) - len(given):
        notes.append(f"Rows that repeat an earlier one are scored once: there are {repeated:,}.")
    found = answerer.bound(goal, given, Asking(top=1))
    if given and len(given[0]) == 2 and not any(answers for answers, _ in found):
        turned = [dict(zip(values, reversed(values.values()), strict=True)) for values in given]
        if any(answers for answers, _ in answerer.bound(goal, turned, Asking(top=1))):
            first, second = (variable.name for variable in given[0])
            raise KanlpError(
                f"no candidate has an answer, but some do with the columns swapped. If the file has {second} "
                f"before {first}, give it the header {second},{first}."
            )
    scored = [
        (answers[0] if answers else answerer.unproved(goal, values), values)
        for (answers, _), values in zip(found, given, strict=True)
    ]
    if asking.new:
        new = answerer.bound(goal, given, Asking(top=1, new=True))
        scored = [pair for pair, (answers, _) in zip(scored, new, strict=True) if answers or not pair[0].probability]
    scored = [pair for pair in scored if pair[0].probability >= asking.min_probability]
    scored = asking.leading(sorted(scored, key=lambda pair: -pair[0].probability), lambda pair: pair[0].bindings)
    if not asking.why:
        return [answer for answer, _ in scored], notes
    proved = answerer.bound(goal, [values for _, values in scored], Asking(top=1, why=True))
    return [answers[0] if answers else answer for (answers, _), (answer, _) in zip(proved, scored, strict=True)], notes


def _bindings(
    rows: list[PlacedRow], goal: Goal, vocabulary: Vocabulary, store: Store, stated: bool | None
) -> Iterator[tuple[str, dict[Variable, Term] | str]]:
    """Each row's place, and its values for the goal's variables or the reason why it has none.

    `stated` is whether the user says that there is a header.
    """
    wanted = [variable for variable in variables(goal) if variable.is_named]
    if not wanted:
        raise KanlpError("the goal has no variable for the candidates to fill.")
    if not rows:
        raise KanlpError("there are no candidates.")

    def known(cell: str) -> bool:
        with suppress(UnknownName):
            return bool(resolve_name(cell, vocabulary, store, hint=False))
        return False

    first = rows[0][1]
    header = len(rows) > 1 and (not any(map(known, first)) if stated is None else stated)
    body = rows[header:]
    sample = [cells for _, cells in body[:SAMPLE]]
    with_names = [any(known(cells[c]) for cells in sample if c < len(cells)) for c in range(len(first))]
    columns = _columns(first if header else [], body[0][0], wanted, with_names)
    named = not set(map(str.casefold, first)).isdisjoint(variable.name.casefold() for variable in wanted)
    if header and (stated or named or is_header(first, sample)):
        rows = body
    if len(first) > len(columns):
        used = ", ".join(repr(first[c]) if header else f"column {c + 1}" for c in columns)
        note(f"{rows[0][0].rpartition(', ')[0] or 'The candidates'}: {used} fill {', '.join(v.name for v in wanted)}.")
    triples = columns == [0, 2] and (
        any(cell in vocabulary.entries for _, cells in rows for cell in cells[1:2])
        or (header and folded(first[1]).startswith(("relation", "predicate")))
    )
    relation = vocabulary.user_name(goal[0].predicate) if len(goal) == 1 and isinstance(goal[0], Atom) else None
    hints = HINTS
    for where, cells in rows:
        doubtful = header and cells is first
        padded = cells + [""] * (len(first) - len(cells))
        try:
            if triples and relation and not doubtful and padded[1] not in (relation, vocabulary.labels(relation)):
                raise UnknownName(f"this row is about {padded[1]!r}, and the goal is not.")
            values = (resolve_name(padded[c], vocabulary, store, hints > 0) for c in columns)
            yield where, dict(zip(wanted, values, strict=True))
        except UnknownName as error:
            hints -= 1
            yield where, _DOUBTFUL_HEADER if doubtful else str(error)


def _columns(header: list[str], where: str, wanted: list[Variable], with_names: list[bool]) -> list[int]:
    """Those that the header names, or else the only ones that hold the model's entities."""
    words = [cell.casefold() for cell in header]
    for names in ([variable.name.casefold() for variable in wanted], ["subject", "object"]):
        if len(names) == len(wanted) and set(names) <= set(words):
            return [words.index(name) for name in names]
    if len(with_names) == len(wanted):
        return list(range(len(wanted)))
    if sum(with_names) == len(wanted):
        return [column for column, usable in enumerate(with_names) if usable]
    needed = ", ".join(variable.name for variable in wanted)
    raise KanlpError(
        f"{where}: the goal needs a column for each of {needed}, and {sum(with_names)} hold known entities. "
        "Give those columns the variables' names in a header."
    )
