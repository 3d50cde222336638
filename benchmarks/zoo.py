"""Tell the zoo's birds, fish and mammals apart by rules over word profiles alone.

python benchmarks/zoo.py TEXT_FOLDER PROFILES [--repeats 2]
"""

import argparse
import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import kanlp
from kanlp.ilp.profiles import Offer
from kanlp.logic.clauses import Atom
from kanlp.logic.word_forms import WordForms
from kanlp.words.profiles import Profiles, open_profiles

CLASSES = {"bird": "2", "fish": "4", "mammal": "1"}
#: A random basis is drawn from this many of the commonest verbs.
VERBS = 1000
#: The AUC on the test words, from the training words and their labels.
Method = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], float]


def rules(profiles: Profiles, train: np.ndarray, known: np.ndarray, test: np.ndarray, truth: np.ndarray) -> float:
    def examples(words: np.ndarray, labels: np.ndarray) -> list[tuple[Atom, bool]]:
        return [(Atom("member_of_class", (w,)), y) for w, y in zip(words.tolist(), labels.tolist(), strict=True)]

    return kanlp.learn(examples=examples(train, known), profiles=profiles).evaluate(examples(test, truth)).auc


def vectors(profiles: Profiles, train: np.ndarray, known: np.ndarray, test: np.ndarray, truth: np.ndarray) -> float:
    own = profiles.vectors
    x, unseen = (own.inputs[[own.row(word, "noun") for word in words]] for words in (train, test))
    return roc_auc_score(truth, LogisticRegression(max_iter=1000).fit(x, known).decision_function(unseen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("profiles", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--rows", nargs="+", type=int, default=range(4), help="Which rows of the table, from 0.")
    args = parser.parse_args()
    profiles = open_profiles(args.profiles)
    forms = WordForms(Offer(profiles).nouns, profiles.vectors.language)
    with (args.text / "zoo.csv").open(encoding="utf-8") as file:
        zoo = {word: row["type"] for row in csv.DictReader(file) if (word := forms.find(row["animal"]))}
    words, types = np.array(list(zoo)), np.array(list(zoo.values()))
    drawn = np.random.default_rng(0).choice(profiles.vocabulary("verb")[:VERBS], len(profiles.basis()), replace=False)
    methods: list[tuple[str, Callable[[], Method]]] = [
        ("rules, automatic basis", lambda: partial(rules, profiles)),
        ("rules, `--apart` the animals", lambda: partial(rules, profiles.with_basis(apart=list(zoo)))),
        ("rules, random verbs", lambda: partial(rules, profiles.with_basis(verbs=drawn.tolist()))),
        ("logistic regression, raw word2vec", lambda: partial(vectors, profiles)),
    ]
    print(f"{len(words)} animals, {len(profiles.basis())} basis words, {args.repeats} x 5 folds\n")
    print(f"| AUC | {' | '.join(CLASSES)} | mean |\n|---|{'---|' * (len(CLASSES) + 1)}")
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=args.repeats, random_state=0)
    for name, make in (methods[row] for row in args.rows):
        method = make()
        means = [
            np.mean([method(words[a], y[a], words[b], y[b]) for a, b in folds.split(words, y)])
            for y in (types == code for code in CLASSES.values())
        ]
        print(f"| {name} | {' | '.join(f'{auc:.3f}' for auc in (*means, np.mean(means)))} |", flush=True)


if __name__ == "__main__":
    main()
