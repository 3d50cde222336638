"""Reading training rows, and scaling a network to them."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.kan.losses import Loss
from kanlp.kan.network import Network, Scale


class Rows(NamedTuple):
    x: Tensor  # [rows, in]
    y: Tensor  # [rows, out], or the probabilities of classes

    def take(self, index: Tensor | slice) -> "Rows":
        return Rows(self.x[index], self.y[index])


def read_rows(network: Network, x: Any, y: Any, loss: Loss, names: tuple[str, str] = ("x", "y")) -> Rows:
    inputs = network.rows_of(x, names[0])
    if inputs.ndim > 2 and tuple(getattr(y, "shape", ())) == inputs.shape[:-1]:
        y = y[..., None]
    targets = loss.read(y, network.out_features, names[1]).to(inputs.device)
    rows = Rows(inputs.reshape(-1, inputs.shape[-1]), targets.reshape(-1, targets.shape[-1]))
    if len(rows.x) != len(rows.y):
        raise KanlpError(f"{names[0]} has {len(rows.x)} rows, but {names[1]} has {len(rows.y)}.")
    if inputs.ndim == targets.ndim and inputs.shape[:-1] != targets.shape[:-1]:
        raise KanlpError(f"{names[0]} has shape {tuple(inputs.shape)}, but {names[1]} has {tuple(targets.shape)}.")
    if not len(rows.x):
        raise KanlpError(f"{names[0]} has no rows.")
    return rows


def scaled(network: Network, rows: Rows, loss: Loss) -> Rows:
    y = network.output_scale.inward(rows.y) if loss.measures else rows.y
    return Rows(network.scaled(rows.x), y.to(network.dtype))


def set_scale(scale: Scale, values: Tensor, width: float, centred: int | None = None) -> None:
    """Give each column a standard deviation of 1 / width, and centre it, or only the first few, on its median.

    The median keeps the digits of ordinary values when there is an outlier.
    """
    values = values.double()
    shift = values.median(dim=0).values
    largest = (values - shift).abs().amax(0)
    spread = width * largest * ((values - shift) / largest).std(0, correction=0)  # Squares of 1e200 would overflow.
    spread = torch.where(largest > 0, spread, shift.abs().clamp(min=1))
    if centred is not None:
        spread[centred:], shift[centred:] = torch.hypot(spread, shift)[centred:], 0
    scale.set_extra_state(torch.stack([shift, spread]))
