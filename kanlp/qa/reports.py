"""What training, asking and evaluating return, and how it prints."""

from dataclasses import dataclass

from kanlp.files.terminal import visible
from kanlp.logic.proofs import short
from kanlp.printing import counted

#: How many answers are printed with their proofs, and how many unexplained questions.
PROVED, LISTED = 3, 5


@dataclass(frozen=True)
class Answer:
    text: str
    #: That the query is the one meant, times that of the answer's likeliest proof.
    probability: float
    proof: tuple[str, ...] = ()
    #: Whether it comes from word profiles, and not from facts or rules.
    guess: bool = False


@dataclass(frozen=True)
class Reply:
    question: str
    answers: tuple[Answer, ...] = ()
    #: Why there is no answer, or None.
    declined: str | None = None
    query: str | None = None
    #: The words that decided on the query, the weightiest first.
    words: tuple[str, ...] = ()
    #: How many answers there are in all.
    total: int = 0
    #: The words that meant nothing to the network.
    ignored: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"I don't know. {self.declined}"] if self.declined else []
        for place, answer in enumerate(self.answers):
            lines.append(f"{short(round(answer.probability, 3)):<7} {answer.text}{'  (a guess)' * answer.guess}")
            lines += [f"        {line}" for line in answer.proof if place < PROVED]
        lines += [f"... {self.total:,} answers in all"] * (self.total > len(self.answers))
        lines += [f"query:  {self.query}"] * bool(self.query) + [f"words:  {', '.join(self.words)}"] * bool(self.words)
        lines += [f"not understood: {', '.join(self.ignored)}"] * bool(self.ignored)
        return "\n".join(map(visible, [f"? {self.question}", *lines]))


@dataclass(frozen=True)
class Summary:
    questions: int
    wordings: int
    queries: int
    words: int
    #: The place and the text of each of the latest questions that no query explains.
    unexplained: list[tuple[str, str]]

    def __str__(self) -> str:
        queries = f"{self.queries:,} {'query' if self.queries == 1 else 'queries'}"
        lines = [
            f"Learned {queries} from {counted(self.questions, 'question')} in {counted(self.wordings, 'wording')}."
        ]
        if count := len(self.unexplained):
            ending = ". --json lists all. The first:" if count > LISTED else ":"
            lines.append(f"No query explains the answers to {count:,} more{ending}")
            lines += [visible(f"  {where}: {question}") for where, question in self.unexplained[:LISTED]]
        return "\n".join(lines)


@dataclass(frozen=True)
class Scores:
    questions: int
    #: The shares whose first answer is right, whose answers are just the right ones, and that were declined.
    hits_at_1: float
    exact: float
    declined: float
    #: Of the answers that are likelier than not, as a mean over the questions.
    f1: float

    def __str__(self) -> str:
        shares = {"Hits@1": self.hits_at_1, "exact": self.exact, "F1": self.f1, "declined": self.declined}
        return "\n".join(
            [counted(self.questions, "question"), *(f"{name:<10}{share:.3f}" for name, share in shares.items())]
        )
