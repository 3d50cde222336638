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
    """Take a tour: rules, proofs and an export, word profiles, and questions."""
    from kanlp.demo import tour

    with compiling_notice(each=True):
        for text in tour(output):
            click.echo(text)
