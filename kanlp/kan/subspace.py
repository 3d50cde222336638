"""The active subspace: the directions along which a function changes (equations 20 and 21 of the asKAN paper)."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kanlp.kan.grids import as_array
from kanlp.kan.network import Network
from kanlp.kan.splines import Vector


class Subspace(NamedTuple):
    """The eigenvalues and eigenvectors of E[grad f grad f'], summed over the outputs. The largest come first."""

    eigenvalues: Vector  # [in]
    directions: Vector  # [in, in]: one of length 1 in each row


@torch.inference_mode(False)
def active_subspace(network: Network, x: Any = None) -> Subspace:
    """The model's directions of change, in the units of the user's inputs and targets."""
    spread = network.output_scale.spread
    exact = copy.deepcopy(network).double()  # Columns of very different scales magnify rounding errors.
    found = _gradients(lambda rows: exact.inner(rows) * spread.to(rows.device), exact.scaled_sample(x))
    return _decompose(found / as_array(network.input_scale.spread))


def scaled_subspace(network: Network) -> Subspace:
    """The same in scaled units, where no column counts for more because of its unit."""
    return _decompose(_gradients(network.inner, network.scaled_sample()))


def count_active(eigenvalues: Vector, quiet: float) -> int:
    """How many directions are left, at least one, when those that hold this share together are dropped."""
    tails = np.cumsum(eigenvalues[::-1])[::-1]
    return max(1, int((tails > quiet * tails[0]).sum()))


@torch.enable_grad()
def _gradients(f: Callable[[Tensor], Tensor], x: Tensor) -> Vector:
    """[outputs * rows, in], scaled so that G'G is the mean over the rows."""
    x = x.detach().requires_grad_()
    y = f(x) + 0 * x.sum()  # A constant model has a gradient too.
    found = [torch.autograd.grad(column.sum(), x, retain_graph=True)[0] for column in y.T]
    return as_array(torch.cat(found)) / math.sqrt(len(x))


def _decompose(gradient: Vector) -> Subspace:
    """The singular values of the gradients keep small eigenvalues, which their product would round away."""
    _, sizes, directions = np.linalg.svd(gradient, full_matrices=len(gradient) < gradient.shape[1])
    leading = directions[np.arange(len(directions)), np.abs(directions).argmax(1)]
    return Subspace(np.pad(sizes, (0, len(directions) - len(sizes))) ** 2, directions * np.sign(leading)[:, None])
