from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@options.model
@click.option("-o", "--output", required=True, type=options.PATH, metavar="FILE.html", help="The page to write.")
@click.option("--title", help="The page's heading. The model's name, unless given.")
@click.option("--force", is_flag=True, help="Overwrite a file even if it is not a report.")
def report(model: Path, output: Path, title: str | None, force: bool) -> None:
    """Write one HTML page about a model, which works offline."""
    from kanlp.pages.report import report

    report(model, output, title=title, force=force)
    click.echo(f"Wrote {output}.")
