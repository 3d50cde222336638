"""Time KAN layers beside inkan and pykan: python benchmarks/layers.py [--device cuda]."""

import argparse
import contextlib
import io
import statistics
import time

import inkan
import kan
import torch
from measure import row, table
from torch.profiler import ProfilerActivity, profile

import kanlp

TUNED = [([2, 5, 1], 1000), ([64, 64, 10], 1024), ([784, 64, 10], 256)]
OTHERS = [([3, 7, 7, 2], 50), ([8, 20, 1], 20000), ([100, 100, 100], 500), ([256, 256, 4], 2048), ([784, 64, 10], 1)]
ROUNDS, SECONDS = 5, 0.06  # The models take turns, so that all meet the same noise.


def models(widths, grid, x, with_pykan):
    torch.compiler.reset()  # Otherwise inkan is compiled for any shape, which is slower, or not at all.
    found = {"kanlp": kanlp.KAN(widths, grid), "inkan": inkan.KANNetwork(widths, grid_size=grid)}
    found["fitted"] = kanlp.KAN(widths, grid)
    found["fitted"].update_grid(torch.cat([x.cpu(), torch.rand(500, widths[0]) * 2 - 1]))
    if with_pykan:
        with contextlib.redirect_stdout(io.StringIO()):
            found["pykan"] = kan.KAN(list(widths), grid, auto_save=False).speed()
    return {name: model.to(x.device) for name, model in found.items()}


def train(model, x):
    model.zero_grad()
    model(x).square().mean().backward()


@torch.no_grad()
def infer(model, x):
    model(x)


def milliseconds(found, work, x):
    def once(model):
        start = time.perf_counter()
        work(model, x)
        if x.is_cuda:
            torch.cuda.synchronize()
        return time.perf_counter() - start

    times = {name: [] for name in found}
    for _ in range(ROUNDS):
        for name, model in found.items():
            once(model)
            end = time.perf_counter() + SECONDS
            while time.perf_counter() < end:
                times[name].append(once(model))
    return {name: 1000 * statistics.median(values) for name, values in times.items()}


def megabytes(model, x):
    """The model's own tensors, and the most that torch has allocated at once in a training step."""
    model.zero_grad()
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as recorded:
        train(model, x)
    events = [event for event in recorded.profiler.kineto_results.events() if event.name() == "[memory]"]
    changes = torch.tensor([event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())])
    tables = [part for layer in model.layers if hasattr(layer, "table") for part in layer.table[:3]]
    return (
        int(changes.cumsum(0).max()) + sum(t.nbytes for t in [*model.parameters(), *model.buffers(), *tables])
    ) / 1e6


def compare(title, cases, grids, device, with_pykan):
    columns = (
        "kanlp ms",
        "inkan ms",
        "ratio",
        "ratio, fitted knots",
        "ratio, inference",
        "kanlp MB",
        "fitted MB",
        "inkan MB",
    )
    table(title, "shape x rows", "grid", *columns, *["pykan ms"] * with_pykan)
    for widths, rows in cases:
        for grid in grids:
            x = torch.rand(rows, widths[0], device=device) * 2 - 1
            found = models(widths, grid, x, with_pykan)
            step = milliseconds(found, train, x)
            pair = {name: found[name] for name in ("kanlp", "inkan")}
            forward = milliseconds(pair, infer, x)
            ratios = step["inkan"] / step["kanlp"], step["inkan"] / step["fitted"], forward["inkan"] / forward["kanlp"]
            figures = (
                step["kanlp"],
                step["inkan"],
                *ratios,
                *(megabytes(model, x) for model in map(found.get, ("kanlp", "fitted", "inkan"))),
            )
            row(
                f"{widths} x {rows}",
                grid,
                *(f"{v:.3g}" for v in figures),
                *([f"{step['pykan']:.0f}"] if with_pykan else []),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    for threads in (1, 2) if device == "cpu" else (1,):
        torch.set_num_threads(threads)
        compare(f"Forward and backward, threads: {threads}", TUNED, (5, 20, 100), device, with_pykan=threads == 1)
    compare(f"Other shapes, threads: {threads}", OTHERS, (5, 50), device, with_pykan=False)
