"""What `kanlp predict` and `kanlp show` print for the models of this plugin."""

from dataclasses import dataclass
from typing import Any, ClassVar

from kanlp.files.terminal import visible


@dataclass(frozen=True)
class Estimate:
    #: Its place among the rows, from 1.
    row: int
    #: None where a formula is undefined.
    prediction: float | str | None
    #: The columns in which the row is unlike all that the model was fitted to.
    outside: tuple[str, ...] = ()
    probabilities: dict[str, float] | None = None

    def __str__(self) -> str:
        found = self.prediction
        if self.probabilities is None:
            text = "no value" if found is None else f"{found:.6g}"
        else:
            text = f"{found}  {self.probabilities[str(found)]:.3g}"
        flag = f"  outside the training range: {', '.join(self.outside)}" if self.outside else ""
        return visible(f"{self.row}  {text}{flag}")

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        return {name: value for name, value in vars(self).items() if value is not None or name == "prediction"}

    def as_row(self) -> dict[str, str | float]:
        """The form that `--csv` prints."""
        chances = {f"probability of {name}": p for name, p in (self.probabilities or {}).items()}
        found = "" if self.prediction is None else self.prediction
        return {"row": self.row, "prediction": found, **chances, "outside": ", ".join(self.outside)}


@dataclass(frozen=True)
class Line:
    """Some of a model's description, as text and as JSON."""

    # `kanlp show` asks every item for these, which only rules have.
    HEADING: ClassVar[str] = ""
    types: ClassVar[tuple[str, ...]] = ()

    text: str
    fields: dict[str, Any]

    def __str__(self) -> str:
        return "\n".join(map(visible, self.text.split("\n")))

    def plain(self) -> str:
        return str(self)

    def as_dict(self) -> dict[str, Any]:
        return self.fields
