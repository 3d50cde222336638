"""Write scikit-learn's digits and breast cancer tables into a folder, with examples for the programs beside this."""

import csv
import random
import sys
from pathlib import Path

from sklearn import datasets


def write_table(path, prefix, bunch):
    """Returns each row's key and label, shuffled, with a fifth set apart."""
    keys = [f"{prefix}{number}" for number in range(len(bunch.data))]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["key", *bunch.feature_names], *([k, *r] for k, r in zip(keys, bunch.data, strict=True))]
        )
    rows = list(zip(keys, bunch.target.tolist(), strict=True))
    random.Random(0).shuffle(rows)
    return rows[len(rows) // 5 :], rows[: len(rows) // 5]


def write_examples(path, examples):
    path.write_text("".join(f"{'pos' if holds else 'neg'}({goal}).\n" for goal, holds in examples), encoding="utf-8")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    train, test = write_table(folder / "digits.csv", "d", datasets.load_digits())
    rng = random.Random(0)
    pairs = (rng.sample(train, 2) for _ in range(5000))
    write_examples(folder / "sums.pl", ((f"sum({a}, {b}, {x + y})", True) for (a, x), (b, y) in pairs))
    write_examples(folder / "digits-test.pl", ((f"digit({key}, {digit})", True) for key, digit in test))
    parts = write_table(folder / "biopsies.csv", "b", datasets.load_breast_cancer())
    for name, rows in zip(("biopsies-train.pl", "biopsies-test.pl"), parts, strict=True):
        write_examples(folder / name, ((f"malignant({key})", label == 0) for key, label in rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
