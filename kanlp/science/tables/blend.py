"""Several networks that predict together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from kanlp.kan.splines import Vector

if TYPE_CHECKING:
    from kanlp.kan import KAN


def outputs(network: "KAN", x: Vector, classifies: bool) -> Vector:
    """The value [rows, 1], or each class's probability [rows, classes]."""
    y: Vector = network.predict(x)
    return softmax(np.pad(y, ((0, 0), (int(y.shape[1] == 1), 0))), axis=1) if classifies else y


@dataclass(frozen=True)
class Blend:
    #: The first is the one to look at.
    networks: Sequence["KAN"]
    weights: Sequence[float]
    classifies: bool

    def __call__(self, x: Vector) -> Vector:
        pairs = zip(self.networks, self.weights, strict=True)
        return np.asarray(sum(weight * outputs(network, x, self.classifies) for network, weight in pairs))
