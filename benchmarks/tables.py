"""`kanlp.fit` beside boosting and an MLP, and the leading direction of NACA0012's lift."""

import argparse
import logging
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
from measure import row, table
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kanlp
from kanlp.files.reading import Reading
from kanlp.science.rows import numbers, read_rows


def columns(path):
    records = read_rows(path, Reading())
    return {heading: numbers(records, heading, Reading()) for heading in records.columns}


def fitters(seed):
    mlp = make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(100, 100), max_iter=2000, random_state=seed))
    return {
        "kanlp": lambda x, y: kanlp.fit(np.c_[x, y], x.shape[1] + 1, seed=seed, jobs=1),
        "boosting": HistGradientBoostingRegressor(random_state=seed).fit,
        "scaled MLP": TransformedTargetRegressor(mlp, transformer=StandardScaler()).fit,
    }


def cross_validate(path, seeds):
    *inputs, y = columns(path).values()
    x, errors, seconds = np.stack(inputs, axis=1), {}, {}
    for seed in seeds:
        for name, fit in fitters(seed).items():
            folds = []
            for train, test in KFold(5, shuffle=True, random_state=seed).split(x):
                start = time.process_time()
                model = fit(x[train], y[train])
                seconds.setdefault(name, []).append(time.process_time() - start)
                folds.append(np.sqrt(np.mean((model.predict(x[test]) - y[test]) ** 2)))
            errors.setdefault(name, []).append(np.mean(folds))
    row(path.stem, *(f"{median(errors[name]):.2f}; {median(seconds[name]):.1f}" for name in errors))


def lift(path, seeds):
    found = columns(path)
    inputs = [heading for heading in found if heading.startswith("x")]
    gradients = np.stack([found[heading] for heading in found if heading.startswith("dlift")], axis=1)
    true = np.linalg.svd(gradients, full_matrices=False)[2][0]
    angles, seconds = [], []
    for seed in seeds:
        start = time.process_time()
        leading = kanlp.fit(path, "Lift", columns=inputs, seed=seed, jobs=1).summary.effects.directions[0]
        seconds.append(time.process_time() - start)
        angles.append(np.degrees(np.arccos(abs(true @ [leading[heading] for heading in inputs]))))
    row(f"{median(angles):.2f}", f"{max(angles):.2f}", f"{median(seconds):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="It holds airfoil.dat, concrete.xls and naca0012.csv.gz.")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    table("RMSE over five folds; CPU seconds for one fit", "table", *fitters(0))
    for name in ("airfoil.dat", "concrete.xls"):
        cross_validate(given.folder / name, range(given.seeds))
    table("Degrees from the true leading direction", "median", "most", "CPU s")
    lift(given.folder / "naca0012.csv.gz", range(given.seeds))
