"""What training minimises. Each loss is twice a negative log-likelihood, per row, in scaled units."""

from collections.abc import Iterator
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot, pad

from kanlp.errors import KanlpError
from kanlp.kan.checks import as_rows


class Loss(Protocol):
    measures: bool  # Whether the targets are quantities, with a scale and an unknown noise.

    def read(self, y: Any, outputs: int, name: str) -> Tensor:
        """The user's targets [..., columns], checked. Classes become probabilities."""

    def __call__(self, predicted: Tensor, y: Tensor, weights: Tensor | None = None) -> Tensor:
        """The mean over the rows, whose weights have a mean of 1."""

    def expected(self, predicted: Tensor) -> Tensor:
        """The targets that these outputs fit best."""

    def residuals(self, predicted: Tensor, y: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """The loss as a sum of squares near `predicted`: each residual [rows], and its gradient [rows, out]."""

    def noise(self, loss: float, rows: int, outputs: int, freedom: float) -> float:
        """The variance of a residual, when a model with so many degrees of freedom reaches this loss."""

    def guess(self, y: Tensor) -> float:
        """The loss of the best constant."""

    def reported(self, predicted: Tensor, y: Tensor, spread: Tensor) -> float:
        """The figure that users know, in their units."""


class Squared:
    measures = True

    def read(self, y: Any, outputs: int, name: str) -> Tensor:
        return as_rows(y, outputs, name)

    def __call__(self, predicted: Tensor, y: Tensor, weights: Tensor | None = None) -> Tensor:
        squares = (predicted - y).square()
        return (squares if weights is None else weights @ squares).sum() / len(y)

    def expected(self, predicted: Tensor) -> Tensor:
        return predicted

    def residuals(self, predicted: Tensor, y: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        for residual, direction in zip((predicted - y).T, torch.eye(y.shape[1]).to(y), strict=True):
            yield residual, direction.expand_as(y)

    def noise(self, loss: float, rows: int, outputs: int, freedom: float) -> float:
        return loss * rows / max(rows * outputs - freedom, 1)

    def guess(self, y: Tensor) -> float:
        return float(self(y.mean(0), y))

    def reported(self, predicted: Tensor, y: Tensor, spread: Tensor) -> float:
        return float(((predicted - y) * spread.to(y.device)).square().mean())


class CrossEntropy:
    """The outputs are the classes' logits. A single output is the logit of class 1 against class 0."""

    measures = False

    def read(self, y: Any, outputs: int, name: str) -> Tensor:
        labels, classes = as_rows(y, 1, name), max(outputs, 2)
        flat = labels.flatten()
        for row in ((flat < 0) | (flat >= classes) | (flat != flat.round())).nonzero()[:1, 0].tolist():
            raise KanlpError(f"{name} has {flat[row]:g} in row {row}, but the classes are 0 to {classes - 1}.")
        return one_hot(labels[..., 0].long(), classes).float()

    def __call__(self, predicted: Tensor, y: Tensor, weights: Tensor | None = None) -> Tensor:
        each = 2 * cross_entropy(logits(predicted), y, reduction="none")
        return (each if weights is None else weights * each).mean()

    def expected(self, predicted: Tensor) -> Tensor:
        return logits(predicted).softmax(1)

    def residuals(self, predicted: Tensor, y: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        p = self.expected(predicted).clamp(min=1e-30)
        errors = p - y
        if predicted.shape[1] == 1:
            root = p.prod(1, keepdim=True).sqrt()
            yield errors[:, 1] / root[:, 0], root
            return
        for c, axis in enumerate(torch.eye(p.shape[1]).to(p)):
            yield errors[:, c] / p[:, c].sqrt(), p[:, c, None].sqrt() * (axis - p)

    def noise(self, loss: float, rows: int, outputs: int, freedom: float) -> float:
        return 1.0

    def guess(self, y: Tensor) -> float:
        return 2 * float(torch.special.entr(y.mean(0)).sum())

    def reported(self, predicted: Tensor, y: Tensor, spread: Tensor) -> float:
        return float(self(predicted, y)) / 2


def logits(outputs: Tensor) -> Tensor:
    return pad(outputs, (1, 0)) if outputs.shape[-1] == 1 else outputs


LOSSES: dict[str, Loss] = {"squared": Squared(), "cross_entropy": CrossEntropy()}
