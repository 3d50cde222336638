from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@options.model
@click.argument("predicate", metavar="[PRED]", required=False)
@click.option("--matrix", is_flag=True, help="Print the rule matrix instead of the rules.")
@options.as_json
def show(model: Path, predicate: str | None, matrix: bool, as_json: bool) -> None:
    """Print a model's rules, most useful first."""
    from kanlp.models import ability, load

    items = ability(load(model), "matrices" if matrix else "show")(predicate)
    if not items:
        click.echo(
            f"No {'rule matrix' if matrix else 'rules'} to show.",
            err=True,
        )
    elif as_json:
        options.print_json(items)
    else:
        click.echo("\n\n".join(map(str, items)) if matrix else "\n".join([items[0].HEADING, *map(str, items)]))
