"""Train KANs beside pykan and an MLP, on one thread, and draw the pictures of the docs."""

import contextlib
import io
import tempfile
import time
from pathlib import Path
from statistics import median

import kan
import numpy as np
import sympy
import torch
from measure import row, table

import kanlp
from kanlp.kan import plot_losses

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
CENTRES = np.linspace(-0.8, 0.8, 5)


def ridge(x):
    return np.exp(np.cos(3 * np.pi * (1.2 * x[:, 0] + 0.6 * x[:, 1])))


def toy(x):
    return np.exp(np.sin(np.pi * x[:, 0]) + x[:, 1] ** 2)


def bumps(x):
    return np.exp(-300 * (x[:, None] - CENTRES) ** 2).sum(1)


def split(f, seed):
    """1,000 rows to train on, and 1,000 to test."""
    x = np.random.default_rng(seed).uniform(-1, 1, (2000, 2))
    return x[:1000], f(x[:1000]), x[1000:], f(x[1000:])


def error(predicted, y):
    return float(np.mean((np.ravel(predicted) - y) ** 2))


def timed(work, *arguments, **options):
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        result = work(*arguments, **options)
    return result, time.perf_counter() - start


def for_pykan(rows):
    names = "train_input", "train_label", "test_input", "test_label"
    return {
        name: torch.tensor(part, dtype=torch.float32).view(1000, -1) for name, part in zip(names, rows, strict=True)
    }


def ridge_runs(seed, with_pykan):
    """Each model's squared errors on the test rows and its seconds, and the histories to draw."""
    x, y, test_x, test_y = rows = split(ridge, seed)
    runs, plain, turned = {}, kanlp.KAN([2, 5, 1], seed=seed), kanlp.ASKAN([2, 5, 1], seed=seed)
    if with_pykan:
        model, data = kan.KAN([2, 5, 1], 5, seed=seed, auto_save=False), for_pykan(rows)
        seconds = timed(model.fit, data)[1]
        runs["pykan"] = model(data["test_input"]).detach().numpy(), seconds
    history, seconds = timed(plain.fit, x, y)
    runs["KAN"] = plain.predict(test_x), seconds
    seconds = timed(turned.fit, x, y)[1]
    runs["ASKAN"] = turned.predict(test_x), seconds
    seconds += timed(turned.refine, 30)[1] + timed(turned.fit, x, y, steps=150)[1]
    runs["ASKAN, refined"] = turned.predict(test_x), seconds
    along, test_along = x @ [1.2, 0.6], test_x @ [1.2, 0.6]
    within = (along.min() <= test_along) & (test_along <= along.max())
    found = {name: (error(p, test_y), error(p[within], test_y[within]), seconds) for name, (p, seconds) in runs.items()}
    return found, [history, *turned.levels]


def ridge_table():
    table("The ridge", "model", "seeds", "median test MSE", "least", "most", "median within the span", "median s")
    for seeds in (range(5), range(5, 25)):
        runs, histories = zip(*(ridge_runs(seed, with_pykan=0 in seeds) for seed in seeds), strict=True)
        for name in runs[0]:
            errors, within, seconds = zip(*(run[name] for run in runs), strict=True)
            figures = (f"{value:.1e}" for value in (median(errors), min(errors), max(errors), median(within)))
            row(name, f"{seeds[0]} to {seeds[-1]}", *figures, f"{median(seconds):.2f}")
        if 0 in seeds:
            labels = "plain KAN", "level 0", "level 1", "level 2", "trained rotation"
            plot_losses(dict(zip(labels, histories[0], strict=True)), IMAGES / "ridge.png")


def our_formula(rows, seed):
    model = kanlp.KAN([2, 5, 1], seed=seed)
    model.fit(*rows[:2], sparsity=1e-3)
    model.prune()
    model.auto_symbolic()
    model.fit(*rows[:2])
    return model.formula(["x_1", "x_2"])


def pykans_formula(rows, seed):
    """The steps of pykan's first tutorial, with its whole library of functions as we use ours."""
    data, model = for_pykan(rows), kan.KAN([2, 5, 1], 3, seed=seed)
    try:
        model.fit(data, steps=50, lamb=1e-3)
        model = model.prune()
        model.fit(data, steps=50)
        model = model.refine(10)
        model.fit(data, steps=50)
        model.auto_symbolic()
        model.fit(data, steps=50)
    except UnboundLocalError:  # How its grid update ends once the weights are NaN.
        return sympy.nan
    return model.symbolic_formula()[0][0]


def is_right(formula):
    """It must hold well outside the training square, where no look-alike does."""
    x = np.random.default_rng(0).uniform(-2, 2, (200, 2))
    with np.errstate(all="ignore"):
        return bool(np.allclose(sympy.lambdify(sympy.symbols("x_1 x_2"), formula)(*x.T), toy(x), rtol=0.01))


def formula_table():
    table("exp(sin(pi x) + y^2)", "tool", "right", "median s", "least s")
    for name, find, seeds in (("kanlp", our_formula, 10), ("pykan", pykans_formula, 4)):
        formulas, seconds = zip(*(timed(find, split(toy, seed), seed) for seed in range(seeds)), strict=True)
        row(name, f"{sum(map(is_right, formulas))} of {seeds}", f"{median(seconds):.2f}", f"{min(seconds):.2f}")
    model = kanlp.KAN([2, 5, 1], seed=0)
    model.fit(*split(toy, 0)[:2], sparsity=1e-3)
    model.plot(IMAGES / "network.png", names=["x", "y"])


def mlp_learner(seed):
    torch.manual_seed(seed)
    layers = torch.nn.Linear(1, 64), torch.nn.Tanh(), torch.nn.Linear(64, 64), torch.nn.Tanh(), torch.nn.Linear(64, 1)
    model = torch.nn.Sequential(*layers).double()

    def learn(x, y):
        adam = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(1000):
            adam.zero_grad()
            (model(10 * torch.tensor(x)[:, None])[:, 0] - torch.tensor(y)).square().mean().backward()
            adam.step()

    return learn, lambda x: model(10 * torch.tensor(x)[:, None]).detach().numpy()


def kan_learner(seed):
    model = kanlp.KAN([1, 1], grid=100, seed=seed)
    return model.partial_fit, model.predict


def bumps_table():
    table("Five bumps", "model", "MSE when learned", "MSE at the end", "worst growth of a bump's MSE", "s")
    for name, learner in (("KAN [1, 1], grid 100", kan_learner), ("MLP [1, 64, 64, 1]", mlp_learner)):
        errors, seconds = np.full((5, 5, 5), np.nan), 0  # [seed, stage, bump]
        for seed in range(5):
            (learn, predict), rng = learner(seed), np.random.default_rng(seed)
            tests = [rng.uniform(centre - 0.2, centre + 0.2, 500) for centre in CENTRES]
            for stage, centre in enumerate(CENTRES):
                x = rng.uniform(centre - 0.2, centre + 0.2, 200)
                seconds += timed(learn, x, bumps(x))[1] / 5
                errors[seed, stage, : stage + 1] = [error(predict(test), bumps(test)) for test in tests[: stage + 1]]
        first = errors.diagonal(axis1=1, axis2=2)
        figures = np.median(first[:, :4]), np.median(errors[:, -1, :4])
        row(name, *(f"{v:.1e}" for v in figures), f"{np.nanmax(errors / first[:, None]):.3g}", f"{seconds:.2f}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    our_formula(split(toy, 0), 0)  # Loads the kernels and SymPy.
    ridge_table()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # pykan writes where it runs.
        formula_table()
    bumps_table()
