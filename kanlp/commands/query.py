from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.files.reading import Reading
from kanlp.ilp.settings import TOP


@click.command()
@options.model
@click.argument("goals", metavar="[GOAL]...", nargs=-1)
@click.option("--file", type=options.PATH, metavar="GOALS", help="A file with one goal a line.")
@options.facts
@click.option(
    "--top",
    type=click.IntRange(min=0),
    default=TOP,
    show_default=True,
    metavar="K",
    help="Answers for each goal. 0 means all.",
)
@click.option("--new", is_flag=True, help="Leave out known facts.")
@click.option("--why", is_flag=True, help="Show the rules and facts behind each answer.")
@options.reading
@options.as_json
def query(
    model: Path,
    goals: tuple[str, ...],
    file: Path | None,
    facts: tuple[Path, ...],
    as_json: bool,
    **asked: Any,
) -> None:
    """Answer goals, with probabilities and proofs.

    A GOAL is an atom or a conjunction, such as "treats(antibiotic, X)". Capitals start a variable,
    and 'any text' is the name that the data spells that way.
    """
    from kanlp.errors import place
    from kanlp.files.text import read_lines
    from kanlp.models import ability, load

    if not goals and file is None:
        raise click.UsageError("Give a goal, or a file of goals with --file.")
    reading = Reading.take(asked)
    program = load(model)
    if facts:
        program = ability(program, "with_facts")(facts, **vars(reading))
    query_all = ability(program, "query_all")
    results = query_all(goals, strict=True, **asked)
    if file is not None:
        lines = read_lines(file, reading.encoding)
        results += query_all(lines.values(), places=[place(str(file), line) for line in lines], **asked)
    for result in results:
        if result.note:
            click.echo(result.note, err=True)
    if as_json:
        options.print_json(result.as_dict() for result in results)
    else:
        click.echo("\n\n".join(map(str, results)))
