from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@click.argument("path", metavar="PROFILES", type=options.PATH)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("--class", "kind", default="noun", show_default=True, help="The class of the words.")
@click.option(
    "--format",
    type=click.Choice(["problog", "csv"]),
    help="csv for a FILE that ends so, and else problog, unless given.",
)
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", help="The file to write. Standard output, unless given."
)
def facts(path: Path, words: tuple[str, ...], kind: str, format: str | None, output: Path | None) -> None:
    """Write the profiles of some words, or of a whole class, as facts or as a table."""
    from kanlp.files.folders import write_bytes
    from kanlp.models import check_outside
    from kanlp.words.profiles import open_profiles

    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise click.UsageError("A table is written as CSV, which spreadsheets open. End the file's name with .csv.")
    found = open_profiles(path).facts(words or None, kind)
    as_table = format == "csv" if format else bool(output and output.suffix.lower() == ".csv")
    data = found.csv() if as_table else found.problog().encode()
    if output is None:
        click.echo(data, nl=False)
    else:
        check_outside(output)
        write_bytes(output, data)
