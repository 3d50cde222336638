"""Learning from examples and tables: quality, size and time, as Markdown tables."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import classics
import measure
import pandas
import unseen
from measure import row, table
from problems import flipped
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

import kanlp

# The better of Popper 4.4 and 5.0 with its bias file, on one thread in at most 60 s: test accuracy, CPU seconds and
# literals. It is not run here.
EASY = "1.00, 0.6 to 2.8"
POPPER = {
    "trains1": f"{EASY}, 6",
    "trains3": f"{EASY}, 17",
    "zendo1": f"{EASY}, 6",
    "zendo2": "1.00, 30, 14",
    "imdb3": f"{EASY}, 10",
    "iggp-rps-next-score": f"{EASY}, 16",
    "iggp-buttons-next": f"{EASY}, 52",
    "iggp-coins-next-cell": f"{EASY}, 11",
    "noisy-zendo2-10": "0.92, 6",
    "noisy-alzheimer_amine": "0.85, 8",
    "noisy-alzheimer_toxic": "0.78, 8",
}
SEEDS = range(5)
SCALES = (1_000, 10_000, 100_000)
METRICS = ("accuracy", "precision", "recall", "auc")


def source(folder, name):
    """A Prolog file, compressed or not."""
    return next(folder.glob(f"{name}.pl*"))


def learn(background, examples, work):
    """The run of the whole process, and the size of its program in literals."""
    learned = measure.kanlp("learn", background, "--examples", examples, "-o", work / "model")
    return learned, kanlp.load(work / "model").summary.literals


def evaluate(work, *words):
    (found,) = measure.kanlp("evaluate", work / "model", *words, "--json").objects()
    return found


def shares(found, *names):
    return (f"{found[name]:.3f}" for name in names)


def popper(data, work, chosen):
    table("Popper's problems, with no bias file", "task", "accuracy", "CPU s", "literals", "Popper: the same three")
    for name in chosen(POPPER):
        learned, literals = learn(source(data / name, "bk"), source(data / name, "train"), work)
        found = evaluate(work, source(data / name, "test"))
        row(name, *shares(found, "accuracy"), f"{learned.cpu:.1f}", literals, POPPER[name])


def mutagenesis(data, work, _):
    table("Mutagenesis, means over 10 folds", "accuracy", "its standard deviation", "AUC", "CPU s", "literals")
    folds, results = [data / "mutagenesis" / f"fold{i}.pl" for i in range(1, 11)], []
    for test in folds:
        others = "\n".join(fold.read_text(encoding="utf-8") for fold in folds if fold != test)
        (work / "train.pl").write_text(others, encoding="utf-8")
        learned, literals = learn(data / "mutagenesis" / "bk.pl", work / "train.pl", work)
        found = evaluate(work, test)
        results.append((found["accuracy"], found["auc"], learned.cpu, literals))
    accuracy, auc, cpu, literals = map(statistics.fmean, zip(*results, strict=True))
    spread = statistics.stdev(result[0] for result in results)
    row(f"{accuracy:.3f}", f"{spread:.3f}", f"{auc:.3f}", f"{cpu:.1f}", f"{literals:.0f}")


def clutrr(data, work, _):
    folder = data / "clutrr"
    learned, literals = learn(source(folder, "bk"), source(folder, "train"), work)
    title = f"CLUTRR, learned from 2 and 3 hops in {learned.cpu:.1f} CPU s, as {literals} literals"
    table(title, "hops", "right relation first", "precision", "recall")
    for hops in (4, 7, 10):
        found = evaluate(work, source(folder, f"hops{hops}-test"), "--facts", source(folder, f"hops{hops}-bk"))
        row(hops, *shares(found, "first", "precision", "recall"))


def attempt(train, test, work, **settings):
    """A program learned in one world, and its evaluation in another that stands beside it."""
    background, examples = train.write(work / "train")
    program = kanlp.learn(background, examples=examples, **settings)
    background, examples = test.write(work / "test")
    return program, program.with_facts(background).evaluate(examples)


def solves(name, seed, work, noise=False, **settings):
    train = flipped(classics.world(name, seed, "noisy"), seed) if noise else classics.world(name, seed)
    try:
        _, found = attempt(train, classics.world(name, seed, "large", "t"), work, seed=seed, **settings)
    except kanlp.KanlpError as error:
        # Learning nothing is a result, and must not end the table.
        print(f"{name}, seed {seed}: {error}", file=sys.stderr)
        return False
    return found.accuracy == 1


def classic(_, work, chosen):
    ways = {"clean": {}, "10% flipped": {"noise": True}, "rule matrix alone": {"proposals": False}}
    table(f"The classic tasks: seeds of {len(SEEDS)} with every atom of a larger world right", "task", *ways)
    counts = []
    for name in chosen(classics.TASKS):
        counts.append([sum(solves(name, seed, work, **way) for seed in SEEDS) for way in ways.values()])
        row(name, *counts[-1])
    row("solved on every seed", *(column.count(len(SEEDS)) for column in zip(*counts, strict=True)))


def tables(_, __, chosen):
    loaders = {"breast-cancer": datasets.load_breast_cancer, "wine": datasets.load_wine}
    table("Tables, 5 stratified folds", "table", "accuracy", "mean clauses", "most clauses", "random forest")
    for name in chosen(loaders):
        bunch = loaders[name](as_frame=True)
        x, y, results = bunch.data, bunch.target_names[bunch.target], []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y):
            program = kanlp.learn(x.iloc[train].assign(target=y[train]), "target")
            predicted = [item.prediction for item in program.predict(x.iloc[test])]
            forest = RandomForestClassifier(random_state=0).fit(x.iloc[train], y[train])
            results.append(((y[test] == predicted).mean(), len(program.show()), forest.score(x.iloc[test], y[test])))
        ours, clauses, theirs = map(statistics.fmean, zip(*results, strict=True))
        row(name, f"{ours:.3f}", f"{clauses:.1f}", max(result[1] for result in results), f"{theirs:.3f}")


def generated(_, work, chosen):
    table("Model-written problems", "task", *METRICS, "crisp", "literals")
    for name in chosen(unseen.TASKS):
        try:
            program, found = attempt(unseen.world(name), unseen.world(name, 0, "test", "t"), work)
        except kanlp.KanlpError as error:
            row(name, " ".join(str(error).split()))
            continue
        scores = (f"{getattr(found, metric):.3f}" for metric in METRICS)
        row(name, *scores, "yes" if program.summary.crisp else "no", program.summary.literals)


def scaling(_, work, __):
    table("Scaling, whole processes", "input", "examples", "CPU s", "wall s", "literals")

    def report(kind, scale, learned, literals):
        row(kind, f"{scale:,}", f"{learned.cpu:.1f}", f"{learned.wall:.1f}", literals)

    for scale in SCALES:
        trains = unseen.world(replace(unseen.TASKS["trains_three"], scales={"train": scale}))
        report("trains, three rules", scale, *learn(*trains.write(work), work))
    for scale in SCALES:
        x, y = datasets.make_classification(scale, n_features=20, n_informative=5, random_state=0)
        pandas.DataFrame(x.round(3)).add_prefix("x").assign(target=y).to_csv(work / "table.csv", index=False)
        learned = measure.kanlp("learn", work / "table.csv", "--target", "target", "-o", work / "model")
        report("table of 20 numbers", scale, learned, kanlp.load(work / "model").summary.literals)


PARTS = {
    "popper": popper,
    "mutagenesis": mutagenesis,
    "clutrr": clutrr,
    "classics": classic,
    "tables": tables,
    "unseen": generated,
    "scaling": scaling,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with one folder for each public problem")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--tasks", nargs="+", help="only these rows of popper, classics, tables and unseen")
    arguments = parser.parse_args()

    def chosen(names):
        return [name for name in names if name in (arguments.tasks or names)]

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        # Fills Numba's cache, with a task that needs recursion and one that needs numbers.
        for world in (classics.world("connectedness"), unseen.world("thresholds")):
            learn(*world.write(work), work)
        for name in arguments.parts:
            PARTS[name](arguments.data, work, chosen)


if __name__ == "__main__":
    main()
