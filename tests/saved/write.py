"""How each kind's model was made, and what it is asked."""

import json
from pathlib import Path

import numpy as np

import kanlp

HERE = Path(__file__).parent
PROGRAMS, CORPUS = HERE.parent.parent / "programs", HERE.parent.parent / "corpora" / "animals.txt"
X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
Y = np.sin(X.sum(1))
POINTS = [[0.1, 0.2], [-0.5, 0.7]]


def fitted(model, y=Y):
    model.fit(X, y)
    return model


def profiles():
    return kanlp.build_profiles(CORPUS, verbs="fly,swim,run,hunt,dig", size=5, dimensions=8, min_count=15)


def neural():
    program = HERE / "neural.pl"
    program.write_text("nn(net, [X]) :: high(X).\n")
    rows = HERE / "rows.csv"
    rows.write_text("id,a,b\n" + "".join(f"r{n},{a:.3f},{b:.3f}\n" for n, (a, b) in enumerate(X)))
    examples = HERE / "examples.pl"
    examples.write_text("".join(f"{'pos' if y > 0 else 'neg'}(high(r{n})).\n" for n, y in enumerate(Y)))
    trained = kanlp.train(program, examples, rows)
    for file in (program, rows, examples):
        file.unlink()
    return trained


def values(model):
    return np.ravel(model.predict(np.array(POINTS))).tolist()


KINDS = {
    "rules": (
        lambda: kanlp.learn(PROGRAMS / "mutations.tsv", "predisposes_to"),
        lambda m: [a.probability for a in m.query("predisposes_to(tp53_r273h, X)")] + [m.show()[0].precision],
    ),
    "profiles": (profiles, lambda m: list(m.profile("water", kind="noun").values)),
    "questions": (
        lambda: kanlp.train_questions(PROGRAMS / "animals.tsv", PROGRAMS / "animal-questions.tsv"),
        lambda m: [a.probability for a in m.ask("Where does the food of an owl live?").answers],
    ),
    "masks": (
        lambda: kanlp.train_masks(CORPUS, profiles=profiles()),
        lambda m: [a.probability for a in m.fill("Birds [MASK] over the water.", top=3).answers],
    ),
    "neural": (neural, lambda m: [m.query(f"high(r{n})")[0].probability for n in range(3)]),
    "table": (lambda: kanlp.fit({"a": X[:, 0], "b": X[:, 1], "y": Y}, "y", time=0), values),
    "solution": (lambda: kanlp.solve_pde(PROGRAMS / "pde" / "poisson-small.toml"), values),
    "kan": (lambda: fitted(kanlp.KAN([2, 2, 1], seed=0)), values),
    "askan": (lambda: fitted(kanlp.ASKAN([2, 1, 1], seed=0)), values),
    "kan_regressor": (lambda: fitted(kanlp.KANRegressor(2)), values),
    "kan_classifier": (lambda: fitted(kanlp.KANClassifier(2), Y > 0), lambda m: m.predict_proba(POINTS)[:, 0].tolist()),
}

if __name__ == "__main__":
    file = HERE / "answers.json"
    answers = json.loads(file.read_text()) if file.exists() else {}
    for kind, (make, ask) in KINDS.items():
        if kind not in answers:
            model = make()
            model.save(HERE / kind)
            answers[kind] = ask(model)
            file.write_text(json.dumps(answers, indent=1) + "\n")
