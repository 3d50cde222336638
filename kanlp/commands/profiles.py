from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.errors import KanlpError
from kanlp.words.settings import Choice, Training

saved = click.argument("path", metavar="PROFILES", type=options.PATH)


@click.group()
def profiles() -> None:
    """Build word profiles from text, and read them."""


@profiles.command()
@saved
@click.argument("words", metavar="[WORD]...", nargs=-1)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="FILE", help="A .png, .svg or .pdf file.")
@click.option("--matrix", is_flag=True, help="Draw nouns against verbs: those given, or else the bases.")
def plot(path: Path, words: tuple[str, ...], output: Path, matrix: bool) -> None:
    """Draw words as curves over their basis. fly/noun picks a class."""
    from kanlp.words.profiles import open_profiles

    open_profiles(path).plot(words, output, matrix)
    click.echo(f"Saved to {output}.")


@profiles.command()
@click.argument("corpus", nargs=-1, type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="PROFILES", help="The folder to save to.")
@options.settings(Choice)
@options.settings(Training)
@options.as_json
def build(corpus: tuple[Path, ...], output: Path, as_json: bool, **settings: Any) -> None:
    """Turn text into word profiles.

    CORPUS is text files, compressed or not, tables with a column of text, or folders of these. Saved profiles in
    its place get new bases with no training. Ready-made --vectors need no corpus.
    """
    from kanlp.models import check_destination
    from kanlp.progress import progress
    from kanlp.words.build import BasisError, build_profiles

    replaced = check_destination(output)
    try:
        with progress("reading and tagging", compiles=False) as report:
            built = build_profiles(corpus or None, progress=report, **settings)
    except BasisError as error:
        if replaced:
            raise
        error.profiles.save(output)
        raise KanlpError(
            f"{error}\nThe vectors are saved with automatic bases. For others, run: kanlp profiles build {output} ..."
        ) from None
    built.save(output)
    options.print_saved(built.summary, f"Saved to {output}.", as_json)


@profiles.command()
@saved
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option("--at", multiple=True, metavar="BLEND", help="A blend such as run:0.3,jump:0.7. Can be repeated.")
@options.as_json
def show(path: Path, words: tuple[str, ...], at: tuple[str, ...], as_json: bool) -> None:
    """Print a word's profile and its peaks. fly/noun picks a class."""
    from kanlp.words.profiles import open_profiles

    opened = open_profiles(path)
    options.print_all([opened.profile(word, at) for word in words], as_json, "\n\n")


@profiles.command()
@saved
@click.argument("word")
@click.option("--top", type=click.IntRange(0), default=10, show_default=True, help="How many to print. 0 is all.")
@options.as_json
def similar(path: Path, word: str, top: int, as_json: bool) -> None:
    """Print the words most like one, with the basis words that they share. fly/noun picks a class."""
    from kanlp.words.profiles import open_profiles

    options.print_all(open_profiles(path).similar(word, top), as_json)


@profiles.command()
@saved
@click.argument("pair", metavar="[A B]", nargs=2, required=False)
@click.option("--file", type=options.PATH, metavar="PAIRS", help="A file with two tab-separated items a line.")
@click.option("--fit", is_flag=True, help="Say how well the noun B suits the verb A.")
@options.as_json
def compare(path: Path, pair: tuple[str, str] | None, file: Path | None, fit: bool, as_json: bool) -> None:
    """Score two words or phrases, and say what makes them alike or different."""
    from kanlp.words.pairs import compare_file
    from kanlp.words.profiles import open_profiles

    if pair and not file:
        options.print_all([open_profiles(path).compare(*pair, fit)], as_json)
    elif file and not pair:
        options.print_all(compare_file(open_profiles(path), file, fit), as_json)
    else:
        raise click.UsageError("Give either two words or phrases, or --file.")


@profiles.command()
@saved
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
