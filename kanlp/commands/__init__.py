"""The command line. Each command is a plugin, and imports what it needs only when it runs."""

import atexit
import gc
import io
import sys
import time
from typing import Any

import click

from kanlp.errors import KanlpError
from kanlp.files.terminal import visible_lines
from kanlp.plugins import registered

#: When the process began, as nearly as it can tell. `--time` counts from here.
STARTED = time.monotonic() - time.process_time()


class _Mistake(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(registered("commands"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        plugin = registered("commands").get(cmd_name)
        return plugin.load() if plugin else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KanlpError as error:
            raise _Mistake(visible_lines(str(error))) from None


@click.group("kanlp", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kanlp")
def main() -> None:
    """Learn logic programs from facts, read them, and ask them questions."""
    # A command keeps nearly all that it imports and reads, so looking for garbage took a third of a short one.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal that lacks a letter of a name should not end the run.
        sys.stdout.reconfigure(errors="backslashreplace")
