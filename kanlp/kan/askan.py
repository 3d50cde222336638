"""`ASKAN` as users see it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch

from kanlp.errors import KanlpError
from kanlp.kan import training
from kanlp.kan.checks import check_choice, check_count
from kanlp.kan.levels import LAST_STEPS, Search, untrained
from kanlp.kan.losses import LOSSES
from kanlp.kan.model import KAN
from kanlp.kan.rows import read_rows, scaled
from kanlp.kan.splines import Vector
from kanlp.kan.steps import History, reporting
from kanlp.kan.subspace import Subspace, count_active, scaled_subspace

LOST = 0.5  # A later fit searches again only if the model misses this share of the variance.
IDLE = 1e-6  # Directions that hold less than this share of the squared gradient are not reported.


class ASKAN(KAN):
    """A KAN whose first `fit` finds the active directions, drops the others, and then trains the rotation too."""

    kind: ClassVar[str] = "askan"
    levels: Sequence[History] = ()  # Those of the paper, and then the run that gave this model.
    _subspace: Subspace | None = None

    def fit(self, x: Any, y: Any, *, levels: int = 3, **settings: Any) -> History:
        """Takes the settings of `KAN.fit`. A later call goes on from the present weights, if they suit its rows."""
        check_count("levels", levels, 1)
        if self.rotation is None or self._is_lost(x, y, settings.get("loss", "squared")):
            steps = settings.pop("steps", None)
            steps = LAST_STEPS if steps is None else check_count("steps", steps, 0)
            generator = torch.Generator().manual_seed(check_count("seed", settings.get("seed", 0), 0))
            with reporting(settings.pop("progress", False)) as report:
                found = Search(x, y, settings, steps, generator, report).run(
                    self if self.rotation is None else untrained(self, generator), levels
                )
                report(repr(history := found[-1].history), 1.0)
            self.become(found[-1].network)
            self.levels = [level.history for level in found]
        else:
            history = training.fit(self, x, y, **settings)
        eigenvalues, directions = self.active_subspace()
        self._subspace = Subspace(eigenvalues, directions[: count_active(scaled_subspace(self).eigenvalues, IDLE)])
        return history

    @property
    def eigenvalues(self) -> Vector:
        """The mean squared derivative along each direction [in], in the user's units, as of the last `fit`."""
        return self._fitted().eigenvalues

    @property
    def directions(self) -> Vector:
        """The active directions [active, in], of length 1 in the user's units, as of the last `fit`."""
        return self._fitted().directions

    @torch.no_grad()
    def _is_lost(self, x: Any, y: Any, name: str) -> bool:
        """Whether the rows need other directions: the model does twice as badly on them as when it was fitted."""
        check_choice("loss", name, list(LOSSES))
        if not all(layer.mask.all() for layer in self.layers):
            return False  # A search would undo the user's work.
        loss = LOSSES[name]
        rows = scaled(self, read_rows(self, x, y, loss), loss)
        predicted, earlier = self.inner(rows.x), self.levels[-1].loss[-1:] if self.levels else []
        if not float(loss(predicted, rows.y)) > LOST * loss.guess(rows.y) > 0:
            return False
        return loss.reported(predicted, rows.y, self.output_scale.spread) > 2 * sum(earlier)

    def _fitted(self) -> Subspace:
        if self._subspace is None:
            raise KanlpError("An ASKAN has directions only after fit.")
        return self._subspace

    def write(self, folder: Path) -> Mapping[str, Any]:
        found = {"subspace": [part.tolist() for part in self._subspace]} if self._subspace else {}
        return {**super().write(folder), **found}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        model = super().read(folder, manifest)
        model._subspace = Subspace(*map(np.array, manifest["subspace"])) if "subspace" in manifest else None
        return model
