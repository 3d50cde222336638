"""Formulas read off the edges of small KANs, which linear least squares fits without torch.

One network has an edge for each column, and a node that adds or multiplies. The other is an asKAN
with one edge on a learned direction, and straight edges beside it. Each is fitted, pruned, and has its
curves replaced by the short formulas that a search in one variable finds for them.
"""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement, islice

import numpy as np

from kanlp.kan.splines import Spline, Vector, basis, extended
from kanlp.science.formulas.fitting import Sample
from kanlp.science.formulas.greedy import linked, signed_product
from kanlp.science.formulas.growth import Pool
from kanlp.science.formulas.trees import Term, Tree, call, column, constant, length, substituted

DEGREE, GRID = 3, 16  # A finer grid follows faster curves, and noise too.
# Shares of the target's spread that a network misses. A close one is read first, and a rough one as a last guess.
CLOSE, ROUGH = (0.0, 0.004), (0.004, 0.1)
SWEEPS, LARGEST = 2, 6  # Of the search for one curve.
# Curved edges and straight ones. More would take long to read, and make no short formula.
MOST_EDGES, MOST_LINES = 10, 40
SHORT = 13  # Symbols in a curve's formula that is good enough to stop at.
POINTS = 80  # At which a curve is read.
POWER_LAW, LINEAR = "a power law", "a weighted sum with free exponents"
CURVED = "KAN edges, one for each column"
RIDGE = "a KAN edge along one direction"
Guess = tuple[Tree, str]


def _knots(u: Vector, grid: int) -> Vector:
    """Half of the way from even knots to quantiles, as in the engine."""
    shares = np.linspace(0, 1, grid + 1)
    return extended((np.quantile(u, shares) + u.min() + np.ptp(u) * shares) / 2, DEGREE)


def _design(u: Vector, knots: Vector) -> Vector:
    first, values = basis(u, knots, DEGREE)
    design = np.zeros((len(knots) - DEGREE - 1, len(u)))
    design[first[:, None] + np.arange(DEGREE + 1), np.arange(len(u))[:, None]] = values
    return design


def _solve(design: Vector, target: Vector) -> tuple[Vector, float]:
    """The coefficients, and the misses' standard deviation."""
    gram = design @ design.T
    solution = np.linalg.solve(gram + np.diag(1e-11 * gram.diagonal() + 1e-13), design @ target)
    misses = target - solution @ design
    return np.asarray(solution), math.sqrt(misses @ misses / max(len(target) - len(design), 1))


def _read_curve(u: Vector, curve: Vector, doubt: float, pool: Pool) -> list[Tree]:
    """The best short formulas for a curve that is known to within `doubt`, as a share of its spread."""
    rows = np.argsort(u)[np.linspace(len(u) // 200, len(u) - 1 - len(u) // 200, POINTS).astype(int)]
    reader = Pool(Sample(u[None, rows], curve[rows]), max(doubt, 1e-7), pool.deadline, pool.random)
    for sweep in range(SWEEPS + 1):
        for entry in reader.sweep(LARGEST) if sweep else reader.guess():
            if entry.error <= reader.floor and length(entry.tree) <= SHORT / 2:
                return [entry.tree]
        if any(entry.error <= reader.floor and length(entry.tree) <= SHORT for entry in reader.leaders()):
            break
    leaders = sorted(reader.leaders(), key=lambda e: math.log(max(e.error, reader.floor)) + 0.25 * length(e.tree))
    return [entry.tree for entry in leaders[:3]] or [(column(0, 1),)]


def _logs(sample: Sample) -> Vector:
    return np.where(sample.positive[:, None], sample.logs, sample.x)


def _log_size(sample: Sample) -> Vector | None:
    return np.log(abs(sample.y)) if (sample.y > 0).all() or (sample.y < 0).all() else None


def straight(sample: Sample) -> Iterator[Guess]:
    """Networks whose edges are all lines: a power law on log scales, and a weighted sum."""
    ones = np.ones(sample.rows)
    if (rows := (sample.y != 0) & (sample.x != 0).all(0)).sum() > sample.width:
        exponents = np.linalg.lstsq(np.vstack([ones, sample.logs]).T[rows], np.log(abs(sample.y[rows])))[0]
        yield (signed_product(exponents[1:], [], sample),), POWER_LAW
    sizes = abs(sample.x).max(1) + 1e-300
    weights = np.linalg.lstsq(np.vstack([ones, sample.x / sizes[:, None]]).T, sample.y)[0] / np.r_[1, sizes]
    parts = [constant(1.0, sample.width), *(column(i, sample.width) for i in range(sample.width))]
    effects = abs(weights) * np.r_[np.inf, sample.x.std(1)]
    doubt = np.std(sample.y - weights[1:] @ sample.x) / math.sqrt(sample.rows) + 1e-12 * sample.y.std()
    strongest = [k for k in np.argsort(-effects)[:MOST_LINES] if effects[k] > 2 * doubt]
    yield tuple(parts[k].scaled(float(weights[k])) for k in strongest), LINEAR
    yield (constant(sample.knee, sample.width),), POWER_LAW  # This one is finite on any rows.


def layer(sample: Sample, pool: Pool, misses: tuple[float, float]) -> Iterator[Guess]:
    """A function of y as a sum of one curve for each column."""
    grid, inputs = min(GRID, sample.rows // (4 * sample.width) - DEGREE), _logs(sample)
    if grid < 2 or sample.width < 2:
        return
    designs = [_design(u, _knots(u, grid)) if np.ptp(u) else np.zeros((grid + DEGREE, sample.rows)) for u in inputs]
    design, logs = np.concatenate(designs), _log_size(sample)
    targets = [(link, values) for link, values in islice(linked(sample), 5) if link.forward is not np.log]
    fits = [(*_solve(design, values), values, link) for link, values in [*targets, (None, logs)] if values is not None]
    solution, miss, target, link = min(fits, key=lambda found: found[1] / found[2].std())
    if not misses[0] <= miss / target.std() < misses[1]:
        return
    curves = [part @ basis_values for part, basis_values in zip(np.split(solution, sample.width), designs, strict=True)]
    doubt = 2 * miss * math.sqrt((grid + DEGREE) / sample.rows) + 1e-8 * target.std()
    parts: list[Tree] = []
    if sum(curve.std() > 2 * doubt for curve in curves) > MOST_EDGES:
        return
    for i, (u, curve) in enumerate(zip(inputs, curves, strict=True)):
        if curve.std() <= 2 * doubt:
            continue
        slope, _ = line = np.polyfit(u, curve, 1)
        if link is None and sample.positive[i] and (curve - np.polyval(line, u)).std() <= doubt:
            parts.append((column(i, sample.width, slope),))
        else:
            shown = np.exp(curve - curve.mean()) if link is None else curve
            best = _read_curve(sample.x[i], shown, max(doubt, miss / 2) / curve.std(), pool)[0]
            parts.append(substituted(best, [(column(i, sample.width),)]))
    if link is None:
        yield (signed_product(np.zeros(sample.width), [call("", part) for part in parts], sample),), CURVED
    elif varying := tuple(term for part in parts for term in part if not term.is_constant):
        shift = float(np.mean(target - sample.values(varying)))
        yield link.back((*varying, constant(shift, sample.width))), CURVED


def ridges(sample: Sample, pool: Pool, misses: tuple[float, float]) -> Iterator[Guess]:
    """y as a power law times a curve of one monomial, or as a curve of one weighted sum."""
    if sample.width < 2 or sample.rows < 10 * (sample.width + DEGREE + 2):
        return
    logs, usable = _log_size(sample), sample.logs * sample.positive[:, None]
    fits = [
        (*_ridge(sample.x, sample.target, skip=False), "sum"),
        (*_ridge(usable, sample.target, skip=False), "plain"),
    ]
    if logs is not None:
        fits.append((*_ridge(usable, logs, skip=True), "scaled"))
    miss, direction, skip, curve, kind = min(fits, key=lambda found: found[0] * (1.2 if found[4] == "scaled" else 1))
    if not misses[0] <= miss < misses[1]:
        return
    if kind == "sum":
        inner = tuple(column(i, sample.width).scaled(w) for i, w in enumerate(direction.tolist()) if w)
        for tree in _read_curve(direction @ sample.x, np.sinh(curve) * sample.knee, miss / 2, pool):
            yield substituted(tree, [inner]), RIDGE
        return
    # The straight edges can trade any multiple of the direction with the curve. The fewest of them is simplest.
    trades = [0.0, *(a / b for a, b in zip(skip, direction, strict=True) if b)]
    trade = min(trades, key=lambda k: np.sqrt(abs(skip - k * direction) + 0.02).sum())
    outside, u = Term(1.0, tuple((skip - trade * direction).tolist())), direction @ usable
    shown = np.exp(curve + trade * u) * np.sign(sample.y[0]) if kind == "scaled" else np.sinh(curve) * sample.knee
    doubt = miss / 2 * (logs.std() / (curve + trade * u).std() if kind == "scaled" and logs is not None else 1)
    for sign in (1, -1) if np.isfinite(shown).all() and abs(u).max() < 300 else ():
        for tree in _read_curve(np.exp(sign * u), shown, doubt, pool):
            inner = (Term(1.0, tuple((sign * direction).tolist())),)
            yield (outside.times(call("", substituted(tree, [inner]))),), RIDGE


def _ridge(inputs: Vector, target: Vector, skip: bool) -> tuple[float, Vector, Vector, Vector]:
    """Fit target = skip . inputs + spline(direction . inputs).

    Gives the miss as a share of the target's spread, the direction, the skip and the curve on the rows.
    """
    width, rows = inputs.shape
    spreads = np.where(inputs.std(1) > 0, inputs.std(1), np.inf)
    z = (inputs - inputs.mean(1)[:, None]) / spreads[:, None]
    grid, lines = min(GRID + 4, rows // 20), z[: width * skip]
    best = math.inf, np.zeros(width), np.zeros(width), np.zeros(rows)
    for direction in _starts(z, target):
        last = math.inf
        for step in range(14):
            if not np.ptp(u := direction @ z) > 0:
                break
            knots = _knots(u, grid if step > 2 else min(grid, 6))
            design = np.concatenate([_design(u, knots), lines])
            solution, miss = _solve(design, target)
            spline = Spline(knots, solution[: len(design) - len(lines)])
            if miss < best[0]:
                best = miss, direction, solution[-width:] if skip else np.zeros(width), spline(u)
            if step > 3 and miss > 0.97 * last:
                break
            turns = (spline(u + 1e-5) - spline(u - 1e-5)) / 2e-5 * (z - direction[:, None] * u)
            move = _solve(np.concatenate([design, turns]), target)[0][-width:]
            move -= direction * (move @ direction)
            direction, last = direction + move / max(1.0, 2 * float(np.linalg.norm(move))), miss
            direction = direction / np.linalg.norm(direction)
    miss, direction, slopes, curve = best
    kept = abs(direction) > 0.02
    if not kept.any():
        return math.inf, direction, slopes, curve
    direction, slopes = direction * kept / spreads, slopes / spreads
    unit = abs(direction[abs(direction * np.minimum(spreads, 1e300)) > 0.1]).min(initial=abs(direction).max())
    direction = direction / unit * np.sign(direction.sum())
    return miss / target.std(), direction, slopes, curve - slopes @ inputs.mean(1)


def _starts(z: Vector, target: Vector) -> Iterator[Vector]:
    """The directions in which a quadratic fit is steepest and most bent."""
    width = len(z)
    pairs = list(islice(combinations_with_replacement(range(width), 2), z.shape[1] // 3))
    solution = _solve(np.vstack([np.ones(z.shape[1]), z, *(z[i] * z[j] for i, j in pairs)]), target)[0]
    bends = np.zeros((width, width))
    bends[tuple(np.transpose(pairs))] = solution[1 + width :]
    sizes, directions = np.linalg.eigh(bends + bends.T)
    yield directions[:, abs(sizes).argmax()]
    if steepness := np.linalg.norm(solution[1 : 1 + width]):
        yield solution[1 : 1 + width] / steepness
