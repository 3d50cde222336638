"""Training a network on rows."""

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import torch
from torch import Tensor, nn

from kanlp.errors import KanlpError
from kanlp.kan.checks import check_amount, check_choice, check_count, column_names
from kanlp.kan.descent import LBFGS, Adam
from kanlp.kan.evidence import first_smoothing
from kanlp.kan.grids import standardise
from kanlp.kan.losses import LOSSES, Loss
from kanlp.kan.marquardt import Marquardt
from kanlp.kan.network import Network
from kanlp.kan.objective import Objective, even_smoothing, trainable
from kanlp.kan.rows import Rows, read_rows, scaled, set_scale
from kanlp.kan.steps import History, Optimizer, Solver, choose, in_float64, minimise, reporting
from kanlp.kan.symbolic import fix_symbolic, unfix_symbolic
from kanlp.progress import Report, unreported

HELD_OUT = 0.1  # The share of rows that tells Adam and L-BFGS when to stop.
FEWEST_HELD_OUT = 10
LM_PARAMETERS = 10_000  # Past this, each of Levenberg-Marquardt's matrices takes about a gigabyte.
INPUT_WIDTH = math.sqrt(3)  # Evenly spread values then run from -1 to 1.


def fit(
    network: Network,
    x: Any,
    y: Any,
    *,
    loss: Literal["squared", "cross_entropy"] = "squared",
    optimizer: Optimizer = "auto",
    steps: int | None = None,
    smoothing: float | Literal["auto"] = "auto",
    sparsity: float = 0.0,
    entropy: float = 2.0,
    validation: float | tuple[Any, Any] | Literal["auto"] = "auto",
    scale: bool = True,
    update_grid: bool = True,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    progress: bool | Report = False,
) -> History:
    """Train in place, from the present weights. docs/kan.md explains the settings."""
    check_settings(loss, optimizer, steps, smoothing, learning_rate, batch_size)
    sparsity, entropy = check_amount("sparsity", sparsity), check_amount("entropy", entropy)
    generator, measure = torch.Generator().manual_seed(check_count("seed", seed, 0)), LOSSES[loss]
    rows = everything = read_rows(network, x, y, measure)
    first = choose_checked(optimizer, network, measure, trainable(network), len(rows.x))
    update_grid = update_grid and all(layer.weight.requires_grad for layer in network.layers)
    rows, held_out = _hold_out(network, rows, validation, measure, first, generator)

    def train(report: Report, sparsity: float) -> History:
        chosen = choose_checked(optimizer, network, measure, trainable(network), len(rows.x))
        with in_float64(network, chosen == "lm"):
            if fresh := not has_learned(network, rows, measure):
                if scale:
                    set_scales(network, everything, measure)
                if update_grid:
                    standardise(network, network.scaled(everything.x), inputs=True, untrained=not network.memory.count)
            amount = first_smoothing(network, fresh) if smoothing == "auto" else even_smoothing(network, smoothing)
            problem = *scaled(network, rows, measure), measure, amount, smoothing == "auto", sparsity, entropy
            objective = Objective(network, *problem, resumes=not fresh)
            solver = make_solver(chosen, objective, learning_rate, batch_size, generator)
            history = minimise(solver, steps, held_out and scaled(network, held_out, measure), update_grid, report)
            if fresh:
                _flatten_constant_inputs(network, network.scaled(everything.x))
        network.memory.keep(*everything, generator)
        return history

    with torch.no_grad(), reporting(progress) as report:
        fixed = {(depth, *edge): f for depth, layer in enumerate(network.layers) for edge, f in layer.symbols.items()}
        if fixed and not network.memory.count and not has_learned(network, rows, measure):
            # a and b have many poor minima. Splines find the curves first, and the functions are matched to those.
            for edge in fixed:
                unfix_symbolic(network, *edge)
            train(unreported, 0.0)
            for edge, name in fixed.items():
                fix_symbolic(network, *edge, name)
        history = train(report, sparsity)
    network.input_names = network.input_names or column_names(x)
    return history


def check_settings(
    loss: str, optimizer: str, steps: int | None, smoothing: float | str, rate: float | None, batch: int | None
) -> None:
    check_choice("loss", loss, list(LOSSES))
    check_choice("optimizer", optimizer, get_args(Optimizer))
    check_count("steps", 0 if steps is None else steps, 0)
    check_count("batch_size", 1 if batch is None else batch, 1)
    check_amount("smoothing", 0 if smoothing == "auto" else smoothing)
    check_amount("learning_rate", 0 if rate is None else rate)


def choose_checked(
    optimizer: Optimizer, network: Network, loss: Loss, free: Mapping[nn.Parameter, Tensor], rows: int
) -> Optimizer:
    parameters = sum(int(mask.sum()) for mask in free.values())
    if not parameters:
        raise KanlpError("There is nothing to train: the edges are cut or fixed, or the parameters are frozen.")
    if optimizer == "lm" and parameters > LM_PARAMETERS:
        raise KanlpError(
            f"optimizer='lm' takes at most {LM_PARAMETERS:,} parameters, and this model has {parameters:,}."
        )
    return choose(optimizer, network, loss, parameters, rows)


def make_solver(
    optimizer: Optimizer, objective: Objective, rate: float | None, batch: int | None, generator: torch.Generator
) -> Solver:
    if optimizer == "adam":
        return Adam(objective, rate, batch, generator)
    return Marquardt(objective) if optimizer == "lm" else LBFGS(objective)


def has_learned(network: Network, rows: Rows, loss: Loss) -> bool:
    """Whether the network is worth going on from. An untrained one must be well ahead of a constant, or it is luck."""
    x, y = scaled(network, rows, loss)
    # New rows may vary little, so a trained network is also held against the spread of its earlier targets.
    bar = max(loss.guess(y), network.out_features) if network.memory.count else loss.guess(y) / 2
    return float(loss(network.inner(x), y)) < bar < math.inf


def set_scales(network: Network, rows: Rows, loss: Loss, inputs: bool = True) -> None:
    if inputs:
        set_scale(network.input_scale, rows.x, INPUT_WIDTH)
    if loss.measures:
        # A product has no constant of its own, with which to undo a shift.
        set_scale(network.output_scale, rows.y, 1.0, centred=network.width(len(network.layers) - 1).sums)


def _flatten_constant_inputs(network: Network, x: Tensor) -> None:
    """Rows that never vary a column say nothing about it, so other values of it must not change the output."""
    constant, layer = x.amin(0) == x.amax(0), network.layers[0]
    if network.rotation is not None:
        network.rotation[constant & (x[0] == 0)] = 0
    elif (constant := constant[network.used_columns()]).any():
        levels = (layer.edges(network.entering(x[:1]))[0] * layer.mask)[constant]
        layer.coefficients[constant], layer.base_weight[constant] = levels[:, None], 0


def _hold_out(
    network: Network, rows: Rows, validation: Any, loss: Loss, optimizer: Optimizer, generator: torch.Generator
) -> tuple[Rows, Rows | None]:
    """Levenberg-Marquardt needs none to set its smoothing. Nor does L-BFGS on classes, whose noise is known."""
    if isinstance(validation, tuple | list) and len(validation) == 2:
        return rows, read_rows(network, validation[0], validation[1], loss, ("The validation x", "the validation y"))
    if isinstance(validation, str) and validation == "auto":
        count = int(HELD_OUT * len(rows.x))
        count = (
            0 if optimizer == "lm" or (optimizer == "lbfgs" and not loss.measures) or count < FEWEST_HELD_OUT else count
        )
    else:
        count = math.ceil(check_amount("validation", validation, 1) * len(rows.x))
        if count >= len(rows.x):
            raise KanlpError(f"validation={validation} leaves none of the {len(rows.x)} rows to train on.")
    if not count:
        return rows, None
    order = torch.randperm(len(rows.x), generator=generator).to(rows.x.device)
    return rows.take(order[count:]), rows.take(order[:count])
