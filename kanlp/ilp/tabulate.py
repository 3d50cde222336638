"""Step 2. A sparse table with head atoms as rows and bodies as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kanlp.ilp.bodies import LEVELS, Body, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.filters import MIN_SUPPORT, Scored, counts_of
from kanlp.ilp.task import Task
from kanlp.kernels import Floats, Ints, kernel
from kanlp.logic.grid import Frame
from kanlp.logic.keys import KeyIndex

#: Negatives drawn for each example that a body covers. More give steadier weights, and take longer.
NEGATIVES_PER_EXAMPLE = 4
#: Past so many examples the weights are steady anyway, and each further one gets a single negative.
STEADY = 300
#: Added to each body's draw, so that a rule of few examples is not judged on a handful of negatives.
SPARE_NEGATIVES = 30
#: The same for atoms drawn from the whole grid, which only broad rules fit.
SPARE_BACKGROUND = 1000


@dataclass(frozen=True)
class Table:
    """The first `examples` rows are the facts. Column c has cells `starts[c]` to `starts[c + 1]`."""

    bodies: list[Body]
    keys: Ints  # [rows]
    examples: int
    #: How many atoms each row stands for.
    weights: Floats  # [rows]
    starts: Ints
    rows: Ints  # [cells]
    levels: Ints  # [cells]

    @cached_property
    def numbers(self) -> dict[Body, int]:
        return {body: number for number, body in enumerate(self.bodies)}

    @cached_property
    def prices(self) -> Floats:
        """What multiplies the L1 penalty of each step [columns, 1, LEVELS]."""
        return np.array([body.prices() for body in self.bodies]).reshape(-1, 1, LEVELS)

    def column(self, body: Body) -> tuple[Ints, Ints]:
        """The rows that a body fits, and its levels there."""
        number = self.numbers[body]
        cells = slice(self.starts[number], self.starts[number + 1])
        return self.rows[cells], self.levels[cells]

    def firing(self, step: Step) -> Ints:
        rows, levels = self.column(step.body)
        return rows[levels >= step.level]


def tabulate(task: Task, columns: Sequence[Scored], seed: int, clock: Clock, watched: Ints) -> Table:
    """All examples, and a sample of the other atoms with importance weights.

    An atom's chance follows the precision of the best body that fits it, so the negatives that
    could be mistaken for facts are nearly all there. One seed gives an atom one lot, whatever the
    bodies, so samples overlap and rounds stay comparable. The `watched` atoms have rows whether
    drawn or not, but weigh nothing unless drawn.
    """
    drawn, background = _background(task, np.random.default_rng(seed))
    chances = _chances(columns)
    picked = [drawn]
    for column, chance in zip(columns, chances, strict=True):
        if column.others is not None and chance[-1]:
            picked.append(draw(*column.others, chance, seed))
    sample = KeyIndex(np.concatenate(picked))
    negatives = Frame(task.grid, np.sort(np.concatenate([sample.keys, watched[~sample.holds(watched)]])))
    best = np.zeros(len(negatives))
    examples = len(task.examples)
    rows: list[Ints] = []
    levels: list[Ints] = []
    for column, chance in zip(columns, chances, strict=True):
        clock.check()
        if column.others is None:
            found, counts = negatives.meeting(column.body.conditions)
            level = column.body.levels(counts)
        else:
            found, level = _place(negatives.index.find(column.others[0]), column.others[1], chance, best)
        rows.append(np.concatenate([column.examples[0], found + examples], dtype=np.int32))
        levels.append(np.concatenate([column.examples[1], level]))
    row, name = np.divmod(negatives.keys, task.grid.width)
    chance = 1 - (1 - best) * np.exp(-background[0][row] * background[1][name])
    return Table(
        [column.body for column in columns],
        np.concatenate([task.examples.keys, negatives.keys]),
        examples,
        np.concatenate([np.ones(examples), sample.holds(negatives.keys) / np.maximum(chance, 1e-30)]),
        np.cumsum([0, *map(len, rows)]),
        np.concatenate([np.empty(0, dtype=np.int32), *rows], dtype=np.int32),
        np.concatenate([np.empty(0, dtype=np.uint8), *levels]),
    )


def _negatives(examples: Ints | int) -> Ints:
    return np.asarray(examples + (NEGATIVES_PER_EXAMPLE - 1) * np.minimum(examples, STEADY))


def _chances(columns: Sequence[Scored]) -> Floats:
    """The chance that a negative at each level is drawn for each body [columns, LEVELS]."""
    n_r, n_b = counts_of(columns)
    wanted = (_negatives(n_r) + SPARE_NEGATIVES) * (n_r[:, 1:2] >= MIN_SUPPORT)
    return np.maximum.accumulate(np.minimum(wanted / np.maximum(n_b - n_r, 1), 1), axis=1)


def _background(task: Task, random: np.random.Generator) -> tuple[Ints, list[Floats]]:
    """Negatives from the whole grid, half by popularity. Atom (x, y) comes at the rate `rates[0][x] * rates[1][y]`."""
    rates = []
    for side, domain, size in zip(
        np.divmod(task.examples.keys, task.grid.width),
        task.domains,
        (len(task.grid.rows), task.grid.width),
        strict=True,
    ):
        rate = np.bincount(side, minlength=size) / (2 * len(side))
        rate[domain] += 1 / (2 * len(domain))
        rates.append(rate)
    expected = int(_negatives(len(task.examples))) + SPARE_BACKGROUND
    count = random.poisson(expected)
    row, name = (random.choice(len(rate), count, p=rate) for rate in rates)
    keys = row * task.grid.width + name
    return keys[~task.examples.index.holds(keys)], [rates[0] * expected, rates[1]]


@kernel
def draw(keys: Ints, levels: Ints, chances: Floats, seed: int) -> Ints:
    """The keys whose lot, a hash in [0, 1), falls under their level's chance."""
    drawn = np.empty(len(keys), dtype=np.int64)
    count = 0
    for i in range(len(keys)):
        lot = (keys[i] ^ seed) * 0x2545F4914F6CDD1D
        lot = (lot ^ (lot >> 31)) * 0x5851F42D4C957F2D
        drawn[count] = keys[i]
        count += ((lot >> 24) & 0xFFFFFFFFFF) < chances[levels[i]] * 2.0**40
    return drawn[:count].copy()


@kernel
def _place(rows: Ints, levels: Ints, chances: Floats, best: Floats) -> tuple[Ints, Ints]:
    """Keep the cells that have a row, and raise each such row's `best` chance of having been drawn."""
    kept = np.empty(len(rows), dtype=np.uint8)
    count = 0
    for i in range(len(rows)):
        if rows[i] >= 0:
            best[rows[i]] = max(best[rows[i]], chances[levels[i]])
            rows[count], kept[count] = rows[i], levels[i]
            count += 1
    return rows[:count], kept[:count].copy()
