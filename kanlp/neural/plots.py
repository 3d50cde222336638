"""A picture of the neural predicates' curves."""

from collections.abc import Sequence

from kanlp.errors import KanlpError
from kanlp.files.pictures import Picture
from kanlp.neural.shown import Shown


def plot_curves(items: Sequence[Shown]) -> Picture:
    """A row for each head, with its most telling input first."""
    items = [item for item in items if item.curves]
    if not items:
        raise KanlpError("There is no KAN whose curves could be drawn.")
    columns = max(len(item.curves) for item in items)
    figure = Picture(figsize=(0.6 + 2.1 * columns, 1.8 * len(items)), layout="constrained")
    for row, item in zip(figure.subplots(len(items), columns, squeeze=False, sharey=True), items, strict=True):
        row[0].set_ylabel(item.rule, parse_math=False)
        for axes, curve in zip(row, item.curves, strict=False):
            axes.plot(curve.x, curve.y)
            axes.set_xlabel(curve.input, parse_math=False)
            axes.set_ylim(-0.03, 1.03)
            axes.spines[["top", "right"]].set_visible(False)
        for axes in row[len(item.curves) :]:
            axes.set_axis_off()
    return figure
