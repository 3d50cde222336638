"""What a run reports, measured on points that played no part in it."""

from dataclasses import dataclass

import numpy as np

from kanlp.files.terminal import visible
from kanlp.science.expressions import compiled
from kanlp.science.magnitudes import rms
from kanlp.science.pde.doubt import interchangeable
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.settings import Settings
from kanlp.science.pde.training import Trainer, Verdict, count_parameters


@dataclass(frozen=True)
class Summary:
    model: str  # "asKAN" or "KAN"
    converged: bool
    failure: str | None  # Why not.
    residual: float  # The largest of `residuals`.
    residuals: dict[str, float]  # Of the equation and each condition, relative to the size of its terms.
    absolute_residual: float  # The equation's root mean square, in its own units.
    estimated_error: float | None  # From the search's other attempts, relative to the solution's spread.
    misfit: float | None  # Of the measurements, relative to the solution's spread.
    held_out: int  # Measurements on which the misfit was taken. With none, it is on those that were fitted.
    jumps: list[str]  # Corners where conditions disagree.
    unknowns: dict[str, float]
    relative_error: float | None  # Against `exact`, in the L2 norm.
    mse: float | None
    shape: list[int]
    grid: int
    degree: int
    parameters: int
    seconds: float

    def __str__(self) -> str:
        lines = [
            f"{self.model} {self.shape}, grid {self.grid}, degree {self.degree}: "
            f"{self.parameters:,} parameters, {self.seconds:.1f} s",
            "Relative residuals on fresh points:",
            *(f"  {value:.1e}  {name}" for name, value in self.residuals.items()),
            *(
                f"The conditions disagree at {corner}, so residuals close to it count for less."
                for corner in self.jumps
            ),
            *(f"Inferred {name} = {value:.6g}" for name, value in self.unknowns.items()),
        ]
        if self.estimated_error is not None:
            lines.append(f"Estimated error: {self.estimated_error:.0e} of the solution's spread")
        if self.misfit is not None:
            which = f"{self.held_out:,} held-out" if self.held_out else "the fitted"
            lines.append(f"Misfit of {which} measurements: {self.misfit:.2g} of the solution's spread")
        if self.relative_error is not None:
            lines.append(f"Against the exact solution: relative L2 error {self.relative_error:.1e}, MSE {self.mse:.1e}")
        return "\n".join(map(visible, [*lines, self.failure or "Converged."]))


def summarise(trainer: Trainer, guess: Guess, settings: Settings, doubt: float | None, seconds: float) -> Summary:
    """The points that chose among the stages are replaced first."""
    trainer.renew_fresh()
    problem, network, inside = trainer.problem, guess.network, trainer.fresh[0]
    verdict, error, mse = trainer.judge(guess, own_scales=True), None, None
    if problem.exact is not None:
        exact = compiled(problem.exact, problem.notation.symbols)(*inside.points[0].T)
        miss = rms(guess.at(inside.points[0]) - exact)
        error, mse = (miss / (rms(exact) or 1), miss * miss) if np.isfinite(miss) else (None, None)
    failure = None
    if excess := _excess(verdict, doubt, settings):
        late = trainer.seconds_left <= 0
        advice = "It may need more time" if late else "The solution may be too rough for these networks"
        failure = f"Not converged: {excess}. {advice}, or the problem may have no solution."
    elif loose := interchangeable(trainer, guess, verdict.worst):
        failure = f"Not converged: other values of {' and '.join(loose)} fit as well. Make one a known constant."
    return Summary(
        model="asKAN" if settings.rotate else "KAN",
        converged=failure is None,
        failure=failure,
        residual=verdict.worst,
        residuals=verdict.residuals,
        absolute_residual=rms(inside.residuals(inside.derivatives(network), guess.constants)),
        estimated_error=doubt,
        misfit=verdict.misfit,
        held_out=0 if trainer.tested is None or trainer.tested is trainer.known else len(trainer.tested.values),
        jumps=[problem.notation.place(corner) for corner in trainer.scales.jumps.corners],
        unknowns=dict(zip(problem.unknowns, guess.constants.tolist(), strict=True)),
        relative_error=error,
        mse=mse,
        shape=[layer.in_features for layer in network.layers] + [1],
        grid=network.layers[-1].grid,
        degree=network.layers[-1].degree,
        parameters=count_parameters(network),
        seconds=seconds,
    )


def _excess(verdict: Verdict, doubt: float | None, settings: Settings) -> str | None:
    """The first figure that is over its limit."""
    if not verdict.worst <= settings.tolerance:
        name = max(verdict.residuals, key=lambda each: verdict.residuals[each])
        what = "the equation" if name == "equation" else name
        return f"the residual of {what} is {verdict.worst:.1e}, over the tolerance of {settings.tolerance:g}"
    if doubt is not None and doubt > settings.tolerance:
        return f"the estimated error is {doubt:.1e}, over the tolerance of {settings.tolerance:g}"
    if verdict.misfit is not None and not verdict.misfit <= settings.noise:
        return f"the measurements are missed by {verdict.misfit:.2g} spreads, and noise allows {settings.noise:g}"
    return None
