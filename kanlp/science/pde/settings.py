"""How a problem is solved. Each setting is an option of `kanlp pde`, and a key under `[solver]` in a problem file."""

from dataclasses import dataclass

from kanlp.fields import check_values, option


@dataclass(frozen=True)
class Settings:
    time: float = option(40.0, float, "The most seconds to search for.", low=0, high=float("inf"))
    aim: float = option(1e-6, float, "Stop at this relative residual.", low=0, high=1)
    tolerance: float = option(
        1e-2, float, "The largest residual and estimated error of a converged run.", low=0, high=1
    )
    noise: float = option(
        0.3,
        float,
        "The largest misfit that counts as converged, as a share of the solution's spread.",
        low=0,
        high=1,
    )
    rotate: bool = option(
        True, bool, "Let the network read its inputs along learned directions (asKAN).", low=0, high=1
    )
    hidden: int | None = option(None, int, "Keep to one hidden layer of so many nodes.", low=1, high=64)
    grid: int | None = option(None, int, "Keep to so many intervals in each spline.", low=1, high=200)
    degree: int | None = option(None, int, "Keep to splines of this degree.", low=3, high=9)
    seed: int = option(0, int, "For the points and the first weights.", low=0, high=2**32 - 1)
    jobs: int | None = option(None, int, "Threads to use. By default, one for each core.", low=1, high=1024)

    def __post_init__(self) -> None:
        check_values(self)
