"""The KAN that chooses a query for a wording."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kanlp.kan.layer import Layer
from kanlp.qa.knowledge import Chain
from kanlp.qa.lessons import Mode
from kanlp.qa.lexicon import BLANK
from kanlp.words.vectors import Matrix

WINDOW, HIDDEN, GRID, REACH = 3, 96, 3, 3.0
#: From the numbers of inputs and outputs, a layer.
Layers = Callable[[int, int, torch.Generator], nn.Module]


def kan_layer(inputs: int, outputs: int, generator: torch.Generator) -> nn.Module:
    return Layer(inputs, outputs, GRID, 2, grid_range=(-REACH, REACH), generator=generator)


class Chooser(nn.Module):
    """A layer over each window of three profiles, the maximum over the windows, and a layer to the queries' traits."""

    table: Tensor
    traits: Tensor

    def __init__(self, table: Matrix, chains: Sequence[Chain], seed: int = 0, layers: Layers = kan_layer) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.register_buffer("table", torch.from_numpy(table))
        self.register_buffer("traits", torch.from_numpy(_traits(chains)), persistent=False)
        self.words = layers(table.shape[1], WINDOW * HIDDEN, generator)
        self.queries = layers(HIDDEN, len(Mode) + self.traits.shape[1], generator)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """From words [wordings, length], log-probabilities of the modes and of the chains."""
        # A layer is a sum over its inputs, so each word's part in each place of a window is computed once.
        used, places = torch.unique(nn.functional.pad(rows, (1, 1), value=BLANK), return_inverse=True)
        parts = self.words(self.table[used]).view(len(used), WINDOW, HIDDEN)
        length = rows.shape[1]
        windows = sum(nn.functional.embedding(places[:, i : i + length], parts[:, i]) for i in range(WINDOW))
        assert isinstance(windows, Tensor)
        scores = self.queries(windows.masked_fill((rows == BLANK)[..., None], -torch.inf).max(dim=1).values / WINDOW)
        modes, traits = scores[:, : len(Mode)], scores[:, len(Mode) :]
        return modes.log_softmax(dim=1), (traits @ self.traits.T).log_softmax(dim=1)


def padded(wordings: Sequence[Sequence[int]], spare: int = 0) -> np.ndarray:
    rows = np.full((len(wordings), max(map(len, wordings)) + spare), BLANK)
    for row, wording in zip(rows, wordings, strict=True):
        row[: len(wording)] = wording
    return rows


def _traits(chains: Sequence[Chain]) -> Matrix:
    """What chains have in common [chains, traits], so that a word that is learned on one serves the others."""
    described = [
        {("chain", chain), ("length", len(chain)), ("from", chain[0]), ("to", chain[-1])}
        | {("first", chain[0] // 2), ("last", chain[-1] // 2), *(("uses", label // 2) for label in chain)}
        for chain in chains
    ]
    traits = sorted(set().union(*described))
    return np.array([[trait in own for trait in traits] for own in described], dtype=np.float32)
