"""Rules and facts as one file that other programs can run or read."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.ilp.reports import ShownRule
from kanlp.ilp.rulebook import Rulebook
from kanlp.logic.clauses import Atom, variables
from kanlp.logic.problog_export import MARK, formatted, problog_lines, query, spellings
from kanlp.logic.prolog_export import prolog_lines
from kanlp.logic.resolve import Goal
from kanlp.logic.vocabulary import Entry, unused_name
from kanlp.models import write_output


def write_export(file: Path, text: str, force: bool) -> None:
    """An export has the ending of a file of facts, and often its name, so it replaces only another export."""
    write_output(file, text, force, "an export", [MARK, '{"rules":'])


def problog_text(book: Rulebook, goals: Sequence[Goal]) -> str:
    """Clauses are printed anew, since an edit may spell a name in a way that ProbLog reads differently."""
    written = book.text.split("\n")
    comments, queries = [], []
    end = 0
    for clause in book.clauses:
        between = written[end : (clause.line or 1) - 1]
        above = takewhile(lambda line: not line.strip() or line.startswith("%"), reversed(between))
        comments.append(list(above)[::-1])
        end = clause.line or end
    taken = {clause.head.name for clause in book.clauses}.union(name for name, _ in book.given.relations)
    for number, goal in enumerate(goals, 1):
        # Asked for p(X,X) directly, ProbLog also reports atoms whose arguments differ.
        repeats = any(goal[0].args.count(variable) > 1 for variable in variables(goal))
        if len(goal) == 1 and isinstance(goal[0], Atom) and not repeats:
            queries.append(query(goal[0]))
        else:
            queries.append(query(Atom(unused_name(f"goal_{number}", taken), tuple(variables(goal))), goal))
    lines = problog_lines(book.clauses, book.given, sorted(book.given.relations), queries, comments)
    return "\n".join([MARK, *lines, ""])


def prolog_text(book: Rulebook) -> str:
    if any(clause.probability is not None for clause in book.clauses):
        raise KanlpError(
            "The program has weights, on its rules or its background, which plain Prolog lacks. "
            "Export it with --format problog."
        )
    return "\n".join([MARK, *prolog_lines(book.clauses, book.given, book.vocabulary), ""])


def json_text(book: Rulebook, rules: Sequence[ShownRule]) -> str:
    store = book.theory([]).facts
    spelled = spellings(store, json.dumps)

    def listed(entry: Entry) -> str:
        form = f"[{', '.join(['%s'] * entry.arity)}]"
        return ", ".join(formatted(form, store.rows((entry.stored, entry.arity)), spelled, ", "))

    facts = ", ".join([f"{json.dumps(name)}: [{listed(entry)}]" for name, entry in book.vocabulary.entries.items()])
    return f'{{"rules": {json.dumps([asdict(rule) for rule in rules])}, "facts": {{{facts}}}}}\n'
