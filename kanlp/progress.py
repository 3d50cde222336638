"""Progress on standard error: a bar in a terminal, and a line for each phase elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import click

#: Takes what is being done, and the share of the work that is done.
Report = Callable[[str, float], None]

COMPILING = "Compiling kanlp's inner loops. Only the first run does this, and it takes some seconds."
UNCACHED = (
    "Compiling kanlp's inner loops, which takes some seconds. "
    "Every run does this, until NUMBA_CACHE_DIR names a folder that can be written."
)


def unreported(text: str, share: float) -> None:
    """The `Report` for work that nobody watches."""


def compiling_notice(say: Callable[[str], None] | None = None, each: bool = False) -> AbstractContextManager[None]:
    """Says so once if compiling starts. With `each`, it also names each module as its turn comes."""
    from kanlp.kernels import compilation

    tell, said = say or partial(click.echo, err=True), set[str]()

    def announce(module: str) -> None:
        if not said:
            tell(COMPILING if compilation.kept else UNCACHED)
        if each and module not in said:
            tell(f"  compiling {module}")
        said.add(module)

    return compilation.announced(announce)


@contextmanager
def progress(first: str, compiles: bool = True) -> Iterator[Report]:
    """Shows what is reported. Work that `compiles` nothing is spared the import of Numba."""
    notice = compiling_notice if compiles else nullcontext
    if not sys.stderr.isatty():
        said: set[str] = set()

        def say(text: str, share: float) -> None:
            if text not in said:
                said.add(text)
                click.echo(f"{share:4.0%} {text}", err=True)

        with notice(None):
            yield say
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}"
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(first, total=1)
        with notice(bar.console.print):
            yield lambda text, share: bar.update(task, description=text, completed=share)
