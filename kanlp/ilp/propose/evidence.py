"""What proposals are judged against: how well the program so far explains each example."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kanlp.ilp.tabulate import Table
from kanlp.ilp.task import Task
from kanlp.ilp.weigh import LEAK
from kanlp.kernels import Floats, Ints

#: Negatives added to each body's count, so that a few lucky examples do not make it look perfect.
DOUBT = 2
#: The least gain in log-likelihood for which a body is worth its join.
MIN_GAIN = 2
#: How many false predictions the search for exceptions looks at.
MISTAKES = 2000
# The weights at which a new rule is tried. Gains change slowly with the weight, so a few will do.
_LADDER = 4.0 ** np.arange(-8, 1)


@dataclass(frozen=True)
class Evidence:
    #: The probability of each example.
    explained: Floats
    #: Keys of atoms that are not facts, drawn in proportion to their probability.
    mistakes: Ints
    #: The sum of those probabilities over the whole grid.
    mistaken: float

    @classmethod
    def none(cls, task: Task) -> "Evidence":
        """Before there is any rule."""
        return cls(np.full(len(task.rows), task.base_rate), np.empty(0, dtype=np.int64), 0)

    @classmethod
    def of(cls, task: Task, table: Table, predicted: Floats, random: np.random.Generator) -> "Evidence":
        errors = (predicted * table.weights)[table.examples :]
        keys, mistaken = table.keys[table.examples :], float(errors.sum())
        mistakes = random.choice(keys, MISTAKES, p=errors / mistaken) if mistaken else keys[:0]
        return cls(np.minimum(predicted[: table.examples] + LEAK * task.base_rate, 1), mistakes, mistaken)

    def gains(self, covers: "sparse.csr_array", examples: Ints, fits: Floats, scale: float = 1) -> Floats:
        """About how much log-likelihood each body would add as a rule.

        `covers` [bodies, examples] says which of some examples it covers, each standing for `scale`
        of them, and `fits` how many atoms it fits in all.
        """
        lifts = np.log1p(_LADDER * (1 / self.explained[examples, None] - 1))  # [examples, ladder]
        facts = scale * covers.sum(axis=1)
        costs = np.maximum(fits - facts, 0)[:, None] * _LADDER
        return np.asarray((scale * (covers @ lifts) - costs).max(axis=1, initial=0))


def best_of(scores: Floats | Ints, most: int, above: float = 0) -> Ints:
    """The places of the highest scores, best first."""
    return np.argsort(-scores, kind="stable")[: min(most, np.count_nonzero(scores > above))]


def merit(support: Floats | Ints, fits: Floats | Ints, base_rate: Floats | float) -> Floats:
    """How far a body stands out from the base rate on its own, as a log-likelihood ratio."""
    expected = np.maximum(fits, support) * base_rate
    return np.where(support > expected, support * np.log(np.maximum(support, 1) / expected) - support + expected, 0)
