"""The input and output that `qa ask` and `qa fill` share."""

from pathlib import Path
from typing import Any

import click

from kanlp.commands import options

texts = click.argument("texts", metavar="[TEXT]...", nargs=-1)
file = click.option("--file", type=options.PATH, metavar="TEXTS", help="A file with one a line, up to any tab.")


def gathered(texts: tuple[str, ...], file: Path | None) -> list[str]:
    from kanlp.files.text import read_lines

    if not texts and file is None:
        raise click.UsageError("Give some text, or --file.")
    return [*texts, *(line.partition("\t")[0] for line in (read_lines(file).values() if file else ()))]


def print_replies(replies: list[Any], as_json: bool) -> None:
    if as_json:
        options.print_json(replies)
    else:
        options.print_text("\n\n".join(map(str, replies)))
