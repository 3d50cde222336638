"""A picture of what a fit depends on."""

from collections.abc import Sequence

import numpy as np

from kanlp.files.pictures import ACCENT, INK, Picture
from kanlp.files.terminal import visible
from kanlp.science.tables.summary import SHOWN_COLUMNS, Summary, direction_text

FLOOR = 1e-8  # Smaller shares of the gradient are rounding.
LABEL = 28  # Characters of a name.


def plot_effects(summary: Summary, classes: Sequence[str]) -> Picture:
    """Importances, eigenvalues, and the target against the leading direction."""
    effects = summary.effects
    figure = Picture(figsize=(13 if effects.points else 5, 3.8), layout="constrained")
    panels = figure.subplots(1, 3 if effects.points else 1, squeeze=False)[0]
    headings, shares = zip(*list(effects.importances.items())[:SHOWN_COLUMNS], strict=True)
    panels[0].barh(range(len(shares)), shares, color=INK)
    panels[0].set_yticks(range(len(shares)), list(map(_short, headings)), parse_math=False)
    panels[0].set(title="Importance", ylim=(len(shares) - 0.5, -0.5))
    if effects.points:
        values, active = np.maximum(effects.eigenvalues, FLOOR), len(effects.directions)
        places = np.arange(len(values)) + 1
        panels[1].semilogy(places, values, "o-", color=INK)
        panels[1].semilogy(places[:active], values[:active], "o", color=ACCENT, label="active")
        panels[1].set(title="Eigenvalues", xlabel="direction", ylabel="share of the squared gradient")
        panels[1].locator_params("x", integer=True, min_n_ticks=1)
        panels[1].legend(frameon=False)
        along, y = np.array(effects.points).T
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(y)) * bool(classes)
        panels[2].plot(along, y + jitter, ".", color=INK, alpha=0.5)
        panels[2].set_title("Along the leading direction")
        leading = direction_text(effects.directions[0], 3)
        panels[2].set_xlabel(_short(leading, 2 * LABEL), parse_math=False)
        panels[2].set_ylabel(_short(summary.target), parse_math=False)
        if classes:
            panels[2].set_yticks(range(len(classes)), list(map(_short, classes)), parse_math=False)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def plot_errors(summary: Summary, classes: Sequence[str]) -> Picture:
    """Predictions against the truth: points and a histogram of errors, or a table of counts for classes."""
    truth, predicted = np.array(summary.trials).T
    figure = Picture(figsize=(5.5, 4.5) if classes else (10, 3.8), layout="constrained")
    if classes:
        axes, places = figure.add_subplot(xlabel="predicted", ylabel="true"), range(len(classes))
        counts = np.histogram2d(truth, predicted, np.arange(len(classes) + 1))[0]
        axes.imshow(counts, cmap="Blues", vmax=1.5 * counts.max())
        axes.set_xticks(places, list(map(_short, classes)), parse_math=False, rotation=30, ha="right")
        axes.set_yticks(places, list(map(_short, classes)), parse_math=False)
        for row, column in np.argwhere(counts):
            axes.text(column, row, f"{counts[row, column]:.0f}", ha="center", va="center")
        return figure
    scatter, histogram = figure.subplots(1, 2)
    scatter.plot(truth[[0, -1]], truth[[0, -1]], color=ACCENT, linewidth=1)
    scatter.plot(truth, predicted, ".", color=INK, alpha=0.5)
    scatter.set_xlabel(f"true {_short(summary.target)}", parse_math=False)
    scatter.set_ylabel("predicted")
    histogram.hist(predicted - truth, 30, color=INK)
    histogram.set(xlabel="predicted less true", ylabel="rows")
    for panel in (scatter, histogram):
        panel.spines[["top", "right"]].set_visible(False)
    return figure


def short_names(names: Sequence[str]) -> list[str]:
    """Labels for a network's inputs, which must differ."""
    short = list(map(_short, names))
    return short if len(set(short)) == len(short) else [f"{n + 1}: {name}" for n, name in enumerate(short)]


def _short(text: str, most: int = LABEL) -> str:
    return visible(text if len(text) <= most else text[: most - 3] + "...")
