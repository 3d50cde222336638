from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from kanlp.commands import options
from kanlp.science.pde.settings import Settings


@click.command()
@click.argument("problem", metavar="PROBLEM.toml", type=options.PATH)
@options.destination
@click.option("--compare", is_flag=True, help="Also give a plain KAN the same time, and report both.")
@options.settings(Settings)
@options.reading
@options.as_json
def pde(problem: Path, output: Path, compare: bool, as_json: bool, **settings: Any) -> None:
    """Solve a differential equation, and infer its unknown constants.

    The problem file gives the equation, the domain, and conditions or measurements. Options override its [solver]
    table. If the run does not converge, the best attempt is saved and the exit status is 1.
    """
    from kanlp.models import check_destination
    from kanlp.progress import progress
    from kanlp.science.pde.solution import PICTURE
    from kanlp.science.pde.solve import solve_pde

    check_destination(output)
    context = click.get_current_context()
    given = {
        name: value for name, value in settings.items() if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    with progress("reading") as report:
        solution = solve_pde(problem, compare=compare, progress=report, **given)
    solution.save(output)
    summaries = [each.summary for each in (solution, solution.plain) if each]
    if as_json:
        options.print_json(summaries)
    else:
        options.print_text(
            "\n\n".join(map(str, summaries)) + f"\nSaved to {output}, with a picture in {output / PICTURE}."
        )
    if not solution.summary.converged:
        click.echo(solution.summary.failure if as_json else "The run did not converge.", err=True)
        context.exit(1)
