from pathlib import Path

import click

from kanlp.commands import options
from kanlp.progress import compiling_notice


@click.command()
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="kanlp-demo",
    show_default=True,
    metavar="DIR",
    help="Where its files go.",
)
def demo(output: Path) -> None:
    """Learn, show, query and export two small examples, and build word profiles."""
    from kanlp.demo import tour

    with compiling_notice(each=True):
        for text in tour(output):
            click.echo(text)
