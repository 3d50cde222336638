"""The class of a row with its reasons: as data, as text, and as a table for a spreadsheet."""

from dataclasses import dataclass

from kanlp.files.terminal import visible
from kanlp.logic.proofs import Proof, short


@dataclass(frozen=True)
class Reason:
    """A rule or exception that fired, with the row's values in `text`. With no rule, `text` says what decided."""

    text: str
    rule: str | None = None
    line: int | None = None
    probability: float | None = None
    exception: bool = False


@dataclass(frozen=True)
class Prediction:
    #: Its key, or else its place among the rows, from 1.
    row: str | int
    prediction: str
    probability: float
    #: ProbLog's probability for each class. They need not sum to 1.
    probabilities: dict[str, float]
    #: The main one first.
    reasons: tuple[Reason, ...]
    #: When asked for: one for each class that a rule derives, the likeliest first.
    proofs: tuple[Proof, ...] = ()

    def __str__(self) -> str:
        main = self.reasons[0]
        line = f"  (line {main.line})" if main.line else ""
        first = f"{visible(str(self.row))}  {visible(self.prediction)}  {short(self.probability)}  {main.text}{line}"
        return "\n    ".join([first, *(line for proof in self.proofs for line in str(proof).split("\n"))])

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        return {name: value for name, value in vars(self).items() if name != "proofs" or value}

    def as_row(self) -> dict[str, str | float]:
        """The form that `--csv` prints."""
        chances = {f"probability of {name}": p for name, p in self.probabilities.items()}
        why = "\n".join(map(str, self.proofs or [reason.text for reason in self.reasons]))
        return {"row": self.row, "prediction": self.prediction, "probability": self.probability, **chances, "why": why}
