from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@options.model
@click.argument("test", type=options.PATH)
@click.option(
    "--filter",
    "filters",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="True facts that must not count as wrong answers. Can be repeated.",
)
@options.facts
@options.encoding
@options.as_json
def evaluate(
    model: Path,
    test: Path,
    filters: tuple[Path, ...],
    facts: tuple[Path, ...],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Score a model on test facts: filtered MRR and Hits."""
    from kanlp.models import ability, load

    program = load(model)
    if facts:
        program = ability(program, "with_facts")(facts, encoding)
    evaluation = ability(program, "evaluate")(test, filters, encoding)
    if as_json:
        options.print_json([evaluation])
    else:
        click.echo(evaluation)
