"""asKAN's search (Zhou et al., section 2.4): fit, turn the inputs toward the gradient's directions, and fit again.

The paper stops after its levels. Here the inactive directions are then dropped, and the rotation is trained too.
"""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from kanlp.kan.layer import Layer
from kanlp.kan.memory import Memory
from kanlp.kan.network import Network
from kanlp.kan.pruning import prune
from kanlp.kan.steps import History
from kanlp.kan.subspace import count_active, scaled_subspace
from kanlp.kan.training import fit
from kanlp.progress import Report

LEVEL_STEPS = 40  # A level only has to show the directions.
LAST_STEPS = 160
TRIAL_STEPS = 10  # For dropped directions to show that they matter.
# A level cannot be trusted on a share of the gradient below the share of variance that it misses, within these bounds.
QUIET = 0.01, 0.15
GAP = 30  # Noise gives many small eigenvalues of about one size, which together can pass those bounds.
HIDDEN_COST = 1.5  # Hidden layers fit noise better than their count of free parameters says.
CLEAR_GAIN = 0.7  # More directions must lower the loss to this share.
WELL_FITTED = 1e-3  # A share of variance so small that a gain from idle directions does not count.


class Level(NamedTuple):
    network: Network
    history: History

    @property
    def missed(self) -> float:
        """The loss to expect on new rows, in scaled units: as held out, or else by generalised cross-validation."""
        loss = (self.history.validation or self.history.loss or [np.inf])[-1]
        if not self.history.validation and self.history.freedom:
            values = self.network.memory.count * self.network.out_features
            loss /= max(1 - HIDDEN_COST * self.history.freedom / values, 0.1) ** 2
        return loss / float(self.network.output_scale.spread.square().mean())

    @property
    def kept(self) -> int:
        return self.network.layers[0].in_features

    def active(self, quiet: float) -> int:
        return count_active(scaled_subspace(self.network).eigenvalues, quiet)

    def before_gap(self, least: int) -> int:
        """How many directions come before the first wide gap in the eigenvalues, from `least` on."""
        values = scaled_subspace(self.network).eigenvalues
        return next((n for n in range(least, len(values)) if values[n - 1] > GAP * values[n]), len(values))


@dataclass
class Search:
    x: Any
    y: Any
    settings: dict[str, Any]  # For `fit`.
    steps: int
    generator: torch.Generator
    report: Report
    done: float = 0.0

    def run(self, network: Network, count: int) -> list[Level]:
        """The paper's levels, and then the result."""
        levels = [self._train(copy.deepcopy(network), "level 0", LEVEL_STEPS)]
        self.settings["scale"] = False  # All levels share the first one's scales.
        for n in range(1, count):
            best = min(levels, key=lambda level: level.missed)
            levels.append(self._train(self._turned(best.network, network.in_features), f"level {n}", LEVEL_STEPS))
        best = min(levels, key=lambda level: level.missed)
        narrow = self._narrowed(best, float(np.clip(best.missed, *QUIET)))
        # Where turning did not help, the user's own axes may be the right ones.
        if narrow and narrow.missed < best.missed and best is not levels[0]:
            return [*levels, narrow]
        whole = self._train(_loosened(best.network), "best level", self.steps)
        if narrow is None or CLEAR_GAIN * narrow.missed > max(whole.missed, WELL_FITTED):
            narrow = self._narrowed(whole, WELL_FITTED) or narrow
        if narrow is None or narrow.kept >= whole.kept:
            return [*levels, min(filter(None, (whole, narrow)), key=lambda level: level.missed)]
        idle = whole.active(WELL_FITTED) <= narrow.kept and narrow.missed < WELL_FITTED
        return [*levels, narrow if idle or CLEAR_GAIN * narrow.missed <= whole.missed else whole]

    def _narrowed(self, level: Level, quiet: float, least: int = 1) -> Level | None:
        """A new network on the active directions, if they are fewer. The others then get a trial."""
        if (active := max(min(level.active(quiet), level.before_gap(least)), least)) >= level.kept:
            return None
        narrow = self._train(self._turned(level.network, active).requires_grad_(), "rotation", self.steps)
        wider = self._train(_widened(narrow.network), "other directions", TRIAL_STEPS)
        if wider.missed >= CLEAR_GAIN * narrow.missed:
            return narrow
        wider = self._train(wider.network, "all directions", self.steps)
        if narrow.missed < WELL_FITTED and wider.active(WELL_FITTED**2) <= active:
            return narrow
        between = self._narrowed(wider, WELL_FITTED**2, active + 1)
        return between if between and CLEAR_GAIN * between.missed <= max(wider.missed, WELL_FITTED**2) else wider

    def _train(self, network: Network, name: str, steps: int) -> Level:
        """The number of runs is not known ahead, so each takes a share of the progress that is left."""
        steps, start = min(steps, self.steps), self.done
        self.done += (1 - start) * steps / (1.5 * self.steps + 1)

        def tell(text: str, share: float) -> None:
            self.report(f"{name}: {text}", start + (self.done - start) * share)

        return Level(network, fit(network, self.x, self.y, steps=steps, progress=tell, **self.settings))

    def _turned(self, network: Network, count: int) -> Network:
        """An untrained network of the same shape, on the leading directions, which are held still."""
        found = scaled_subspace(network)
        fresh, shares = untrained(network, self.generator), found.eigenvalues[:count] + 1e-300
        first = fresh.layers[0] = _like(fresh.layers[0], count, self.generator)
        # The hidden nodes start out along the directions that matter.
        first.weight.detach().mul_(first.knots.new_tensor(np.sqrt(shares / shares.mean()))[:, None, None])
        fresh.rotation = nn.Parameter(first.knots.new_tensor(found.directions[:count].T.copy()), requires_grad=False)
        return fresh


def untrained(network: Network, generator: torch.Generator) -> Network:
    """A new network of the same shape, on the user's own axes."""
    fresh = copy.deepcopy(network)
    for depth, layer in enumerate(network.layers):
        fresh.layers[depth] = _like(layer, layer.in_features if depth else network.in_features, generator)
    fresh.columns, fresh.rotation, fresh.memory = None, None, Memory(network.in_features)
    return fresh


def _like(layer: Layer, inputs: int, generator: torch.Generator) -> Layer:
    options: dict[str, Any] = {"residual": layer.residual, "device": layer.knots.device, "dtype": layer.knots.dtype}
    return type(layer)(inputs, layer.out_features, layer.grid, layer.degree, generator=generator, **options)


@torch.no_grad()
def _widened(network: Network) -> Network:
    """The same function, with flat edges from the directions that it lacks."""
    assert network.rotation is not None
    wider, old, kept = copy.deepcopy(network), network.layers[0], network.layers[0].in_features
    others = torch.linalg.svd(network.rotation).U[:, kept:]
    others /= (network.scaled_sample() @ others).abs().amax(0).clamp(min=1e-3)
    wider.rotation = nn.Parameter(torch.cat([network.rotation, others], dim=1))
    new = wider.layers[0] = _like(old, network.in_features, torch.Generator())
    new.set_splines(torch.cat([old.knots, new.knots[kept:]]), torch.cat([old.weight, 0 * new.weight[kept:]]))
    return wider


def _loosened(network: Network) -> Network:
    """The same function less the inputs that it does not use, with a rotation that trains."""
    network = copy.deepcopy(network)
    prune(network, WELL_FITTED, parts="inputs")
    if network.rotation is None:
        axes = torch.eye(network.in_features).to(network.layers[0].knots)[:, network.used_columns()]
        network.columns, network.rotation = None, nn.Parameter(axes)
    return network.requires_grad_()
