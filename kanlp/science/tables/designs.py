"""The networks that a fit chooses among, and how each is trained."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

import torch

from kanlp.kan import ASKAN, KAN
from kanlp.kan.splines import Vector

#: Multiplications in a step, up to which Levenberg-Marquardt beats L-BFGS in the time that a search can give it.
LM_WORK = 6e8
STEPS = 40
#: asKAN trains several networks in turn, each for so many steps. It costs about three plain ones even so.
ROTATED_STEPS = 20
#: Rows times edges, up to which a pass over all rows is cheap enough for each update.
LBFGS_WORK = 2e6
#: A fit that leaves less than this share of the variance may be of exact data, which repays more steps.
CLOSE = 1e-3
CLOSE_STEPS = 100
FEW_ROWS, FEW_NODES = 300, 8


class Design(NamedTuple):
    hidden: tuple[int, ...]
    grid: int
    rotates: bool = False

    def widths(self, inputs: int, outputs: int) -> list[int]:
        return [inputs, *self.hidden, outputs]

    def suits(self, rows: int, inputs: int) -> bool:
        """One input has no other direction to turn to. On few rows, large networks take long and seldom win."""
        large = sum(self.hidden) > FEW_NODES
        return not (self.rotates and inputs == 1) and not (large and rows < FEW_ROWS)


#: A race judges single networks, and so underrates this one, whose errors cancel most when it is averaged.
SUPPLE = Design((16,), 20)
#: In the order in which they are tried. The first is additive.
FIRST = (
    Design((), 5),
    Design((4,), 3),
    Design((16,), 5),
    Design((3,), 5, rotates=True),
    Design((8,), 3),
    Design((12, 6), 3),
    SUPPLE,
)
FINEST, WIDEST = 40, 64


def neighbours(design: Design) -> list[Design]:
    """What to try next, if this one leads."""
    finer = design._replace(grid=2 * design.grid)
    wider = design._replace(hidden=tuple(2 * width for width in design.hidden), rotates=False)
    return [other for other in (finer, wider) if other.grid <= FINEST and max(other.hidden, default=0) <= WIDEST]


class Late(Exception):
    """The time ran out during a training."""


def trained(design: Design, x: Vector, y: Vector, classes: int, seed: int, deadline: float) -> KAN:
    """Raises `Late` past the deadline."""
    widths = design.widths(x.shape[1], classes if classes > 2 else 1)
    network = (ASKAN if design.rotates else KAN)(widths, design.grid, seed=seed, dtype=torch.float64)

    def watch(text: str, share: float) -> None:
        if share < 1 and time.monotonic() > deadline:
            raise Late

    edges = sum(layer.in_features * layer.out_features for layer in network.layers)
    size = edges * (design.grid + 4)
    small = (len(x) * widths[-1] + 3 * size) * size**2 <= LM_WORK and max(design.hidden, default=0) < 12
    optimizer = "lm" if small else "lbfgs" if len(x) * edges <= LBFGS_WORK else "adam"
    settings: dict[str, Any] = {"optimizer": optimizer, "seed": seed, "progress": watch}
    settings |= {"loss": "cross_entropy" if classes else "squared", "validation": "auto" if optimizer == "adam" else 0}
    steps = STEPS // 2 if design == SUPPLE else STEPS  # Stopping early is what keeps so fine a grid smooth.
    effort: dict[str, Any] = {"steps": ROTATED_STEPS, "levels": 2} if design.rotates else {"steps": steps}
    history = network.fit(x, y, **effort, **settings)
    if not classes and not history.converged and history.loss[-1] < CLOSE * y.var():
        with suppress(Late):
            network.fit(x, y, steps=CLOSE_STEPS, **settings)
    return network
