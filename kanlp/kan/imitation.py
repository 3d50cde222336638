"""Holding a network to its own earlier outputs while it is simplified."""

import torch
from torch import Tensor

from kanlp.kan.evidence import first_smoothing
from kanlp.kan.grids import standardise
from kanlp.kan.importance import output_spread
from kanlp.kan.losses import LOSSES
from kanlp.kan.marquardt import Marquardt
from kanlp.kan.network import Network
from kanlp.kan.objective import Objective, trainable
from kanlp.kan.steps import choose, in_float64, minimise
from kanlp.kan.thinning import at_most
from kanlp.progress import unreported

STEPS = 30
ROWS = 1024


class Imitation:
    """The targets are not needed: a fitted network's errors are those that no change of its weights can remove."""

    @torch.no_grad()
    def __init__(self, network: Network, x: Tensor) -> None:
        self.x, self.y = x, network.inner(x)

    @torch.no_grad()
    def moved(self, network: Network) -> float:
        """How far the outputs are from the earlier ones, in root mean square over their standard deviation."""
        return float((network.inner(self.x) - self.y).square().sum(1).mean().sqrt()) / output_spread(self.y)

    def can_retrain(self, network: Network) -> bool:
        """Only a small network is quick enough to retrain for each change."""
        parameters = sum(int(mask.sum()) for mask in trainable(network).values())
        return parameters > 0 and choose("auto", network, LOSSES["squared"], parameters, ROWS) == "lm"

    @torch.no_grad()
    def retrain(self, network: Network, fresh: bool = False) -> None:
        if self.can_retrain(network):
            x, y = (part[at_most(2 * ROWS, len(part))].double() for part in (self.x, self.y))
            with in_float64(network):
                standardise(network, self.x.double())
                objective = Objective(
                    network, x, y, LOSSES["squared"], first_smoothing(network, fresh), tunes_smoothing=True
                )
                minimise(Marquardt(objective), STEPS, None, True, unreported)
