from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.science.tables.settings import Settings


@click.command()
@click.argument("table", type=options.PATH)
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict, by name or number.")
@options.destination
@options.settings(Settings)
@options.reading
@options.as_json
def fit(table: Path, target: str, output: Path, as_json: bool, **settings: Any) -> None:
    """Fit one column of a table with KANs, or find its formula.

    The other columns are the inputs, or those that --columns names.
    """
    from kanlp.models import check_destination
    from kanlp.progress import progress
    from kanlp.science.tables.fit import fit

    check_destination(output)
    with progress("reading") as report:
        model = fit(table, target, progress=report, **settings)
    model.save(output)
    pictures = " and ".join(sorted(file.name for file in output.glob("*.png")))
    options.print_saved(model.summary, f"Saved to {output}, with {pictures}.", as_json)
