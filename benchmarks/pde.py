"""Solve the example problems on one thread, with pykan beside kanlp on Poisson. Figures are medians over seeds."""

import argparse
import contextlib
import io
import runpy
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch
from measure import kanlp as command
from measure import row, table

import kanlp

ROOT = Path(__file__).resolve().parent.parent
PROBLEMS = ROOT / "programs" / "pde"
POISSON = ROOT / "programs" / "poisson.toml"
EXAMPLES = runpy.run_path(str(PROBLEMS / "measure.py"))


def solved(problem, seed, **settings):
    return kanlp.solve_pde(problem, seed=seed, jobs=1, **settings)


def unseen_points(box):
    return np.random.default_rng(12345).uniform(*box, (10_000, len(box[0])))


def errors(predicted, exact):
    """The MSE and the relative L2 error."""
    return np.mean((predicted - exact) ** 2), np.linalg.norm(predicted - exact) / np.linalg.norm(exact)


def spread(values):
    return f"{median(values):.1e} ({min(values):.1e} to {max(values):.1e})"


def seconds(values):
    return f"{median(values):.1f}"


def product_of_sines(x, y):
    return np.sin(np.pi * x) * np.sin(np.pi * y)


def burgers(x, t, nu=0.1):
    """By the Cole-Hopf transform, with Gauss-Hermite quadrature."""
    nodes, weights = np.polynomial.hermite.hermgauss(120)
    y = x[:, None] - np.sqrt(4 * nu * t)[:, None] * nodes
    heat = weights * np.exp(-np.cos(np.pi * y) / (2 * np.pi * nu))
    return -(np.sin(np.pi * y) * heat).sum(1) / heat.sum(1)


def pykans_poisson(seed, x):
    """20 steps of its own L-BFGS, on 441 points inside and 80 on the sides, with the paper's weight of 0.01."""
    import kan

    start, model = time.perf_counter(), kan.KAN([2, 3, 1], grid=5, k=3, seed=seed, auto_save=False)
    line = torch.linspace(-1, 1, 21)
    mesh = torch.cartesian_prod(line, line)
    drawn, sides = 2 * torch.rand(441, 2) - 1, mesh[(mesh.abs() == 1).any(1)]
    inside, source = drawn.clone().requires_grad_(), -2 * torch.pi**2 * torch.sin(torch.pi * drawn).prod(1)
    limits = {"tolerance_grad": 1e-32, "tolerance_change": 1e-32, "tolerance_ys": 1e-32}
    optimiser = kan.LBFGS(model.parameters(), lr=1, history_size=10, line_search_fn="strong_wolfe", **limits)

    def loss():
        optimiser.zero_grad()
        (slopes,) = torch.autograd.grad(model(inside).sum(), inside, create_graph=True)
        laplacian = sum(torch.autograd.grad(slopes[:, i].sum(), inside, create_graph=True)[0][:, i] for i in (0, 1))
        value = 0.01 * (laplacian - source).square().mean() + model(sides).square().mean()
        value.backward()
        return value

    for step in range(20):
        if step % 5 == 0:
            model.update_grid_from_samples(drawn)
        if not optimiser.step(loss).isfinite():
            return np.full(len(x), np.inf), time.perf_counter() - start
    taken = time.perf_counter() - start
    return model(torch.tensor(x, dtype=torch.float32)).detach().numpy()[:, 0], taken


def poisson(seeds):
    table("Poisson", "model", "test MSE", "relative L2 error", "s")
    x, small = unseen_points([[-1, -1], [1, 1]]), PROBLEMS / "poisson-small.toml"

    def ours(problem, **settings):
        return [(s.predict(x), s.summary.seconds) for s in (solved(problem, seed, **settings) for seed in seeds)]

    with contextlib.redirect_stdout(io.StringIO()):
        runs = {"pykan [2, 3, 1], grid 5": [pykans_poisson(seed, x) for seed in seeds]}
    runs["KAN [2, 3, 1], grid 5"], runs["asKAN [2, 3, 1], grid 5"] = ours(small, rotate=False), ours(small)
    runs["asKAN, default search"] = ours(POISSON)
    for name, found in runs.items():
        mse, relative = zip(*(errors(values, product_of_sines(*x.T)) for values, _ in found), strict=True)
        row(name, spread(mse), f"{median(relative):.1e}", seconds([taken for _, taken in found]))
    walls = [
        seconds([command("pde", file, "-o", "m", "--seed", n, "--jobs", 1).wall for n in seeds])
        for file in (small, POISSON)
    ]
    print(
        f"\nThe whole command, with imports and its picture, takes {walls[0]} s and {walls[1]} s for the last two rows."
    )


def measured(name, seed):
    """An example's problem file, beside measurements from this seed."""
    EXAMPLES["write"](".", seed)
    return shutil.copy(PROBLEMS / f"{name}.toml", ".")


def sound(seeds):
    table("Sound field", "model", "relative L2 error on 19,000 samples", "converged", "s")
    runs = {}
    for seed in seeds:
        solution = solved(measured("sound", seed), seed, hidden=5, compare=True)
        test = np.loadtxt("sound-test.csv", delimiter=",", skiprows=1)
        for each in (solution, solution.plain):
            runs.setdefault(each.summary.model, []).append(
                (errors(each.predict(test[:, :3]), test[:, 3])[1], each.summary)
            )
    for name, found in runs.items():
        row(f"{name} [3, 5, 1]", *outcome(found))


def outcome(found):
    relative, summaries = zip(*found, strict=True)
    converged = f"{sum(summary.converged for summary in summaries)} of {len(summaries)}"
    return spread(relative), converged, seconds([summary.seconds for summary in summaries])


def classics(seeds):
    table("Heat, Helmholtz and Burgers", "problem", "relative L2 error", "converged", "s")
    for name in ("heat", "helmholtz", "burgers"):
        found = []
        for solution in (solved(PROBLEMS / f"{name}.toml", seed) for seed in seeds):
            x, relative = unseen_points(solution.view.box), solution.summary.relative_error
            found.append(
                (errors(solution.predict(x), burgers(*x.T))[1] if relative is None else relative, solution.summary)
            )
        row(name, *outcome(found))


def inverse(seeds):
    table("A diffusion constant from 500 noisy readings", "true value", "relative error", "converged", "s")
    summaries = [solved(measured("diffusion", seed), seed).summary for seed in seeds]
    row(0.07, *outcome([(abs(summary.unknowns["D"] / 0.07 - 1), summary) for summary in summaries]))


def picture(seeds):
    solved(PROBLEMS / "poisson-small.toml", seeds[0], compare=True).plot(ROOT / "docs" / "images" / "pde.png")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (poisson, sound, classics, inverse, picture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=5, help="How many.")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    solved(POISSON, 0, time=0)  # Loads the kernels.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in arguments.parts:
            parts[name](range(arguments.seeds))
