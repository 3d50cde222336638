"""The untrained networks that a search starts from."""

from typing import Any, cast

import numpy as np
import torch

from kanlp.kan import KAN, KANLayer
from kanlp.kan.splines import Vector
from kanlp.science.pde.focus import Focus
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.training import Trainer
from kanlp.science.pde.waves import Waves

REPULSION_STEPS = 60
STRETCH_GRID = 64  # Intervals for a stretch. With fewer, its own error would show in the second derivatives.
RIPPLE_GRID = 5
PER_PERIOD = 5  # Intervals. Fewer cannot follow a wave's second derivative, and more need more measurements.
LEEWAY = 1.25  # The outer grids reach so far past the phases, which move as they train.
INSET = 0.999  # That error must not carry a node past its grid.


def layered(trainer: Trainer, directions: Vector | None, hidden: int, grid: int, degree: int) -> Guess:
    """One hidden layer, after directions that train, or on the user's own axes."""
    options = {**_options(trainer, grid, degree), "residual": True}
    if directions is None:
        return _scaled(trainer, KAN([trainer.problem.box.shape[1], hidden, 1], **options))
    return _scaled(trainer, KAN.along(_fitting(directions), [hidden, 1], **options))


def fan(trainer: Trainer, count: int, grid: int, degree: int, focus: Focus = ()) -> Guess:
    """A sum of curves along fixed directions. It is linear in its weights, so a linear equation has no false minima.

    In the plane, n directions give every polynomial of a degree under n. With a focus, a frozen first layer
    stretches each variable before it forms the directions.
    """
    directions = _fitting(spread_directions(count, trainer.problem.box.shape[1], trainer.rng))
    if focus:
        network = KAN([len(focus), count, 1], **_options(trainer, grid, degree))
        first = cast(KANLayer, network.layers[0].requires_grad_(False))
        edges = [stretch.inverse(np.linspace(-1, 1, STRETCH_GRID + 1)) for stretch in focus]
        first.set_curves(edges, lambda i, x: np.outer(focus[i](x), INSET * directions[:, i]))
    else:
        network = KAN.along(directions, [1], turning=False, **_options(trainer, grid, degree))
    network.layers[-1].weight.detach().zero_()
    return _scaled(trainer, network)


def ripple(trainer: Trainer, waves: Waves, degree: int, rotate: bool) -> Guess:
    """For a solution of many periods: each hidden node starts as a wave's phase, and its outer curve as the wave.

    A plain KAN gets the same outer curves, but no directions, so its hidden nodes start at random.
    """
    directions, phases = _fitting(np.linalg.svd(waves.vectors).Vh), np.abs(waves.vectors).sum(axis=1).clip(min=1)
    guess = layered(trainer, directions if rotate else None, len(phases), RIPPLE_GRID, degree)
    low, high = trainer.problem.box
    guess.network.set_scales(low, high, waves.level, waves.spread)
    inner, outer = (cast(KANLayer, layer) for layer in guess.network.layers)
    if rotate:
        tilts = np.linalg.solve(directions.T, (waves.vectors / phases[:, None]).T)  # [directions, nodes]
        edges = np.tile(np.linspace(-1, 1, RIPPLE_GRID + 1), (len(tilts), 1))
        inner.set_curves(edges, lambda i, x: np.outer(x, tilts[i]))
    grid = int(PER_PERIOD * LEEWAY * phases.max() / np.pi)
    edges = np.tile(np.linspace(-LEEWAY, LEEWAY, grid + 1), (len(phases), 1))
    outer.set_curves(edges, lambda j, x: np.real(waves.amplitudes[j] * np.exp(1j * phases[j] * x))[:, None])
    return guess


def spread_directions(count: int, dimensions: int, rng: np.random.Generator) -> Vector:
    """The axes, and further directions that lie as far from them and from each other as they can."""
    if dimensions <= 2:
        angles = np.pi * np.arange(count) / count
        return np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, :dimensions]
    found = np.concatenate([np.eye(dimensions), rng.normal(size=(count - dimensions, dimensions))])
    for step in range(REPULSION_STEPS):
        found /= np.linalg.norm(found, axis=1, keepdims=True)
        cosines = found @ found.T - np.eye(count)
        push = (cosines / (1.001 - cosines**2) ** 2) @ found
        push -= found * (push * found).sum(axis=1, keepdims=True)
        stride = (1 - step / REPULSION_STEPS) / count ** (1 / (dimensions - 1)) / 2
        found[dimensions:] -= (stride * push / (np.linalg.norm(push, axis=1, keepdims=True) + 1e-300))[dimensions:]
    return found


def turned_axes(dimensions: int, rng: np.random.Generator) -> Vector:
    return np.asarray(np.linalg.qr(rng.normal(size=(dimensions, dimensions))).Q, dtype=np.float64)


def _fitting(directions: Vector) -> Vector:
    """Of such lengths that the box just fills each grid."""
    return np.asarray(directions / np.abs(directions).sum(axis=1, keepdims=True))


def _options(trainer: Trainer, grid: int, degree: int) -> dict[str, Any]:
    seed = int(trainer.rng.integers(2**31))
    return {"grid": grid, "degree": degree, "knots": "uniform", "residual": False, "dtype": torch.float64, "seed": seed}


def _scaled(trainer: Trainer, network: KAN) -> Guess:
    low, high = trainer.problem.box
    network.set_scales(low, high, trainer.scales.level, trainer.scales.spread)
    network.input_names = list(trainer.problem.notation.variables)
    return Guess(network, trainer.first_guesses)
