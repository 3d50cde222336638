"""Restore every noun and verb of books that were kept out of training.

    python benchmarks/masks.py FOLDER [--tune] [--profiles PROFILES]

The last two books in sorted order are the test. --tune leaves them out altogether, and tests on the middle book of the
folder. Profiles, if given, must come from the training books alone.
"""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from gensim.models import Word2Vec
from measure import row, table
from torch import nn

import kanlp
from kanlp.qa.masks.network import KAN_LAYERS, Makers
from kanlp.qa.masks.teach import taught
from kanlp.qa.masks.windows import EDGE, rows_of, tagger_of, windows_of
from kanlp.words.corpus import blocks_of
from kanlp.words.tokens import Tokens

CHUNK = 2000


def size(module):
    return sum(weights.numel() for weights in module.parameters())


def linear(inputs, outputs, generator):
    torch.manual_seed(int(torch.randint(2**31, (), generator=generator)))
    return nn.Linear(inputs, outputs)


def mlp(kan_layer, inputs, outputs, generator):
    """In the place of each KAN layer, one with a hidden layer and as many weights."""
    width = round((size(kan_layer(inputs, outputs, generator)) - outputs) / (inputs + outputs + 1))
    return nn.Sequential(linear(inputs, width, generator), nn.GELU(), linear(width, outputs, generator))


NETWORKS = {
    "KAN": KAN_LAYERS,
    "MLP": Makers(*(partial(mlp, own) for own in KAN_LAYERS)),
    "linear": Makers(linear, linear),
}
#: CBOW has the best of four settings on the tuning book.
WORD2VEC = {
    "CBOW": {"sg": 0, "window": 3, "epochs": 10, "sample": 1e-3},
    "skip-gram": {"sg": 1, "window": 3, "epochs": 5, "sample": 1e-3},
}


def ranks(score, contexts, answers):
    """Ties take their mean rank."""
    found = []
    for start in range(0, len(answers), CHUNK):
        scores = np.asarray(score(contexts[start : start + CHUNK]))
        own = scores[np.arange(len(scores)), answers[start : start + CHUNK], None]
        found.append((scores > own).sum(axis=1) + ((scores == own).sum(axis=1) + 1) / 2)
    return np.concatenate(found)


def sentences_of(tokens, vectors):
    rows = rows_of(tokens.words, vectors)
    flat = rows[np.concatenate(list(tokens.passages()))]
    return [list(map(str, part[part >= 0].tolist())) for part in np.split(flat, np.flatnonzero(flat == EDGE))]


def word2vec(sentences, vectors, candidates, examples, **settings):
    """The scores of `predict_output_word` in bulk, which are checked against it on the examples."""
    model = Word2Vec(sentences, min_count=1, workers=1, seed=0, **settings)
    inputs, known = np.zeros((len(vectors.lemmas) + 2, model.vector_size), np.float32), model.wv.index_to_key
    inputs[list(map(int, known))] = model.wv.vectors
    outputs = model.syn1neg[[model.wv.key_to_index[str(own)] for own in candidates]]

    def score(contexts):
        own = inputs[contexts]
        return own.sum(axis=1) / np.maximum(own.any(axis=2).sum(axis=1, keepdims=True), 1) @ outputs.T

    for context, scores in zip(examples, score(examples), strict=True):
        theirs = dict(model.predict_output_word(list(map(str, context[context >= 0])), len(known)))
        logs = np.log([theirs[str(own)] for own in candidates])
        np.testing.assert_allclose(logs - logs.max(), scores - scores.max(), atol=1e-3)
    return score, model.wv.vectors.size + model.syn1neg.size


def prepared(training, testing, profiles):
    """The training windows and sentences, and the test's contexts and answers, and the share that those cover."""
    vectors, random = profiles.vectors, np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        tokens = Tokens.of(blocks_of(training, None, None), tagger_of(profiles), Path(folder))
        windows, sentences = windows_of(tokens, vectors, random), sentences_of(tokens, vectors)
        tokens = Tokens.of(blocks_of(testing, None, None), tagger_of(profiles), Path(folder))
        contexts, hidden = windows_of(tokens, vectors, random)
    candidates = np.unique(windows.hidden)
    kept = np.isin(hidden, candidates) & (contexts >= 0).any(axis=1)
    in_all = sum(n for word, n in zip(tokens.words, tokens.counts, strict=True) if word.kind in ("noun", "verb"))
    return windows, sentences, contexts[kept], np.searchsorted(candidates, hidden[kept]), kept.sum() / in_all


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--profiles")
    given = parser.parse_args()
    books = sorted(given.folder.glob("*.txt"))
    testing = [books[len(books) // 2]] if given.tune else books[-2:]
    training = [book for book in books[:-2] if book not in testing]
    profiles = kanlp.load(given.profiles) if given.profiles else kanlp.build_profiles(training, jobs=1)
    windows, sentences, contexts, answers, covered = prepared(training, testing, profiles)
    candidates, counts = np.unique(windows.hidden, return_counts=True)
    title = f"{len(answers):,} gaps ({covered:.0%} of nouns and verbs), {len(candidates):,} candidates"
    table(title, "model", "weights", "MRR", "Hits@1", "Hits@10", "MRR less the KAN's, ± 2 standard errors")
    reciprocals = []

    def report(name, score, weights):
        found = ranks(score, contexts, answers)
        reciprocals.append(1 / found)
        gaps = reciprocals[-1] - reciprocals[0]
        gap = f"{gaps.mean():+.4f} ± {2 * gaps.std() / len(gaps) ** 0.5:.4f}" if len(reciprocals) > 1 else ""
        hits = (f"{np.mean(found <= top):.3f}" for top in (1, 10))
        row(name, f"{weights:,}", f"{np.mean(1 / found):.4f}", *hits, gap)

    for name, layers in NETWORKS.items():
        network = taught(profiles, windows, 0, layers=layers)
        report(name, lambda own, network=network: network(torch.from_numpy(own)), size(network))
    report("frequency alone", lambda own: np.tile(counts, (len(own), 1)), 0)
    for name, settings in WORD2VEC.items():
        score, weights = word2vec(sentences, profiles.vectors, candidates, contexts[:20], **settings)
        report(f"`predict_output_word`, {name}", score, weights)
        # Negative sampling divides out each word's frequency to the power of 0.75. This puts it back.
        report("the same, plus log frequency", lambda own, score=score: score(own) + 0.75 * np.log(counts), weights)


if __name__ == "__main__":
    main()
