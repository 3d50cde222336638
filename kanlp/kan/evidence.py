"""How much to smooth, from the training rows alone: MacKay's evidence rule, in Fellner and Schall's form.

Each input of each layer has its own amounts, so one curve can bend while another stays straight or flat.
"""

import math
from functools import cached_property

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from kanlp.kan.grids import as_array
from kanlp.kan.network import Network
from kanlp.kan.objective import Objective, even_smoothing
from kanlp.kan.thinning import at_most

FIRST_SMOOTHING, RESUMED_SMOOTHING = 1e-4, 1e-7  # Where tuning starts. The second disturbs no close fit.
STRAIGHT = 0.1  # So much smoothing allows hardly any bend.
FACTOR = 3.0  # The most that one look raises an amount. A model needs time to find the signal.
POOLING = 0.3  # The share of its layer's mean in an input's evidence, so that none is shut off for good.
# The rule counts the freedom of a linear model. Hidden layers adapt more than that, and overfit without this.
HIDDEN_FREEDOM = 3.0
RANGE = 1e-18, 1e3
# A fit is too smooth if it leaves this share of the targets' variance, and neighbours share this much of their errors.
POOR_FIT, SHARED_ERROR = 0.05, 0.5
LEAST_PRIOR = 1e-4  # Times the noise: how far such a fit has its smoothing lowered.
PAIRS = 1024


def first_smoothing(network: Network, fresh: bool) -> list[Tensor]:
    """Hidden curves start out straight. The first steps then fit the additive part, which avoids many poor minima."""
    amounts = even_smoothing(network, FIRST_SMOOTHING if fresh else RESUMED_SMOOTHING)
    for hidden in amounts[1:] if fresh else ():
        hidden[0] = STRAIGHT
    return amounts


def prior_smoothing(network: Network, noise: float) -> list[Tensor]:
    """For gradient methods, which lack the curvature that the evidence needs. Of many inputs, each bends little."""
    amounts = even_smoothing(network, noise)
    for amount in amounts:
        amount[0] = noise * amount.shape[1] / 2
    return amounts


class Evidence:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.freedom = 0.0  # The effective number of parameters, at the last look.
        self.rising = False  # Whether the last look asked for much more smoothing than it was allowed.

    def retune(
        self, loss: float, freedom: float, used: dict[int, Tensor], rough: dict[int, Tensor], gently: bool
    ) -> None:
        """Move each amount to noise * freedom / roughness. `used` and `rough` have those [kinds, in] by layer."""
        objective, network, rows = self.objective, self.objective.network, len(self.objective.x)
        noise = objective.loss.noise(loss, rows, network.out_features, freedom) / rows
        self.freedom, misses_signal = freedom, self._misses_signal(loss)
        wanted = granted = 0.0
        for depth in used:
            amounts = objective.smoothing[depth]
            gained, paid = (
                part + POOLING * part.mean(1, keepdim=True) for part in (used[depth].clamp(min=0), rough[depth])
            )
            best = torch.where(
                paid > 0, noise * gained / paid * (HIDDEN_FREEDOM if len(network.layers) > 1 else 1), amounts
            )
            most = (
                (amounts / FACTOR**2).clamp(min=LEAST_PRIOR * noise)
                if misses_signal
                else amounts * (FACTOR if gently else math.inf)
            )
            objective.smoothing[depth] = torch.minimum(best, most).clamp(*RANGE)
            wanted, granted = (
                wanted + float((best * rough[depth]).sum()),
                granted + float((objective.smoothing[depth] * rough[depth]).sum()),
            )
        self.rising = not misses_signal and wanted > 2 * granted

    def _misses_signal(self, loss: float) -> bool:
        """A flat curve through fast waves has a peak of evidence too. Its errors give it away: they are not noise."""
        objective = self.objective
        if loss < POOR_FIT * objective.loss.guess(objective.y) or self._neighbours is None:
            return False
        first, second = (
            objective.loss.expected(objective.network.inner(objective.x[r])) - objective.y[r] for r in self._neighbours
        )
        return bool((first * second).sum() > SHARED_ERROR * (first * first + second * second).sum() / 2)

    @cached_property
    def _neighbours(self) -> Tensor | None:
        """Some rows, and the nearest different row to each [2, pairs]."""
        points, rows = np.unique(as_array(self.objective.x[: 16 * PAIRS]), axis=0, return_index=True)
        if len(points) < 2:
            return None
        pairs = KDTree(points).query(points[at_most(PAIRS, len(points))], k=2)[1]
        return torch.from_numpy(rows[pairs].T).to(self.objective.x.device)
