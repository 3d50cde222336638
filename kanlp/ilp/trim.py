"""Cut several networks down to a number of steps in all, losing as little likelihood as possible."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kanlp.ilp.clock import Clock
from kanlp.ilp.tabulate import Table
from kanlp.ilp.weigh import NO_STEPS, Network, Penalty, Problem
from kanlp.kernels import Bools, Floats

#: A network loses one step in this many between two fits. Fewer take longer, and drop both of two twins less often.
BATCH = 10
#: A network of at most this many steps is fitted again to judge each one, and tries others in their place.
FEW = 12


class Weighed(NamedTuple):
    """A network, with what `weigh` was given for it."""

    table: Table
    allowed: Bools
    network: Network
    penalty: Penalty
    base_rate: float
    fixed: Network = NO_STEPS


def trim(parts: Sequence[Weighed], most: int, clock: Clock) -> list[Network]:
    """The networks with at most `most` steps in all, fixed ones not counted, and with their weights fitted again.

    Steps leave from wherever they are missed least. Once time is up, the rest leave in one go.
    """
    excess = sum(len(part.network.heights) for part in parts) - most
    if excess <= 0:
        return [part.network for part in parts]
    shrinking = [_Shrinking(part, clock) for part in parts]
    while excess > 0:
        left = [network for network in shrinking if len(network)]
        if clock.late:
            owners = np.repeat(np.arange(len(left)), [len(network) for network in left])
            cheapest = np.argsort(np.concatenate([network.worths for network in left]), kind="stable")[:excess]
            for network, count in zip(left, np.bincount(owners[cheapest], minlength=len(left)).tolist(), strict=True):
                network.drop(count)
        else:
            network = min(left, key=lambda network: float(np.sort(network.worths)[: network.batch].mean()))
            network.drop(min(network.batch, excess))
        excess = sum(map(len, shrinking)) - most
    for network in shrinking:
        network.exchange()
    return [network.problem.network(network.heights) for network in shrinking]


class _Shrinking:
    loss: float
    #: What the loss would rise by without each learned step.
    worths: Floats

    def __init__(self, part: Weighed, clock: Clock) -> None:
        self.problem, self.clock = Problem(part.table, part.allowed, part.penalty, part.base_rate, part.fixed), clock
        self.heights = self.problem.heights(part.network)
        self._fit()

    def __len__(self) -> int:
        return len(self.worths)

    @property
    def batch(self) -> int:
        return max(len(self) // BATCH, 1)

    def drop(self, count: int) -> None:
        if count:
            cheapest = np.argsort(self.worths, kind="stable")[:count]
            self.heights[tuple(axis[cheapest] for axis in self.problem.learned(self.heights))] = 0
            self._fit()

    def exchange(self) -> None:
        """One broad rule may have had no weight beside the many narrow ones that have now left."""
        size, before = len(self), (self.heights.copy(), self.loss, self.worths)
        if not 0 < size <= FEW or self.clock.late or not self.problem.raise_steps(self.heights):
            return
        self._fit()
        while len(self) > size:
            self.drop(min(self.batch, len(self) - size))
        if self.loss >= before[1]:
            self.heights, self.loss, self.worths = before

    def _fit(self) -> None:
        self.loss, self.worths = self.problem.appraise(self.heights, 0 if self.clock.late else FEW)
