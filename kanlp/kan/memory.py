"""What a network keeps of its training rows: enough to measure its edges, and to protect them from new rows."""

import torch
from torch import Tensor, nn

SAMPLE = 2048  # Rows, besides those with a column's extremes.
GROUP = 4  # A saved outline holds means of at least so many values of one column, and never a row.


class Memory(nn.Module):
    """All is in the user's units, on the CPU. Only the count and an outline of each column are saved."""

    count: int  # Of all training rows.
    x: Tensor
    true: bool  # Whether x holds true rows, and none made up from an outline.
    y: Tensor | None  # Their targets, while no row has been left out.

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.set_extra_state(torch.zeros(1, columns, dtype=torch.float64, device="cpu"))

    @property
    def sample(self) -> Tensor | None:
        """A fair sample of the true rows, unless there are none or they were left behind in saving."""
        return self.x if self.count and self.true else None

    def keep(self, x: Tensor, y: Tensor, generator: torch.Generator, add: bool = False) -> None:
        """Keep these rows in place of the earlier ones, or beside them in proportion to their numbers."""
        x, y, earlier = x.to("cpu", torch.float64), y.to("cpu", torch.float64), self.count if add else 0
        weights = torch.cat(
            [x.new_full((len(self.x) * bool(earlier),), earlier / max(len(self.x), 1)), x.new_ones(len(x))]
        )
        self.count, self.true = earlier + len(x), self.true or not earlier
        targets = y.clone() if not earlier else None if self.y is None else torch.cat([self.y, y])
        rows = torch.cat([self.x, x]) if earlier else x.clone()
        if len(rows) > SAMPLE:
            # Each row stays with a chance in proportion to the number of rows that it stands for.
            draws = torch.rand(len(rows), generator=generator, dtype=torch.float64) / weights
            rows, targets = rows[torch.cat([draws.argsort()[:SAMPLE], rows.argmin(0), rows.argmax(0)]).unique()], None
        self.x, self.y = rows, targets

    def get_extra_state(self) -> Tensor:
        """The count, and then the outline [1 + groups, in]."""
        outline = self.x
        if self.true and self.count:
            groups = self.x.sort(0).values.tensor_split(max(1, len(self.x) // GROUP))
            outline = torch.stack([group.mean(0) for group in groups])
        return torch.cat([outline.new_full((1, outline.shape[1]), self.count), outline])

    def set_extra_state(self, state: Tensor) -> None:
        state = state.to("cpu", torch.float64)
        self.count, self.true = int(state[0, 0]), False
        if self.count < 0 or bool(self.count) != (len(state) > 1):
            raise RuntimeError("the count of training rows does not fit their outline")
        # Rows made up from the outline: each column's values, paired by chance.
        order = torch.rand(state[1:].shape, generator=torch.Generator().manual_seed(0), device="cpu").argsort(0)
        self.x = state[1:].gather(0, order)
        self.y = None
