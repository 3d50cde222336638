"""One training problem, as all three optimisers see it."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from kanlp.kan.losses import Loss
from kanlp.kan.network import Network
from kanlp.kan.penalties import Squares, layers_sparsity, roughness
from kanlp.kan.thinning import at_most

PENALTY_ROWS = 512  # Rows on which gradient methods measure the edges' sizes.


@dataclass
class Objective:
    """loss + smoothing * roughness + sparsity * (L1 + entropy * H), on scaled rows."""

    network: Network
    x: Tensor
    y: Tensor
    loss: Loss
    smoothing: list[Tensor]  # For each layer, the factors [2, in] on its curvature and slope.
    tunes_smoothing: bool
    sparsity: float = 0.0
    entropy: float = 0.0
    resumes: bool = False  # Whether the network starts near its best, from an earlier fit.
    weights: Tensor | None = None  # Of the rows, with a mean of 1.
    # The entries that may change. A parameter that is not here stays as it is.
    free: dict[nn.Parameter, Tensor] = field(default_factory=dict)
    roughness: list[tuple[Squares, Squares]] = field(init=False)

    def __post_init__(self) -> None:
        self.free = self.free or trainable(self.network)
        self.knots_moved()

    def knots_moved(self) -> None:
        self.roughness = [roughness(layer) for layer in self.network.layers]

    def weights_of(self, rows: Tensor | slice) -> Tensor | None:
        return None if self.weights is None else self.weights[rows]

    def value(self, rows: Tensor | slice = slice(None)) -> Tensor:
        x, weights = self.x[rows], [layer.spline_weight() for layer in self.network.layers]
        total = self.loss(self.network.inner(x), self.y[rows], self.weights_of(rows))
        for amounts, kinds, weight in zip(self.smoothing, self.roughness, weights, strict=True):
            total = total + sum(amount @ rough(weight) for amount, rough in zip(amounts, kinds, strict=True))
        if self.sparsity:
            some = x[at_most(PENALTY_ROWS, len(x))]
            total = total + self.sparsity * layers_sparsity(self.network, some, self.entropy)
        return total


def even_smoothing(network: Network, amount: float) -> list[Tensor]:
    return [layer.knots.new_full((2, layer.in_features), amount) for layer in network.layers]


def trainable(network: Network) -> dict[nn.Parameter, Tensor]:
    free = {parameter: torch.ones_like(parameter, dtype=torch.bool) for parameter in network.parameters()}
    for layer in network.layers:
        free[layer.weight] &= layer.mask[:, None]
        free[layer.weight][:, -1] &= layer.residual
    if network.rotation is not None:
        free[network.rotation] &= network.rotation.any(1, keepdim=True)  # An input that was cut stays so.
    return {parameter: mask for parameter, mask in free.items() if parameter.requires_grad and mask.any()}
