from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import kanlp
from kanlp.commands import STARTED, options
from kanlp.ilp.settings import Settings
from kanlp.progress import progress


@click.command()
@click.argument("facts", nargs=-1, type=options.PATH)
@options.destination
@click.option(
    "--target",
    multiple=True,
    metavar="PRED",
    help="A predicate, or a column of a table, to learn. Can be repeated. All, unless given.",
)
@click.option(
    "--examples",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="pos(...) and neg(...) atoms, or a labelled table. Can be repeated.",
)
@click.option(
    "--valid",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="Facts or examples to test on. They never enter the model.",
)
@click.option("--names", type=options.PATH, metavar="FILE", help="A table of ids and the labels to show for them.")
@click.option(
    "--prior", type=options.PATH, metavar="FILE", help="Rules to keep and to learn around, or a model's folder."
)
@click.option("--bar", multiple=True, metavar="PRED", help="A predicate that no learned rule reads. Can be repeated.")
@click.option(
    "--profiles",
    type=options.PATH,
    metavar="PROFILES",
    help="Word profiles, whose values rules may read for each name.",
)
@options.settings(Settings)
@click.option("--force", is_flag=True, help="Overwrite a model even if its rules.pl has been edited.")
@options.reading
@options.as_json
def learn(
    facts: tuple[Path, ...],
    output: Path,
    target: tuple[str, ...],
    examples: tuple[Path, ...],
    valid: tuple[Path, ...],
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn a logic program from facts.

    FACTS are tables of triples (subject, relation, object), tables of one relation each, workbooks, Prolog facts,
    RDF, or folders of these. With --examples they are the background, and may hold rules. A Popper problem's folder
    needs no --examples. A table is learned from by naming one of its columns as the --target. With --examples
    and --profiles, FACTS may be left out.
    """
    from kanlp.ilp.clock import Clock
    from kanlp.models import check_destination, vacant

    if not facts and not (examples and settings["profiles"]):
        raise click.UsageError("Missing argument 'FACTS...'. Only --examples with --profiles needs none.")
    check_destination(output, force)
    with progress("reading facts") as report:
        program = kanlp.learn(
            facts,
            target,
            examples=examples or None,
            valid=valid or None,
            progress=report,
            started=STARTED,
            **settings,
        )
    interrupted = program.summary.interrupted
    output = vacant(output) if interrupted else output  # A finished model is not lost to half of one.
    # A first Ctrl-C that comes too late to end the search must not lose its result.
    with nullcontext() if interrupted else Clock().stopped_by_interrupt():
        program.save(output, force)
    options.print_saved(program.summary, f"Saved to {output}. The rules are in {output / 'rules.pl'}.", as_json)
    if interrupted:
        raise SystemExit(130)
