"""Fitting a table, from its file to a model."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.files.frames import is_frame
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.kan.splines import Vector
from kanlp.progress import Report, unreported
from kanlp.science.rows import read_rows
from kanlp.science.tables.columns import spans_of
from kanlp.science.tables.effects import ROWS, effects_of
from kanlp.science.tables.model import TableModel
from kanlp.science.tables.problem import FEWEST_ROWS, Problem, read_problem
from kanlp.science.tables.scores import Scores
from kanlp.science.tables.settings import Settings
from kanlp.science.tables.summary import Offer, Shape, Summary

if TYPE_CHECKING:
    from kanlp.science.tables.search import Chosen

#: Of the time. In the rest, networks show what an inexact formula leaves unexplained.
FORMULA_SHARE = 0.8


def fit(table: Any, target: str | int, *, progress: Report | None = None, **settings: Any) -> TableModel:
    """Predict one column of a table from the others. The settings are the options of `kanlp fit`."""
    started, report = time.monotonic(), progress or unreported
    reading = Reading.take(settings)
    check_known(settings, Settings)
    chosen = Settings(**settings)
    if is_frame(table) and isinstance(target, int | np.integer) and target in list(table.columns):
        table = table.rename(columns=str)  # The target is its own label, which counts from 0 where our numbers do not.
    problem = read_problem(read_rows(table, reading), target, reading, chosen)
    if chosen.formula:
        return _by_formula(_complete(problem), chosen, started, report)
    found = _networks(problem, chosen, started, report)
    report("measuring what matters", 0.95)
    effects, trials = effects_of(found.blend, problem, chosen.seed), _trials(problem.y[found.held], found.predicted)
    summary = Summary(problem.target, len(problem.y), effects, late=found.late, trials=trials)
    return _model(problem, summary, found, None)


def _networks(problem: Problem, settings: Settings, started: float, report: Report) -> "Chosen":
    from kanlp.science.tables.search import Search

    seconds = started + settings.seconds - time.monotonic()
    return Search(problem, settings, seconds, report).run(finish=not settings.formula)


def _by_formula(problem: Problem, settings: Settings, started: float, report: Report) -> TableModel:
    from kanlp.science.formulas.search import find_formulas
    from kanlp.science.tables.written import as_function, plain_text, sympy_text

    seconds = max(started + FORMULA_SHARE * settings.seconds - time.monotonic(), 0)
    formulas = find_formulas(problem.x, problem.y, seconds=seconds, seed=settings.seed, report=report)
    best, names = next(formula for formula in formulas if formula.chosen), problem.names
    offers = [
        Offer(sympy_text(f.expression, names), plain_text(f, names, problem.x), f.rmse, f.route, f is best)
        for f in formulas
    ]
    expression = str(best.expression)
    function = as_function(expression, len(names))
    effects, trials = effects_of(function, problem, settings.seed), _trials(problem.y, function(problem.x))
    summary = Summary(problem.target, len(problem.y), effects, formulas=offers, exact=best.exact, trials=trials)
    return _model(problem, summary, None if best.exact else _networks(problem, settings, started, report), expression)


def _complete(problem: Problem) -> Problem:
    """The rows that lack no number. A median in a gap would spoil an exact formula."""
    spans = zip(problem.columns, spans_of(problem.columns), strict=True)
    marks = [span.stop - 1 for column, span in spans if column.gaps and not column.is_text]
    kept = ~problem.x[:, marks].any(1)
    if kept.all():
        return problem
    if kept.sum() < FEWEST_ROWS:
        raise KanlpError(f"A formula needs {FEWEST_ROWS} rows that lack no number, and there are {kept.sum()}.")
    note(f"The search for a formula leaves out the rows that lack a number, {int((~kept).sum()):,} in all.")
    columns = [column if column.is_text else replace(column, gaps=False) for column in problem.columns]
    return replace(problem, columns=columns, x=np.delete(problem.x[kept], marks, axis=1), y=problem.y[kept])


def _model(problem: Problem, summary: Summary, found: "Chosen | None", expression: str | None) -> TableModel:
    if found:
        ends = problem.x.shape[1], found.blend.networks[0].out_features
        shapes = [Shape(d.widths(*ends), d.grid, d.rotates, share) for d, share in found.shares.items()]
        summary = replace(summary, held_out=Scores.of(found.predicted, problem.y[found.held]), networks=shapes)
    blend = found.blend if found else None
    return TableModel(
        summary, problem.columns, problem.headings, problem.target_type, problem.classes, blend, expression
    )


def _trials(y: Vector, outputs: Vector) -> list[list[float]]:
    """Some rows' targets with their predictions. Several outputs are the probabilities of classes."""
    predicted = outputs.argmax(1) if outputs.shape[1] > 1 else outputs[:, 0]
    pairs = np.c_[y, predicted][np.random.default_rng(0).permutation(len(y))[:ROWS]]
    return sorted(pairs[np.isfinite(pairs[:, 1])].tolist())
