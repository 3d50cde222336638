from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@click.argument("path", metavar="PROFILES", type=options.PATH)
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="FILE", help="A .png, .svg or .pdf file.")
@click.option("--matrix", is_flag=True, help="Draw nouns against verbs: those given, or else the bases.")
def plot(path: Path, words: tuple[str, ...], output: Path, matrix: bool) -> None:
    """Draw words as curves over their basis. fly/noun picks a class."""
    from kanlp.words.profiles import open_profiles

    open_profiles(path).plot(words, output, matrix)
    click.echo(f"Saved to {output}.")
