from pathlib import Path
from typing import Any

import click

from kanlp.commands import options
from kanlp.files.reading import Reading
from kanlp.logic.asking import TOP
from kanlp.qa import masks
from kanlp.qa.settings import Settings

asked_texts = click.argument("texts", metavar="[TEXT]...", nargs=-1)
asked_file = click.option("--file", type=options.PATH, metavar="TEXTS", help="A file with one a line, up to any tab.")


@click.group()
def qa() -> None:
    """Answer questions in English, and fill masked words."""


@qa.command()
@click.argument("facts", nargs=-1, type=options.PATH)
@click.option(
    "--questions",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="On each line a question, a tab, and its answers with | between them. Can be repeated.",
)
@click.option(
    "--corpus",
    multiple=True,
    type=options.PATH,
    metavar="TEXT",
    help="A file or folder of text, from which to learn to fill masked words. Can be repeated.",
)
@click.option("--column", help="The column of text, in a table among the corpus. The wordiest, unless given.")
@click.option("--profiles", type=options.PATH, metavar="PROFILES", help="Word profiles from a large corpus.")
@options.destination
@click.option("--update", is_flag=True, help="Teach the questions to the model that is saved there.")
@click.option("--force", is_flag=True, help="Overwrite a model even if its rules have been edited.")
@options.settings(Settings)
@options.reading
@options.as_json
def train(
    facts: tuple[Path, ...],
    questions: tuple[Path, ...],
    corpus: tuple[Path, ...],
    column: str | None,
    output: Path,
    update: bool,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn which query each question means, or with --corpus to restore masked words.

    FACTS are files as for `kanlp learn`, or a learned model, whose rules then add answers.
    """
    from kanlp.models import check_destination, load
    from kanlp.progress import progress
    from kanlp.qa.masks.train import train_masks
    from kanlp.qa.train import train_questions

    if corpus:
        settings = _for_corpus(facts, questions, update, settings)
    elif not questions or bool(facts) == update:
        raise click.UsageError("Give --questions, and either facts or --update. Or give --corpus.")
    elif column:
        raise click.UsageError("--column is for --corpus. For facts and questions, there is --columns.")
    check_destination(output, force or update)
    if update and load(output).kind != "questions":
        raise click.UsageError(f"{output} is not a model of questions, so there is nothing to update.")
    with progress("reading") as report:
        model = (
            train_masks(corpus, column=column, progress=report, **settings)
            if corpus
            else train_questions(output if update else facts, questions, progress=report, **settings)
        )
    model.save(output, force)
    options.print_saved(model.summary, f"Saved to {output}.", as_json)


@qa.command()
@options.model
@asked_texts
@asked_file
@click.option("--top", type=click.IntRange(0), default=TOP, show_default=True, help="The most answers. 0 is all.")
@options.as_json
def ask(model: Path, texts: tuple[str, ...], file: Path | None, top: int, as_json: bool) -> None:
    """Answer questions, with the query, the proofs, and the words that decided."""
    from kanlp.models import ability, load

    asked = _gathered(texts, file)
    options.print_all(ability(load(model), "ask_all")(asked, top), as_json, "\n\n")


@qa.command()
@options.model
@asked_texts
@asked_file
@click.option("--top", type=click.IntRange(0), default=masks.TOP, show_default=True, help="The most words. 0 is all.")
@click.option("--plot", type=options.PATH, metavar="FILE", help="Draw the network to a .png, .svg or .pdf file.")
@options.as_json
def fill(model: Path, texts: tuple[str, ...], file: Path | None, top: int, plot: Path | None, as_json: bool) -> None:
    """Rank words for a [MASK], with each context word's share of the score."""
    from kanlp.files.notes import note
    from kanlp.models import ability, load

    asked = _gathered(texts, file)
    if plot and len(asked) != 1:
        raise click.UsageError(f"--plot draws one text, and there are {len(asked)}.")
    opened = load(model)
    fillings = ability(opened, "fill_all")(asked, top)
    if plot:
        ability(opened, "plot_fill")(asked[0], plot)
        note(f"Saved to {plot}.")
    options.print_all(fillings, as_json, "\n\n")


def _for_corpus(
    facts: tuple[Path, ...], questions: tuple[Path, ...], update: bool, settings: dict[str, Any]
) -> dict[str, Any]:
    """The settings that apply to a corpus. What does not is refused."""
    if questions:
        raise click.UsageError("--corpus and --questions make two models. Train each with its own -o.")
    if facts:
        raise click.UsageError(f"Facts play no part in masked words. If {facts[0]} is text, put --corpus before it.")
    if update:
        raise click.UsageError("--update is for questions. To fill masks from more text, train on all of it.")
    reading = Reading.take(settings)
    if reading != Reading(encoding=reading.encoding):
        raise click.UsageError("Of the options for reading files, only --encoding applies to --corpus.")
    return settings | {"encoding": reading.encoding}


def _gathered(texts: tuple[str, ...], file: Path | None) -> list[str]:
    from kanlp.files.text import read_lines

    if not texts and file is None:
        raise click.UsageError("Give some text, or --file.")
    return [*texts, *(line.partition("\t")[0] for line in (read_lines(file).values() if file else ()))]
