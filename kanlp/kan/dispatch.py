"""Sends a layer's sums to the fused kernels where they apply, and to torch elsewhere."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from kanlp.kan.fused import kernels
from kanlp.kan.table import Table
from kanlp.kan.threads import spread


def sums(x: Tensor, weight: Tensor, table: Table, residual: bool) -> Tensor:
    """Each output's sum over its edges [rows, out], for x [rows, in] of the weight's type."""
    if traced() or table.arrays is None:
        return table.sums(x, weight, residual)
    if torch.is_grad_enabled():
        return _apply(x, weight, table, residual)
    return _forward(x, weight, table, residual)[0]


def features(x: Tensor, table: Table, residual: bool) -> Tensor:
    """What each weight of an edge multiplies [rows, in, G + k + 1]."""
    if traced() or table.arrays is None or x.requires_grad:
        return table.features(x, residual)
    grids, powers, _ = table.arrays
    _check(_array(x), grids)
    found = x.new_zeros((*x.shape, table.size + 1))
    fill = kernels(powers.shape[2] - 1, 1, grids.itemsize).features
    fill(_array(x), _array(_gate(x, residual)), grids, powers, table.even, found.numpy())
    return found


def traced() -> bool:
    """Whether tensors may hold no values: under torch.compile, torch.func, tracing or forward-mode derivatives."""
    return (
        torch.compiler.is_compiling()
        or torch._C._are_functorch_transforms_active()
        or forward_ad._current_level >= 0
        or torch._C._is_tracing()
    )


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, table: Table, residual: bool) -> Tensor:
        y, gate = _forward(x, weight, table, residual)
        ctx.save_for_backward(x, weight, gate)
        ctx.basis = table, residual
        return y

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, gate = ctx.saved_tensors
        (table, residual), (wants_x, wants_weight, _, _) = ctx.basis, ctx.needs_input_grad
        if torch.is_grad_enabled() or not torch._C._has_storage(dy):
            # Higher derivatives are on their way, or vmap has batched the gradient.
            higher = torch.is_grad_enabled()
            with torch.enable_grad():
                # Aliases, since x itself may depend on the weight.
                parts = [t.view_as(t) if t.requires_grad else t.detach().requires_grad_() for t in (x, weight)]
                y = table.sums(parts[0], parts[1], residual)
            return *torch.autograd.grad(y, parts, dy, create_graph=higher), None, None
        grids, powers, slopes = table.arrays
        values, gates, gradient = _array(x), _array(gate), _array(dy)
        sweep, weight_gradient, _ = kernels(powers.shape[2] - 1, gradient.shape[1], values.itemsize)
        dx = dw = None
        if wants_x:
            dx = torch.empty_like(x, memory_format=torch.contiguous_format)
            arguments = values, gates, grids, slopes, table.even, _array(weight), gradient, dx.numpy()
            spread(sweep, arguments, len(values), values.size)
        if wants_weight:
            dw = torch.empty_like(weight, memory_format=torch.contiguous_format)
            spread(
                weight_gradient,
                (values, gates, grids, powers, table.even, gradient, dw.numpy()),
                values.shape[1],
                values.size,
            )
        return dx, dw, None, None


# Function.apply first prepares for torch.func, which `sums` has ruled out. A small layer notices the difference.
_apply: Callable[..., Tensor] = super(torch.autograd.Function, _Fused).apply


def _forward(x: Tensor, weight: Tensor, table: Table, residual: bool) -> tuple[Tensor, Tensor]:
    assert table.arrays is not None
    (grids, powers, _), values, weights = table.arrays, _array(x), _array(weight)
    inputs, depth, outputs = weights.shape
    _check(values, grids, (inputs, depth, weights.dtype) == (values.shape[1], table.size + 1, grids.dtype))
    gate = _gate(x, residual)
    y = x.new_empty((len(values), outputs))
    sweep = kernels(powers.shape[2] - 1, outputs, values.itemsize).sweep
    arguments = values, _array(gate), grids, powers, table.even, weights, y.numpy(), values[:0]
    spread(sweep, arguments, len(values), values.size)
    return y, gate


def _check(x: Any, grids: Any, weights_fit: bool = True) -> None:
    """The kernels check no index, so tensors that were put in by hand must be checked here."""
    if not (weights_fit and x.ndim == 2 and len(grids) in (1, x.shape[1]) and x.dtype == grids.dtype):
        raise RuntimeError("The shapes or types of the inputs, the weights and the knots do not match.")


def _gate(x: Tensor, residual: bool) -> Tensor:
    return torch.sigmoid(x) if residual else torch.zeros_like(x)


def _array(tensor: Tensor) -> Any:
    """Gradients are off wherever this is called, so torch hands the memory over."""
    return tensor.contiguous().numpy()
