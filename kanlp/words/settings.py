"""What a user can choose about profiles. The options of `kanlp profiles build` are read from here."""

from collections.abc import Sequence
from dataclasses import dataclass

from kanlp.errors import KanlpError, near_match
from kanlp.fields import bounded, check_values, option

ORDERS = ("tour", "head", "general", "given")
Listed = str | Sequence[str] | None


@dataclass(frozen=True)
class Training:
    """How words get their vectors."""

    vectors: str = option(
        "word2vec",
        str,
        "Where vectors come from: 'word2vec', a word2vec, fastText or GloVe file, or 'sentence-transformers:MODEL'.",
    )
    tagger: str = option("english", str, "What finds sentences, lemmas and word classes: 'english' or 'spacy:MODEL'.")
    column: str | None = option(None, str, "The column of a table that holds the text. The wordiest, unless given.")
    encoding: str | None = option(None, str, "The encoding of the text, where it is not UTF-8, UTF-16 or Windows-1252.")
    min_count: int | None = bounded(None, int, "How often a word must occur. 2 to 5 by size, unless given.", low=1)
    dimensions: int | None = bounded(None, int, "The length of a vector. By size, unless given.", low=2, high=4096)
    epochs: int | None = bounded(None, int, "How many passes over the text. By size, unless given.", low=1)
    seed: int = bounded(0, int, "One seed gives one result on one core.", high=2**32 - 1)
    jobs: int | None = bounded(None, int, "How many cores to use. All for a large corpus, unless given.", low=1)

    def __post_init__(self) -> None:
        check_values(self)
        object.__setattr__(self, "vectors", str(self.vectors))  # A file may be given as a Path.


@dataclass(frozen=True)
class Choice:
    """How the bases are chosen and ordered."""

    size: int | None = bounded(None, int, "How many words are chosen for a basis. 64, unless given.", low=2, high=512)
    head: str | None = option(None, str, "Choose the bases around this word.")
    verbs: Listed = option(None, str, "The basis for nouns, as in run,swim,fly.")
    nouns: Listed = option(None, str, "The basis for verbs and adjectives.")
    apart: Listed = option(None, str, "Choose the bases to tell these words apart: a list, or a file with one a line.")
    order: str = option(
        "tour", str, "The shortest 'tour', by distance to the 'head', from 'general' to specific, or as 'given'."
    )

    def __post_init__(self) -> None:
        check_values(self)
        if self.order not in ORDERS:
            raise KanlpError(f"order must be one of {', '.join(ORDERS)}.{near_match(str(self.order), ORDERS)}")
        if self.order == "head" and not self.head:
            raise KanlpError("To order a basis by distance to the head, name one with --head.")
        if self.head and self.apart:
            raise KanlpError("Choose a basis with one of --head and --apart.")
