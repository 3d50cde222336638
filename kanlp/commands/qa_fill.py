from pathlib import Path

import click

from kanlp.commands import options, qa_texts
from kanlp.qa.masks import TOP


@click.command()
@options.model
@qa_texts.texts
@qa_texts.file
@click.option("--top", type=click.IntRange(0), default=TOP, show_default=True, help="The most words. 0 is all.")
@click.option("--plot", type=options.PATH, metavar="FILE", help="Draw the network to a .png, .svg or .pdf file.")
@options.as_json
def fill(model: Path, texts: tuple[str, ...], file: Path | None, top: int, plot: Path | None, as_json: bool) -> None:
    """Rank words for a [MASK], with each context word's share of the score."""
    from kanlp.files.notes import note
    from kanlp.models import ability, load

    asked = qa_texts.gathered(texts, file)
    if plot and len(asked) != 1:
        raise click.UsageError(f"--plot draws one text, and there are {len(asked)}.")
    opened = load(model)
    fillings = ability(opened, "fill_all")(asked, top)
    if plot:
        ability(opened, "plot_fill")(asked[0], plot)
        note(f"Saved to {plot}.")
    qa_texts.print_replies(fillings, as_json)
