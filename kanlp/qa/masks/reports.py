"""What training and filling return, and how it prints."""

from dataclasses import dataclass

from kanlp.files.terminal import visible


@dataclass(frozen=True)
class Share:
    word: str
    #: Its place, counted from the gap: -1 is the word before.
    offset: int
    #: What it adds to the candidate's score.
    share: float


@dataclass(frozen=True)
class Candidate:
    text: str
    kind: str
    #: The softmax of the scores of all candidates.
    probability: float
    #: `prior` plus the shares.
    score: float
    #: The score if every context word were unknown.
    prior: float
    shares: tuple[Share, ...]


@dataclass(frozen=True)
class Filling:
    question: str
    answers: tuple[Candidate, ...] = ()
    #: Why there is no answer, or None.
    declined: str | None = None
    #: The context words that have no profile.
    unknown: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"I don't know. {self.declined}"] if self.declined else self._table()
        lines += [f"no profile: {', '.join(self.unknown)}"] * bool(self.unknown and not self.declined)
        return "\n".join(map(visible, [f"? {self.question}", *lines]))

    def _table(self) -> list[str]:
        rows = [["", "", "", "prior", *(share.word for share in self.answers[0].shares)]]
        for own in self.answers:
            shares = (f"{share.share:+.2f}" for share in own.shares)
            rows.append([f"{own.probability:.3f}", own.text, own.kind, f"{own.prior:.2f}", *shares])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(f"{cell:{'<' if i < 3 else '>'}{widths[i]}}" for i, cell in enumerate(row)) for row in rows]


@dataclass(frozen=True)
class Summary:
    masks: int
    candidates: int

    def __str__(self) -> str:
        return f"Learned to restore {self.candidates:,} nouns and verbs from {self.masks:,} masked places."
