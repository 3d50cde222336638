from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.files.reading import Reading


@click.command()
@options.model
@click.argument("test", metavar="TEST...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--filter",
    "filters",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="True facts that must not count as wrong answers. Can be repeated.",
)
@options.facts
@options.reading
@options.as_json
def evaluate(
    model: Path,
    test: tuple[Path, ...],
    filters: tuple[Path, ...],
    facts: tuple[Path, ...],
    as_json: bool,
    **reading: Any,
) -> None:
    """Score a model on test facts, examples or tables.

    Facts get filtered MRR and Hits. Examples and labelled rows get accuracy, precision, recall and AUC.
    Give any related tables too.
    """
    from kanlp.models import ability

    program = options.opened(model, facts, Reading(**reading))
    evaluation = ability(program, "evaluate")(test, filters, **reading)
    if as_json:
        options.print_json([evaluation])
    else:
        options.print_text(evaluation)
