"""Fewer columns for the same problem, from the slopes of a deep KAN that was fitted to the rows.

The slopes show which columns do not matter, which are factors of y (separability), and which act only
through a sum, a product or a sum of squares with another (symmetry). The tests need only be likely:
whatever is found on the new columns is refitted and judged on the old ones.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.trees import Tree, call, column, constant, opened, substituted

HIDDEN, GRID, STEPS, ROWS = (5, 2), 5, 80, 1200  # Of the network. More gives truer slopes, slowly.
PROBES = 300  # Rows at which slopes are taken.
LOOSEST, DOUBT = 0.08, 8  # A test passes within this many times the network's error, and never beyond the first.


class Variable(NamedTuple):
    tree: Tree
    values: Vector
    slopes: Vector  # Of what is left of y, in units of y.


@dataclass(frozen=True)
class Reduction:
    """y = outside * f(columns), where `sample` holds the rows of f."""

    sample: Sample
    outside: Tree
    columns: list[Tree]

    def restored(self, tree: Tree) -> Tree:
        return opened((call("", self.outside).times(call("", substituted(tree, self.columns))),))


def selection(sample: Sample, columns: Sequence[int]) -> Reduction:
    rows = Sample(sample.x[list(columns)], sample.y, sample.positive[list(columns)], sample.knee)
    return Reduction(rows, (constant(1.0, sample.width),), [(column(i, sample.width),) for i in columns])


def surrogate(sample: Sample, seed: int, check_time: Callable[[], None]) -> tuple[Vector, Vector, float]:
    """The network's values and slopes [columns, probes] on the first rows, and its error as a share of y's spread."""
    import torch

    from kanlp.kan import KAN

    # A log scale makes sums of products, but would crush a column that comes near zero.
    logged = sample.positive & (sample.centres - sample.logs.min(1) < 3 * sample.logs.std(1))
    inputs = np.where(logged[:, None], sample.logs, sample.x).T
    model = KAN([sample.width, HIDDEN, 1], grid=GRID, seed=seed, dtype=torch.float64)
    history = model.fit(inputs[:ROWS], sample.target[:ROWS], steps=STEPS, progress=lambda *_: check_time())
    probes, steps = inputs[:PROBES], 1e-5 * inputs.std(0)
    values = model.predict(probes)[:, 0]
    slopes = (model.predict(probes + np.diag(steps)[:, None])[..., 0] - values) / steps[:, None]
    slopes *= sample.knee * np.cosh(values) / np.where(logged[:, None], sample.x[:, :PROBES], 1)
    return sample.knee * np.sinh(values), slopes, float(np.sqrt(history.loss[-1])) / sample.spread


def reductions(sample: Sample, y: Vector, slopes: Vector, error: float) -> Iterator[Reduction]:
    """The smallest problem that the slopes allow, and then one with fewer guesses in it."""
    tolerance, width = min(LOOSEST, max(DOUBT * error, 0.02)), sample.width
    weights = 1 / np.hypot(y, sample.knee)
    variables = [Variable((column(i, width),), sample.x[i, : len(y)], slopes[i]) for i in range(width)]
    effects = np.array([np.mean(abs(v.slopes * weights)) * v.values.std() for v in variables])
    variables = [v for v, effect in zip(variables, effects, strict=True) if effect > tolerance / 6 * effects.max()]
    outside = constant(1.0, width)
    stages = [(outside, list(variables))]
    while len(variables) > 1:
        changes = [*_factors(variables, y, weights), *_merges(variables, y, weights)]
        miss, gone, factor, new = min(changes, key=lambda change: change.miss)
        if not miss < tolerance:
            break
        outside = outside.times(call("", *factor)) if factor else outside
        variables = [v for k, v in enumerate(variables) if k not in gone] + new
        stages.append((outside, variables))
    for outside, variables in stages[:-3:-1]:
        if 0 < len(variables) < width:
            x, rest = np.array([sample.values(v.tree) for v in variables]), sample.y / sample.values((outside,))
            if np.isfinite(x).all() and np.isfinite(rest).all():
                yield Reduction(Sample(x, rest), (outside,), [v.tree for v in variables])


class Change(NamedTuple):
    miss: float
    gone: tuple[int, ...]
    factor: tuple[Tree, float] | None
    new: list[Variable]


def _ratio(a: Vector, b: Vector, weights: Vector, step: float | None = None) -> tuple[float, float]:
    """The k with a = k b, rounded if that costs little, and the share of a that this misses."""
    a, b = a * weights, b * weights
    sizes = abs(a) + abs(b) * np.median(abs(a / b))
    usual = sizes <= np.quantile(sizes, 0.9)
    k = float(a[usual] @ b[usual] / (b[usual] @ b[usual]))
    if not np.isfinite(k) or not k:
        return 1.0, np.inf
    near = round(k / step) * step if step else float(np.sign(k))
    simple = abs(near / k - 1) < 0.04
    k = near if simple else k
    # An odd ratio fits more by chance, and would spoil the smaller problem unless it is precise.
    return k, float(np.median(abs(a - k * b)) / np.median(abs(a))) * (1 if simple else 4)


def _factors(variables: list[Variable], y: Vector, weights: Vector) -> Iterator[Change]:
    for k, v in enumerate(variables):
        power, miss = _ratio(v.slopes * v.values, y, weights, 0.5)
        if v.values.min() > 0 or power % 1 == 0:
            yield Change(miss, (k,), (v.tree, power), [])


def _merges(variables: list[Variable], y: Vector, weights: Vector) -> Iterator[Change]:
    for (i, u), (j, v) in combinations(enumerate(variables), 2):
        for power in (1, 2):
            slopes = u.slopes / (power * u.values ** (power - 1))
            k, miss = _ratio(v.slopes * u.values ** (power - 1), u.slopes * v.values ** (power - 1), weights)
            tree = opened((call("", u.tree, power), call("", v.tree, power).scaled(k)))
            yield Change(miss, (i, j), None, [Variable(tree, u.values**power + k * v.values**power, slopes)])
    for (i, u), (j, v) in permutations(enumerate(variables), 2):
        # y = v ** extra * f(u * v ** k), where `extra` is a guess that costs more.
        first, second = u.slopes * u.values, v.slopes * v.values
        free = np.linalg.lstsq(np.nan_to_num(np.array([first, y]) * weights).T, np.nan_to_num(second * weights))[0][1]
        for extra in {0.0, round(2 * float(free)) / 2}:
            k, miss = _ratio(second - extra * y, first, weights, 0.5)
            if abs(k) >= 1 - 0.5 * (k % 0.5 != 0) and (v.values.min() > 0 or k % 1 == extra % 1 == 0):
                tree = opened((call("", u.tree).times(call("", v.tree, k)),))
                new = Variable(tree, u.values * v.values**k, u.slopes / v.values**k)
                yield Change(miss * (2 if extra else 1), (i, j), (v.tree, extra) if extra else None, [new])
