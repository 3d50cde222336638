"""What a program tells about itself, as data that also prints well."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kanlp.ilp.ranking import Evaluation
from kanlp.kernels import Floats
from kanlp.logic.names import quote
from kanlp.logic.proofs import short
from kanlp.printing import counted

#: A column of the rule matrix is printed if some row gives it this much.
VISIBLE = 0.05


@dataclass(frozen=True)
class ShownRule:
    """One weighted or crisp clause. An exception's precision and support count the atoms that are no facts."""

    rule: str
    #: None for a rule that is not in the program.
    probability: float | None
    precision: float | None
    support: int | None
    origin: str
    example: str | None
    exception: bool
    #: Where it stands in `rules.pl`.
    line: int | None
    english: str = ""
    #: How many atoms its body fits.
    fits: int | None = None
    #: Why a rule is not in the program, or what would become of it.
    verdict: str | None = None
    #: What each inferred type in its body stands for.
    types: list[str] = field(default_factory=list)
    #: An atom that it fits and that is no fact, or for an exception one that is.
    counterexample: str | None = None
    #: The example and the counter-example in English.
    cases: tuple[str | None, str | None] = (None, None)

    HEADING = f"{'p':<9} {'precision':>9} {'support':>9}  {'origin':<10}  rule"

    def __str__(self) -> str:
        precision = "-" if self.precision is None else f"{self.precision:.3g}"
        if precision == "1" and self.precision != 1:
            precision = ">0.999"
        support = "-" if self.support is None else self.support
        example = f"  % e.g. {'not ' * self.exception}{self.example}" if self.example else ""
        probability = "-" if self.probability is None else short(self.probability)
        verdict = f"\n{'':<43}{self.verdict}" if self.verdict else ""
        return f"{probability:<9} {precision:>9} {support:>9}  {self.origin:<10}  {self.rule}{example}{verdict}"

    def plain(self) -> str:
        """The same for someone who does not read Prolog."""
        notes = (
            []
            if self.probability in (None, 1)
            else [f"It {'takes away' if self.exception else 'gives'} a probability of {short(self.probability or 0)}."]
        )
        if self.fits and self.support is not None:
            facts = self.fits - self.support if self.exception else self.support
            notes.append(f"Known facts are {facts:,} of the {self.fits:,} cases that it fits.")
        return "\n    ".join(filter(None, [self.english, " ".join(notes), self.verdict]))


@dataclass(frozen=True)
class Matrix:
    """A trained rule matrix [rows, columns]. Each row is a rule, whose body is its columns with high values."""

    target: str
    columns: list[str]
    values: Floats
    #: The class that it was trained for, in a model of a table.
    value: str | None = None

    def __str__(self) -> str:
        """One column a line, as columns have long names."""
        rows = "".join(f"{f'r{row + 1}':>5}" for row in range(len(self.values)))
        lines = [f"{rows}  rule matrix of {quote(self.target)}" + (f" = {quote(self.value)}" if self.value else "")]
        for name, values in zip(self.columns, self.values.T, strict=True):
            if np.any(values >= VISIBLE):
                lines.append(
                    "".join(f"{value:5.2f}" if value >= VISIBLE else "    ." for value in values) + f"  {name}"
                )
        return "\n".join(lines)


@dataclass(frozen=True)
class Training:
    """How a program does on the examples, or the rows, that it was learned from."""

    examples: int
    mistakes: int
    #: How many atoms were given both ways.
    contradictions: int
    #: Why a target got no rule, and what to try.
    advice: list[str] = field(default_factory=list)
    #: The accuracy on validation examples, if any were given.
    valid_accuracy: float | None = None

    def lines(self) -> Iterator[str]:
        yield from self.advice
        examples = counted(self.examples, "training example")
        wrong = f"wrong on {self.mistakes:,} of its {examples} ({self.mistakes / self.examples:.1%})"
        right = f"right on {'all ' * (self.examples > 1)}its {examples}"
        yield f"It is {wrong if self.mistakes else right}."
        if self.contradictions:
            yield f"Both positive and negative, and so counted as noise: {counted(self.contradictions, 'atom')}."
        if self.valid_accuracy is not None:
            yield f"Its accuracy on the validation examples is {self.valid_accuracy:.3f}."


@dataclass(frozen=True)
class Summary:
    """What learning gave, before any edit."""

    facts: int
    names: int
    targets: int
    rules: int
    exceptions: int
    crisp: bool
    #: The targets that got no rule.
    unexplained: list[str]
    penalty: float
    held_out: Evaluation | None
    out_of_time: bool
    settings: dict[str, Any]
    #: How many entities have a label, if any were given.
    labelled: int | None = None
    #: How many of the rules and exceptions were given, and not learned.
    given: int = 0
    #: The size of the rules and exceptions, with their heads.
    literals: int = 0
    #: None unless there were examples.
    training: Training | None = None
    #: About how many facts of a target were learned from, if some had more.
    sample: int | None = None
    interrupted: bool = False

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        clauses = counted(self.rules, "crisp rule" if self.crisp else "weighted rule") if self.rules else "no rule"
        if self.exceptions:
            clauses += f" and {counted(self.exceptions, 'exception')}"
        targets = counted(self.targets, "predicate")
        entities = f"{self.names:,} {'entity' if self.names == 1 else 'entities'}"
        yield f"Learned {clauses} for {targets}, from {counted(self.facts, 'fact')} about {entities}."
        if self.given:
            yield f"That includes {counted(self.given, 'given clause')}."
        if self.labelled is not None:
            yield f"{self.labelled:,} of the entities have names."
        if self.unexplained and self.rules:
            more = f" and {len(self.unexplained) - 5} more" if len(self.unexplained) > 5 else ""
            yield f"No rule was found for {', '.join(map(quote, self.unexplained[:5]))}{more}."
        if self.training:
            yield from self.training.lines()
        elif self.held_out:
            held = counted(self.held_out.facts, "held-out fact")
            ours, popularity = self.held_out.program["both"], self.held_out.popularity["both"]
            yield (
                f"On {held}: MRR {ours.mrr:.3f}, Hits@1 {ours.hits_at_1:.3f}, "
                f"Hits@10 {ours.hits_at_10:.3f}. Popularity alone has MRR {popularity.mrr:.3f}."
            )
        elif not self.out_of_time:
            yield "The targets have too few facts to hold any out, so the rules are untested."
        if self.sample:
            yield f"Targets of over {self.sample:,} facts were sampled, so their rules' counts are estimates."
        if self.interrupted:
            yield "The search was interrupted, and this is the best program so far."
        elif self.out_of_time:
            yield "Time ran out before the search ended. A longer --time may give a better program."
