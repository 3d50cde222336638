"""What a user can choose about a fit. The options of `kanlp fit` are read from here."""

from collections.abc import Sequence
from dataclasses import dataclass

from kanlp.errors import KanlpError
from kanlp.fields import bounded, check_values, option

REGRESSION, CLASSIFICATION = TASKS = "regression", "classification"


@dataclass(frozen=True)
class Settings:
    formula: bool = bounded(False, bool, "Look for a closed form, and predict with that.")
    ignore: str | Sequence[str] = option((), str, "Leave out these columns, as in id,date or 'd*'. Can be repeated.")
    task: str | None = option(None, str, "'regression' or 'classification'. By the target's values, unless given.")
    time: float | None = bounded(None, float, "Seconds to search: 25 for a formula and 120 otherwise, unless given.")
    seed: int = bounded(0, int, "One seed gives one model, unless time runs out.", high=2**31 - 1)
    jobs: int | None = bounded(None, int, "How many cores to use. All, unless given.", low=1)

    def __post_init__(self) -> None:
        check_values(self)
        if self.task not in (None, *TASKS):
            raise KanlpError(f"task must be {REGRESSION!r} or {CLASSIFICATION!r}, not {self.task!r}.")
        if self.formula and self.task == CLASSIFICATION:
            raise KanlpError("A formula gives a number, so --formula does not go with classification.")

    @property
    def seconds(self) -> float:
        return (25 if self.formula else 120) if self.time is None else self.time
