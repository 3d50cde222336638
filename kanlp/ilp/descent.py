"""The weighing network's loss on merged rows, and its minimum over non-negative weights.

A row fires at most one step of each edge, its highest, and that stands for all the steps below it.
"""

from typing import NamedTuple

import numpy as np

from kanlp.kernels import Bools, Floats, Ints, inlined, kernel

#: A weight this large is a probability of 0.99999, which no amount of data tells from 1.
MAX_WEIGHT = 11.5
_MEMORY = 8


class Rows(NamedTuple):
    """Row i fires the rule steps `fired[bounds[2i] : bounds[2i + 1]]`, then exceptions up to `bounds[2i + 2]`."""

    bounds: Ints
    fired: Ints
    positives: Floats  # [rows]
    negatives: Floats  # [rows]
    #: Whether each step continues the edge of the step before it.
    continues: Bools  # [steps]


@kernel
def cross_entropy(rows: Rows, weights: Floats, leak: float, penalties: Floats, slopes: Floats) -> float:
    """The penalised loss. Fills `slopes` [steps, 2] with its gradient and a positive estimate of its curvature.

    With a and b the summed weights of rules and of exceptions, P = (1 - exp(-a - leak)) exp(-b).
    `penalties` [steps, 2] are the factors of w and of w^2 / 2.
    """
    bounds, fired, positives, negatives, continues = rows
    steps = len(weights)
    factors = np.empty(steps)
    loss = 0.0
    for j in range(steps):
        factors[j] = np.exp(-weights[j]) * (factors[j - 1] if continues[j] else 1.0)
        slopes[j, 0] = slopes[j, 1] = 0.0
        loss += (penalties[j, 0] + penalties[j, 1] * weights[j] / 2) * weights[j]
    unleaked = np.exp(-leak)
    for i in range(len(positives)):
        first, middle, end = np.uint64(bounds[2 * i]), np.uint64(bounds[2 * i + 1]), np.uint64(bounds[2 * i + 2])
        missed, spared = unleaked, 1.0  # exp(-a), exp(-b)
        for cell in range(first, middle):
            missed *= factors[fired[cell]]
        for cell in range(middle, end):
            spared *= factors[fired[cell]]
        p = (1 - missed) * spared
        a_slope = a_curve = b_slope = b_curve = 0.0
        if positives[i] > 0:
            loss -= positives[i] * np.log(p + 1e-300)
            odds = missed / (1 - missed)
            a_slope, a_curve, b_slope = -positives[i] * odds, positives[i] * odds * (1 + odds), positives[i]
        if negatives[i] > 0:
            q = 1 - spared + missed * spared + 1e-300
            loss -= negatives[i] * np.log(q)
            inverse = 1 / q
            push = missed * spared * inverse
            a_slope += negatives[i] * push
            # The true curvature is at most 0 here. A little keeps a rule with few examples from leaping.
            a_curve += negatives[i] * push * push * 0.25
            b_slope -= negatives[i] * p * inverse
            b_curve += negatives[i] * min(p * inverse * inverse, 1e8)
        for cell in range(first, middle):
            slopes[fired[cell], 0] += a_slope
            slopes[fired[cell], 1] += a_curve
        for cell in range(middle, end):
            slopes[fired[cell], 0] += b_slope
            slopes[fired[cell], 1] += b_curve
    for j in range(steps - 1, 0, -1):
        if continues[j]:
            slopes[j - 1, 0] += slopes[j, 0]
            slopes[j - 1, 1] += slopes[j, 1]
    for j in range(steps):
        slopes[j, 0] += penalties[j, 0] + penalties[j, 1] * weights[j]
        slopes[j, 1] += penalties[j, 1] + 1e-3
    return loss


@inlined
def _dot(left: Floats, right: Floats, free: Floats) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j] * free[j]
    return total


@kernel
def minimise(
    rows: Rows, weights: Floats, fixed: Bools, leak: float, penalties: Floats, tolerance: float, most: int
) -> tuple[float, Floats]:
    """Move all but the `fixed` weights to the minimum by projected L-BFGS. Returns the loss and curvatures there.

    Weights range from 1e-7 to 10, and their curvatures change by as much on the way. SciPy's L-BFGS-B
    takes one fixed scaling; here each step starts from the current curvatures.
    """
    n = len(weights)
    slopes, trial_slopes = np.empty((n, 2)), np.empty((n, 2))
    moves, changes = np.empty((_MEMORY, n)), np.empty((_MEMORY, n))
    alphas, rhos = np.empty(_MEMORY), np.empty(_MEMORY)
    free, scale, direction, trial = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    loss = cross_entropy(rows, weights, leak, penalties, slopes)
    stored = calm = taken = 0
    while taken < most and calm < 3:
        taken += 1
        for j in range(n):
            held = (weights[j] <= 0 and slopes[j, 0] > 0) or (weights[j] >= MAX_WEIGHT and slopes[j, 0] < 0)
            free[j] = 0.0 if held or fixed[j] else 1.0
            scale[j] = free[j] / slopes[j, 1]
            direction[j] = -slopes[j, 0] * free[j]
        gamma = 0.0
        for age in range(min(stored, _MEMORY)):
            k = (stored - 1 - age) % _MEMORY
            curvature = _dot(moves[k], changes[k], free)
            rhos[k] = 1 / curvature if curvature > 1e-12 else 0.0
            alphas[k] = rhos[k] * _dot(moves[k], direction, free)
            for j in range(n):
                direction[j] -= alphas[k] * changes[k, j] * free[j]
            if gamma == 0 and rhos[k] > 0:
                gamma = curvature / _dot(changes[k], changes[k], scale)
        for j in range(n):
            direction[j] *= scale[j] * (gamma if gamma > 0 else 0.1)
        for age in range(min(stored, _MEMORY) - 1, -1, -1):
            k = (stored - 1 - age) % _MEMORY
            beta = rhos[k] * _dot(changes[k], direction, free)
            for j in range(n):
                direction[j] += (alphas[k] - beta) * moves[k, j] * free[j]
        length, trial_loss = 1.0, loss
        for _ in range(12):
            for j in range(n):
                trial[j] = min(max(weights[j] + length * direction[j], 0.0), MAX_WEIGHT)
            trial_loss = cross_entropy(rows, trial, leak, penalties, trial_slopes)
            if trial_loss < loss:
                break
            length *= 0.3
        if not trial_loss < loss:
            if stored == 0:
                break
            stored = 0
            continue
        for j in range(n):
            moves[stored % _MEMORY, j] = trial[j] - weights[j]
            changes[stored % _MEMORY, j] = trial_slopes[j, 0] - slopes[j, 0]
            weights[j] = trial[j]
        slopes, trial_slopes = trial_slopes, slopes
        stored += 1
        calm = calm + 1 if loss - trial_loss < tolerance else 0
        loss = trial_loss
    return loss, slopes[:, 1]
