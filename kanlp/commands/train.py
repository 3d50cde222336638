from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.logic.bridge import Limits
from kanlp.neural.settings import Settings


@click.command()
@click.argument("program", metavar="PROGRAM...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--examples",
    multiple=True,
    required=True,
    type=options.PATH,
    metavar="FILE",
    help="pos(...) and neg(...) goals. Can be repeated.",
)
@click.option(
    "--inputs",
    multiple=True,
    type=options.PATH,
    metavar="TABLE",
    help="Word profiles, or a table whose first column names its rows. Can be repeated.",
)
@options.destination
@click.option("--force", is_flag=True, help="Overwrite a model even if its program.pl has been edited.")
@options.settings(Settings)
@options.settings(Limits)
@options.reading
@options.as_json
def train(
    program: tuple[Path, ...],
    examples: tuple[Path, ...],
    inputs: tuple[Path, ...],
    output: Path,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train the networks and the probabilities of a ProbLog program.

    PROGRAM has DeepProbLog's nn(...) and t(...). Further files, and models from `kanlp learn`, are added to it.
    """
    from kanlp.models import check_destination
    from kanlp.neural.program import train
    from kanlp.progress import progress

    check_destination(output, force)
    with progress("reading") as report:
        trained = train(program, examples, inputs or None, progress=report, **settings)
    trained.save(output, force)
    options.print_saved(trained.summary, f"Saved to {output}.", as_json)
