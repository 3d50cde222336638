"""What a user can choose about learning. The options of `kanlp learn` are read from here."""

from dataclasses import dataclass

from kanlp.fields import bounded, check_values, option

RULE_FILTERS = tuple(tenth / 10 for tenth in range(1, 10))


@dataclass(frozen=True)
class Settings:
    time: float | None = bounded(None, float, "Seconds on the clock. Without it, learning runs to its end.", low=0.001)
    seed: int = bounded(0, int, "One seed gives one program, unless time runs out.")
    jobs: int | None = bounded(None, int, "How many cores to use. All, unless given.", low=1)
    memory: float | None = bounded(None, float, "GB that learning a graph may take. It samples to keep within them.")
    scheduler: str | None = option(None, str, "The address of a Dask scheduler, whose workers then learn the targets.")
    max_length: int = bounded(5, int, "The longest chain of relations to propose.", low=1, high=5)
    rule_filter: tuple[float, ...] = bounded(
        RULE_FILTERS,
        float,
        "A threshold that turns rows of the rule matrix into clauses. Can be repeated. "
        "Each of 0.1, 0.2 ... 0.9, unless given.",
        high=1,
    )
    soundness: float | None = bounded(
        None,
        float,
        "The least precision of a rule. Unless given, it must beat its predicate's base rate.",
        high=1,
    )
    penalty: float | None = bounded(
        None, float, "The L1 penalty on weights. Chosen on held-out facts, unless given.", low=0.001
    )
    max_rules: int | None = bounded(
        None, int, "The most rules and exceptions in all, given ones included. No limit, unless given.", low=1
    )
    proposals: bool = bounded(True, bool, "Propose bodies from the data. Off, the rule matrix works alone.")
    matrix: bool = bounded(True, bool, "Learn the rule matrix.")
    constants: bool = bounded(True, bool, "Allow rules that name an entity.")
    exceptions: bool = bounded(True, bool, "Allow exceptions.")
    popularity: bool = bounded(True, bool, "Allow weak rules that favour frequent entities.")
    counts: bool = bounded(True, bool, "Allow rules that count their groundings.")

    def __post_init__(self) -> None:
        check_values(self)
