"""What the examples say about each use of a network, for formulas that do not inherit the network's noise."""

from typing import NamedTuple

import torch
from torch import Tensor

from kanlp.neural.batches import Batch
from kanlp.neural.fitting import EVALUATED, cross_entropy
from kanlp.neural.module import Inference

#: The most examples that are kept.
KEPT = 30_000


class Experience(NamedTuple):
    rows: Tensor  # [uses, inputs]
    #: Each output's probability once the example's label is known. With direct labels, those labels.
    labels: Tensor  # [uses, outputs]


def experience(program: Inference, batch: Batch, truths: Tensor) -> dict[int, Experience]:
    """By declaration."""
    program.eval()
    found: dict[int, list[Experience]] = {}
    for chosen in torch.arange(0, len(batch), -(-len(batch) // KEPT)).split(EVALUATED):
        rows = program.asked(part := batch[chosen])
        with torch.no_grad():
            outputs = {number: program.outputs(number, own).requires_grad_() for number, own in rows.items()}
        if outputs and (loss := cross_entropy(program.given(part, outputs), truths[chosen]).sum()).requires_grad:
            slopes = torch.autograd.grad(-loss, list(outputs.values()), allow_unused=True, materialize_grads=True)
            for (number, chances), slope in zip(outputs.items(), slopes, strict=True):
                p = chances.detach()
                after = p * (1 + slope - (p * slope).sum(dim=1, keepdim=True))
                found.setdefault(number, []).append(Experience(rows[number], after.clamp(0, 1).float()))
    return {number: Experience(*map(torch.cat, zip(*own, strict=True))) for number, own in found.items()}
