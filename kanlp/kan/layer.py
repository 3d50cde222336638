"""One layer: a learned curve on every edge from its inputs to its outputs."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from kanlp.errors import KanlpError
from kanlp.kan import dispatch, shapes
from kanlp.kan.checks import check_count, check_finite, check_input
from kanlp.kan.functions import function
from kanlp.kan.splines import Vector, extended, greville
from kanlp.kan.table import Table

Edge = tuple[int, int]
MAX_DEGREE = 20  # Past this, float64 cannot tell the B-splines apart.


class Layer(nn.Module):
    """y_j = sum_i phi_ij(x_i), where phi(x) = w silu(x) + spline(x), or c f(ax + b) + d once an edge is fixed.

    The paper's factor on the spline is left out, since its coefficients absorb it.
    """

    knots: Tensor  # [in, G + 2k + 1]
    mask: Tensor  # [in, out]: true where the edge is a spline, and neither fixed nor cut
    bias: Tensor  # [out]: the means of the edges that were cut
    _whole: bool  # Whether every edge is a spline, with no bias.
    affine: nn.Parameter | None  # [fixed edges, 4]: a, b, c and d, in the order of `symbols`

    def __init__(
        self,
        in_features: int,
        out_features: int,
        grid: int = 5,
        degree: int = 3,
        *,
        grid_range: tuple[float, float] = (-1.0, 1.0),
        residual: bool = True,
        generator: torch.Generator | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        inputs, outputs = check_count("in_features", in_features, 1), check_count("out_features", out_features, 1)
        grid, self.degree, self.residual = (
            check_count("grid", grid, 1),
            check_count("degree", degree, 0, MAX_DEGREE),
            residual,
        )
        if len(grid_range) != 2 or not -math.inf < grid_range[0] < grid_range[1] < math.inf:
            raise KanlpError(f"grid_range must be a lower and a higher number, not {grid_range!r}.")
        self.weight = nn.Parameter(torch.empty(inputs, grid + degree + 1, outputs, device=device, dtype=dtype))
        knots = extended(np.linspace(*grid_range, grid + 1), degree)
        self.register_buffer("knots", torch.from_numpy(knots).to(self.weight.detach()).repeat(inputs, 1))
        self.register_buffer("mask", self.weight.new_ones(inputs, outputs, dtype=torch.bool))
        self.register_buffer("bias", self.weight.new_zeros(outputs))
        self.register_parameter("affine", None)
        self.symbols: dict[Edge, str] = {}
        self.refresh()
        self.reset_parameters(generator)

    @property
    def in_features(self) -> int:
        return self.weight.shape[0]

    @property
    def out_features(self) -> int:
        return self.weight.shape[2]

    @property
    def grid(self) -> int:
        return self.weight.shape[1] - self.degree - 1

    @property
    def coefficients(self) -> Tensor:
        """A view of the weight [in, G + k, out]."""
        return self.weight[:, :-1]

    @property
    def base_weight(self) -> Tensor:
        """A view of the weight [in, out]."""
        return self.weight[:, -1]

    @property
    def knot_array(self) -> Vector:
        return self.knots.cpu().double().numpy()

    @property
    def grid_edges(self) -> Vector:
        """The knots from the grid's start to its end [in, G + 1]."""
        return self.knot_array[:, self.degree : self.degree + self.grid + 1]

    @torch.no_grad()
    def reset_parameters(self, generator: torch.Generator | None = None) -> None:
        """Each edge starts as a gentle random curve, which is the same on any grid."""
        edges = self.grid_edges
        place = 2 * (greville(self.knot_array, self.degree) - edges[:, :1]) / np.ptp(edges, axis=1, keepdims=True) - 1
        curves = torch.from_numpy(np.stack([place, place**2 - 1 / 3], axis=2)).to(self.weight)  # [in, G + k, 2]
        shape = self.in_features, 3, self.out_features
        drawn = torch.randn(shape, generator=generator, device="cpu", dtype=torch.float32).to(self.weight)
        drawn /= math.sqrt(self.in_features)
        self.coefficients.copy_(curves @ (drawn[:, :2] * drawn.new_tensor([[0.6], [0.2]])))
        self.base_weight.copy_(0.3 * drawn[:, 2] * self.residual)
        self.weight.mul_(self.mask[:, None])

    def forward(self, x: Tensor) -> Tensor:
        check_input(x, self.in_features)
        return on_rows(lambda rows: self.sums(rows.to(self.weight.dtype)), x)

    def sums(self, x: Tensor) -> Tensor:
        """`forward` for x [rows, in] that needs no checks."""
        table = self.table
        if self._whole:
            return dispatch.sums(x, self.weight, table, self.residual)
        y = self.bias.expand(len(x), -1)
        if self._has_splines:
            y = y + dispatch.sums(x, self.spline_weight(), table, self.residual)
        return y.index_add(1, self.fixed_at[1], self.fixed_edges(x)) if self.symbols else y.clone()

    def spline_weight(self) -> Tensor:
        """The weight, with zeros for the edges that are fixed or cut."""
        return self.weight if self._whole else self.weight * self.mask[:, None]

    def features(self, x: Tensor) -> Tensor:
        """What each weight multiplies [rows, in, G + k + 1]."""
        return dispatch.features(x, self.table, self.residual)

    def fixed_edges(self, x: Tensor, affine: Tensor | None = None) -> Tensor:
        """The fixed edges' values [rows, fixed edges]. Other affine parameters may be given, also row by row."""
        affine = self.affine if affine is None else affine
        if affine is None:
            return x[:, :0]
        a, b, c, d = affine.unbind(-1)
        inner = (a * x[:, self.fixed_at[0]] + b).unbind(1)
        return (
            c * torch.stack([function(f).compute(u) for f, u in zip(self.symbols.values(), inner, strict=True)], 1) + d
        )

    def edges(self, x: Tensor) -> Tensor:
        """Each edge's value [rows, in, out]."""
        values = (self.features(x).transpose(0, 1) @ self.spline_weight()).transpose(0, 1)
        values[:, *self.fixed_at] = self.fixed_edges(x)
        return values

    def live(self) -> Tensor:
        """Which edges are not cut [in, out]."""
        return self.mask.index_put(tuple(self.fixed_at), self.mask.new_ones(()))

    def edge(self, i: int, j: int, x: Tensor) -> Tensor:
        """The curve from input i to output j, at x [points]."""
        if (i, j) in self.symbols:
            a, b, c, d = self.fixed()[i, j][1].unbind()
            return c * function(self.symbols[i, j]).compute(a * x + b) + d
        weight = self.weight[i : i + 1, :, j : j + 1] * self.mask[i, j]
        return self.table.of_input(i).sums(x[:, None], weight, self.residual)[:, 0]

    def fixed(self) -> dict[Edge, tuple[str, Tensor]]:
        """Each fixed edge's function, and its a, b, c and d."""
        rows = () if self.affine is None else self.affine.detach()
        return {edge: (name, row) for (edge, name), row in zip(self.symbols.items(), rows, strict=True)}

    def set_fixed(self, fixed: Mapping[Edge, tuple[str, Tensor]]) -> None:
        """Replace all fixed edges. One that is left out is cut."""
        self.symbols = {edge: name for edge, (name, _) in fixed.items()}
        rows = [row.to(self.knots) for _, row in fixed.values()]
        self.affine = nn.Parameter(torch.stack(rows), self.weight.requires_grad) if rows else None
        for edge in fixed:
            self.mask[edge] = False
        self.refresh()

    def add_constants(self, constants: Tensor) -> None:
        """Raise each output. B-splines sum to one, so splines take this where they can, and spare the bias."""
        splines = self.mask.sum(0)
        self.coefficients.detach().add_((self.mask * constants / splines.clamp(min=1))[:, None])
        self.bias += constants * (splines == 0)
        self.refresh()

    def set_splines(self, knots: Tensor, weight: Tensor) -> None:
        """The parameter stays the same object if its shape does, so that an optimiser goes on working."""
        self.knots = knots.to(self.knots).contiguous()
        if weight.shape == self.weight.shape:
            self.weight.detach().copy_(weight)
        else:
            self.weight = nn.Parameter(weight.to(self.knots).contiguous(), self.weight.requires_grad)
        self.refresh()

    @property
    def table(self) -> Table:
        """torch's tools swap buffers and write to them behind a module's back, so each use looks for changes."""
        if not torch.compiler.is_compiling() and self._stamp() != self._stamped:
            self.refresh()
        return self._table

    def refresh(self) -> None:
        """Work out what follows from the knots, the mask and the bias."""
        if not (self.knots.diff() > 0).all():
            raise KanlpError(f"Knots must increase, and {self.knots.dtype} cannot tell them apart. Use float64.")
        self._table = Table.of(self.knots, self.degree)
        self.fixed_at = torch.tensor(list(self.symbols), dtype=torch.long, device=self.knots.device).view(-1, 2).T
        self._whole, self._has_splines = bool(self.mask.all() and not self.bias.any()), bool(self.mask.any())
        # While the buffers are held, no other tensor can get their addresses.
        self._stamped, self._held = self._stamp(), [buffer.detach() for buffer in self.buffers()]

    def _stamp(self) -> list[tuple[int, int]]:
        return [(b.data_ptr(), 0 if b.is_inference() else b._version) for b in self._buffers.values() if b is not None]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        self.refresh()

    def _apply(self, fn: Any, recurse: bool = True) -> Self:
        super()._apply(fn, recurse)  # type: ignore[no-untyped-call]
        _ = self.table
        return self

    def get_extra_state(self) -> Tensor:
        return shapes.as_tensor([[*edge, name] for edge, name in self.symbols.items()])

    def set_extra_state(self, state: Tensor) -> None:
        self.refresh()

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any, **kwargs: Any) -> None:
        shapes.adopt_layer(self, state_dict, prefix)
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def extra_repr(self) -> str:
        return f"{self.in_features}, {self.out_features}, grid={self.grid}, degree={self.degree}"


def on_rows(compute: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Apply a function of finite rows to any batch shape. A floating-point input keeps its type."""
    if not dispatch.traced():
        check_finite(x)
    y = compute(x) if x.ndim == 2 else compute(x.reshape(-1, x.shape[-1]))
    y = y if x.ndim == 2 else y.reshape(*x.shape[:-1], y.shape[1])
    return y.to(x.dtype) if x.dtype != y.dtype and x.is_floating_point() else y
