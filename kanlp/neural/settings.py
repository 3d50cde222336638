"""What a user can choose about training. The options of `kanlp train` are read from here."""

from dataclasses import dataclass

from kanlp.fields import bounded, check_values


@dataclass(frozen=True)
class Settings:
    epochs: int | None = bounded(None, int, "How many passes over the examples. By their number, unless given.", low=1)
    seed: int = bounded(0, int, "One seed gives one model on one number of cores.", high=2**32 - 1)
    jobs: int | None = bounded(None, int, "How many cores to use. All, unless given.", low=1)

    def __post_init__(self) -> None:
        check_values(self)
