"""Differentiable forward chaining (Evans and Grefenstette 2018), with one weight for each candidate clause.

In a step, a clause gives an atom its weight times the best product of body values over its groundings,
and the clauses combine as 1 - prod(1 - that). Gradients go back through all steps by hand, as in `matrix.py`.
"""

import numpy as np
from scipy.special import expit

from kanlp.ilp.induce.ground import Ground
from kanlp.kernels import Bools, Floats, kernel

#: How many steps of chaining are unrolled. Deeper atoms give no gradient, but the exact check sees them.
STEPS = 8
UPDATES, LEARNING_RATE = 50, 0.4
#: A label is taken to be wrong with this chance, which bounds what one example can cost.
NOISE = 0.02
#: The share of its length that a clause is charged by the last update. It starts at none, so that a pair of
#: clauses can grow together before either pays.
CHARGE = 0.5


def soft_choice(ground: Ground, bits: Floats, fixed: Bools, random: np.random.Generator) -> Floats:
    """Each clause's weight in [0, 1] after Adam on cross-entropy and length."""
    logits = random.normal(-1, 0.5, len(bits))
    mean, square = np.zeros(len(bits)), np.zeros(len(bits))
    for update in range(1, UPDATES + 1):
        weights = np.where(fixed, 1, expit(logits))
        slopes = chained_loss(ground, weights, STEPS)[1] + CHARGE * update / UPDATES * np.log(2) * bits
        slopes *= weights * (1 - weights)
        mean += 0.3 * (slopes - mean)
        square += 0.1 * (slopes**2 - square)
        logits -= LEARNING_RATE * mean / (np.sqrt(square / (1 - 0.9**update)) + 1e-8)
    return np.where(fixed, 1, expit(logits))


@kernel
def chained_loss(ground: Ground, weights: Floats, steps: int) -> tuple[float, Floats]:
    """The cross-entropy of the examples after some steps, and its gradient."""
    clauses, heads, bodies, facts, waits, _, examples, labels, _ = ground
    count = len(waits) - 1
    values = np.zeros((steps + 1, count))
    # For each step, the best grounding of each clause and head that has one.
    winners, won = np.empty((steps, len(heads)), dtype=np.int32), np.zeros(steps, dtype=np.int64)
    strengths = np.empty((steps, len(heads)), dtype=np.float64)
    for atom in facts:
        values[0, atom] = 1
    for step in range(steps):
        missed = 1 - values[0]
        best, winner = 0.0, 0
        for g in range(len(heads)):
            strength = 1.0
            for column in range(bodies.shape[1]):
                strength *= values[step, bodies[g, column]]
            if strength > best:
                best, winner = strength, g
            if best > 0 and (g + 1 == len(heads) or heads[g + 1] != heads[g] or clauses[g + 1] != clauses[g]):
                missed[heads[g]] *= 1 - (1 - 1e-9) * weights[clauses[g]] * best
                winners[step, won[step]], strengths[step, won[step]] = winner, best
                won[step] += 1
                best = 0.0
        values[step + 1] = 1 - missed
    loss, pulls, slopes = 0.0, np.zeros(count), np.zeros(len(weights))
    for i in range(len(examples)):
        p = NOISE + (1 - 2 * NOISE) * values[steps, examples[i]]
        loss -= np.log(p if labels[i] else 1 - p)
        pulls[examples[i]] += (1 - 2 * NOISE) * (-1 / p if labels[i] else 1 / (1 - p))
    for step in range(steps - 1, -1, -1):
        earlier = np.zeros(count)
        for i in range(won[step]):
            g, strength = winners[step, i], (1 - 1e-9) * strengths[step, i]
            weight = weights[clauses[g]]
            pull = pulls[heads[g]] * (1 - values[step + 1, heads[g]]) / (1 - weight * strength) * strength
            slopes[clauses[g]] += pull
            for column in range(bodies.shape[1]):
                earlier[bodies[g, column]] += pull * weight / values[step, bodies[g, column]]
        pulls = earlier
    return loss, slopes
