"""Choosing an optimiser, and stepping it until it stops making progress."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from kanlp import progress as display
from kanlp.kan.descent import LBFGS, Adam
from kanlp.kan.evidence import prior_smoothing
from kanlp.kan.grids import DEAD, standardise
from kanlp.kan.losses import Loss
from kanlp.kan.marquardt import Marquardt
from kanlp.kan.network import Network
from kanlp.kan.rows import Rows
from kanlp.kan.thinning import at_most
from kanlp.progress import Report, unreported

Optimizer = Literal["auto", "lm", "lbfgs", "adam"]
Solver = Marquardt | LBFGS | Adam

# Multiplications in one step, up to which Levenberg-Marquardt is chosen. Classes get a tenth, as they gain less.
LM_WORK = 2e9
LBFGS_WORK = 2e6  # Rows times edges, up to which a pass over all rows is cheap enough for each update.
TOLERANCE = 0.005  # A loss that changes by a smaller share, over an optimiser's patience, has settled.
LOOKS = 0, 10, 20, 40, 80, 160  # The steps before which knots may move. Each move costs some of the fit.
OUTSIDE, SHRUNK = 1.5, 0.4  # Knots move for values this many intervals past the grid, or in only this share of it.
HARMLESS = 1.2  # A move that multiplies the loss by more is taken back.
RECOVERY = 10  # Steps in which a move at the start of a later fit may make up for its harm.
WATCHED_ROWS = 8192  # The training rows on which each step's loss is reported.


@dataclass
class History:
    """Losses after each step, in the user's units: the mean squared error, or the cross-entropy."""

    optimizer: str
    loss: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    converged: bool = False  # Whether it stopped before its steps ran out.
    freedom: float | None = None  # The effective number of parameters, where it is known.

    def __repr__(self) -> str:
        last = [
            f"{name}={values[-1]:.3g}"
            for name, values in (("loss", self.loss), ("validation", self.validation))
            if values
        ]
        return f"History({self.optimizer}, {', '.join([f'steps={len(self.loss)}', *last])}, converged={self.converged})"


def choose(optimizer: Optimizer, network: Network, loss: Loss, parameters: int, rows: int) -> Optimizer:
    if optimizer != "auto":
        return optimizer
    if (rows * network.out_features + 3 * parameters) * parameters**2 <= (LM_WORK if loss.measures else LM_WORK / 10):
        return "lm"
    edges = sum(layer.mask.numel() for layer in network.layers)
    return "lbfgs" if rows * edges <= LBFGS_WORK else "adam"


@contextmanager
def in_float64(network: Network, wanted: bool = True) -> Iterator[None]:
    dtype = network.dtype
    try:
        network.to(torch.float64 if wanted else dtype)
        yield
    finally:
        network.to(dtype)


@contextmanager
def reporting(progress: bool | Report | None) -> Iterator[Report]:
    """True shows the progress on standard error, about once a second."""
    if progress is not True:
        yield progress or unreported
        return
    with display.progress("training") as show:
        due = 0.0

        def report(text: str, share: float) -> None:
            nonlocal due
            if time.monotonic() >= due or share == 1:
                due = time.monotonic() + 1
                show(text, share)

        yield report


@torch.no_grad()
def minimise(solver: Solver, steps: int | None, held_out: Rows | None, moves_knots: bool, report: Report) -> History:
    """With held-out rows, the network ends as it was where they fitted best, which may be where it started."""
    objective, network = solver.objective, solver.objective.network
    history, steps = History(solver.name), solver.steps if steps is None else steps
    watched = Rows(objective.x, objective.y).take(at_most(WATCHED_ROWS, len(objective.x)))
    levels: list[float] = []
    # Adam wanders, so it is judged on the training rows if on no others. Sparsity is worth some loss.
    judged = (
        None
        if objective.sparsity
        else held_out or (watched if isinstance(solver, Adam) and objective.weights is None else None)
    )
    best, best_step, best_state = math.inf, 0, None
    if judged and objective.resumes:
        best, best_step, best_state = float(objective.loss(network.inner(judged.x), judged.y)), -1, _snapshot(network)
    for step in range(steps):
        if moves_knots and step in LOOKS:
            _move_knots(solver, watched, resuming=objective.resumes and not step)
        solver.step()
        predicted = network.inner(watched.x)
        history.loss.append(objective.loss.reported(predicted, watched.y, network.output_scale.spread))
        loss = float(objective.loss(predicted, watched.y))
        levels.append(float(objective.value()) if objective.sparsity else loss)
        if held_out:
            predicted = network.inner(held_out.x)
            history.validation.append(objective.loss.reported(predicted, held_out.y, network.output_scale.spread))
            loss = float(objective.loss(predicted, held_out.y))
        if judged and loss < best:
            best, best_step, best_state = loss, step, _snapshot(network)
        noise = objective.loss.noise(loss, len(objective.x), network.out_features, 0) / len(objective.x)
        if objective.tunes_smoothing and not isinstance(solver, Marquardt):
            objective.smoothing = prior_smoothing(network, noise)
        report(f"{solver.name} step {step + 1}, loss {history.loss[-1]:.3g}", step / steps)
        recent = levels[-solver.patience - 1 :]
        stalled = step >= solver.patience and max(recent) - min(recent) <= max(TOLERANCE * levels[-1], noise)
        stalled &= not (isinstance(solver, Marquardt) and solver.evidence.rising)
        exact = history.loss[-1] == 0 or loss < 1e-28
        if stalled or exact or (judged and step - best_step >= 2 * solver.patience):
            history.converged = True
            break
    if best_state is not None:
        _restore(network, best_state)
        del history.loss[best_step + 1 :], history.validation[best_step + 1 :]
    network.zero_grad()
    history.freedom = solver.evidence.freedom if isinstance(solver, Marquardt) else None
    report(repr(history), 1.0)
    return history


def _snapshot(network: Network) -> list[Tensor]:
    return [tensor.clone() for tensor in (*network.parameters(), *network.buffers())]


def _restore(network: Network, snapshot: list[Tensor]) -> None:
    for tensor, value in zip((*network.parameters(), *network.buffers()), snapshot, strict=True):
        tensor.copy_(value)
    for layer in network.layers:
        layer.refresh()


def _move_knots(solver: Solver, rows: Rows, resuming: bool) -> None:
    """Fit the knots again if some node has left its grid or shrunk in it, unless that loses what was learned."""
    objective = solver.objective
    network, strayed, span = objective.network, [], objective.x
    if objective.resumes and network.memory.count:  # The knots go on covering the rows of earlier fits.
        span = torch.cat([span, network.scaled(network.memory.x.to(span.device))])
    for layer, x in network.walk(span[at_most(WATCHED_ROWS, len(span))]):
        start, end = layer.knots[:, layer.degree], layer.knots[:, -layer.degree - 1]
        low, high = (x.amin(0) - start) / (end - start), (x.amax(0) - start) / (end - start)
        off = (torch.maximum(-low, high - 1) > OUTSIDE / layer.grid) | (high - low < SHRUNK)
        strayed.append(bool((off & (x.amax(0) - x.amin(0) > DEAD) & layer.mask.any(1)).any()))
    if not (resuming or any(strayed)):
        return

    def loss() -> float:
        return float(objective.loss(network.inner(rows.x), rows.y))

    state, before, smoothing = _snapshot(network), loss(), list(objective.smoothing)
    standardise(network, span, inputs=strayed[0])
    # A coarse network leans on the straight lines past its grids. Once it is refined, knots there do better.
    for _ in range(RECOVERY if resuming and any(strayed) and isinstance(solver, Marquardt) else 0):
        if not loss() <= before:
            objective.knots_moved()
            solver.restart()
            solver.step()
    if not loss() <= HARMLESS * before:
        _restore(network, state)
        objective.smoothing = smoothing
    objective.knots_moved()
    solver.restart()
