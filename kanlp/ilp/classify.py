"""How well probabilities tell positive examples from negative ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kanlp.errors import KanlpError
from kanlp.kernels import Bools, Floats, Ints

THRESHOLD = 0.5
# Sums of equal weights come in different orders. Rounding alone must not break a tie, or fall below the threshold.
_BITS = 40


@dataclass(frozen=True)
class Classification:
    """Precision and recall are 0 where they would divide by 0."""

    accuracy: float
    precision: float
    recall: float
    #: None if all examples have one label.
    auc: float | None
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    #: The share of argument tuples whose positive predicate beats their negative ones. None if none has both.
    first: float | None = None
    #: How many examples have a name that the model lacks, and so count as predicted false.
    unseen: int = 0

    def __str__(self) -> str:
        shares = {"accuracy": self.accuracy, "precision": self.precision, "recall": self.recall, "AUC": self.auc}
        shares |= {} if self.first is None else {"first": self.first}
        lines = [f"{name:<10}{'n/a' if share is None else f'{share:.3f}':>6}" for name, share in shares.items()]
        lines += [
            "",
            f"{'':<10}{'predicted true':>16}{'predicted false':>17}",
            f"{'positive':<10}{self.true_positives:>16,}{self.false_negatives:>17,}",
            f"{'negative':<10}{self.false_positives:>16,}{self.true_negatives:>17,}",
        ]
        if self.unseen:
            lines.append(
                f"Predicted false, as the model lacks a name in them: {self.unseen:,} of the examples. "
                "If they have facts, give those with --facts."
            )
        return "\n".join(lines)


def classification(labels: ArrayLike, probabilities: ArrayLike, groups: Ints | None = None) -> Classification:
    """The metrics of some examples. Those with the same number in `groups` compete for `first`."""
    holds = np.asarray(labels, dtype=np.bool_)
    mantissas, exponents = np.frexp(np.asarray(probabilities, dtype=np.float64))
    scores = np.ldexp(np.round(np.ldexp(mantissas, _BITS)), exponents - _BITS)
    if holds.ndim != 1 or holds.shape != scores.shape or not len(holds):
        raise KanlpError("There must be some examples, and one probability for each.")
    tn, fp, fn, tp = np.bincount(2 * holds + (scores >= THRESHOLD), minlength=4).tolist()
    return Classification(
        accuracy=(tp + tn) / len(holds),
        precision=tp / max(tp + fp, 1),
        recall=tp / max(tp + fn, 1),
        auc=_auc(scores[holds], np.sort(scores[~holds])),
        true_positives=tp,
        false_positives=fp,
        false_negatives=fn,
        true_negatives=tn,
        first=None if groups is None else _first(holds, scores, groups),
    )


def _auc(positives: Floats, sorted_negatives: Floats) -> float | None:
    pairs = len(positives) * len(sorted_negatives)
    below, level = (int(np.searchsorted(sorted_negatives, positives, side).sum()) for side in ("left", "right"))
    return (below + level) / (2 * pairs) if pairs else None


def _first(holds: Bools, scores: Floats, groups: Ints) -> float | None:
    """A group's credit is the share of positives among its best examples."""
    sizes, positives = np.bincount(groups), np.bincount(groups, holds)
    best = np.full(len(sizes), -np.inf)
    np.maximum.at(best, groups, scores)
    leading = scores == best[groups]
    mixed = (positives > 0) & (positives < sizes)
    credit = np.bincount(groups, leading & holds)[mixed] / np.bincount(groups, leading)[mixed]
    return float(credit.mean()) if mixed.any() else None
