"""A layer's basis as polynomial pieces, and its evaluation in torch: on any device, to any derivative."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kanlp.kan.splines import pieces
from kanlp.kernels import Floats


class Table(NamedTuple):
    """Inputs with equal knots share one grid."""

    grids: Tensor  # [1 or in, 3, G + 2]: each piece's lower bound, centre and zoom
    powers: Tensor  # [1 or in, G + 2, power, live B-spline]
    slopes: Tensor  # The same for the first derivative.
    even: bool  # Whether a division finds a value's piece.
    arrays: tuple[Floats, ...] | None = None  # The three tensors for the fused kernels, if those can take them.

    @classmethod
    def of(cls, knots: Tensor, degree: int) -> "Table":
        values = knots.detach().cpu().double().numpy()
        values = values[:1] if (values == values[0]).all() else values
        bounds, centres, zooms, powers = pieces(values, degree)
        slopes = np.roll(powers * np.arange(degree + 1)[:, None], -1, axis=2) * zooms[..., None, None]
        off = np.abs(values - np.linspace(values[:, 0], values[:, -1], values.shape[1], axis=1))
        # A step function shows on which side of a knot rounding puts a value, so it always compares.
        even = degree > 0 and (off <= 2 * torch.finfo(knots.dtype).eps * np.ptp(values, axis=1, keepdims=True)).all()
        parts = np.stack([bounds[:, :-1], centres, zooms], axis=1), powers, slopes
        tensors = [torch.from_numpy(np.ascontiguousarray(part)).to(knots) for part in parts]
        fused = knots.is_cpu and knots.dtype in (torch.float32, torch.float64)
        return cls(tensors[0], tensors[1], tensors[2], bool(even), tuple(t.numpy() for t in tensors) if fused else None)

    @property
    def size(self) -> int:
        """The number of B-splines, G + k."""
        _, count, live, _ = self.powers.shape
        return count + live - 3

    def of_input(self, i: int) -> "Table":
        own = slice(i, i + 1) if len(self.grids) > 1 else slice(1)
        return Table(self.grids[own], self.powers[own], self.slopes[own], self.even)

    def basis(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The live B-splines at x [rows, in]: their indexes and values, both [rows, in, k + 1]."""
        grids, count, live, _ = self.powers.shape
        if grids == 1:
            piece = place = torch.searchsorted(self.grids[0, 0, 1:], x.detach().contiguous(), right=True)
        else:
            piece = torch.searchsorted(self.grids[:, 0, 1:].contiguous(), x.detach().T.contiguous(), right=True).T
            place = piece + count * torch.arange(grids, device=x.device)
        t = ((x - self.grids[:, 1].flatten()[place]) * self.grids[:, 2].flatten()[place])[..., None]
        *lower, values = (torch.embedding(power, place) for power in self.powers.flatten(0, 1).unbind(1))
        for power in reversed(lower):
            values = torch.addcmul(power, values, t)
        return (piece - 1).clamp(0, count - 3)[..., None] + torch.arange(live, device=x.device), values

    def features(self, x: Tensor, residual: bool) -> Tensor:
        """What each weight of an edge multiplies [rows, in, G + k + 1]: the B-splines, then SiLU."""
        index, values = self.basis(x)
        splines = values.new_zeros(*x.shape, self.size).scatter(2, index, values)
        return torch.cat([splines, _silu(x, residual)[..., None]], dim=2)

    def sums(self, x: Tensor, weight: Tensor, residual: bool) -> Tensor:
        """Spread the basis out for one matrix product, or fetch the live weights: whichever holds less."""
        inputs, depth, outputs = weight.shape
        if depth <= self.powers.shape[2] * outputs:
            return self.features(x, residual).flatten(1) @ weight.flatten(0, 1)
        index, values = self.basis(x)
        index = index + depth * torch.arange(inputs, device=x.device)[:, None]
        live = torch.embedding(weight.flatten(0, 1), index)  # [rows, in, k + 1, out]
        return (live * values[..., None]).sum((1, 2)) + _silu(x, residual) @ weight[:, -1]


def _silu(x: Tensor, residual: bool) -> Tensor:
    return torch.nn.functional.silu(x) if residual else 0 * x
