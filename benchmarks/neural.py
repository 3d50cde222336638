"""Neural programs beside DeepProbLog, as Markdown tables."""

import argparse
import random
import runpy
import statistics
import tempfile
import time
from pathlib import Path

import measure
import numpy as np
import pandas
import sympy
import torch
from measure import row, table
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

import kanlp
from kanlp.neural.fitting import BATCH
from kanlp.neural.goals import read_examples

PROGRAMS = Path(__file__).parent.parent / "programs" / "neural"
ADDITION = (PROGRAMS / "addition.pl").read_text(encoding="utf-8").replace("kan(", "nn(")
FORMULAS = (
    "1/(1 + exp(-(3*x - 2*y**2 + 1)))",
    "1/(1 + exp(-(4*x*y - 1)))",
    "1/(1 + exp(-(2*sin(pi*x) + z)))",
    "0.5 + 0.4*x*z",
    "0.1 + 0.8*y**2",
    "exp(-2*x**2 - y**2)",
    "1/(1 + exp(-(2*exp(x) - 3*Abs(y) - 1)))",
    "1/(1 + exp(-(3*x/(1.5 + y))))",
)


class Theirs:
    """DeepProbLog's exact engine, with its cache of circuits, on the same network."""

    def __init__(self, network, images):
        from deepproblog.engines import ExactEngine
        from deepproblog.model import Model
        from deepproblog.network import Network

        self.model = Model(ADDITION, [Network(network, "digit_net", batching=True)], load=False)
        self.model.set_engine(ExactEngine(self.model), cache=True)
        self.model.add_tensor_source("images", _ByNumber(images))

    def __call__(self, cases):
        from deepproblog.query import Query
        from problog.logic import Constant, Term

        queries = []
        for rows, total in cases:
            names = {Term(f"p{i}"): Term("tensor", Term("images", Constant(r))) for i, r in enumerate(rows)}
            queries.append(Query(Term("sum", *names, Constant(total)), names))
        return torch.stack([next(iter(found.result.values())) for found in self.model.solve(queries)])


class _ByNumber:
    def __init__(self, images):
        self.images = images

    def __getitem__(self, args):
        return self.images[int(args[0])]


def step(chances, optimiser):
    optimiser.zero_grad()
    (-chances.log().mean()).backward()
    optimiser.step()


def against_deepproblog(_):
    digits, rng = load_digits(), random.Random(0)
    images = torch.tensor(digits.data / 16, dtype=torch.float32)
    table(
        f"Training on one MLP of 64, 128 and 10 nodes, in batches of {BATCH}",
        *("addition", "probabilities differ by", "gradients differ by", "DeepProbLog ms", "kanlp ms", "ratio"),
        *("DeepProbLog, compiling a sum, s", "kanlp, compiling all sums, s"),
    )
    for length in (1, 2):
        torch.manual_seed(0)
        network = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10), nn.Softmax(dim=1))
        picks = [rng.sample(range(len(images)), 2 * length) for _ in range(40 * BATCH)]
        powers = np.tile(10 ** np.arange(length)[::-1], 2)
        cases = [(rows, int(digits.target[rows] @ powers)) for rows in picks]
        ours = kanlp.NeuralProgram(ADDITION, {f"d{i}": image for i, image in enumerate(images)}, {"digit_net": network})
        start = time.perf_counter()
        batch = ours.prepare([f"sum({', '.join(f'd{r}' for r in rows)}, {total})" for rows, total in cases])
        compiling = time.perf_counter() - start
        # DeepProbLog compiles each sum apart, for seconds, so it gets a batch with just four different ones.
        sums = [total for _, total in cases[:4]]
        shared = [number for number, (_, total) in enumerate(cases) if total in sums][:BATCH]
        theirs, some = Theirs(network, images), [cases[number] for number in shared]
        start = time.perf_counter()
        theirs(cases[:4])
        theirs_compiling = (time.perf_counter() - start) / len(set(sums))
        results = [theirs(some), ours(batch[shared])]
        slopes = [
            torch.cat([g.ravel() for g in torch.autograd.grad(-p.log().mean(), network.parameters())]) for p in results
        ]
        optimiser, start = torch.optim.Adam(network.parameters()), time.perf_counter()
        for _ in range(2):
            step(theirs(some), optimiser)
        slow, start = (time.perf_counter() - start) / (2 * len(some)), time.perf_counter()
        for first in [*range(0, len(batch), BATCH)] * 5:
            step(ours(batch[first : first + BATCH]), optimiser)
        fast = (time.perf_counter() - start) / (5 * len(batch))
        gaps = (f"{float((a - b).abs().max().detach()):.0e}" for a, b in (results, slopes))
        times = f"{1000 * slow:.1f}", f"{1000 * fast:.3f}", f"{slow / fast:.0f}"
        row(f"{length}-digit", *gaps, *times, f"{theirs_compiling:.2f}", f"{compiling:.1f}")


def examples(work):
    runpy.run_path(PROGRAMS / "write_data.py")["main"](work)
    table("The examples, whole processes, five seeds", "program", "held-out accuracy: median", "least", "wall s")
    for name, train, inputs, test in (
        ("addition", "sums.pl", "digits.csv", "digits-test.pl"),
        ("biopsy", "biopsies-train.pl", "biopsies.csv", "biopsies-test.pl"),
    ):
        given, results = (PROGRAMS / f"{name}.pl", "--examples", work / train, "--inputs", work / inputs), []
        for seed in range(5):
            run = measure.kanlp("train", *given, "--seed", seed, "-o", work / name)
            results.append((kanlp.load(work / name).evaluate(work / test).accuracy, run.wall))
        accuracy, wall = map(statistics.median, zip(*results, strict=True))
        row(name, f"{accuracy:.3f}", f"{min(results)[0]:.3f}", f"{wall:.1f}")
    rows = pandas.read_csv(work / "biopsies.csv", index_col=0)
    train, test = (
        (rows.loc[[x.goal[len("malignant(") : -1] for x in own]], [x.label for x in own])
        for own in (read_examples(work / f"biopsies-{part}.pl") for part in ("train", "test"))
    )
    score = make_pipeline(StandardScaler(), LogisticRegression()).fit(*train).score(*test)
    row("logistic regression on all 30 columns", f"{score:.3f}", "", "")


def formulas(_):
    table("Formulas from 20,000 labels", "true", "shown", "the same")
    for number, formula in enumerate(FORMULAS):
        rng = np.random.default_rng(200 + number)
        rows = pandas.DataFrame(rng.uniform(-1, 1, (20_000, 3)), columns=["x", "y", "z"]).rename(index="r{}".format)
        chances = sympy.lambdify(["x", "y", "z"], sympy.sympify(formula))(rows.x, rows.y, rows.z)
        labels = [(f"ill({key})", bool(holds)) for key, holds in (rng.random(len(rows)) < chances).items()]
        (shown,) = kanlp.train("kan(net, [X]) :: ill(X).", labels, rows.rename_axis("key")).show()
        is_same = sympy.simplify(sympy.sympify(shown.formula) - sympy.sympify(formula)) == 0
        row(f"`{formula}`", f"`{shown.formula}`", "yes" if is_same else "no")


PARTS = {"deepproblog": against_deepproblog, "examples": examples, "formulas": formulas}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    with tempfile.TemporaryDirectory() as temporary:
        for name in parser.parse_args().parts:
            PARTS[name](Path(temporary))


if __name__ == "__main__":
    main()
