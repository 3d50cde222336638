"""The step of Levenberg-Marquardt, for fitting rows and for solving equations."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

FIRST_DAMPING = 1e-2
SMOOTH_STEPS = 1e-4  # A step's roughness counts this much beside its size, so a fine grid moves like a coarse one.
TRIES = 10  # With more damping each time.


@dataclass
class Damping:
    amount: float = FIRST_DAMPING
    least: float = 1e-15

    def descend(self, curvature: Tensor, slope: Tensor, metric: Tensor, gain_of: Callable[[Tensor], float]) -> bool:
        """Try ever shorter moves, and say whether the last one gained. `gain_of` makes a move from the start."""
        growth = 2.0
        for _ in range(TRIES):
            factor, failed = torch.linalg.cholesky_ex(torch.add(curvature, metric, alpha=self.amount))
            if not failed:
                move = -torch.cholesky_solve(slope[:, None], factor)[:, 0]
                gain, promised = gain_of(move), -float(move @ torch.addmv(slope, curvature, move, beta=2))
                if gain > 0 and promised > 0:
                    # Nielsen's rule: less damping, the better the promise was kept.
                    self.amount = max(self.amount * max(1 / 5, 1 - (2 * min(gain / promised, 1) - 1) ** 3), self.least)
                    return True
            self.amount, growth = self.amount * growth, growth * 2
        self.amount = FIRST_DAMPING
        return False
