"""Least squares on equations in a network's derivatives, which hold at given points."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.kan.checks import check_count
from kanlp.kan.damping import FIRST_DAMPING, SMOOTH_STEPS, Damping
from kanlp.kan.grids import as_array
from kanlp.kan.jets import Jets, Order, Plan, check_smooth
from kanlp.kan.network import Network
from kanlp.kan.objective import trainable
from kanlp.kan.penalties import roughness
from kanlp.kan.splines import Vector

CELLS = 1 << 20  # Entries of the Jacobian that are held at once.
PATIENCE, STALL = 5, 0.98  # A run ends when so many steps leave this share of the loss.


class Equations(NamedTuple):
    """One equation for each row. It may tie several points together, as a periodic condition does.

    The functions take the derivatives [sites, rows, outputs, orders] and the constants.
    """

    points: Vector  # [sites, rows, inputs]
    orders: Sequence[Order]
    residuals: Callable[[Vector, Vector], Vector]  # [rows]
    slopes: Callable[[Vector, Vector], tuple[Vector, Vector]]  # By the derivatives, and the constants [rows, count].


class Solved(NamedTuple):
    loss: list[float]  # The sum of the squared residuals, at the start and after each step.
    constants: Vector
    damping: float  # For a later call to go on with.


@torch.no_grad()
def solve(
    network: Network,
    equations: Sequence[Equations],
    *,
    constants: Sequence[float] | Vector = (),
    steps: int = 50,
    damping: float = FIRST_DAMPING,
    seconds: float = math.inf,
) -> Solved:
    """Train the network and the constants by Levenberg-Marquardt. Scales and knots stay as they are."""
    check_smooth(network)
    if network.dtype != torch.float64 or not network.layers[0].knots.is_cpu:
        raise KanlpError("solve takes a network in float64, on the CPU.")
    system, damped, deadline = _System(network, equations, constants), Damping(damping), time.monotonic() + seconds
    losses, metric = [system.loss()], system.metric()
    for _ in range(check_count("steps", steps, 0)):
        stalled = len(losses) > PATIENCE and losses[-1] > STALL * losses[-1 - PATIENCE]
        if stalled or time.monotonic() > deadline or not math.isfinite(losses[-1]):
            break
        if (loss := system.step(damped, metric, losses[-1])) is None:
            break
        losses.append(loss)
    return Solved(losses, system.constants, damped.amount)


class _System:
    """The entries of the parameters that train form one vector with the constants. Only `chosen` ones move."""

    def __init__(self, network: Network, equations: Sequence[Equations], constants: Sequence[float] | Vector) -> None:
        self.network, self.equations, self.free = network, equations, trainable(network)
        self.plans = [Plan.of(group.orders, network.in_features) for group in equations]
        self.constants = np.array(constants, dtype=np.float64)
        self.parts = [*(parameter.detach().numpy() for parameter in self.free), self.constants]
        self.ends = np.cumsum([part.size for part in self.parts])
        self.starts: dict[Tensor, int] = dict(zip(self.free, [0, *self.ends.tolist()], strict=False))
        masks = [*(mask.numpy().ravel() for mask in self.free.values()), np.ones(len(self.constants), bool)]
        self.chosen = np.flatnonzero(np.concatenate(masks))
        self.tried: list[tuple[list[list[Jets]], Vector, Vector]] = []

    def loss(self) -> float:
        """It keeps the jets, since the next step starts from the last point tried."""
        self.tried, rows = [], max(256, CELLS // self.ends[-1])
        with np.errstate(all="ignore"):
            for group, plan in zip(self.equations, self.plans, strict=True):
                cuts = range(0, group.points.shape[1], rows)
                jets = [[Jets(self.network, site[cut : cut + rows], plan) for site in group.points] for cut in cuts]
                values = np.concatenate([[site.values for site in part] for part in jets], axis=1)
                self.tried.append((jets, values, group.residuals(values, self.constants)))
            return float(sum(residuals @ residuals for *_, residuals in self.tried))

    def step(self, damping: Damping, metric: Tensor, loss: float) -> float | None:
        """The new loss, unless no move lowers it."""
        start, reached = np.concatenate([part.ravel() for part in self.parts]), loss

        def gain_of(move: Tensor) -> float:
            nonlocal reached
            moved = start.copy()
            moved[self.chosen] += move.numpy()
            self._write(moved)
            reached = self.loss()
            return loss - reached

        if damping.descend(*self._normal_equations(), metric, gain_of):
            return reached
        self._write(start)
        return None

    def metric(self) -> Tensor:
        layers: dict[Tensor, Vector] = {}
        for layer in self.network.layers:
            rough = as_array(torch.stack([kind.form(layer) for kind in roughness(layer)]).sum(0))  # [in, R, R]
            forms = np.eye(rough.shape[1]) / layer.grid + SMOOTH_STEPS * rough
            layers[layer.weight] = block_diag(*(np.kron(form, np.eye(layer.out_features)) for form in forms))
        blocks = [layers[p] if p in layers else np.eye(p.numel()) for p in self.free]
        return self._free_part(block_diag(*blocks, np.eye(len(self.constants))))

    def _normal_equations(self) -> tuple[Tensor, Tensor]:
        size = self.ends[-1]
        curvature, slope = np.zeros((size, size)), np.zeros(size)
        for group, (jets, values, residuals) in zip(self.equations, self.tried, strict=True):
            by_values, by_constants = group.slopes(values, self.constants)
            rows = slice(0, 0)
            for sites in jets:
                rows = slice(rows.stop, rows.stop + len(sites[0].values))
                jacobian = np.zeros((rows.stop - rows.start, size))
                jacobian[:, size - len(self.constants) :] = by_constants[rows]
                for site, factors in zip(sites, by_values, strict=True):
                    site.add_gradients(factors[rows], jacobian, self.starts)
                curvature += jacobian.T @ jacobian  # NumPy sees that this is symmetric, and does half the work.
                slope += residuals[rows] @ jacobian
        return self._free_part(curvature), torch.from_numpy(slope[self.chosen])

    def _free_part(self, matrix: Vector) -> Tensor:
        return torch.from_numpy(matrix[np.ix_(self.chosen, self.chosen)])

    def _write(self, flat: Vector) -> None:
        for part, values in zip(self.parts, np.split(flat, self.ends[:-1]), strict=True):
            part[...] = values.reshape(part.shape)
