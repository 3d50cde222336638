from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.files.reading import Reading


@click.command()
@options.model
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="The file to write. Standard output, unless given.",
)
@click.option(
    "--format",
    type=click.Choice(["problog", "prolog", "json"]),
    default="problog",
    show_default=True,
    help="Prolog takes only a program without weights.",
)
@click.option(
    "--query",
    "queries",
    multiple=True,
    metavar="GOAL",
    help="Add a ProbLog query for a goal. Can be repeated.",
)
@options.facts
@options.reading
@click.option("--force", is_flag=True, help="Overwrite a file even if it is not an export.")
def export(
    model: Path,
    output: Path | None,
    format: str,
    queries: tuple[str, ...],
    force: bool,
    facts: tuple[Path, ...],
    **reading: Any,
) -> None:
    """Write rules and facts as one file, for ProbLog or others."""
    from kanlp.models import ability

    program = options.opened(model, facts, Reading(**reading))
    text = ability(program, "export")(output, format, queries, force)
    if output is None:
        click.echo(text.encode(), nl=False)
