"""What questions about profiles return, and how it prints."""

from dataclasses import dataclass, field
from itertools import zip_longest

from kanlp.kan.splines import Spline
from kanlp.words.curves import curve

#: The longest bar, in characters.
BAR = 12


@dataclass(frozen=True)
class Profile:
    word: str
    kind: str
    basis: tuple[str, ...]
    #: How much closer than a typical word of its class it is to each basis word.
    values: tuple[float, ...]
    #: The basis words at the curve's local maxima, the highest first.
    peaks: tuple[str, ...]
    #: The value at each blend that was asked for.
    blends: dict[str, float] = field(default_factory=dict)

    @property
    def curve(self) -> Spline:
        """Basis word i stands at x = i."""
        return curve(self.values)

    def __str__(self) -> str:
        scale, width = BAR / (max(map(abs, self.values)) or 1), max(map(len, self.basis))
        cells = [
            f"{word:>{width}} {value:5.2f} {'#' * round(value * scale) + '.' * round(-value * scale):<{BAR}}"
            for word, value in zip(self.basis, self.values, strict=True)
        ]
        half = len(cells) if len(cells) <= 16 else -(-len(cells) // 2)
        value_of = dict(zip(self.basis, self.values, strict=True))
        peaks = ", ".join(f"{word} {value_of[word]:.2f}" for word in self.peaks) or "none"
        return "\n".join(
            [
                f"{self.word} ({self.kind})",
                f"peaks: {peaks}",
                *(f"at {blend}: {value:.2f}" for blend, value in self.blends.items()),
                "",
                *("  ".join(pair).rstrip() for pair in zip_longest(cells[:half], cells[half:], fillvalue="")),
            ]
        )


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    #: None if a word has no profile.
    score: float | None
    #: The basis words that both are close to, and those that each is much closer to than the other.
    alike: tuple[str, ...] = ()
    only_a: tuple[str, ...] = ()
    only_b: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.score is None:
            return f"     -  {self.a}, {self.b}"
        reasons = ("both", self.alike), (self.a, self.only_a), (self.b, self.only_b)
        lines = (f"        {whose}: {', '.join(words)}" for whose, words in reasons if words)
        return "\n".join([f"{self.score:6.2f}  {self.a}, {self.b}", *lines])


@dataclass(frozen=True)
class Neighbour:
    word: str
    score: float
    alike: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.score:6.2f}  {self.word:<20}  {', '.join(self.alike)}".rstrip()


@dataclass(frozen=True)
class Summary:
    #: How many words of running text the vectors were made from, if any.
    tokens: int
    #: How many words of each class have a profile.
    words: dict[str, int]
    verbs: tuple[str, ...]
    nouns: tuple[str, ...]

    def __str__(self) -> str:
        source = f", from {self.tokens:,} words of text" if self.tokens else ""
        nouns, verbs, adjectives = (self.words[kind] for kind in ("noun", "verb", "adjective"))
        return (
            f"Profiles of {nouns:,} nouns, {verbs:,} verbs and {adjectives:,} adjectives{source}.\n"
            f"Verb basis: {' '.join(self.verbs)}\nNoun basis: {' '.join(self.nouns)}"
        )
