"""Learning from new rows without forgetting the old ones."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from kanlp.kan.checks import check_count, column_names
from kanlp.kan.evidence import first_smoothing
from kanlp.kan.grids import as_array, extend, standardise
from kanlp.kan.losses import LOSSES, Loss
from kanlp.kan.network import Network
from kanlp.kan.objective import Objective, even_smoothing, trainable
from kanlp.kan.rows import Rows, read_rows, scaled
from kanlp.kan.steps import History, Optimizer, in_float64, minimise, reporting
from kanlp.kan.training import check_settings, choose_checked, has_learned, make_solver, set_scales
from kanlp.progress import Report

STEPS = 50
LEAST_COVER = 0.02  # First rows that span this share of the grid show that the user chose the grid for them.


@torch.no_grad()
def partial_fit(
    network: Network,
    x: Any,
    y: Any,
    *,
    loss: Literal["squared", "cross_entropy"] = "squared",
    optimizer: Optimizer = "auto",
    steps: int = STEPS,
    smoothing: float | Literal["auto"] = "auto",
    seed: int = 0,
    progress: bool | Report = False,
) -> History:
    """Train only the coefficients whose B-splines the new rows touch, on those rows and the remembered ones."""
    check_settings(loss, optimizer, steps, smoothing, None, None)
    memory, measure = network.memory, LOSSES[loss]
    generator = torch.Generator().manual_seed(check_count("seed", seed, 0) + memory.count)
    rows, splines = read_rows(network, x, y, measure), {layer.weight for layer in network.layers}
    free = {parameter: mask for parameter, mask in trainable(network).items() if parameter in splines}
    optimizer = choose_checked(optimizer, network, measure, free, len(rows.x) + len(memory.x))
    with in_float64(network, optimizer == "lm"), reporting(progress) as report:
        if fresh := not memory.count and not has_learned(network, rows, measure):
            own_grid = _covers(network, rows)
            set_scales(network, rows, measure, inputs=not own_grid)
            if not own_grid:
                standardise(network, network.scaled(rows.x), inputs=True, untrained=True)
        new = scaled(network, rows, measure)
        both, weights = _with_remembered(network, new, measure)
        extend(network.layers[0], as_array(network.entering(new.x)))
        amount = first_smoothing(network, fresh) if smoothing == "auto" else even_smoothing(network, smoothing)
        objective = Objective(
            network, *both, measure, amount, smoothing == "auto", weights=weights, free=_touched(network, new.x)
        )
        history = minimise(make_solver(optimizer, objective, None, None, generator), steps, None, False, report)
    memory.keep(*rows, generator, add=True)
    network.input_names = network.input_names or column_names(x)
    return history


def _with_remembered(network: Network, new: Rows, loss: Loss) -> tuple[Rows, Tensor | None]:
    """Remembered rows weigh as much as all that they stand for.

    Once they are only a sample, the network's own outputs are their targets, as those hold what all rows taught.
    """
    memory, device = network.memory, new.x.device
    if not memory.count:
        return new, None
    if memory.y is not None and memory.y.shape[1] == new.y.shape[1]:
        old = scaled(network, Rows(memory.x.to(device), memory.y.to(device)), loss)
    else:
        x = network.scaled(memory.x.to(device))
        old = Rows(x, loss.expected(network.inner(x)))
    weights = torch.cat([new.x.new_ones(len(new.x)), new.x.new_full((len(old.x),), memory.count / len(old.x))])
    return Rows(torch.cat([new.x, old.x]), torch.cat([new.y, old.y])), weights / weights.mean()


def _covers(network: Network, rows: Rows) -> bool:
    """Whether the rows lie in the first grid, and are not lost in it."""
    x, edges = as_array(network.entering(network.scaled(rows.x))), network.layers[0].grid_edges
    low, high = ((bound - edges[:, 0]) / (edges[:, -1] - edges[:, 0]) for bound in (x.min(0), x.max(0)))
    return bool(((low >= -1e-6) & (high <= 1 + 1e-6) & ((high - low >= LEAST_COVER) | (high == low))).all())


def _touched(network: Network, x: Tensor) -> dict[nn.Parameter, Tensor]:
    free = {}
    for layer, inputs in network.walk(x):
        index, values = layer.table.basis(inputs)  # [rows, in, k + 1]
        weight = inputs.new_zeros(layer.weight.shape[:2])
        weight.scatter_add_(1, index.transpose(0, 1).flatten(1), values.abs().transpose(0, 1).flatten(1))
        free[layer.weight] = (weight > 0)[..., None] & layer.mask[:, None]
    return {parameter: mask for parameter, mask in free.items() if parameter.requires_grad and mask.any()}
