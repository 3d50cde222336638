import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kanlp.commands import options
from kanlp.files.reading import Reading
from kanlp.logic.asking import TOP
from kanlp.logic.bridge import Limits, limited

if TYPE_CHECKING:
    from kanlp.logic.results import Result


@click.command()
@options.model
@click.argument("goals", metavar="[GOAL]...", nargs=-1)
@click.option("--file", type=options.PATH, metavar="GOALS", help="A file with one goal a line.")
@click.option(
    "--candidates", type=options.PATH, metavar="FILE", help="A table of values for the goal's variables, to score."
)
@options.facts
@click.option(
    "--top",
    type=click.IntRange(min=0),
    metavar="K",
    help=f"Answers for each goal. 0 means all. Unless given, {TOP}, or all for candidates and a program's own queries.",
)
@click.option("--each", metavar="VARIABLE", help="Give each value of this variable its own --top answers.")
@click.option("--min-probability", type=float, default=0.0, metavar="P", help="Leave out less likely answers.")
@click.option("--new", is_flag=True, help="Leave out known facts.")
@click.option("--why", is_flag=True, help="Show the rules and facts behind each answer, or what a failed goal lacks.")
@options.settings(Limits)
@options.reading
@options.as_json
@options.as_csv
def query(
    model: Path,
    goals: tuple[str, ...],
    file: Path | None,
    candidates: Path | None,
    facts: tuple[Path, ...],
    as_json: bool,
    as_csv: bool,
    **asked: Any,
) -> None:
    """Answer goals, with probabilities and proofs.

    A GOAL is an atom or a conjunction, such as "treats(antibiotic, X)". Capitals start a variable,
    and 'any text' is the name that the data spells that way. With no goal, a prompt opens.

    MODEL may also be any ProbLog program, such as alarm.pl. With no goal, its own queries are answered.
    """
    from kanlp.errors import place
    from kanlp.files.text import read_lines
    from kanlp.models import ability

    options.check_one_form(as_json, as_csv)
    if candidates and (file or len(goals) > 1):
        raise click.UsageError("--candidates takes one goal, and no --file.")
    reading = Reading.take(asked)
    asked = {name: value for name, value in asked.items() if value is not None}
    click.get_current_context().with_resource(limited(asked))
    program = options.opened(model, facts, reading)
    query_all = ability(program, "query_all")
    if candidates:
        results = [ability(program, "score")(candidates, *goals, **vars(reading), **asked)]
    elif goals or file:
        results = query_all(goals, strict=True, **asked) if goals else []
    elif hasattr(program, "query_own") and (own := program.query_own(**asked)):
        results = own
    elif sys.stdin.isatty():
        from kanlp.commands.prompt import Names, converse

        def ask(goal: str, **settings: Any) -> None:
            _print(query_all([goal], strict=True, **settings), as_json, as_csv, heading=False)

        return converse(ask, Names(*ability(program, "words")()), asked)
    else:
        if not (piped := [line.strip() for line in sys.stdin if line.strip() and not line.lstrip().startswith("%")]):
            raise click.UsageError("Give a goal, or a file of goals with --file.")
        results = query_all(piped, **asked)
    if file is not None:
        lines = read_lines(file, reading.encoding)
        results += query_all(lines.values(), places=[place(str(file), line) for line in lines], **asked)
    return _print(results, as_json, as_csv)


def _print(results: Sequence["Result"], as_json: bool, as_csv: bool, heading: bool = True) -> None:
    for line in dict.fromkeys(result.note for result in results if result.note):
        options.print_text(line, err=True)
    if as_json:
        options.print_json(results)
    elif as_csv:
        from kanlp.files.spreadsheets import csv_bytes
        from kanlp.logic.results import table

        click.echo(csv_bytes(table(results)), nl=False)
    else:
        options.print_text(
            "\n\n".join(str(result) if heading else str(result).partition("\n")[2] for result in results)
        )
