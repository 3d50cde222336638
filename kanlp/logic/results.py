"""Answers as data, as text for a terminal, and as a table for a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kanlp.files.terminal import visible
from kanlp.logic.clauses import Atom, Literal
from kanlp.logic.misses import Miss
from kanlp.logic.proofs import Proof, short
from kanlp.logic.wording import conjunction_text


class TrackRecord(NamedTuple):
    """Of the new answers at about one probability, `right` were facts that had been held out from learning."""

    right: int
    answers: int

    def __str__(self) -> str:
        return f"{self.right:,} of {self.answers:,}"


@dataclass(frozen=True)
class Answer:
    #: Every argument of the goal's atoms, as the data spells them.
    args: tuple[str, ...]
    probability: float
    #: The value of each named variable.
    bindings: dict[str, str]
    #: The goal with its variables filled in, in the names to show.
    goal: tuple[Literal, ...] = field(repr=False)
    #: One for each atom of the goal, when asked for.
    proofs: tuple[Proof, ...] = ()
    #: The label of each argument, if the model has any.
    labels: tuple[str, ...] | None = None
    held_out: TrackRecord | None = None

    @property
    def text(self) -> str:
        return conjunction_text(self.goal)

    def __str__(self) -> str:
        record = f"  [held out: {self.held_out} right]" if self.held_out else ""
        lines = [f"{short(self.probability):<9} {self.text}{record}"]
        alone = len(self.goal) == 1 and isinstance(self.goal[0], Atom)
        for proof in self.proofs:
            lines += proof.lines() if alone else str(proof).splitlines()
        return "\n    ".join(lines)

    def as_dict(self) -> dict[str, object]:
        extras = {"labels": self.labels, "held_out": self.held_out and self.held_out._asdict(), "proofs": self.proofs}
        always = {"args": self.args, "probability": self.probability, "bindings": self.bindings}
        return always | {name: value for name, value in extras.items() if value}


@dataclass(frozen=True)
class Failure:
    """Why a goal has no answers."""

    cause: str
    nearest: tuple[Miss, ...] = ()

    def __str__(self) -> str:
        return "\n    ".join([f"no answers: {self.cause}", *(line for miss in self.nearest for line in miss.lines())])


@dataclass(frozen=True)
class Result:
    """One goal of a batch. `note` says why it could not be asked, or why it has no proofs."""

    goal: str
    answers: list[Answer]
    note: str | None = None
    failure: Failure | None = None

    def __str__(self) -> str:
        lines = list(map(str, self.answers)) or [str(self.failure or "no answers")]
        return "\n".join([f"?- {visible(self.goal.removeprefix('?-').strip())}", *lines])

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        extras = {name: value for name, value in (("note", self.note), ("failure", self.failure)) if value}
        return {"goal": self.goal, "answers": [answer.as_dict() for answer in self.answers], **extras}


def table(results: Sequence[Result]) -> Iterator[list[str | float]]:
    """A header, and a row for each answer. A goal without answers gets a row that says why."""
    answers = [answer for result in results for answer in result.answers]
    width = max((len(answer.args) for answer in answers), default=0)
    roles = ["subject", "object"] if width == 2 else [f"argument_{n + 1}" for n in range(width)]
    columns = ["goal", *roles]
    columns += [f"{role}_name" for role in roles] * any(answer.labels for answer in answers)
    columns += ["probability", *["held_out_right", "held_out_answers"] * any(answer.held_out for answer in answers)]
    columns += ["why"] * (any(answer.proofs for answer in answers) or not all(result.answers for result in results))
    yield list(columns)
    for result in results:
        rows: list[dict[str, str | float]] = []
        for answer in result.answers:
            row: dict[str, str | float] = {
                "probability": answer.probability,
                **dict(zip(roles, answer.args, strict=False)),
            }
            row |= {f"{role}_name": label for role, label in zip(roles, answer.labels or (), strict=False)}
            row |= dict(zip(("held_out_right", "held_out_answers"), answer.held_out or (), strict=False))
            rows.append(row | {"why": "\n".join(line for proof in answer.proofs for line in proof.lines())})
        for row in rows or [{"why": result.note or str(result.failure or "no answers")}]:
            yield [result.goal if column == "goal" else row.get(column, "") for column in columns]
