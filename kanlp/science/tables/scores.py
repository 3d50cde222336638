"""How close predictions are."""

from dataclasses import dataclass

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.magnitudes import rms

LEAST_PROBABILITY = 1e-4  # So that one confident mistake does not decide between two networks.


def losses(predicted: Vector, y: Vector) -> Vector:
    """Each row's squared error, or minus the log of its class's probability. A class of -1 is unknown."""
    if predicted.shape[1] == 1:
        return np.asarray((predicted[:, 0] - y) ** 2)
    chances = predicted[np.arange(len(y)), y.astype(int)] * (y >= 0)
    return np.asarray(-np.log(np.maximum(chances, LEAST_PROBABILITY)))


@dataclass(frozen=True)
class Scores:
    """Those that do not apply are None. `baseline` is the RMSE of the mean, or the commonest class's share."""

    rows: int
    baseline: float
    rmse: float | None = None
    accuracy: float | None = None
    log_loss: float | None = None

    @classmethod
    def of(cls, predicted: Vector, y: Vector) -> "Scores":
        if predicted.shape[1] == 1:
            return cls(len(y), rms(y - y.mean()), rmse=rms(predicted[:, 0] - y))
        loss = float(losses(predicted, y).mean())
        commonest = float(np.unique(y, return_counts=True)[1].max() / len(y))
        return cls(len(y), commonest, accuracy=float((predicted.argmax(1) == y).mean()), log_loss=loss)

    def __str__(self) -> str:
        if self.rmse is not None:
            return f"RMSE {self.rmse:.3g} on {self.rows:,} rows, where the mean would give {self.baseline:.3g}."
        return (
            f"Accuracy {self.accuracy:.3f} and log loss {self.log_loss:.3g} on {self.rows:,} rows, "
            f"where the commonest class would give {self.baseline:.3f}."
        )
