"""Adam and L-BFGS, for problems too large for Levenberg-Marquardt."""

import math

import torch
from torch import Tensor

from kanlp.kan.objective import Objective

RATE = 0.1  # Over the root of a layer's inputs, so that a step moves a node alike in any layer.
BATCHES = 16, 256  # The fewest and the most updates in one of Adam's steps.
COOLING = 3  # Steps without progress, after which Adam's rate is halved.
ITERATIONS = 10  # Of L-BFGS, in one step.


def _backward(objective: Objective, rows: Tensor | slice) -> Tensor:
    with torch.enable_grad():
        value = objective.value(rows)
        gradients = torch.autograd.grad(value, list(objective.free), materialize_grads=True)
    for (parameter, mask), gradient in zip(objective.free.items(), gradients, strict=True):
        parameter.grad = gradient * mask
    return value.detach()


class Adam:
    """A step is one pass over the rows, within the bounds of `BATCHES`."""

    name, patience, steps = "adam", 10, 200

    def __init__(self, objective: Objective, rate: float | None, batch: int | None, generator: torch.Generator) -> None:
        self.objective, self.generator = objective, generator
        self.batch = batch or min(512, max(32, len(objective.x) // 32))
        groups = [{"params": [p], "lr": rate or RATE / math.sqrt(len(p))} for p in objective.free]
        self.adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        self.cooling = torch.optim.lr_scheduler.ReduceLROnPlateau(
            self.adam, factor=0.5, patience=COOLING, threshold=0.01
        )
        self.waiting: list[Tensor] = []

    def restart(self) -> None:
        self.adam.state.clear()

    def step(self) -> None:
        rows, values = len(self.objective.x), []
        for _ in range(min(max(-(-rows // self.batch), BATCHES[0]), BATCHES[1])):
            if not self.waiting:
                order = torch.randperm(rows, generator=self.generator).to(self.objective.x.device)
                self.waiting = list(order.tensor_split(-(-rows // self.batch)))
            values.append(_backward(self.objective, self.waiting.pop()))
            self.adam.step()
        self.cooling.step(float(torch.stack(values).mean()))


class LBFGS:
    name, patience, steps = "lbfgs", 10, 200

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.restart()

    def restart(self) -> None:
        tolerances = {"tolerance_grad": 0.0, "tolerance_change": 1e-20}
        self.lbfgs = torch.optim.LBFGS(
            list(self.objective.free),
            max_iter=ITERATIONS,
            max_eval=3 * ITERATIONS,
            history_size=20,
            line_search_fn="strong_wolfe",
            **tolerances,
        )

    def step(self) -> None:
        start = [parameter.detach().clone() for parameter in self.objective.free]
        before = float(self.lbfgs.step(lambda: _backward(self.objective, slice(None))))
        if not self.objective.value() <= before:  # The line search has gone astray, perhaps into NaN.
            for parameter, value in zip(self.objective.free, start, strict=True):
                parameter.detach().copy_(value)
            self.restart()
