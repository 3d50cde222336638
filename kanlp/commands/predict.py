from pathlib import Path
from typing import Any

import click

from kanlp.commands import options


@click.command()
@options.model
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True, type=options.PATH)
@click.option("--why", is_flag=True, help="Show the whole proof for each row.")
@options.reading
@options.as_json
@options.as_csv
def predict(model: Path, tables: tuple[Path, ...], why: bool, as_json: bool, as_csv: bool, **reading: Any) -> None:
    """Predict each row of a table.

    Rules give a label with its reason. Give them any related tables too, such as the visits of new patients;
    lookup tables are kept from training. Fitted tables and solutions flag rows outside their range.
    """
    from kanlp.models import ability, load

    options.check_one_form(as_json, as_csv)
    predictions = ability(load(model), "predict_table")(tables, why=why, **reading)
    if as_json:
        options.print_json(predictions)
    elif as_csv:
        from kanlp.files.spreadsheets import csv_bytes

        rows = [prediction.as_row() for prediction in predictions]
        header = list(rows[0]) if rows else ["row", "prediction"]
        click.echo(csv_bytes([header, *(list(row.values()) for row in rows)]), nl=False)
    elif predictions:
        options.print_text("\n".join(map(str, predictions)))
