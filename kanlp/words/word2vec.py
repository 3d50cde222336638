"""The default vectors: gensim's word2vec, with settings that suit the corpus's size."""

from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from kanlp.cores import cores
from kanlp.errors import KanlpError
from kanlp.files.folders import writing
from kanlp.files.notes import note
from kanlp.words.settings import Training
from kanlp.words.tagging import END, Tagger
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import Vectors
from kanlp.words.vocabulary import Vocabulary

#: The fewest words that are trained on, and how many it takes for profiles to be worth much.
LEAST, ADVISED = 2000, 500_000
#: Up to this many words one core is used, so that one seed gives one result.
SMALL = 200_000
#: Passes are added until about this many words have been seen, within the bounds.
SEEN, EPOCHS = 15_000_000, (5, 60)
_DIGITS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-", dtype=np.uint8)


def parameters(size: int, settings: Training) -> dict[str, Any]:
    """gensim's settings for a corpus of so many words."""
    return {
        "sg": 1,
        "vector_size": settings.dimensions or (32 if size < 100_000 else 64 if size < 2_000_000 else 96),
        "window": 5,
        "negative": 5,
        "alpha": 0.05,
        "sample": 1e-3 if size < 100_000 else 1e-4,
        "epochs": settings.epochs or int(np.clip(SEEN / size, *EPOCHS)),
        "min_count": settings.min_count or (2 if size < 100_000 else 3 if size < 2_000_000 else 5),
        "workers": settings.jobs or (1 if size < SMALL else cores()),
        "seed": settings.seed,
    }


def train(argument: str | None, tokens: Tokens | None, tagger: Tagger, settings: Training) -> Vectors:
    if tokens is None or argument:
        raise KanlpError("word2vec trains on a corpus. Name some text, or other vectors with --vectors.")
    size = int(tokens.counts.sum())
    if size < LEAST:
        raise KanlpError(
            f"The corpus has {size:,} words. It takes at least {LEAST:,}, and about {ADVISED:,} for good profiles. "
            "With less, use ready-made vectors: --vectors FILE or --vectors sentence-transformers:MODEL."
        )
    if size < ADVISED:
        note(f"The corpus has {size:,} words, so profiles will be rough. They get good at about {ADVISED:,}.")
    chosen = parameters(size, settings)
    vocabulary = Vocabulary.of_corpus(tokens, tagger, chosen["min_count"])
    kept = np.array([tagger.coder[word] for word in vocabulary.counts])
    if len(kept) < 2:
        raise KanlpError(f"Hardly a word occurs {chosen['min_count']} times. Give more text, or lower --min-count.")
    file, keys, counts = tokens.file.with_name("sentences"), _keys(len(kept)), tokens.counts[kept]
    _write_sentences(file, tokens, kept, keys, np.random.default_rng(settings.seed))
    names = keys.tobytes().decode().split()
    model = Word2Vec(**chosen, sorted_vocab=0)
    model.build_vocab_from_freq(dict(zip(names, counts.tolist(), strict=True)))
    model.train(corpus_file=str(file), total_words=int(counts.sum()), epochs=model.epochs)
    rows = [model.wv.key_to_index[name] for name in names]
    return vocabulary.with_vectors(model.wv.vectors[rows], model.syn1neg[rows])


def _keys(count: int) -> np.ndarray:
    """A name for each word, with a space [words, bytes].

    All are of one length, because gensim shares a file among its threads by bytes, and stops each by words.
    """
    places = 6 * np.arange(-(-count.bit_length() // 6))
    return np.pad(_DIGITS[np.arange(count)[:, None] >> places & 63], ((0, 0), (0, 1)), constant_values=ord(" "))


def _write_sentences(
    file: Path, tokens: Tokens, kept: np.ndarray, keys: np.ndarray, random: np.random.Generator
) -> None:
    """Shuffled, so that the last file does not have the last word. No line is so long that gensim would cut it."""
    rows = np.full(len(tokens.words), -1)
    rows[kept], rows[END] = np.arange(len(kept)), len(kept)
    table = np.vstack([keys, np.zeros(keys.shape[1], dtype=np.uint8)])
    table[-1, 0] = ord("\n")
    with writing(file), file.open("wb") as stream:
        for codes in tokens.passages(random):
            own = rows[codes]
            stream.write(table[own[own >= 0]].tobytes().replace(b"\0", b"") + b"\n")
