"""What a fit found, as text and as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from kanlp.files.terminal import visible
from kanlp.science.tables.effects import Effects
from kanlp.science.tables.scores import Scores

SHOWN_COLUMNS, SHOWN_DIRECTIONS, SHOWN_TERMS = 12, 3, 6
#: A formula with this multiple of the networks' error is worth a warning.
WORSE = 1.2


@dataclass(frozen=True)
class Offer:
    #: SymPy text over the columns' names, and the same for people.
    formula: str
    text: str
    rmse: float
    route: str
    chosen: bool


@dataclass(frozen=True)
class Shape:
    """One design in the blend."""

    widths: list[int]
    grid: int
    rotates: bool
    share: float

    def __str__(self) -> str:
        return f"{self.share:.0%} {self.widths}, grid {self.grid}{', rotated' * self.rotates}"


@dataclass(frozen=True)
class Summary:
    target: str
    rows: int
    effects: Effects
    #: Of the networks. There are none beside an exact formula.
    held_out: Scores | None = None
    networks: list[Shape] = field(default_factory=list)
    #: From simple to accurate.
    formulas: list[Offer] = field(default_factory=list)
    exact: bool = False
    late: bool = False
    #: For some rows, the truth and the prediction: numbers, or places among the classes.
    trials: list[list[float]] = field(default_factory=list)

    @classmethod
    def of(cls, saved: Mapping[str, Any]) -> Self:
        parts = {
            "effects": Effects(**saved["effects"]),
            "held_out": saved["held_out"] and Scores(**saved["held_out"]),
            "networks": [Shape(**shape) for shape in saved["networks"]],
            "formulas": [Offer(**offer) for offer in saved["formulas"]],
        }
        return cls(**{**saved, **parts})

    @property
    def _chosen(self) -> Offer | None:
        return next((offer for offer in self.formulas if offer.chosen), None)

    @property
    def formula(self) -> str | None:
        return self._chosen.formula if self._chosen else None

    @property
    def rmse(self) -> float | None:
        """On held-out rows, of whatever the model predicts with."""
        judged = self._chosen or self.held_out
        return judged.rmse if judged else None

    def as_dict(self) -> dict[str, Any]:
        """The form that `--json` prints."""
        fields = asdict(self)
        effects = fields.pop("effects")
        del effects["points"], fields["trials"]
        return {"formula": self.formula, "exact": self.exact, "rmse": self.rmse, **fields, **effects}

    def __str__(self) -> str:
        return "\n".join(map(visible, [*self.result(), *self._effects()]))

    def result(self) -> Iterator[str]:
        chosen = self._chosen
        if chosen is None:
            yield f"Fitted {self.target} to {self.rows:,} rows with KANs: {'; '.join(map(str, self.networks))}."
            yield f"Held out: {self.held_out}"
            if self.late:
                yield "The time ran out before all networks were trained. A longer --time may do better."
        elif self.exact:
            yield f"{self.target} = {chosen.text}"
            yield f"This is exact: its RMSE on held-out rows is {chosen.rmse:.1g}."
        else:
            yield f"No exact formula for {self.target} was found. From simple to accurate, with the held-out RMSE:"
            yield from (f"  {'*' if o.chosen else ' '} {o.rmse:<9.3g} {o.text}" for o in self.formulas)
            yield "The model predicts with the one marked *."
            if self.held_out and chosen.rmse > WORSE * (rmse := self.held_out.rmse or 0):
                yield f"Networks do better, with {rmse:.3g}. To predict with those, fit without --formula."

    def _effects(self) -> Iterator[str]:
        effects = self.effects
        yield "Importance:"
        ranked = list(effects.importances.items())
        yield from (f"  {share:4.0%}  {heading}" for heading, share in ranked[:SHOWN_COLUMNS])
        if rest := ranked[SHOWN_COLUMNS:]:
            yield f"  {sum(share for _, share in rest):4.0%}  the other {len(rest)}"
        if len(effects.eigenvalues) > 1:
            count = f"{len(effects.directions)} of {len(effects.eigenvalues)}"
            yield f"Active directions ({count}), with their shares of the squared gradient:"
            for share, direction in zip(effects.eigenvalues, effects.directions[:SHOWN_DIRECTIONS], strict=False):
                yield f"  {share:4.0%}  {direction_text(direction, SHOWN_TERMS)}"


def direction_text(direction: Mapping[str, float], most: int) -> str:
    terms = [f"{'-' if w < 0 else '+'} {abs(w):.3g} {heading}" for heading, w in list(direction.items())[:most]]
    return " ".join(terms + ["..."] * (len(direction) > most)).removeprefix("+ ")
