"""What the search hands back."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Formula:
    expression: Any  # SymPy, over x0, x1...
    rmse: float  # On held-out rows.
    exact: bool
    chosen: bool  # The simplest that is not significantly worse than the best.
    route: str  # How it was found. It holds "KAN edge" if the formula was read off a network's curves.
