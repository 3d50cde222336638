"""Each context word's share of a score, as its exact Shapley value."""

from math import comb

import numpy as np
import torch
from torch import Tensor

from kanlp.qa.masks.network import Filler
from kanlp.qa.masks.windows import UNKNOWN
from kanlp.words.vectors import Rows


def shared_out(network: Filler, rows: Rows) -> tuple[Tensor, Tensor]:
    """The traits wanted if all words are unknown [wanted], and what each known word adds to them [known, wanted].

    That is the mean, over all orders in which the words could become known, of the change that the word makes.
    A score is linear in the wanted traits, so one sharing serves all candidates.
    """
    known = np.flatnonzero(rows >= 0)
    count = len(known)
    present = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)  # [subsets, known]
    contexts = np.tile(rows, (len(present), 1))
    contexts[:, known] = np.where(present, rows[known], UNKNOWN)
    wanted = network.wanted(network.parts(torch.from_numpy(contexts)).sum(dim=1))
    chances = np.array([1 / (count * comb(count - 1, others)) for others in range(count)], dtype=np.float32)
    weights = np.where(present, 1, -1) * chances[present.sum(axis=1, keepdims=True) - present]
    return wanted[0], torch.from_numpy(weights.T).to(wanted) @ wanted
