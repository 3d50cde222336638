"""Vectors from a sentence-transformers model, which embeds each word as a tiny text."""

from collections import Counter
from typing import Any

from simplemma import Lemmatizer

from kanlp.errors import KanlpError
from kanlp.files.notes import note
from kanlp.words.settings import Training
from kanlp.words.spellings import brill_lexicon, textblob_lines
from kanlp.words.tagging import NOUN, VERB, Tagger, Word
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import Vectors
from kanlp.words.vocabulary import Vocabulary

#: Small enough to embed a whole vocabulary on a laptop's CPU.
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 256


def from_model(argument: str | None, tokens: Tokens | None, tagger: Tagger, settings: Training) -> Vectors:
    english = tagger.language == "en"
    if tokens is None and not english:
        raise KanlpError(f"Only English has a built-in list of words. For {tagger.language!r}, give a corpus.")
    model = _open(argument or (ENGLISH if english else MULTILINGUAL))
    if tokens:
        vocabulary = Vocabulary.of_corpus(tokens, tagger, settings.min_count)
    else:
        vocabulary = Vocabulary.of_list(common_words(), tagger)
        note(f"With no corpus, {len(vocabulary.counts):,} English words are embedded. This can take a few minutes.")
    texts = [_cued(word) if english else word.lemma for word in vocabulary.counts]
    return vocabulary.with_vectors(model.encode(texts, batch_size=BATCH, show_progress_bar=False))


def common_words() -> list[str]:
    """The words of TextBlob's lexicon, ordered by the counts of its spelling list.

    The lexicon has some, such as `penguin`, only with a capital. They are told from names by having a plain plural.
    """
    lines = textblob_lines("en-spelling.txt")
    counts = Counter({word: int(count) for word, count in (line.split() for line in lines if line[:1].isalpha())})
    lexicon, lemma = brill_lexicon(), Lemmatizer(cache_max_size=0).lemmatize
    words = {word.lower() for word in lexicon if word.isalpha()}
    plain = (word for word in words if word in lexicon or lemma(word + "s", "en") == word)
    return sorted(plain, key=lambda word: (-counts[word], len(word), word))


def _cued(word: Word) -> str:
    """So that `to fly` and `a fly` get different vectors."""
    article = "an " if word.lemma[0] in "aeiou" else "a "
    return {VERB: "to ", NOUN: article}.get(word.kind, "") + word.lemma


def _open(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise KanlpError("These vectors need a library: pip install 'kanlp[sentence-transformers]'.") from None
    try:
        return SentenceTransformer(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise KanlpError(f"The sentence-transformers model {name!r} cannot be loaded: {reason}") from None
