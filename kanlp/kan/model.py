"""`KAN` and `KANLayer` as users see them: the modules, with the functions over them as methods."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import torch
from torch import Tensor

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.kan import (
    collocation,
    continual,
    grids,
    importance,
    jets,
    penalties,
    pruning,
    storage,
    subspace,
    symbolic,
    training,
)
from kanlp.kan.layer import Layer
from kanlp.kan.network import Network
from kanlp.sections import Section, counts, overview, picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREDICTED_ROWS = 1 << 14  # At once.


class KANLayer(Layer):
    """A layer of learned curves, to use wherever `torch.nn.Linear` would go."""

    update_grid = grids.update_layer_grid
    refine = grids.refine_layer
    set_curves = grids.set_curves


class KAN(Network):
    """A Kolmogorov-Arnold network, such as `KAN([2, 5, 1], grid=5, degree=3)`. docs/kan.md has the rest."""

    kind: ClassVar[str] = "kan"
    format_version: ClassVar[int] = 1
    layer_class = KANLayer

    fit = training.fit
    partial_fit = continual.partial_fit
    update_grid = grids.update_grid
    refine = grids.refine

    derivatives = jets.derivatives
    solve = collocation.solve
    cover = grids.cover

    sparsity_penalty = penalties.sparsity_penalty
    importance = importance.importance
    active_subspace = subspace.active_subspace
    prune = pruning.prune
    cut_edge = pruning.cut_edge
    cut_node = pruning.cut_node
    cut_input = pruning.cut_input

    suggest_symbolic = symbolic.suggest_symbolic
    fix_symbolic = symbolic.fix_symbolic
    unfix_symbolic = symbolic.unfix_symbolic
    auto_symbolic = symbolic.auto_symbolic

    @torch.no_grad()
    def predict(self, x: Any) -> Any:
        """The outputs [..., out] without gradients: a tensor for a tensor, and an array for anything else."""
        rows = self.rows_of(x)
        y = torch.cat([self(part) for part in rows.reshape(-1, self.in_features).split(PREDICTED_ROWS)])
        for row in (~y.isfinite()).nonzero()[:1, 0].tolist():
            raise KanlpError(f"Row {row} of x is so far from the training rows that the output overflows.")
        y = y.reshape(*rows.shape[:-1], self.out_features)
        return y.to(x.device) if isinstance(x, Tensor) else y.cpu().numpy()

    def formula(self, names: Sequence[str] | None = None, *, tolerance: float | None = None) -> Any:
        """What the model computes, in the user's units: a SymPy expression, or a list for several outputs.

        Constants are made simple while the formula moves by at most `tolerance` standard deviations. By default
        that is little more than rounding. An edge that is still a spline appears as `phi_<layer>_<i>_<j>`.
        """
        from kanlp.kan.formula import formula

        return formula(self, names, tolerance)

    def plot(
        self, path: models.PathLike | None = None, x: Any = None, *, names: Sequence[str] | None = None
    ) -> "Figure":
        """Draw the network with each edge's curve, faded by importance, and save it if given a path."""
        from kanlp.kan.plots import plot_network

        return plot_network(self, path, x, names)

    def sections(self) -> list[Section]:
        curves = sum(int(layer.live().sum()) for layer in self.layers)
        about = "Inputs are at the bottom. Each box is a learned curve, and faint ones matter little."
        return [
            overview(counts(input=self.in_features, output=self.out_features, curve=curves)),
            picture("The network", about, self.plot()),
        ]

    def save(self, path: models.PathLike) -> None:
        """Write a model folder, which `kanlp.load` opens."""
        models.save(self, path)

    def write(self, folder: Path) -> Mapping[str, Any]:
        return storage.write(self, folder)

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        return storage.read(cls, folder, manifest)
