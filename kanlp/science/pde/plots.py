"""A solution beside its error and its residual."""

from collections.abc import Mapping

import numpy as np
from matplotlib import rc_context

from kanlp.files.pictures import ACCENT, INK, Picture
from kanlp.science.pde.views import View, axes_of

PANELS = "solution", "error", "residual"
PANEL_SIZE = 4.4, 3.1  # Inches.


def draw(views: Mapping[str, View]) -> Picture:
    """A row for each model."""
    names = [name for name in PANELS if name in next(iter(views.values())).panels]
    # Margins are set by hand, as matplotlib's layout would take longer than a small problem does.
    figure = Picture(figsize=(PANEL_SIZE[0] * len(names), PANEL_SIZE[1] * len(views)))
    with rc_context({"text.parse_math": False}):
        grid = figure.subplots(len(views), len(names), squeeze=False, gridspec_kw={"wspace": 0.55, "hspace": 0.4})
        for row, (model, view) in zip(grid, views.items(), strict=True):
            along = axes_of(view.box)
            held = "".join(f", {name} = {at[0]:.3g}" for name, at in zip(view.variables[2:], along[2:], strict=True))
            for axes, name in zip(row, names, strict=True):
                values, signed = np.ma.masked_invalid(view.panels[name]), name != "solution"
                axes.set_title(f"{model}: {name if signed else view.function}{held}", fontsize=10)
                axes.set_xlabel(view.variables[0])
                if values.ndim == 1:
                    axes.plot(along[0], values, color=ACCENT if signed else INK)
                    continue
                image = axes.imshow(values.T, origin="lower", extent=tuple(view.box.T[:2].ravel()), aspect="auto")
                if signed:
                    largest = float(np.abs(values.filled(0)).max())
                    image.set(cmap="RdBu_r", clim=(-largest, largest))
                axes.set_ylabel(view.variables[1])
                figure.colorbar(image, ax=axes)
    return figure
