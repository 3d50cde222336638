"""Why an atom has its probability, as data and as text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from kanlp.printing import counted

#: How many rules, and exceptions, are spelled out in text. The weaker ones are summed up.
SHOWN_RULES = 5


@dataclass(frozen=True)
class Evidence:
    """One condition of a rule that fired: how many ways it holds, and the best few of them."""

    condition: str
    ways: int
    #: Those through the rarest names come first, since they say the most.
    groundings: tuple[str, ...]
    #: Whether the condition asks for few ways or none, and not for many.
    scarce: bool = False
    #: The groundings in English, or the condition if it is scarce.
    sentences: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reason:
    """A rule or exception that fired. `probability` is what it contributes, all of its coins together."""

    rule: str
    line: int | None
    probability: float
    evidence: tuple[Evidence, ...]
    english: str = ""


@dataclass(frozen=True)
class Proof:
    """The probability is (1 - prod(1 - p)) * prod(1 - q), over the rules p and the exceptions q."""

    atom: str
    known: bool
    rules: tuple[Reason, ...] = ()
    exceptions: tuple[Reason, ...] = ()
    #: Proofs of the derived atoms that the rules rest on.
    lemmas: tuple["Proof", ...] = ()

    @property
    def probability(self) -> float:
        return (1.0 if self.known else _any(self.rules)) * (1 - _any(self.exceptions))

    def lines(self) -> Iterator[str]:
        if self.known:
            yield "a known fact"
        elif not self.rules:
            yield "no rule fires"
        factors, told = [], set()
        for kind, reasons in (("rule", self.rules), ("exception", self.exceptions)):
            shown, rest = reasons[:SHOWN_RULES], reasons[SHOWN_RULES:]
            for reason in shown:
                yield f"{kind} {short(reason.probability)}  {reason.english}  (line {reason.line})"
                for evidence in reason.evidence:
                    # Steps of one staircase share their groundings.
                    again = evidence.ways > 1 and not evidence.scarce and evidence.groundings in told
                    yield from (
                        f"    {line}"
                        for line in ([f"{evidence.ways} ways, as above"] if again else _evidence_lines(evidence))
                    )
                    told.add(evidence.groundings)
            if rest:
                yield f"{counted(len(rest), f'weaker {kind}')}, together {short(_any(rest))}"
            chances = [reason.probability for reason in shown] + [_any(rest)] * bool(rest)
            factors.append("".join(f"(1 - {short(chance)})" for chance in chances))
        if self.exceptions or (len(self.rules) > 1 and self.probability < 1):
            derived = "1" if self.known else f"(1 - {factors[0]})"
            yield f"P = {' * '.join(filter(None, (derived, factors[1])))} = {short(self.probability)}"
        for lemma in self.lemmas:
            yield f"where {lemma.atom} by"
            yield from (f"    {line}" for line in lemma.lines())

    def __str__(self) -> str:
        return "\n    ".join([f"{short(self.probability)}  {self.atom}", *self.lines()])


def short(probability: float) -> str:
    """Three significant digits, or more where those would round up to 1."""
    digits = 3 if probability <= 0.999 or probability == 1 else min(2 - math.floor(math.log10(1 - probability)), 16)
    return f"{probability:.{digits}g}"


def _any(reasons: tuple[Reason, ...]) -> float:
    if any(reason.probability == 1 for reason in reasons):
        return 1.0
    return -math.expm1(sum(math.log1p(-reason.probability) for reason in reasons))


def _evidence_lines(evidence: Evidence) -> Iterator[str]:
    if evidence.scarce:
        cases = "no case" if not evidence.ways else f"only {counted(evidence.ways, 'case')}"
        yield f"{cases} where {evidence.sentences[0]}"
        return
    yield from evidence.sentences
    if evidence.ways > len(evidence.groundings):
        yield f"... {evidence.ways} ways in all"
