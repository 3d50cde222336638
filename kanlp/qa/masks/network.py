"""The KAN that scores candidates for a gap."""

from math import sqrt
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from kanlp.kan.layer import Layer
from kanlp.qa.masks.windows import EDGE, OFFSETS, UNKNOWN
from kanlp.qa.network import REACH, Layers
from kanlp.words.profiles import Profiles
from kanlp.words.space import Space
from kanlp.words.tagging import KINDS, VERB
from kanlp.words.vectors import Matrix, Rows

HIDDEN, WANTED = 96, 64
#: A fresh network stays near the words' frequencies.
GAIN = 0.1


class Makers(NamedTuple):
    """What makes the layers that read a word, and the one that reads the hidden nodes."""

    words: Layers
    nodes: Layers


def _splines(grid: int, degree: int) -> Layers:
    return lambda inputs, outputs, generator: Layer(
        inputs, outputs, grid, degree, grid_range=(-REACH, REACH), generator=generator
    )


#: A fine grid lets common words act unlike their neighbours in profile, and costs no time.
KAN_LAYERS = Makers(_splines(12, 1), _splines(3, 2))


class Filler(nn.Module):
    """A layer for each place, summed into hidden nodes, and a layer from those to the traits that the gap wants.

    A candidate's traits are a layer over its own profile. Its score is their product with the wanted ones, plus the
    logarithm of its frequency.
    """

    table: Tensor
    candidates: Tensor  # Their rows, in rising order.
    frequencies: Tensor

    def __init__(
        self, profiles: Profiles, candidates: Rows, frequencies: Matrix, seed: int = 0, layers: Makers = KAN_LAYERS
    ) -> None:
        super().__init__()
        generator, table = torch.Generator().manual_seed(seed), word_table(profiles)
        self.register_buffer("table", torch.from_numpy(table), persistent=False)
        self.register_buffer("candidates", torch.from_numpy(candidates))
        self.register_buffer("frequencies", torch.from_numpy(frequencies))
        self.places = nn.ModuleList(layers.words(table.shape[1], HIDDEN, generator) for _ in OFFSETS)
        self.wants = layers.nodes(HIDDEN, WANTED, generator)
        self.offers = layers.words(table.shape[1], WANTED, generator)

    def takes(self, state: dict[str, Tensor]) -> bool:
        """Whether saved tensors fit these profiles."""
        own, given = ({name: tensor.shape for name, tensor in each.items()} for each in (self.state_dict(), state))
        return own == given and 0 <= int(self.candidates.min()) <= int(self.candidates.max()) < len(self.table) + EDGE

    def parts(self, contexts: Tensor) -> Tensor:
        """What each word adds to each hidden node [windows, places, hidden]."""
        parts = []
        for layer, rows in zip(self.places, contexts.T, strict=True):
            used, again = torch.unique(rows, return_inverse=True)  # A word's part in a place is computed once.
            parts.append(nn.functional.embedding(again, layer(self.table[used])))
        return torch.stack(parts, dim=1) / sqrt(len(OFFSETS))

    def wanted(self, hidden: Tensor) -> Tensor:
        wanted: Tensor = self.wants(hidden)
        return GAIN * wanted

    def traits(self, among: Tensor | slice = slice(None)) -> Tensor:
        traits: Tensor = self.offers(self.table[self.candidates[among]])
        return traits

    def forward(self, contexts: Tensor, among: Tensor | slice = slice(None)) -> Tensor:
        """Scores [windows, candidates], whose softmax is the probability."""
        wanted = self.wanted(self.parts(contexts).sum(dim=1))
        return torch.addmm(self.frequencies[among].log(), wanted, self.traits(among).T)


def space_of(profiles: Profiles) -> Space:
    """All words are taken over one basis, so that an input means the same for a noun as for a verb."""
    return profiles.spaces[VERB]


def word_table(profiles: Profiles) -> Matrix:
    """For each row: the whitened profile, the word's class, how common it is, and flags for EDGE and UNKNOWN."""
    vectors = profiles.vectors
    common = np.log(np.maximum(vectors.counts, 1))
    whitened = space_of(profiles).whitened(np.arange(len(vectors.lemmas)))
    known = np.column_stack([whitened, 2 * np.eye(len(KINDS))[vectors.kinds], 6 * common / max(common.max(), 1) - 3])
    table = np.pad(known.astype(np.float32), ((0, 2), (0, 2)))
    table[[EDGE, UNKNOWN], [EDGE, UNKNOWN]] = 3
    return table
