"""The values that a solution's picture shows. They are saved with it, so that drawing needs none of its formulas."""

from dataclasses import dataclass

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.expressions import compiled
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.training import Trainer

ALONG_LINE, ALONG_SIDE = 800, 128  # Points.
CUT = 0.37  # Where further variables are held. The middle is too often a node of the solution.


@dataclass(frozen=True)
class View:
    """Over the first two variables, with the others held still."""

    function: str
    variables: list[str]
    box: Vector  # [2, variables]
    panels: dict[str, Vector]  # "solution", "residual" and perhaps "error": [points], or [points, points]


def axes_of(box: Vector) -> list[Vector]:
    """The centres of the cells, which keep clear of a coefficient that is singular on a side."""
    count = ALONG_LINE if box.shape[1] == 1 else ALONG_SIDE
    shares = [(np.arange(count) + 0.5) / count if i < 2 else np.array([CUT]) for i in range(box.shape[1])]
    return [low + share * (high - low) for share, (low, high) in zip(shares, box.T, strict=True)]


def view_of(trainer: Trainer, guess: Guess) -> View:
    problem = trainer.problem
    mesh = np.meshgrid(*axes_of(problem.box), indexing="ij")
    points = np.stack([part.ravel() for part in mesh], axis=1)
    rows = trainer.relations[0].at(points[None])
    panels = {"solution": guess.at(points)}
    if problem.exact is not None:
        panels["error"] = panels["solution"] - compiled(problem.exact, problem.notation.symbols)(*points.T)
    panels["residual"] = rows.residuals(rows.derivatives(guess.network), guess.constants)
    shaped = {name: values.reshape(mesh[0].shape[:2]) for name, values in panels.items()}
    return View(problem.notation.function, list(problem.notation.variables), problem.box, shaped)
