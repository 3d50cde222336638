"""Penalties on a layer's splines. Each has a value for gradient methods, and a quadratic form for Newton steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kanlp.kan.layer import Layer
from kanlp.kan.network import Network
from kanlp.kan.splines import greville

LEVEL_COST = 0.1  # Beside the slope. It keeps constants that cancel between edges from growing.
CELLS = 1 << 22  # Features that are held at once.


@dataclass(frozen=True)
class Squares:
    """The sum of squares of a linear map, from a weight [in, G + k + 1, out] to [in, terms, out]."""

    linear: Callable[[Tensor], Tensor]

    def __call__(self, weight: Tensor) -> Tensor:
        """Each input's part [in]."""
        return self.linear(weight).square().sum((1, 2))

    def form(self, layer: Layer) -> Tensor:
        """The matrix [in, G + k + 1, G + k + 1] that gives each edge's part from its weights."""
        inputs, depth, _ = layer.weight.shape
        matrix = self.linear(torch.eye(depth).to(layer.knots).expand(inputs, -1, -1))
        return torch.bmm(matrix.mT, matrix)


def roughness(layer: Layer) -> tuple[Squares, Squares]:
    """The curves' mean squared curvature and slope, over a grid stretched to even steps from -1 to 1.

    This makes them the same on any grid, and lets a curve turn faster where the knots are close. Without the
    slope, separable classes would drive the weights to infinity.
    """
    steps = np.diff(greville(layer.knot_array, layer.degree))[..., None]  # [in, G + k - 1, 1]
    share = torch.from_numpy(2 * steps[:, :-1] / (steps[:, :-1] + steps[:, 1:])).to(layer.knots)
    density = layer.grid / 2

    def slopes(weight: Tensor) -> Tensor:
        return weight[:, :-1].diff(dim=1) * (density / math.sqrt(layer.grid))

    def bends(weight: Tensor) -> Tensor:
        rises = slopes(weight) * density
        # The first part is zero on a straight line. SiLU counts as a bend.
        return torch.cat([share * rises[:, 1:] - (2 - share) * rises[:, :-1], weight[:, -1:]], dim=1)

    def tilts(weight: Tensor) -> Tensor:
        return torch.cat([slopes(weight), LEVEL_COST * weight[:, :-1].mean(1, keepdim=True)], dim=1)

    return Squares(bends), Squares(tilts)


def feature_moments(layer: Layer, x: Tensor) -> tuple[Tensor, Tensor]:
    """The mean [in, R] and covariance [in, R, R] of what the R weights of an edge multiply."""
    origin = layer.features(x[:1]).detach()  # A constant input then has no variance at all.
    first, second = x.new_zeros(()), x.new_zeros(())
    for rows in x.split(max(64, CELLS // origin.numel())):
        features = (layer.features(rows) - origin).transpose(0, 1)  # [in, rows, R]
        first, second = first + features.sum(1) / len(x), second + features.mT @ features / len(x)
    return origin[0] + first, second - first[:, :, None] * first[:, None]


def spline_sizes(layer: Layer, covariance: Tensor) -> Tensor:
    """The standard deviation of each spline edge [in, out]."""
    weight = layer.spline_weight()
    return (weight * (covariance @ weight)).sum(1).clamp(min=1e-24).sqrt()


def sparsity(sizes: Tensor, entropy: float) -> Tensor:
    """The paper's penalty on one layer: the L1 norm of its edges, and the entropy of their shares in it."""
    total = sizes.sum()
    return total - entropy * torch.xlogy(sizes / total, sizes / total).sum()


def sparsity_penalty(network: Network, x: Any = None, entropy: float = 2.0) -> Tensor:
    """The L1 and entropy penalty, to add to the loss in a training loop of your own."""
    return layers_sparsity(network, network.scaled_sample(x), entropy)


def layers_sparsity(network: Network, x: Tensor, entropy: float) -> Tensor:
    sizes = (spline_sizes(layer, feature_moments(layer, inputs)[1]) for layer, inputs in network.walk(x))
    return torch.stack([sparsity(size, entropy) for size in sizes]).sum()


@torch.enable_grad()
def sparsity_form(layer: Layer, x: Tensor, entropy: float) -> Tensor:
    """A quadratic [in, R, R, out] that touches the penalty from above at the present weights."""
    covariance = feature_moments(layer, x.detach())[1]
    sizes = spline_sizes(layer, covariance).detach().clamp(min=1e-7).requires_grad_()
    (slopes,) = torch.autograd.grad(sparsity(sizes, entropy), sizes)
    return covariance[..., None] * (slopes.clamp(min=0) / (2 * sizes.detach()))[:, None, None]
