"""What a user can choose about answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self, TypeVar

from kanlp.errors import KanlpError
from kanlp.fields import check_known

T = TypeVar("T")
#: How many answers a goal gets unless the user says otherwise.
TOP = 20


@dataclass(frozen=True)
class Asking:
    #: The most answers for each goal, or for each value of `each`. 0 means all.
    top: int = TOP
    #: Whether to leave out known facts.
    new: bool = False
    why: bool = False
    min_probability: float = 0.0
    #: A variable of the goal, whose values each get their own best answers.
    each: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.top, Integral) or self.top < 0:
            raise KanlpError(f"top must be at least 0, not {self.top!r}.")
        if not isinstance(self.min_probability, Real) or not 0 <= self.min_probability <= 1:
            raise KanlpError(f"The least probability must be a number from 0 to 1, not {self.min_probability!r}.")

    def check_each(self, variables: Sequence[str]) -> None:
        """Refuse an `each` that is none of these names."""
        if self.each not in (None, *variables):
            shown = ", ".join(dict.fromkeys(name for name in variables if "#" not in name)) or "none"
            raise KanlpError(f"each must name a variable of the goal, not {self.each!r}. It has {shown}.")

    def leading(self, ranked: Iterable[T], bindings: Callable[[T], Mapping[str, str]]) -> list[T]:
        """The first `top`, or that many for each value of `each`, with the values in the order of their best."""
        groups: dict[str | None, list[T]] = {}
        for item in ranked:
            groups.setdefault(bindings(item).get(self.each or ""), []).append(item)
        return [item for group in groups.values() for item in group[: self.top or None]]

    @classmethod
    def of(cls, **settings: Any) -> Self:
        check_known(settings, cls)
        return cls(**settings)
