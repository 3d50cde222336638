"""How a problem is solved. Each setting is an option of `kanlp pde`, and a key under `[solver]` in a problem file."""

from dataclasses import dataclass

from kanlp.fields import bounded, check_values


@dataclass(frozen=True)
class Settings:
    time: float = bounded(40.0, float, "The most seconds to search for.")
    aim: float = bounded(1e-6, float, "Stop at this relative residual.", high=1)
    tolerance: float = bounded(1e-2, float, "The largest residual and estimated error of a converged run.", high=1)
    noise: float = bounded(
        0.3, float, "The largest misfit that counts as converged, as a share of the solution's spread.", high=1
    )
    rotate: bool = bounded(True, bool, "Let the network read its inputs along learned directions (asKAN).")
    hidden: int | None = bounded(None, int, "Keep to one hidden layer of so many nodes.", low=1, high=64)
    grid: int | None = bounded(None, int, "Keep to so many intervals in each spline.", low=1, high=200)
    degree: int | None = bounded(None, int, "Keep to splines of this degree.", low=3, high=9)
    seed: int = bounded(0, int, "For the points and the first weights.", high=2**32 - 1)
    jobs: int | None = bounded(None, int, "Threads to use. By default, one for each core.", low=1, high=1024)

    def __post_init__(self) -> None:
        check_values(self)
