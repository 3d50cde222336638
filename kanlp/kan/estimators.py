"""KANs as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.kan.askan import ASKAN
from kanlp.kan.checks import check_finite
from kanlp.kan.losses import logits
from kanlp.kan.model import KAN
from kanlp.kan.splines import Vector
from kanlp.kan.steps import Optimizer
from kanlp.sections import Section

ROWS_PER_NODE = 500  # By default a hidden node is added for each so many rows, within these bounds.
NODES = 5, 32
_ANY_NUMBERS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": False}  # Our own check names the cell.


class _Estimator(BaseEstimator):  # type: ignore[misc]
    kind: ClassVar[str]
    format_version: ClassVar[int] = 1
    _loss: ClassVar[Literal["squared", "cross_entropy"]]
    model_: KAN

    def __init__(
        self,
        hidden: int | Sequence[Any] | Literal["auto"] = "auto",
        *,
        grid: int = 5,
        degree: int = 3,
        rotate: bool = False,
        smoothing: float | Literal["auto"] = "auto",
        sparsity: float = 0.0,
        optimizer: Optimizer = "auto",
        steps: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.hidden = hidden
        self.grid = grid
        self.degree = degree
        self.rotate = rotate
        self.smoothing = smoothing
        self.sparsity = sparsity
        self.optimizer = optimizer
        self.steps = steps
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _inputs(self, X: Any, reset: bool) -> Vector:
        rows: Vector = np.require(validate_data(self, X, reset=reset, **_ANY_NUMBERS), requirements=["C", "W"])
        check_finite(torch.from_numpy(rows), "X", self._names())
        return rows

    def _names(self) -> list[str] | None:
        return list(map(str, getattr(self, "feature_names_in_", []))) or None

    def _require(self, y: Any) -> None:
        if y is None:
            raise KanlpError(f"{type(self).__name__} requires y to be passed, but the target y is None.")

    def _train(self, x: Vector, y: Any, outputs: int, partial: bool) -> Self:
        seed = int(check_random_state(self.random_state).randint(2**31))
        model = self.model_ if partial and hasattr(self, "model_") else self._new_model(x, outputs, seed)
        settings: dict[str, Any] = {"loss": self._loss, "optimizer": self.optimizer, "smoothing": self.smoothing}
        settings |= {"seed": seed, "progress": bool(self.verbose)} | (
            {} if self.steps is None else {"steps": self.steps}
        )
        if partial and (model.memory.count or not self.rotate):  # The first rows must give the directions.
            self.history_ = model.partial_fit(x, y, **settings)
        else:
            self.history_ = model.fit(x, y, sparsity=self.sparsity, **settings)
        scores = model.importance(x if model.memory.sample is None else None).inputs.numpy()
        self.model_, self.feature_importances_ = model, scores / (scores.sum() or 1)
        return self

    def _new_model(self, x: Vector, outputs: int, seed: int) -> KAN:
        hidden: Any = self.hidden
        if isinstance(hidden, str) and hidden == "auto":
            hidden = int(np.clip(max(len(x) // ROWS_PER_NODE, 2 * outputs), *NODES))
        widths = [x.shape[1], *(hidden if isinstance(hidden, list | tuple) else [hidden]), outputs]
        model = (ASKAN if self.rotate else KAN)(widths, self.grid, self.degree, seed=seed, dtype=torch.float64)
        model.input_names = self._names()
        return model

    def _outputs(self, X: Any) -> Vector:
        check_is_fitted(self)
        return np.asarray(self.model_.predict(self._inputs(X, reset=False)))

    def sections(self) -> list[Section]:
        check_is_fitted(self)
        return self.model_.sections()

    def save(self, path: models.PathLike) -> None:
        """Write a model folder, which `kanlp.load` opens. Unlike a pickle, it holds no code and no training rows."""
        check_is_fitted(self)
        models.save(self, path)

    def write(self, folder: Path) -> Mapping[str, Any]:
        settings = {name: _plain(value) for name, value in self.get_params().items()}
        if not isinstance(self.random_state, Integral):
            settings["random_state"] = None
        return {
            **self.model_.write(folder),
            "settings": settings,
            "rotates": isinstance(self.model_, ASKAN),
            "importances": self.feature_importances_.tolist(),
        }

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        estimator = cls(**manifest["settings"])
        model = estimator.model_ = (ASKAN if manifest["rotates"] else KAN).read(folder, manifest)
        estimator.n_features_in_, estimator.feature_importances_ = model.in_features, np.array(manifest["importances"])
        if model.input_names:
            estimator.feature_names_in_ = np.array(model.input_names, dtype=object)
        return estimator


def _plain(value: Any) -> Any:
    """Grid searches hand over NumPy's numbers, which JSON does not take."""
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


class KANRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Regression with one or more targets. The fitted network is `model_`."""

    kind, _loss = "kan_regressor", "squared"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y, partial=False)

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Learn more rows, changing only the coefficients near them."""
        return self._fit(X, y, partial=True)

    def _fit(self, X: Any, y: Any, partial: bool) -> Self:
        self._require(y)
        x, targets = self._inputs(X, reset=not (partial and hasattr(self, "model_"))), np.asarray(y)
        return self._train(x, targets, targets.shape[1] if targets.ndim > 1 else 1, partial)

    def predict(self, X: Any) -> Vector:
        predicted = self._outputs(X)
        return predicted[:, 0] if predicted.shape[1] == 1 else predicted


class KANClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Classification. The fitted network, `model_`, gives the logits: just one, if there are two classes."""

    kind, _loss = "kan_classifier", "cross_entropy"

    def fit(self, X: Any, y: Any) -> Self:
        x, labels = self._inputs(X, reset=True), self._labels(y)
        return self._fit(x, labels, unique_labels(labels), partial=False)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn more rows, changing only the coefficients near them. The first call must list all classes."""
        fitted = hasattr(self, "model_")
        if classes is None and not fitted:
            raise KanlpError("classes must be passed on the first call to partial_fit.")
        known = self.classes_ if classes is None else unique_labels(classes)
        if fitted and not np.array_equal(known, self.classes_):
            raise KanlpError(f"classes is {known.tolist()}, but the model has {self.classes_.tolist()}.")
        return self._fit(self._inputs(X, reset=not fitted), self._labels(y), known, partial=True)

    def _labels(self, y: Any) -> np.ndarray:
        self._require(y)
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind == "f":
            check_finite(torch.tensor(labels[:, None].copy()), "y")
        for row, label in enumerate(labels if labels.dtype == object else ()):
            if not isinstance(label, str) and not (isinstance(label, Integral | float) and np.isfinite(float(label))):
                raise KanlpError(f"y has {label!r} in row {row}, which is no class.")
        check_classification_targets(labels)
        return np.asarray(labels)

    def _fit(self, x: Vector, labels: np.ndarray, classes: np.ndarray, partial: bool) -> Self:
        if len(classes) < 2:
            raise KanlpError(f"y has only one class, {classes.tolist()}, so there is nothing to tell apart.")
        for row in np.flatnonzero(~np.isin(labels, classes))[:1]:
            raise KanlpError(
                f"y has {labels[row : row + 1].tolist()[0]!r} in row {row}, but the classes are {classes.tolist()}."
            )
        self._train(x, np.searchsorted(classes, labels), 1 if len(classes) == 2 else len(classes), partial)
        self.classes_: np.ndarray = classes
        return self

    def predict_proba(self, X: Any) -> Vector:
        return np.asarray(logits(torch.from_numpy(self._outputs(X))).softmax(1).numpy())

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[likeliest])

    def write(self, folder: Path) -> Mapping[str, Any]:
        return {**super().write(folder), "classes": self.classes_.tolist(), "class_type": self.classes_.dtype.str}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        estimator = super().read(folder, manifest)
        estimator.classes_ = np.array(manifest["classes"], dtype=manifest["class_type"])
        return estimator
