"""Seeded inputs for `features.py`. Each function writes one part's files into the working folder.

Run as `python generated.py PART COUNT`.
"""

import csv
import random
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import planted
import unseen

#: No other benchmark and no test draws from this seed.
SEED = 2027
GOALS = 200


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_table(name, columns):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def graph(facts):
    planted.write("all.tsv", facts, SEED)
    lines, rng = Path("all.tsv").read_text().splitlines(), random.Random(SEED)
    test = rng.sample([line for line in lines if "\tt" in line], facts // 100)
    held = set(test)
    kept = [line for line in lines if line not in held]
    write("facts.tsv", kept)
    write("test.tsv", test)
    drawn = [line.split("\t") for line in rng.sample([line for line in kept if "\tt" in line], GOALS)]
    write("goals.txt", (f"{relation}({subject}, X)" for subject, relation, _ in drawn))


def examples(count):
    task = replace(unseen.TASKS["zendo_noisy"], scales={"train": count, "test": count})
    unseen.world(task, SEED).write(Path("train"))
    unseen.world(task, SEED, "test", "t").write(Path("test"))


def table(rows):
    """A class from two rules over twelve columns, with 5% of the labels wrong."""
    rng = np.random.default_rng(SEED)
    for name in "train.csv", "test.csv":
        x = rng.normal(50, 15, (12, rows)).round(1)
        faulty = ((x[0] > 60) & (x[3] < 55) | (x[7] < 30)) ^ (rng.random(rows) < 0.05)
        write_table(name, {f"gauge{i}": c for i, c in enumerate(x)} | {"state": np.where(faulty, "faulty", "sound")})


def problog(farms):
    """A Bayesian network over farms that share the weather, with evidence about one and a query for each."""
    rng = random.Random(SEED)
    rules = [
        "0.3::rain.",
        "0.8::wet(F) :- farm(F), rain.",
        "0.9::wet(F) :- watered(F).",
        "evidence(wet(0)).",
    ]
    each = [f"farm({n}). {rng.uniform(0.1, 0.9):.2f}::watered({n}). query(wet({n}))." for n in range(farms)]
    write("weather.pl", rules + each)


def words(count):
    """Sentences of English nouns and verbs with Zipf's frequencies, each on one of 40 topics."""
    from kanlp.words.spellings import Spellings

    rng, topics = np.random.default_rng(SEED), 40
    lexicon = sorted((word, tag) for word, tag in Spellings().lexicon.items() if word.isalpha() and word.islower())
    nouns, verbs = (
        rng.permutation([word for word, tag in lexicon if tag == kind and word not in first])[: size - len(first)]
        for kind, first, size in (("NN", ("otter", "horse"), 8000), ("VB", ("swim",), 1200))
    )
    sentences = count // 9
    topic = rng.integers(topics, size=sentences)

    def draw(pool):
        shares = 1 / np.arange(1, len(pool) // topics + 1)
        return np.array(pool)[rng.choice(len(shares), sentences, p=shares / shares.sum()) * topics + topic]

    nouns, verbs = ["otter", "horse", *nouns], ["swim", *verbs]
    drawn = list(zip(draw(nouns), draw(verbs), draw(nouns), draw(nouns), strict=True))
    write("text.txt", ("The {} will {} the {} of the {}.".format(*sentence) for sentence in drawn))
    write("gaps.txt", (f"The {a} will [MASK] the {b} of the {c}." for a, _, b, c in drawn[:GOALS]))


def questions(books):
    rng = random.Random(SEED)
    towns, authors = [f"Town{n}" for n in range(books // 20)], [f"Author{n}" for n in range(books // 4)]
    born = {author: rng.choice(towns) for author in authors}
    wrote, set_in = ({f"Book{n}": rng.choice(pool) for n in range(books)} for pool in (authors, towns))
    relations = {"born_in": born, "written_by": wrote, "set_in": set_in}
    write("facts.tsv", (f"{x}\t{name}\t{y}" for name, pairs in relations.items() for x, y in pairs.items()))
    origin = {book: born[author] for book, author in wrote.items()}
    wordings = {
        "who wrote {}": wrote,
        "who is the author of {}": wrote,
        "where is {} set": set_in,
        "in which town does {} take place": set_in,
        "where was {} born": born,
        "what is the birthplace of {}": born,
        "where was the author of {} born": origin,
        "what is the birthplace of the person who wrote {}": origin,
    }
    asked = [f"{wording.format(x)}\t{y}" for wording, pairs in wordings.items() for x, y in pairs.items()]
    asked = rng.sample(asked, books + GOALS)
    write("questions.tsv", asked[GOALS:])
    write("new.tsv", asked[:GOALS])


def neural(count):
    """Rows of one of four kinds, and examples that tell only the sum of two rows' kinds."""
    rng, rows = np.random.default_rng(SEED), count // 2
    kinds = rng.integers(4, size=rows)
    x = rng.normal(size=(4, 12))[kinds] + rng.normal(0, 0.7, (rows, 12))
    write_table("rows.csv", {"key": [f"r{n}" for n in range(rows)]} | {f"x{i}": c for i, c in enumerate(x.T.round(3))})
    write("sums.pl", (f"pos(sum(r{a}, r{b}, {kinds[[a, b]].sum()}))." for a, b in rng.integers(rows, size=(count, 2))))
    rules = "kan(net, [X], K, [0,1,2,3]) :: kind(X, K).", "sum(A, B, S) :- kind(A, X), kind(B, Y), S is X + Y."
    write("program.pl", rules)


def fit(rows):
    """A noisy smooth function of six columns, and an exact law."""
    rng = np.random.default_rng(SEED)
    for name in "train.csv", "test.csv":
        a, b, c, d, *_ = x = rng.uniform(1, 3, (6, rows))
        y = np.sin(a * b) + np.sqrt(c) / d + rng.normal(0, 0.05, rows)
        write_table(name, dict(zip("abcdef", x, strict=True)) | {"y": y})
    write_table("law.csv", {"a": a, "b": b, "c": c, "d": d, "y": a * np.exp(-b / c) + d})


kan = fit


def pde(dimensions):
    """Decay with diffusion on a line or in a square, which has one more dimension for time."""
    space = "xy"[: dimensions - 1]
    wave = "*".join(f"sin(pi*{axis})" for axis in space)
    equation = f"u_t = 0.05*({' + '.join(f'u_{axis}{axis}' for axis in space)}) - 0.4*u"
    domain = [f"{axis} = [0, 1]" for axis in f"{space}t"]
    walls = [f'"{axis} = {end}" = "u = 0"' for axis in space for end in (0, 1)]
    lines = f'equation = "{equation}"', "[domain]", *domain, "[conditions]", f'initial = "u = {wave}"', *walls
    write("problem.toml", lines)


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
