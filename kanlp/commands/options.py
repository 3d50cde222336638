"""Options and output that several commands share."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from kanlp.files.reading import Reading
from kanlp.files.terminal import visible_lines

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

model = click.argument("model", type=PATH)
destination = click.option("-o", "--output", required=True, type=PATH, metavar="MODEL", help="The folder to save to.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
as_csv = click.option("--csv", "as_csv", is_flag=True, help="Print a table for a spreadsheet.")
facts = click.option(
    "--facts",
    "--inputs",
    "facts",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="More facts, or rows for a neural program, for this run only. Can be repeated.",
)


def settings(kind: type) -> Callable[[F], F]:
    """An option for each field of a dataclass of settings, which also checks the values."""

    def decorate(command: F) -> F:
        for setting in reversed(fields(kind)):
            flag, about = setting.name.replace("_", "-"), setting.metadata
            if about["kind"] is bool:
                option = click.option(f"--{flag}/--no-{flag}", default=setting.default, help=about["help"])
            elif isinstance(setting.default, tuple):
                option = click.option(f"--{flag}", type=about["kind"], multiple=True, help=about["help"])
            else:
                option = click.option(
                    f"--{flag}",
                    type=about["kind"],
                    default=setting.default,
                    show_default=True,
                    help=about["help"],
                )
            command = option(command)
        return command

    return decorate


reading = settings(Reading)


def check_one_form(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")


def opened(model: Path, facts: Sequence[Path], reading: Reading) -> Any:
    """The model, with the facts that `--facts` adds for this run."""
    from kanlp.models import ability, load

    loaded = load(model, reading.encoding)
    return ability(loaded, "with_facts")(facts, **vars(reading)) if facts else loaded


def print_all(items: Iterable[Any], as_json: bool, between: str = "\n") -> None:
    if as_json:
        print_json(items)
    else:
        print_text(between.join(map(str, items)))


def print_saved(summary: object, where: str, as_json: bool) -> None:
    """What a run made, and the sentence that says where it is."""
    if as_json:
        print_json([summary])
    else:
        print_text(f"{summary}\n{where}")


def print_text(text: object, err: bool = False) -> None:
    """For text with anything from a model in it. Someone else's folder may hold escape codes anywhere."""
    click.echo(visible_lines(str(text)), err=err)


def print_json(objects: Iterable[Any]) -> None:
    for item in objects:
        click.echo(json.dumps(item, default=_plain))


def _plain(value: Any) -> Any:
    if hasattr(value, "as_dict"):
        return value.as_dict()
    return value.tolist() if hasattr(value, "tolist") else vars(value)
