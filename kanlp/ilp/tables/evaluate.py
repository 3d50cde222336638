"""How well a program labels the rows of a table that has the target column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.ilp.classify import classification
from kanlp.ilp.rulebook import Rulebook
from kanlp.ilp.tables.batch import read_batch
from kanlp.ilp.tables.labels import read_labels
from kanlp.ilp.tables.schema import Schema
from kanlp.logic.names import quote
from kanlp.logic.sources import Source


@dataclass(frozen=True)
class TableEvaluation:
    """A measure that the rows leave undefined is None."""

    rows: int
    accuracy: float
    precision: float | None
    recall: float | None
    auc: float | None
    #: Of two classes, the rarer in training. With more it is None, and the measures are means over the classes.
    positive: str | None

    def __str__(self) -> str:
        measures = {"accuracy": self.accuracy, "precision": self.precision, "recall": self.recall, "AUC": self.auc}
        lines = [f"{name:<10} {'-' if value is None else f'{value:.3f}'}" for name, value in measures.items()]
        scope = "means over the classes" if self.positive is None else f"for the class {quote(self.positive)}"
        return "\n".join([*lines, f"{self.rows:,} rows. Precision, recall and AUC are {scope}."])


def evaluate_table(book: Rulebook, schema: Schema, tables: Source, reading: Reading) -> TableEvaluation:
    batch = read_batch(book, schema, tables, reading, keep_blanks=False)
    labels = read_labels(batch.records, batch.records.needed(schema.label.heading), schema.label.type, reading)
    numbers = {option.constant: number for number, option in enumerate(schema.classes)}
    if unseen := sorted({label for label in labels if label and label not in numbers}):
        note(f"{batch.records.table.source}: training had no class {listed(unseen)}, so such rows count as wrong.")
    labelled = np.array([label is not None for label in labels])
    truth = np.array([numbers.get(label, -1) for label in labels if label])
    chances, choices = batch.probabilities[labelled], batch.choices[labelled]
    binary = len(numbers) == 2
    precisions, recalls, aucs = [], [], []
    for number in [1] if binary else np.intersect1d(truth, list(numbers.values())).tolist():
        decided = classification(truth == number, (choices == number).astype(np.float64))
        # Rules for its rivals speak against a class, so rows are ranked by its lead over the best of them.
        lead = chances[:, number] - np.delete(chances, number, axis=1).max(axis=1)
        precisions.append(decided.precision)
        recalls.append(decided.recall)
        aucs.append(classification(truth == number, (1 + lead) / 2).auc)
    accuracy, positive = float(np.mean(truth == choices)), schema.classes[1].spelling if binary else None
    return TableEvaluation(len(truth), accuracy, _mean(precisions), _mean(recalls), _mean(aucs), positive)


def _mean(values: Sequence[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None
