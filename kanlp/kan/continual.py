"""Learning from new rows without forgetting the old ones."""

from typing import Any, Literal

import torch
from torch import Tensor, nn

from kanlp.kan.checks import check_count, column_names
from kanlp.kan.evidence import first_smoothing
from kanlp.kan.grids import as_array, extend, standardise
from kanlp.kan.losses import LOSSES
from kanlp.kan.memory import anchor, remember
from kanlp.kan.network import Network
from kanlp.kan.objective import Objective, even_smoothing
from kanlp.kan.rows import Rows, read_rows, sample_of, scaled
from kanlp.kan.steps import History, Optimizer, Report, in_float64, minimise, reporting
from kanlp.kan.training import check_settings, choose_checked, has_learned, make_solver, set_scales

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
    """Train only the coefficients whose B-splines the new rows touch.

    Where earlier rows touched them too, a change costs what it would have cost on those rows.
    """
    check_settings(loss, optimizer, steps, smoothing, None, None)
    generator, measure = torch.Generator().manual_seed(check_count("seed", seed, 0)), LOSSES[loss]
    rows, first = read_rows(network, x, y, measure), network.layers[0]
    if fresh := first.seen is None and not has_learned(network, rows, measure):
        own_grid = _covers(network, rows)
        set_scales(network, rows, measure, inputs=not own_grid)
        if not own_grid:
            standardise(network, network.scaled(rows.x), inputs=True, untrained=True)
    extend(first, as_array(network.entering(network.scaled(rows.x))))
    free = _touched(network, network.scaled(rows.x))
    optimizer = choose_checked(optimizer, network, measure, free, len(rows.x))
    with in_float64(network, optimizer == "lm"), reporting(progress) as report:
        amount = first_smoothing(network, fresh) if smoothing == "auto" else even_smoothing(network, smoothing)
        anchors = [(anchor(layer, len(rows.x)), layer.spline_weight().clone()) for layer in network.layers]
        objective = Objective(
            network, *scaled(network, rows, measure), measure, amount, smoothing == "auto", anchors=anchors, free=free
        )
        history = minimise(make_solver(optimizer, objective, None, None, generator), steps, None, False, report)
        remember(network, objective.x)
    kept = rows.x if network.sample is None else torch.cat([network.sample.to(rows.x.device), rows.x])
    network.sample, network.input_names = sample_of(kept, generator), network.input_names or column_names(x)
    return history


def _covers(network: Network, rows: Rows) -> bool:
    """Whether the rows lie in the first grid, and are not lost in it."""
    x, edges = as_array(network.entering(network.scaled(rows.x))), network.layers[0].grid_edges
    low, high = (bound / (edges[:, -1] - edges[:, 0]) for bound in (x.min(0) - edges[:, 0], x.max(0) - edges[:, 0]))
    return bool(((low >= -1e-6) & (high <= 1 + 1e-6) & ((high - low >= LEAST_COVER) | (high == low))).all())


def _touched(network: Network, x: Tensor) -> dict[nn.Parameter, Tensor]:
    free = {}
    for layer, inputs in network.walk(x):
        index, values = layer.table.basis(inputs)  # [rows, in, k + 1]
        weight = inputs.new_zeros(layer.weight.shape[:2])
        weight.scatter_add_(1, index.transpose(0, 1).flatten(1), values.abs().transpose(0, 1).flatten(1))
        free[layer.weight] = (weight > 0)[..., None] & layer.mask[:, None]
    return {parameter: mask for parameter, mask in free.items() if parameter.requires_grad and mask.any()}
