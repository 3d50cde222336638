"""Each row's derivative by each parameter. Rows are independent, so one backward pass gives them all."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kanlp.kan.network import Stage
from kanlp.kan.objective import Objective

CELLS = 1 << 21  # Entries of the Jacobian that are held at once.


class NormalEquations(NamedTuple):
    """All are means over the rows. The free entries come in the order of `objective.free`."""

    loss: float
    curvature: Tensor  # J'J
    slope: Tensor  # J'r


def normal_equations(objective: Objective, chosen: Tensor | None) -> NormalEquations:
    """`chosen` indexes the free entries among all those of the free parameters, unless all are free."""
    everything = sum(parameter.numel() for parameter in objective.free)
    size, rows = everything if chosen is None else len(chosen), len(objective.x)
    loss, curvature, slope = 0.0, objective.x.new_zeros(size, size), objective.x.new_zeros(size)
    step, half = max(64, CELLS // everything), size // 2
    for start in range(0, rows, step):
        part = slice(start, start + step)
        x, y, weights = objective.x[part], objective.y[part], objective.weights_of(part)
        stages: list[Stage] = []
        with torch.enable_grad():
            predicted = objective.network.inner(x.detach().requires_grad_(), stages)
        loss += float(objective.loss(predicted, y, weights)) * len(x) / rows
        for residual, blocks in _rows(objective, x, y, stages, predicted):
            jacobian = torch.cat([blocks[parameter].flatten(1) for parameter in objective.free], dim=1)
            jacobian = jacobian if chosen is None else jacobian[:, chosen]
            if weights is not None:
                jacobian, residual = jacobian * weights.sqrt()[:, None], residual * weights.sqrt()
            # torch has no symmetric product, so one quarter is left out here and mirrored below.
            curvature[:half, :half].addmm_(jacobian.T[:half], jacobian[:, :half], alpha=1 / rows)
            curvature[half:].addmm_(jacobian.T[half:], jacobian, alpha=1 / rows)
            slope.addmv_(jacobian.T, residual, alpha=1 / rows)
    curvature[:half, half:] = curvature[half:, :half].T
    return NormalEquations(loss, curvature, slope)


def _rows(
    objective: Objective, x: Tensor, y: Tensor, stages: list[Stage], predicted: Tensor
) -> Iterator[tuple[Tensor, dict[nn.Parameter, Tensor]]]:
    """Each residual [rows], with its derivatives [rows, *shape] by the parameters."""
    network, free = objective.network, objective.free
    factors = [_factors(stage, stage.layer.weight in free, stage.layer.affine in free) for stage in stages]
    tracked = [stages[0].inputs] * (network.rotation in free) + [stage.outputs for stage in stages]
    for residual, direction in objective.loss.residuals(predicted.detach(), y):
        gradients = list(torch.autograd.grad(predicted, tracked, direction, retain_graph=True, materialize_grads=True))
        blocks = {}
        if network.rotation is not None and network.rotation in free:
            blocks[network.rotation] = x[:, :, None] * gradients.pop(0)[:, None]
        for (layer, _, _), (features, affine), gradient in zip(stages, factors, gradients, strict=True):
            if features is not None:
                blocks[layer.weight] = features[..., None] * gradient[:, None, None]
            if affine is not None and layer.affine is not None:
                blocks[layer.affine] = affine * gradient[:, layer.fixed_at[1], None]
        yield residual, blocks


def _factors(stage: Stage, splines: bool, fixed: bool) -> tuple[Tensor | None, Tensor | None]:
    """Each edge's derivatives by its own parameters."""
    layer, x, affine = stage.layer, stage.inputs.detach(), None
    if fixed and layer.affine is not None:
        with torch.enable_grad():
            copies = layer.affine.detach().repeat(len(x), 1, 1).requires_grad_()
            (affine,) = torch.autograd.grad(layer.fixed_edges(x, copies).sum(), copies)
    return layer.features(x) if splines else None, affine
