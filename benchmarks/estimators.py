"""The estimators beside scikit-learn's, with default settings, on tables that played no part in choosing them."""

import warnings

import numpy as np
from measure import row, table
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, cross_validate
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kanlp import KANClassifier, KANRegressor

REGRESSION = {
    "Friedman 2, 300 x 4": datasets.make_friedman2(300, noise=50, random_state=0),
    "Friedman 3, 3,000 x 4": datasets.make_friedman3(3000, noise=0.05, random_state=0),
    "Friedman 3, 100,000 x 4": datasets.make_friedman3(100_000, noise=0.05, random_state=0),
    "linear, 5,000 x 100": datasets.make_regression(5000, 100, noise=20, random_state=0),
}
CLASSES = {
    "circles, 500 x 2": datasets.make_circles(500, noise=0.1, factor=0.6, random_state=0),
    "Gaussian shells, 3,000 x 6": datasets.make_gaussian_quantiles(n_samples=3000, n_features=6, random_state=0),
    "Hastie, 50,000 x 10": datasets.make_hastie_10_2(50_000, random_state=0),
}


def compare(title, tables, scoring, estimators):
    table(title, "table", *estimators)
    for name, (x, y) in tables.items():
        folds = KFold(3, shuffle=True, random_state=0)
        runs = [cross_validate(estimator, x, y, cv=folds, scoring=scoring) for estimator in estimators.values()]
        row(name, *(f"{abs(run['test_score'].mean()):.3g}; {np.median(run['fit_time']):.2f}" for run in runs))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    mlp = make_pipeline(StandardScaler(), MLPRegressor(random_state=0))
    regressors = {
        "KANRegressor": KANRegressor(),
        "boosting": HistGradientBoostingRegressor(random_state=0),
        "scaled MLP": TransformedTargetRegressor(mlp, transformer=StandardScaler()),
    }
    compare("RMSE; seconds to fit", REGRESSION, "neg_root_mean_squared_error", regressors)
    classifiers = {
        "KANClassifier": KANClassifier(),
        "boosting": HistGradientBoostingClassifier(random_state=0),
        "scaled MLP": make_pipeline(StandardScaler(), MLPClassifier(random_state=0)),
    }
    compare("Accuracy; seconds to fit", CLASSES, "accuracy", classifiers)
