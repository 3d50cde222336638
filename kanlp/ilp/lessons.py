"""Tell which kind of problem `learn` was given, and read its facts, rules and examples."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.ilp.popper import Bias, popper_folder, read_bias
from kanlp.ilp.profiles import Offer
from kanlp.ilp.tables.problem import TableProblem, read_problem
from kanlp.ilp.tables.schema import Schema
from kanlp.ilp.tables.sources import check_spelling
from kanlp.logic.background import read_background
from kanlp.logic.clauses import Clause
from kanlp.logic.examples import Examples, read_examples
from kanlp.logic.facts import Facts, check_arities
from kanlp.logic.printer import plain_text
from kanlp.logic.sources import Source

NO_BIAS = Bias(set(), set(), {})


class Lesson(NamedTuple):
    facts: Facts
    clauses: Sequence[Clause] = ()
    #: None if the facts are their own examples.
    examples: Examples | None = None
    bias: Bias = NO_BIAS
    schema: Schema | None = None


def read_lesson(
    sources: Source, examples: Source | None, targets: list[str], bar: list[str], reading: Reading, offer: Offer | None
) -> Lesson:
    bias = NO_BIAS
    paths = list(sources) if isinstance(sources, list | tuple) else [sources]
    if len(paths) == 1 and isinstance(paths[0], str | os.PathLike) and (folder := popper_folder(paths[0])):
        sources, examples = folder.bk, folder.examples if examples is None else examples
        bias = read_bias(folder.bias, reading) if folder.bias else NO_BIAS
    if examples is None:
        if problem := read_problem(sources, targets, reading, bar, offer.are_words if offer else None):
            return Lesson(problem.facts, (), _of_rows(problem), schema=problem.schema)
        try:
            background = read_background(sources, reading)
        except KanlpError:
            check_spelling(sources, targets, reading)
            raise
        check_spelling(sources, [name for name in targets if name not in background.arities], reading)
        return Lesson(background.facts, background.clauses)
    given = read_examples(examples, reading, targets or [name for name, _ in sorted(bias.heads)])
    if not given:
        raise KanlpError("There are no examples.")
    background = read_background(sources, reading, given.arities)
    for side in (given.positive, given.negative):
        check_arities(Facts(side, given.places), background.arities)
    known = {*background.arities.items(), *given.arities.items()}
    if bias.bodies and known.isdisjoint(bias.bodies):
        name, arity = min(bias.bodies)
        raise KanlpError(
            f"The background has none of the bias file's body predicates, such as {name}/{arity}."
            f"{near_match(name, background.arities)}"
        )
    given = _of_targets(given, targets)
    if given.contradictions:
        shown = listed([plain_text(atom) for atom in given.contradictions])
        note(f"These examples are both positive and negative, so they count as noise: {shown}.")
    return Lesson(background.facts, background.clauses, given, bias)


def _of_rows(problem: TableProblem) -> Examples:
    """A row is an example of its class, and a negative one of each other class."""
    classes = [option.constant for option in problem.schema.classes]
    others = [(row, other) for row, label in problem.labels for other in classes if other != label]
    return Examples({problem.target: list(problem.labels)}, {problem.target: list(others)}, {}, [])


def _of_targets(examples: Examples, targets: Iterable[str]) -> Examples:
    for name in targets:
        if name not in examples.arities:
            raise KanlpError(f"The examples have no predicate {name!r} to learn.{near_match(name, examples.arities)}")
    wanted = set(targets) or examples.arities.keys()
    for name in sorted(wanted):
        if not examples.arities[name]:
            raise KanlpError(f"{examples.places[name]}: {name!r} has no arguments, so there is nothing to generalise.")

    def kept(side: Mapping[str, list[tuple[str, ...]]]) -> dict[str, list[tuple[str, ...]]]:
        return {name: rows for name, rows in side.items() if name in wanted}

    contradictions = [atom for atom in examples.contradictions if atom.name in wanted]
    return Examples(kept(examples.positive), kept(examples.negative), examples.places, contradictions)
