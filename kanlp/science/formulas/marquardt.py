"""Levenberg-Marquardt on a tree's numbers, compiled, since a search fits tens of thousands of trees.

The engine's and SciPy's cannot serve: both return to Python at every step, and a step here is only a few numbers
on a few hundred rows.

The numbers are each term's coefficient and exponents, and then each factor's power. Factor 0 is the
whole tree, and any other comes after the factor that holds it. Misses are measured on asinh(y / knee).
"""

import math

import numpy as np

from kanlp.kan.splines import Vector
from kanlp.kernels import Bools, Ints, inlined, kernel

SETTLED = 2e-3  # A step that gains less than this share of the loss counts as a stall. Lower is slower.


@inlined
def _function(code: int, u: float) -> tuple[float, float]:
    """The value and slope of one of `trees.FUNCTIONS`."""
    if code == 0:
        return u, 1.0
    if code == 1:
        v = math.exp(u)
        return v, v
    if code == 2:
        return np.log(u), 1 / u
    if code == 3:
        return np.sin(u), np.cos(u)
    if code == 4:
        return np.cos(u), -np.sin(u)
    if code == 5:
        v = math.tanh(u)
        return v, 1 - v * v
    if code == 6:
        return math.atan(u), 1 / (1 + u * u)
    if code == 7:
        return np.arcsin(u), 1 / np.sqrt(1 - u * u)
    if code == 8:
        v = np.tan(u)
        return v, 1 + v * v
    return abs(u), np.sign(u)


@inlined
def _power(u: float, p: float) -> float:
    return u if p == 1 else u * u if p == 2 else 1 / u if p == -1 else u**p


@kernel
def evaluate(
    numbers: Vector, homes: Ints, factors: Ints, x: Vector, logs: Vector, positive: Bools
) -> tuple[Vector, Vector, Vector]:
    """Each term's value, and each factor's value before its power and its slope, as [terms or factors, rows].

    `homes` has the factor that each term is summed in, and `factors` has each one's function and term.
    """
    width, rows = x.shape
    values, bases, slopes = np.zeros((len(homes), rows)), np.zeros((len(factors), rows)), np.zeros((len(factors), rows))
    for t in range(len(homes)):
        at, value, used = t * (width + 1), values[t], False
        for i in range(width):
            a = numbers[at + 1 + i]
            if a != 0 and positive[i]:
                used = True
                for r in range(rows):
                    value[r] += a * logs[i, r]
        for r in range(rows):
            value[r] = numbers[at] * math.exp(value[r]) if used else numbers[at]
        for i in range(width):
            a = numbers[at + 1 + i]
            if a != 0 and not positive[i]:
                for r in range(rows):
                    value[r] *= _power(x[i, r], a)
    for f in range(len(factors) - 1, -1, -1):
        for t in range(len(homes)):
            if homes[t] == f:
                for r in range(rows):
                    bases[f, r] += values[t, r]
        if f:
            p, code, owner = numbers[len(homes) * (width + 1) + f], factors[f, 0], factors[f, 1]
            for r in range(rows):
                bases[f, r], slopes[f, r] = _function(code, bases[f, r])
                values[owner, r] *= _power(bases[f, r], p)
    return values, bases, slopes


@kernel
def descend(
    numbers: Vector,
    free: Ints,
    homes: Ints,
    factors: Ints,
    x: Vector,
    logs: Vector,
    centres: Vector,
    positive: Bools,
    target: Vector,
    knee: float,
    steps: int,
) -> tuple[Vector, Vector, Vector, Vector, Vector]:
    """The best numbers, their misses, the Jacobian [free, rows], and the pulls of terms and of sums.

    A term's pull is the derivative by its logarithm, and a sum's that by its value. A coefficient
    moves by shares of itself. While it is free, exponents turn about the columns' `centres`.
    """
    width, rows = x.shape
    count, first_power = len(free), len(homes) * (width + 1)
    best, trial, misses, new = numbers.copy(), numbers.copy(), np.full(rows, np.inf), np.zeros(rows)
    jacobian, pulls, sum_pulls = np.zeros((count, rows)), np.zeros((len(homes), rows)), np.zeros((len(factors), rows))
    turns = np.zeros(len(homes))
    for k in free:
        if k < first_power and k % (width + 1) == 0:
            turns[k // (width + 1)] = 1
    gram, gradient, lower, step = np.zeros((count, count)), np.zeros(count), np.zeros((count, count)), np.zeros(count)
    loss, damping, stalls = np.inf, 1e-3, 0
    for attempt in range(steps + 1):
        values, bases, slopes = evaluate(trial, homes, factors, x, logs, positive)
        total = 0.0
        for r in range(rows):
            u = bases[0, r] / knee
            root = math.sqrt(1 + u * u)
            new[r] = target[r] - (math.copysign(math.log(abs(u) + root), u) if abs(u) > 0.01 else math.asinh(u))
            slopes[0, r] = 1 / (knee * root)
            total += new[r] * new[r]
        if total < loss:
            stalls = stalls + 1 if total > (1 - SETTLED) * loss else 0
            loss, damping = total, max(damping / 8, 1e-14)
            for k in range(len(best)):
                best[k] = trial[k]
            for r in range(rows):
                misses[r], sum_pulls[0, r] = new[r], slopes[0, r]
            for f in range(len(factors)):
                if f:
                    for r in range(rows):
                        pull = pulls[factors[f, 1], r] * best[first_power + f] * slopes[f, r] / bases[f, r]
                        sum_pulls[f, r] = pull if math.isfinite(pull) else 0.0
                for t in range(len(homes)):
                    if homes[t] == f:
                        for r in range(rows):
                            pulls[t, r] = sum_pulls[f, r] * values[t, r]
            for j in range(count):
                t, i = free[j] // (width + 1), free[j] % (width + 1) - 1
                if free[j] >= first_power:
                    f, signed = free[j] - first_power, False
                    for r in range(rows):
                        signed |= bases[f, r] < 0
                    for r in range(rows):  # A negative base keeps its whole power.
                        usable = bases[f, r] > 0 and not signed
                        jacobian[j, r] = pulls[factors[f, 1], r] * math.log(bases[f, r]) if usable else 0.0
                else:
                    for r in range(rows):
                        jacobian[j, r] = pulls[t, r] * (logs[i, r] - turns[t] * centres[i] if i >= 0 else 1.0)
            if count:
                gram, gradient = jacobian @ jacobian.T, jacobian @ misses
        elif attempt == 0:
            break
        else:
            damping *= 6
            stalls += damping > 10 or loss < 1e-26 * rows
        if stalls >= 3 or count == 0:
            break
        for j in range(count):  # Cholesky's method, which cannot raise here as LAPACK's would.
            for k in range(j + 1):
                rest = gram[j, k] + (damping * gram[j, j] + 1e-300 if j == k else 0.0)
                for m in range(k):
                    rest -= lower[j, m] * lower[k, m]
                lower[j, k] = np.sqrt(rest) if j == k else rest / lower[k, k]
            rest = gradient[j]
            for m in range(j):
                rest -= lower[j, m] * step[m]
            step[j] = rest / lower[j, j]
        for k in range(len(best)):
            trial[k] = best[k]
        for j in range(count - 1, -1, -1):
            for m in range(j + 1, count):
                step[j] -= lower[m, j] * step[m]
            step[j] /= lower[j, j]
            t, i = free[j] // (width + 1), free[j] % (width + 1) - 1
            if free[j] < first_power and i < 0:
                trial[free[j]] *= 1 + step[j]
            else:
                trial[free[j]] += step[j]
                if free[j] < first_power:
                    trial[t * (width + 1)] *= math.exp(-step[j] * turns[t] * centres[i])
    return best, misses, jacobian, pulls, sum_pulls
