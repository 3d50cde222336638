"""A tagger from any spaCy pipeline: slower than the default, more accurate, and the route to other languages."""

import textwrap
from collections.abc import Iterator

import numpy as np

from kanlp.errors import KanlpError
from kanlp.words.tagging import ADJECTIVE, END, LONGEST, NAME, NOUN, OTHER, VERB, Coder, Codes, Word

_KINDS = {"NOUN": NOUN, "VERB": VERB, "ADJ": ADJECTIVE, "PROPN": NAME}
#: Classes and lemmas need none of these, and sentences are cut by punctuation.
_UNUSED = ("parser", "senter", "sentencizer", "ner", "entity_ruler", "entity_linker", "textcat", "spancat")
#: The most characters that spaCy gets as one text, and how many texts at once. Its memory follows their product.
PIECE, BATCH = 5000, 64


class Spacy:
    def __init__(self, argument: str | None = None) -> None:
        if not argument:
            raise KanlpError("Name a spaCy model or its folder, as in --tagger spacy:en_core_web_sm.")
        try:
            import spacy
        except ImportError:
            raise KanlpError("This tagger needs spaCy: pip install 'kanlp[spacy]'.") from None
        try:
            self._pipeline = spacy.load(argument, exclude=_UNUSED)
        except OSError:
            raise KanlpError(
                f"There is no spaCy model {argument!r}. Name its folder, or run: python -m spacy download {argument}"
            ) from None
        except (ValueError, ImportError) as error:
            raise KanlpError(f"The spaCy model {argument!r} cannot be loaded: {error}") from None
        if not self._pipeline.pipe_names:
            raise KanlpError(f"The spaCy model {argument!r} has no component that finds word classes.")
        self._pipeline.add_pipe("sentencizer")
        self.language, self.coder = self._pipeline.lang or "xx", Coder()

    def tag(self, text: str) -> Codes:
        codes: list[int] = []
        for document in self._pipeline.pipe(_pieces(text), batch_size=BATCH):
            for sentence in document.sents:
                words = [
                    Word((token.lemma_ or token.text).lower(), _KINDS.get(token.pos_, OTHER))
                    for token in sentence
                    if len(token) <= LONGEST and any(map(str.isalnum, token.text))
                ]
                codes += [*map(self.coder.__getitem__, words), END] if words else []
        return np.array(codes, dtype=np.int32)


def _pieces(text: str) -> Iterator[str]:
    """Each line, and a long one in parts that end at a space."""
    for line in filter(None, map(str.strip, text.split("\n"))):
        yield from [line] if len(line) <= PIECE else textwrap.wrap(line, PIECE, break_on_hyphens=False)
