"""Splines, and the networks built from them. Names load on first use, so `splines` needs no torch."""

from typing import TYPE_CHECKING

from kanlp.lazy import lazy_names

if TYPE_CHECKING:
    from kanlp.kan.askan import ASKAN
    from kanlp.kan.collocation import Equations
    from kanlp.kan.estimators import KANClassifier, KANRegressor
    from kanlp.kan.functions import add_function
    from kanlp.kan.model import KAN, KANLayer
    from kanlp.kan.plots import plot_losses
    from kanlp.kan.threads import limited_threads

__all__ = [
    "ASKAN",
    "KAN",
    "Equations",
    "KANClassifier",
    "KANLayer",
    "KANRegressor",
    "add_function",
    "limited_threads",
    "plot_losses",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    ASKAN="askan",
    Equations="collocation",
    KAN="model",
    KANClassifier="estimators",
    KANLayer="model",
    KANRegressor="estimators",
    add_function="functions",
    limited_threads="threads",
    plot_losses="plots",
)
