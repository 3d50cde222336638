"""What a user can choose about learning. The options of `kanlp learn` are read from here."""

import math
from dataclasses import dataclass, fields
from typing import Any

from kanlp.errors import KanlpError
from kanlp.fields import option

RULE_FILTERS = tuple(tenth / 10 for tenth in range(1, 10))


def _setting(default: Any, kind: type, help: str, low: float = 0, high: float = math.inf) -> Any:
    return option(default, kind, help, low=low, high=high)


@dataclass(frozen=True)
class Settings:
    time: float | None = _setting(None, float, "Seconds on the clock. Without it, learning runs to its end.", low=0.001)
    seed: int = _setting(0, int, "One seed gives one program, unless time runs out.")
    jobs: int | None = _setting(None, int, "How many cores to use. All, unless given.", low=1)
    max_length: int = _setting(5, int, "The longest chain of relations to propose.", low=1, high=5)
    rule_filter: tuple[float, ...] = _setting(
        RULE_FILTERS,
        float,
        "A threshold that turns rows of the rule matrix into clauses. Can be repeated. "
        "Each of 0.1, 0.2 ... 0.9, unless given.",
        high=1,
    )
    soundness: float | None = _setting(
        None,
        float,
        "The least precision of a rule. Unless given, it must beat its predicate's base rate.",
        high=1,
    )
    penalty: float | None = _setting(
        None, float, "The L1 penalty on weights. Chosen on held-out facts, unless given.", low=0.001
    )
    max_rules: int | None = _setting(
        None, int, "The most rules and exceptions in all, given ones included. No limit, unless given.", low=1
    )
    proposals: bool = _setting(True, bool, "Propose bodies from the data. Off, the rule matrix works alone.")
    matrix: bool = _setting(True, bool, "Learn the rule matrix.")
    constants: bool = _setting(True, bool, "Allow rules that name an entity.")
    exceptions: bool = _setting(True, bool, "Allow exceptions.")
    popularity: bool = _setting(True, bool, "Allow weak rules that favour frequent entities.")
    counts: bool = _setting(True, bool, "Allow rules that count their groundings.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            given, about = getattr(self, setting.name), setting.metadata
            if given is None and setting.default is None:
                continue
            if isinstance(setting.default, tuple):
                given = tuple(given) if isinstance(given, list | tuple) else (given,)
                object.__setattr__(self, setting.name, given or setting.default)
            for value in given if isinstance(given, tuple) else (given,):
                kinds = (int, float) if about["kind"] is float else about["kind"]
                if not (isinstance(value, kinds) and about["low"] <= value <= about["high"] and value != math.inf):
                    raise KanlpError(f"{setting.name} must be {_allowed(**about)}, not {value!r}.")


def _allowed(kind: type, low: float, high: float, help: str) -> str:
    if kind is bool:
        return "True or False"
    noun = "a whole number" if kind is int else "a number"
    return f"{noun} of at least {low:g}" if high == math.inf else f"{noun} from {low:g} to {high:g}"
