"""Word profiles: quality and speed beside gensim and spaCy, as Markdown tables."""

import argparse
import csv
import json
import statistics
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import measure
import numpy as np
from measure import row, table
from scipy.stats import spearmanr

import kanlp
from kanlp.words.corpus import blocks_of
from kanlp.words.curves import curve
from kanlp.words.english import English
from kanlp.words.settings import Training
from kanlp.words.vectors import unit
from kanlp.words.word2vec import parameters

#: Prints the seconds of training alone, on a file with one sentence of ready tokens a line.
GENSIM = """
import json, sys, time
from gensim.models import Word2Vec
start = time.perf_counter()
Word2Vec(corpus_file=sys.argv[1], **json.loads(sys.argv[2]))
print(time.perf_counter() - start)
"""
SAMPLE = 300_000


def rated(profiles, pairs, kinds):
    """The pairs that have profiles, and their ratings."""
    known = [(a, b, float(rating)) for a, b, rating in pairs if a in profiles and b in profiles]
    rows = np.array(
        [[profiles.vectors.row(word, kind) for word, kind in zip(pair, kinds, strict=True)] for *pair, _ in known]
    )
    return [pair for *pair, _ in known], rows.T, [rating for *_, rating in known]


def interpolation(profiles):
    """The error at each inner basis word when it is left out, over that of a flat line through the others."""
    values = profiles.array(profiles.vocabulary()[:5000:10], whitened=False)
    places, errors = np.arange(values.shape[1]), []
    for own in values:
        for i in places[1:-1]:
            others = places != i
            errors.append((curve(own[others], places[others])(i) - own[i], own[others].mean() - own[i]))
    ours, flat = np.sqrt(np.mean(np.square(errors), axis=0))
    return ours / flat


def quality(data, built):
    profiles = kanlp.load(built)
    with (data / "men.csv").open() as men, (data / "sp10k-objects.tsv").open() as objects:
        nouns = [(a[:-2], b[:-2], rating) for _, a, b, rating in csv.reader(men) if a[-2:] == b[-2:] == "-n"]
        objects = list(csv.reader(objects, delimiter="\t"))
    similar, fitting = rated(profiles, nouns, ("noun", "noun")), rated(profiles, objects, ("verb", "noun"))
    title = f"Quality: {len(similar[0])} of {len(nouns)} MEN pairs, {len(fitting[0])} of {len(objects)} SP-10K pairs"
    table(title, "", "MEN nouns", "SP-10K objects", "the same, --fit", "interpolation error")
    raw = unit(profiles.vectors.inputs)
    cosines = (spearmanr((raw[a] * raw[b]).sum(axis=1), ratings)[0] for _, (a, b), ratings in (similar, fitting))
    row("raw word2vec", *(f"{value:.3f}" for value in cosines), "", "")
    random = list(np.random.default_rng(0).choice(profiles.vocabulary("verb")[:2000], 64, replace=False))
    options = {
        "automatic basis": {},
        "--head animal": {"head": "animal"},
        "--head animal --order head": {"head": "animal", "order": "head"},
        "random basis, shortest tour": {"verbs": random},
        "random basis, random order": {"verbs": random, "order": "given"},
    }
    for name, choice in options.items():
        own = profiles.with_basis(**choice)
        runs = (similar, False), (fitting, False), (fitting, True)
        scores = [spearmanr([own.compare(*p, fit).score for p in pairs], r)[0] for (pairs, _, r), fit in runs]
        row(name, *(f"{value:.3f}" for value in (*scores, interpolation(own))))


def gensim_seconds(corpus, work):
    """With kanlp's settings, on kanlp's tokens, in gensim's faster mode."""
    tagger, size = English(), 0
    with (work / "tokens.txt").open("w", encoding="utf-8") as file:
        for block in blocks_of(corpus, None, None):
            codes = tagger.tag(block)
            names = np.array(["\n", *(f"{word} " for word in islice(tagger.coder, 1, None))], dtype=object)
            file.write("".join(names[codes]))
            size += np.count_nonzero(codes)
    settings = json.dumps(parameters(int(size), Training()))
    return size, float(measure.run(sys.executable, "-c", GENSIM, work / "tokens.txt", settings).output)


def spacy_seconds_per_word(corpus, model):
    import spacy

    nlp = spacy.load(model, exclude=["ner", "parser"])
    nlp.enable_pipe("senter")
    lines = next(blocks_of(corpus, None, None))[:SAMPLE].splitlines()
    start = time.perf_counter()
    words = sum(token.is_alpha for doc in nlp.pipe(lines) for token in doc)
    return (time.perf_counter() - start) / words


def speed(data, work, built, model):
    corpus = [data / "general.txt.xz", data / "animal-books"]
    table("Building, whole processes", "corpus", "words", "wall s", "gensim s", "ratio", "spaCy + gensim s", "ratio")
    per_word = spacy_seconds_per_word(corpus[1], model) if model else float("nan")
    for name, own, folder in (("animal books", corpus[1:], work / "books"), ("all", corpus, built)):
        run = measure.kanlp("profiles", "build", *own, "-o", folder)
        size, theirs = gensim_seconds(own, work)
        both = theirs + per_word * size
        times = f"{theirs:.1f}", f"{run.wall / theirs:.2f}", f"{both:.0f}", f"{run.wall / both:.2f}"
        row(name, f"{size:,}", f"{run.wall:.1f}", *times)
    tenth = "\n".join(line for block in blocks_of(corpus, None, None) for line in block.splitlines()[::10])
    (work / "tenth.txt").write_text(tenth, encoding="utf-8")
    chosen = parameters(int(size), Training())
    same = [f"--epochs={chosen['epochs']}", f"--dimensions={chosen['vector_size']}"]
    small = measure.kanlp("profiles", "build", work / "tenth.txt", "-o", work / "tenth", *same)
    row("a tenth of all, with its settings", "", f"{small.wall:.1f}", "", "", "", "")
    table("Whole processes on the large profiles, median of five", "command", "wall s")
    commands = {"show": ("show", built, "otter"), "similar": ("similar", built, "otter")}
    commands |= {"show, inflected": ("show", built, "otters"), "compare": ("compare", built, "otter", "seal")}
    commands |= {"a new basis": ("build", built, "-o", work / "other", "--head", "animal")}
    for name, words in commands.items():
        row(name, f"{statistics.median(measure.kanlp('profiles', *words).wall for _ in range(5)):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the texts and the ratings")
    parser.add_argument("--spacy", help="a spaCy model to time, such as en_core_web_sm")
    parser.add_argument("--keep", type=Path, help="where to leave the large profiles")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        built = arguments.keep or Path(temporary, "all")
        speed(arguments.data, Path(temporary), built, arguments.spacy)
        quality(arguments.data, built)


if __name__ == "__main__":
    main()
