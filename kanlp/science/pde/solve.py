"""`kanlp.solve_pde`: from a problem to a judged solution."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.files.reading import Reading
from kanlp.kan import limited_threads
from kanlp.progress import Report, unreported
from kanlp.science.pde.fans import fans
from kanlp.science.pde.layers import layers, ripples
from kanlp.science.pde.problem import Problem, read_problem
from kanlp.science.pde.search import Search
from kanlp.science.pde.settings import Settings
from kanlp.science.pde.solution import Solution
from kanlp.science.pde.summary import summarise
from kanlp.science.pde.training import Trainer
from kanlp.science.pde.views import view_of


def solve_pde(
    problem: str | os.PathLike[str] | Mapping[str, Any],
    *,
    compare: bool = False,
    progress: Report | None = None,
    **settings: Any,
) -> Solution:
    """Solve a problem, given as the path of a TOML file or as a dict of the same form. docs/pde.md has the rest.

    `settings` are the options of `kanlp pde`, and override the problem's own. With `compare`, a plain KAN gets the
    same time, and is the solution's `plain`. See `summary.converged` before you trust the result.
    """
    reading = Reading.take(settings)
    check_known(settings, Settings)
    read, report = read_problem(problem, reading), progress or unreported
    chosen = Settings(**{**read.solver, **settings})
    if compare and not chosen.rotate:
        raise KanlpError("compare runs a plain KAN beside one that rotates, so rotate must stay on.")
    # NumPy does the heavy part. torch keeps to one thread, since two pools would spin against each other.
    with limited_threads(1), threadpool_limits(chosen.jobs, user_api="blas"):
        solution = _solved(read, chosen, report)
        if compare:
            solution.plain = _solved(
                read, replace(chosen, rotate=False), lambda text, share: report(f"plain {text}", share)
            )
    return solution


def _solved(problem: Problem, settings: Settings, report: Report) -> Solution:
    start, trainer = time.monotonic(), Trainer(problem, settings.seed, settings.time)
    search = Search(trainer, settings, report)
    free = settings.rotate and not (settings.hidden or settings.grid or settings.degree)
    ladders = [ripples(search)] * (not settings.grid) + [fans(search)] * free + [layers(search)]
    guess = search.climb(ladders)
    summary = summarise(trainer, guess, settings, search.doubt, time.monotonic() - start)
    return Solution(guess.network, summary, view_of(trainer, guess), problem.statement)
