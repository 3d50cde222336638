"""Step 3. The differentiable rule matrix of Gao et al. (2022), with its curriculum and rule filters.

Row k of M in [0, 1]^(m x C) fires with sigmoid(gamma (M[k].v - 1)), and rows combine as 1 - prod(1 - fire).
The paper labels each substitution with its head, so a true head with an idle Z counts against the
right rule. Here the substitutions of one head atom form a bag, and they combine as the rows do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kanlp.ilp.clock import Clock
from kanlp.kernels import Bools, Floats, Ints, inlined, kernel

#: A row of the table is one integer, with a bit for each column.
MAX_COLUMNS = 62
#: m1 rows are trained as they stand, and m2 as the mean of n_a parts, which can hold a long body together.
MAIN_ROWS, AUXILIARY_ROWS, PARTS = 8, 4, 2
GAMMA = 12.0
#: Beside the cross-entropy: rows sum to 1, head variables occur, no other occurs once, rows differ.
SUM_LOSS, HEAD_LOSS, ONCE_LOSS, SIMILARITY_LOSS = 0.1, 0.5, 0.02, 0.01
#: The longest body that may join the prior after each stage of the curriculum.
CURRICULUM = (2, 2, 3, 3, 5)
STEPS_PER_STAGE, BATCH, LEARNING_RATE = 40, 48, 0.05
#: With both classes weighing the same: the precision that joins the prior, and that is worth exact scoring.
SOUND, PROMISING = 0.85, 0.6
MAX_CLAUSES = 24


class Bags(NamedTuple):
    """Bag i is the rows `starts[i]` to `starts[i + 1]`. It weighs as a fact, as no fact, or as both once merged."""

    starts: Ints
    rows: Ints  # bit c is set where column c holds
    positives: Floats  # [bags]
    negatives: Floats  # [bags]


@dataclass(frozen=True)
class RuleMatrix:
    #: The rows that joined the prior as they then stood, and the last ones trained [rows, columns].
    values: Floats
    #: The columns of each clause that a rule filter gave, best first.
    clauses: list[tuple[int, ...]]


def learn_matrix(
    bags: Bags,
    uses: Bools,
    heads: int,
    rule_filters: Sequence[float],
    random: np.random.Generator,
    clock: Clock,
) -> RuleMatrix:
    """`uses` [columns, variables] says which variables each column has; the first `heads` are the head's."""
    bits = 1 << np.arange(len(uses), dtype=np.int64)
    positives, negatives = bags.positives / bags.positives.sum(), bags.negatives / bags.negatives.sum()
    judge = _Judge(bags._replace(positives=positives, negatives=negatives), (bits @ uses[:, :heads]).tolist())
    left = positives.copy()  # the weight of the facts that the prior does not cover
    prior: Floats = np.empty((0, len(uses)))
    matrix = prior
    merits: dict[int, float] = {}
    for longest in CURRICULUM:
        clock.check()
        if left.sum() < 0.01:
            break
        batches = np.stack(
            [random.choice(len(w), (STEPS_PER_STAGE, BATCH // 2), p=w / w.sum()) for w in (left, negatives)],
            axis=1,
        )
        parts = _seeded(bags, left, bits, random)
        matrix = _train(parts, prior, bags.starts, bags.rows, batches, uses.astype(np.float64), heads)
        sound = []
        for filtered, row in _filtered(matrix, rule_filters, bits).items():
            if not judge.is_safe(filtered):
                continue
            clause = judge.pruned(filtered)
            fired, right, wrong = judge.weigh(clause)
            if right > PROMISING * (right + wrong):
                merits[clause] = judge.merit(clause)
            if right > SOUND * (right + wrong) and clause.bit_count() <= longest:
                sound.append((-merits[clause], clause, row, fired))
        for _, _, row, fired in sorted(sound, key=lambda entry: entry[:2]):
            if left @ fired > 0.01:
                prior = np.vstack([prior, matrix[row]])
                left[fired] = 0
    best = sorted(merits, key=merits.__getitem__, reverse=True)[:MAX_CLAUSES]
    values = np.vstack([prior, [row for row in matrix if not (row == prior).all(axis=1).any()] or prior[:0]])
    return RuleMatrix(values, [tuple(np.flatnonzero(clause & bits).tolist()) for clause in best])


class _Judge:
    """Scores clauses, given as bits, on the table."""

    def __init__(self, bags: Bags, binders: list[int]) -> None:
        """`binders` has, for each head variable, the columns that mention it."""
        self.bags, self.binders = bags, binders
        self._weighed: dict[int, tuple[Bools, float, float]] = {}

    def is_safe(self, clause: int) -> bool:
        return all(clause & columns for columns in self.binders)

    def weigh(self, clause: int) -> tuple[Bools, float, float]:
        """The bags that it fires on, and their weight as facts and as other atoms."""
        if clause not in self._weighed:
            starts, rows, positives, negatives = self.bags
            fired = rows & clause == clause
            if len(rows) > len(positives):
                fired = np.logical_or.reduceat(fired, starts[:-1])
            self._weighed[clause] = fired, float(positives[fired].sum()), float(negatives[fired].sum())
        return self._weighed[clause]

    def merit(self, clause: int) -> float:
        _, right, wrong = self.weigh(clause)
        return right - wrong - 0.001 * clause.bit_count()

    def pruned(self, clause: int) -> int:
        """Without the columns that only come along with the others."""
        for bit in [1 << c for c in range(clause.bit_length()) if clause >> c & 1][::-1]:
            if self.is_safe(shorter := clause - bit):
                (_, right, wrong), (_, right_then, wrong_then) = self.weigh(clause), self.weigh(shorter)
                if right_then * wrong >= right * wrong_then * 0.99:  # the odds are no worse
                    clause = shorter
        return clause


def _filtered(matrix: Floats, rule_filters: Sequence[float], bits: Ints) -> dict[int, int]:
    """Each rule filter turns each row into a clause: its columns as bits, with the row that gave it."""
    clauses = (matrix > np.array(rule_filters)[:, None, None]) @ bits  # [filters, rows]
    return {clause: row for by_row in clauses.tolist() for row, clause in enumerate(by_row) if clause}


def _seeded(bags: Bags, left: Floats, bits: Ints, random: np.random.Generator) -> Floats:
    """Start each row from a substitution of an uncovered fact, as the gradient is flat far from any."""
    chosen = random.choice(len(left), MAIN_ROWS + AUXILIARY_ROWS, p=left / left.sum())
    tries = bags.rows[random.integers(bags.starts[chosen], bags.starts[chosen + 1], (4, len(chosen)))]
    fullest = tries[np.bitwise_count(tries).argmax(axis=0), np.arange(len(chosen))]
    held = np.repeat(fullest[:, None] & bits > 0, [1] * MAIN_ROWS + [PARTS] * AUXILIARY_ROWS, axis=0)
    parts = held * random.exponential(size=held.shape)
    return np.asarray(parts / np.maximum(parts.sum(axis=1, keepdims=True), 1e-9))


@inlined
def _row_of(part: int) -> int:
    return part if part < MAIN_ROWS else MAIN_ROWS + (part - MAIN_ROWS) // PARTS


@kernel
def _train(parts: Floats, prior: Floats, starts: Ints, rows: Ints, batches: Ints, uses: Floats, heads: int) -> Floats:
    """Adam on the main rows and auxiliary parts, kept in [0, 1]. Returns M."""
    mean, square = np.zeros(parts.shape), np.zeros(parts.shape)
    for step in range(len(batches) + 1):
        matrix = np.zeros((MAIN_ROWS + AUXILIARY_ROWS, parts.shape[1]))
        for part in range(len(parts)):
            for c in range(parts.shape[1]):
                matrix[_row_of(part), c] += parts[part, c] / (1 if part < MAIN_ROWS else PARTS)
        if step == len(batches):
            break
        slopes = np.zeros(matrix.shape)
        add_fit_slopes(matrix, starts, rows, batches[step], slopes)
        add_form_slopes(matrix, prior, uses, heads, slopes)
        rate = LEARNING_RATE * np.sqrt(1 - 0.99 ** (step + 1.0)) / (1 - 0.8 ** (step + 1.0))
        for part in range(len(parts)):
            for c in range(parts.shape[1]):
                slope = slopes[_row_of(part), c]
                mean[part, c] += 0.2 * (slope - mean[part, c])
                square[part, c] += 0.01 * (slope * slope - square[part, c])
                moved = parts[part, c] - rate * mean[part, c] / (np.sqrt(square[part, c]) + 1e-3)
                parts[part, c] = min(max(moved, 0.0), 1.0)
    return matrix


@kernel
def add_fit_slopes(matrix: Floats, starts: Ints, rows: Ints, batch: Ints, slopes: Floats) -> None:
    """The gradient of the mean cross-entropy. `batch` [2, n] holds bags that are facts, then bags that are not."""
    m, width = matrix.shape
    fire, pulls = np.empty(m), np.empty((m, width))
    for label in range(2):
        for bag in batch[label]:
            log_missed = 0.0
            pulls[:] = 0
            for row in rows[starts[bag] : starts[bag + 1]]:
                fire[:] = -1
                for c in range(width):
                    if (row >> c) & 1:
                        for k in range(m):
                            fire[k] += matrix[k, c]
                for k in range(m):
                    odds = np.exp(min(GAMMA * fire[k], 30.0))
                    log_missed -= np.log1p(odds)
                    fire[k] = odds / (1 + odds)
                for c in range(width):
                    if (row >> c) & 1:
                        for k in range(m):
                            pulls[k, c] += fire[k]
            factor = GAMMA / batch.size * (1.0 if label else -1 / np.expm1(-log_missed))
            for k in range(m):
                for c in range(width):
                    slopes[k, c] += factor * pulls[k, c]


@kernel
def add_form_slopes(matrix: Floats, prior: Floats, uses: Floats, heads: int, slopes: Floats) -> None:
    """The gradient of the losses that make each row read as a clause of its own."""
    m, width = matrix.shape
    presence = np.empty(width)
    for k in range(m):
        total = 0.0
        for c in range(width):
            total += matrix[k, c]
            presence[c] = np.tanh(4 * matrix[k, c]) if matrix[k, c] else 0.0  # near 1 where a filter keeps it
        for c in range(width):
            slopes[k, c] += SUM_LOSS * 2 * (total - 1)  # (sum - 1)^2
        for variable in range(uses.shape[1]):
            n = 0.0
            for c in range(width):
                n += presence[c] * uses[c, variable]
            if variable < heads:
                slope = -HEAD_LOSS * 2 * max(0.8 - n, 0.0)  # relu(0.8 - n)^2
            else:
                slope = -ONCE_LOSS * 8 * (n - 1) * np.exp(-4 * (n - 1) ** 2)  # exp(-4 (n - 1)^2)
            for c in range(width):
                slopes[k, c] += slope * uses[c, variable] * 4 * (1 - presence[c] ** 2)
        for j in range(m + len(prior)):  # cos^2, with each other row and each row of the prior
            other = matrix[j] if j < m else prior[j - m]
            inner, own, theirs = 0.0, 1e-9, 1e-9
            for c in range(width):
                inner += matrix[k, c] * other[c]
                own += matrix[k, c] ** 2
                theirs += other[c] ** 2
            factor = SIMILARITY_LOSS * 2 * inner / (own * theirs) * (j != k)
            for c in range(width):
                slopes[k, c] += factor * (other[c] - inner / own * matrix[k, c])
