"""The KAN behind a neural predicate, and the probabilities that are learned on their own."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from kanlp.kan.layer import Layer
from kanlp.neural.outline import Learnable

GRID, MOST_HIDDEN = 4, 48
#: A network of more inputs than this is trained with noise on them, of this share of half their range.
FEW, NOISE = 8, 0.3
#: A learnable probability starts at least this far from 0 and 1, where it would have no gradient.
MARGIN = 1e-12


def side_by_side(parts: Sequence[Tensor]) -> Tensor:
    """A network's arguments as one table [calls, numbers]."""
    return torch.cat([part.flatten(1) for part in parts], dim=1)


class Classifier(nn.Module):
    """A KAN of two layers, from rows in their own units to probabilities. One output is a fact's."""

    centre: Tensor
    radius: Tensor

    def __init__(self, rows: Tensor, outputs: int, generator: torch.Generator) -> None:
        """Most of the `rows` [some, inputs] are brought into the grid."""
        super().__init__()
        rows, inputs = rows.double(), rows.shape[1]
        low, high = rows.quantile(torch.tensor([0.01, 0.99], dtype=torch.float64), dim=0)
        low, high = torch.where(low < high, low, rows.amin(dim=0)), torch.where(low < high, high, rows.amax(dim=0))
        self.register_buffer("centre", (low + high) / 2)
        self.register_buffer("radius", torch.where(low < high, (high - low) / 2, torch.inf))
        hidden = min(2 * inputs + outputs, MOST_HIDDEN)
        self.first = Layer(inputs, hidden, GRID, generator=generator)
        self.second = Layer(hidden, outputs, GRID, grid_range=(-3, 3), generator=generator)
        self.generator, self.noise = generator, NOISE * (inputs > FEW)

    def forward(self, *parts: Tensor) -> Tensor:
        rows = (side_by_side(parts) - self.centre) / self.radius
        if self.training and self.noise:
            rows = rows + self.noise * torch.randn(rows.shape, generator=self.generator).to(rows)
        logits = self.second(self.first(rows.to(self.first.weight))).double()
        return logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(dim=1)  # type: ignore[no-any-return]


class Learnables(nn.Module):
    """Several in one disjunction share what its other heads leave, as they do in ProbLog and DeepProbLog."""

    def __init__(self, groups: Sequence[Learnable]) -> None:
        super().__init__()
        self.groups, logits = groups, []
        for group in groups:
            even = group.room / max(len(group.starts), 2)
            starts = torch.tensor([even if start is None else start for start in group.starts], dtype=torch.float64)
            shares = (starts / max(group.room, MARGIN)).clamp(MARGIN, 1 - MARGIN)
            logits.append(shares.logit() if len(shares) == 1 else shares.log())
        self.logits = nn.Parameter(torch.cat([torch.empty(0, dtype=torch.float64), *logits]))

    def forward(self) -> Tensor:
        parts = self.logits.split([len(group.starts) for group in self.groups]) if self.groups else ()
        shares = (own.sigmoid() if len(own) == 1 else own.softmax(dim=0) for own in parts)
        return torch.cat([self.logits[:0], *(g.room * own for g, own in zip(self.groups, shares, strict=True))])
