"""Time every feature through the command line and through Python, on a small and a large generated input."""

import argparse
import contextlib
import json
import resource
import shlex
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measure import KANLP, kanlp, row, run, table

HERE = Path(__file__).resolve().parent
SIZES = ("small", "large")
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Peer(NamedTuple):
    name: str
    #: Python that runs as a whole process.
    script: str


class Step(NamedTuple):
    """One feature. A part's calls share their variables, and its commands their files."""

    name: str
    command: str | None
    call: str | None
    peer: Peer | None = None
    sizes: tuple[str, ...] = SIZES


class Part(NamedTuple):
    unit: str
    counts: tuple[int, int]
    steps: list[Step]


def problog(file):
    imports = "from problog import get_evaluatable; from problog.program import PrologFile"
    return Peer("ProbLog", f"{imports}; print(get_evaluatable().create_from(PrologFile({file!r})).evaluate())")


def trained(module, name, settings=""):
    """A model of scikit-learn's for the last column of train.csv."""
    script = (
        f"import pickle, pandas; from sklearn.{module} import {name}; x = pandas.read_csv('train.csv');"
        f"y = x.pop(x.columns[-1]); pickle.dump({name}({settings}).fit(x, y), open('peer', 'wb'))"
    )
    return Peer(name, script)


PREDICTED = Peer(
    "the same",
    "import pickle, pandas; x = pandas.read_csv('test.csv').iloc[:, :-1];"
    "print(*pickle.load(open('peer', 'rb')).predict(x))",
)
WORD2VEC = Peer(
    "gensim",
    "from gensim.models import Word2Vec; from gensim.utils import simple_preprocess;"
    "from kanlp.words.settings import Training; from kanlp.words.word2vec import parameters;"
    "text = list(map(simple_preprocess, open('text.txt')));"
    "Word2Vec(text, **parameters(sum(map(len, text)), Training())).wv.save('peer')",
)
VECTORS = "from gensim.models import KeyedVectors; vectors = KeyedVectors.load('peer');"
KEPT = [Step("save", None, "m.save('saved')"), Step("load", None, "m = kanlp.load('saved')")]
SHOW = Step("show", "show m", "m.show()")

PARTS = {
    "graph": Part(
        "facts",
        (5_000, 200_000),
        [
            Step("learn", "learn facts.tsv -o m", "m = kanlp.learn('facts.tsv')", sizes=("small",)),
            Step(
                "learn --time 10",
                "learn facts.tsv --time 10 -o m",
                "m = kanlp.learn('facts.tsv', time=10)",
                sizes=("large",),
            ),
            *KEPT,
            SHOW,
            Step("query, one goal", "query m 't1(e1, X)'", "m.query('t1(e1, X)')"),
            Step("query, 200 goals", "query m --file goals.txt", "m.query_all(lines('goals.txt'))"),
            Step(
                "query --top 0, 200 goals",
                "query m --file goals.txt --top 0",
                "m.query_all(lines('goals.txt'), top=0)",
                problog("asked.pl"),
                sizes=("small",),
            ),
            Step(
                "query --why, 200 goals", "query m --file goals.txt --why", "m.query_all(lines('goals.txt'), why=True)"
            ),
            Step("evaluate", "evaluate m test.tsv", "m.evaluate('test.tsv')"),
            Step("report", "report m -o m.html", "kanlp.report(m)"),
            Step("export", "export m -o m.pl", "m.export('asked.pl', queries=lines('goals.txt'))"),
            Step("query the export", "query m.pl 't1(e1, X)'", "kanlp.load('asked.pl').query('t1(e1, X)')"),
        ],
    ),
    "examples": Part(
        "examples",
        (200, 2_000),
        [
            Step(
                "learn",
                "learn train/bk.pl --examples train/exs.pl -o m",
                "m = kanlp.learn('train/bk.pl', examples='train/exs.pl')",
            ),
            Step(
                "evaluate",
                "evaluate m test/exs.pl --facts test/bk.pl",
                "m.with_facts('test/bk.pl').evaluate('test/exs.pl')",
            ),
        ],
    ),
    "table": Part(
        "rows",
        (300, 10_000),
        [
            Step(
                "learn",
                "learn train.csv --target state -o m",
                "m = kanlp.learn('train.csv', 'state')",
                trained("tree", "DecisionTreeClassifier"),
            ),
            Step("predict", "predict m test.csv", "m.predict('test.csv')", PREDICTED),
            Step("predict --why", "predict m test.csv --why", "m.predict('test.csv', why=True)"),
        ],
    ),
    "problog": Part(
        "farms",
        (10, 500),
        [Step("query", "query weather.pl", "kanlp.load('weather.pl').query_own()", problog("weather.pl"))],
    ),
    "words": Part(
        "words",
        (10_000, 100_000),
        [
            Step("profiles build", "profiles build text.txt -o m", "m = kanlp.build_profiles('text.txt')", WORD2VEC),
            *KEPT,
            Step("profiles show", "profiles show m otter", "str(m.profile('otter'))"),
            Step(
                "profiles similar",
                "profiles similar m otter",
                "m.similar('otter')",
                Peer("gensim", VECTORS + "print(vectors.most_similar('otter'))"),
            ),
            Step(
                "profiles compare",
                "profiles compare m otter horse",
                "m.compare('otter', 'horse')",
                Peer("gensim", VECTORS + "print(vectors.similarity('otter', 'horse'))"),
            ),
            Step("profiles plot", "profiles plot m otter horse -o m.png", "m.plot(['otter', 'horse'], 'm.png')"),
            Step(
                "qa train --corpus",
                "qa train --corpus text.txt --profiles m -o masks",
                "masks = kanlp.train_masks('text.txt', profiles=m)",
            ),
            Step("qa fill, 200 gaps", "qa fill masks --file gaps.txt", "masks.fill_all(lines('gaps.txt'))"),
        ],
    ),
    "questions": Part(
        "questions",
        (200, 20_000),
        [
            Step(
                "qa train",
                "qa train facts.tsv --questions questions.tsv -o m",
                "m = kanlp.train_questions('facts.tsv', 'questions.tsv')",
            ),
            *KEPT,
            Step("qa ask, 200 questions", "qa ask m --file new.tsv", "m.ask_all(lines('new.tsv'))"),
        ],
    ),
    "neural": Part(
        "examples",
        (400, 8_000),
        [
            Step(
                "train",
                "train program.pl --examples sums.pl --inputs rows.csv -o m",
                "m = kanlp.train('program.pl', 'sums.pl', 'rows.csv')",
            ),
            Step("query --why", "query m 'sum(r1, r2, S)' --why", "m.query('sum(r1, r2, S)', why=True)"),
            SHOW,
        ],
    ),
    "fit": Part(
        "rows",
        (200, 5_000),
        [
            Step(
                "fit --time 5",
                "fit train.csv --target y --time 5 -o m",
                "m = kanlp.fit('train.csv', 'y', time=5)",
                trained("ensemble", "HistGradientBoostingRegressor"),
            ),
            Step("predict", "predict m test.csv", "m.predict_table('test.csv')", PREDICTED),
            Step("fit --formula", "fit law.csv --target y --formula -o law", "kanlp.fit('law.csv', 'y', formula=True)"),
        ],
    ),
    "pde": Part(
        "dimensions",
        (2, 3),
        [
            Step("pde", "pde problem.toml -o m", "kanlp.solve_pde('problem.toml')", sizes=("small",)),
            # A run that has not converged is an error, which must not depend on the machine's speed.
            Step(
                "pde --time 6",
                "pde problem.toml --time 6 --tolerance 1 -o m",
                "kanlp.solve_pde('problem.toml', time=6)",
                sizes=("large",),
            ),
        ],
    ),
    "kan": Part(
        "rows",
        (500, 20_000),
        [
            Step(
                "KAN.fit",
                None,
                "import numpy; t = numpy.loadtxt('train.csv', delimiter=',', skiprows=1);"
                "m = kanlp.KAN([6, 8, 1], seed=0); m.fit(t[:, :-1], t[:, -1])",
                trained("neural_network", "MLPRegressor", "random_state=0"),
            ),
            *KEPT,
            Step("KAN.plot", None, "m.plot('m.png')"),
        ],
    ),
}


def lines(file):
    return [line.partition("\t")[0] for line in Path(file).read_text(encoding="utf-8").splitlines()]


def session(calls):
    """In a fresh process: print each call's seconds with the peak memory so far, and whether anything was compiled."""
    import kanlp
    from kanlp.kernels import compilation

    variables, costs = {"kanlp": kanlp, "lines": lines}, {}
    for call in calls:
        start = time.perf_counter()
        exec(call, variables)
        costs[call] = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT / 1e9
    print(json.dumps([costs, compilation.seconds > 0]))


def warm_session(calls):
    """The calls' costs, from a second run if the first had to compile."""
    for _ in range(2):
        costs, compiled = run(sys.executable, HERE / "features.py", "--calls", *calls).objects()[-1]
        if not compiled:
            break
    return costs


def cells(found):
    return (f"{found.wall:.2f}", f"{found.cpu:.1f}", f"{found.gigabytes:.2f}") if found else ("", "", "")


def start_up():
    """Uses a cache of its own, which starts empty."""
    row("start", "", "--help", *cells(kanlp("--help")), *[""] * 5)
    for name in "demo, first", "demo, later":
        demo = run("env", f"NUMBA_CACHE_DIR={Path('cache').resolve()}", KANLP, "demo")
        row("start", "", name, *cells(demo), *[""] * 5)


def measure(name, size):
    part = PARTS[name]
    count, steps = part.counts[SIZES.index(size)], [step for step in part.steps if size in step.sizes]
    # A child's peak memory starts from its parent's, so this process never holds the data.
    run(sys.executable, HERE / "generated.py", name, count)
    costs = warm_session([step.call for step in steps if step.call])
    for step in steps:
        command = step.command and kanlp(*shlex.split(step.command))
        call = (f"{costs[step.call][0]:.3f}", f"{costs[step.call][1]:.2f}") if step.call else ("", "")
        peer = step.peer and run(sys.executable, "-c", step.peer.script)
        wall, _, memory = cells(peer)
        row(
            name,
            f"{count:,} {part.unit}",
            step.name,
            *cells(command),
            *call,
            step.peer.name if peer else "",
            wall,
            memory,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=["start", *PARTS], default=["start", *PARTS])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--calls", nargs="+", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.calls:
        return session(asked.calls)
    ours = "command s", "CPU s", "GB", "Python s", "GB so far"
    table("Every feature", "part", "input", "feature", *ours, "peer", "its s", "its GB")
    for name in asked.parts:
        for size in [None] if name == "start" else asked.sizes:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                measure(name, size) if size else start_up()
    return None


if __name__ == "__main__":
    main()
