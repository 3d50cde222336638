import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from kanlp import KANClassifier, KanlpError, KANRegressor


@parametrize_with_checks([KANRegressor(2, grid=3, steps=8), KANClassifier(2, grid=3, steps=8)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [KANRegressor, KANClassifier])
def test_column_names(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind(2, steps=2))


def test_regression_beats_boosting_on_a_smooth_function():
    x, y = make_friedman1(1000, 7, noise=1, random_state=0)
    ours, theirs = (e.fit(x[:400], y[:400]) for e in (KANRegressor(3, steps=40), HistGradientBoostingRegressor()))
    assert ours.score(x[400:], y[400:]) > theirs.score(x[400:], y[400:])
    assert ours.feature_importances_[5:].max() < ours.feature_importances_[:5].min() / 3


@pytest.mark.parametrize("rotate", [False, True])
def test_classes_keep_their_names(rotate):
    iris = load_iris()
    estimator = KANClassifier(2, rotate=rotate, steps=20)
    assert cross_val_score(estimator, iris.data, iris.target_names[iris.target], cv=3).mean() > 0.9


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (KANRegressor(), [1, 2, np.nan], "y has NaN in row 2"),
        (KANClassifier(), [1, 0, np.inf], "y has inf in row 2"),
        (KANClassifier(), pd.Series(["a", None, "b"]), "in row 1"),
        (KANClassifier(), [0, 1], "3 rows, but y has 2"),
        (KANRegressor(hidden="wide"), [1, 2, 3], "width"),
    ],
)
def test_bad_targets_and_settings(estimator, y, message):
    with pytest.raises(KanlpError, match=message):
        estimator.fit(np.eye(3), y)


def test_a_missing_cell_is_named():
    with pytest.raises(KanlpError, match=r"NaN in row 1, column 1 \('age'\)"):
        KANRegressor().fit(pd.DataFrame({"dose": [1, 2], "age": [30, None]}), [0, 1])
