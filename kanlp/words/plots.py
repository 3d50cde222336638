"""Pictures of profiles: curves over a basis, and the verb-noun matrix."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from kanlp.errors import KanlpError
from kanlp.files.pictures import Picture
from kanlp.words.bases import basis_kind
from kanlp.words.curves import curve, peaks
from kanlp.words.space import Space
from kanlp.words.tagging import NOUN, VERB
from kanlp.words.vectors import Vectors

PITCH = 0.16  # Inches between two labels.
MARKED = 2  # How many peaks of each curve are named.
_STYLES = ("-", "--", ":", "-.")
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def plot_curves(spaces: Mapping[str, Space], words: Sequence[str]) -> Picture:
    """One panel for the words over the verbs, and one for those over the nouns."""
    if not words:
        raise KanlpError("Name some words to draw, or ask for the matrix.")
    panels = [(spaces[kind], rows) for kind, rows in _by_basis(spaces[VERB].vectors, words).items() if rows]
    width = max(4.5, PITCH * max(len(space.words) for space, _ in panels)) + 1.5
    figure = Picture(figsize=(width, 3.6 * len(panels)), layout="constrained")
    for number, (space, rows) in enumerate(panels, 1):
        _curves(figure.add_subplot(len(panels), 1, number), space, rows)
    return figure


def plot_matrix(spaces: Mapping[str, Space], words: Sequence[str]) -> Picture:
    """Each row is a noun's profile over the verbs. Where no nouns or no verbs are given, the basis stands in."""
    space = spaces[VERB]
    given = _by_basis(space.vectors, words)
    nouns, verbs = np.array(given[VERB] or spaces[NOUN].rows), np.array(given[NOUN] or space.rows)
    values = space.centred(nouns, verbs)
    pitch = float(np.clip(7 / max(values.shape), PITCH, 0.4))
    figure = Picture(figsize=(pitch * len(verbs), pitch * len(nouns)))
    axes, reach = figure.add_axes((0, 0, 1, 1)), float(np.abs(values).max()) or 1
    image = axes.imshow(values, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto", interpolation="nearest")
    _label_basis(axes, [space.vectors.lemmas[row] for row in verbs])
    axes.set_yticks(range(len(nouns)), [space.vectors.lemmas[row] for row in nouns], size=9, **_PLAIN)
    axes.spines[:].set_visible(False)
    width, height = figure.get_size_inches()
    bar = figure.add_axes((1 + 0.15 / width, 0, 0.14 / width, float(np.clip(height, 1.2, 4) / height)))
    figure.colorbar(image, cax=bar, label="closeness")
    return figure


def _by_basis(vectors: Vectors, words: Sequence[str]) -> dict[str, list[int]]:
    """The words' rows, by the class that describes them."""
    rows = dict.fromkeys(map(vectors.row, words))
    return {kind: [row for row in rows if basis_kind(vectors.kind(row)) == kind] for kind in (VERB, NOUN)}


def _curves(axes: Axes, space: Space, rows: list[int]) -> None:
    size = len(space.words)
    x, lines = np.linspace(0, size - 1, 12 * (size - 1) + 1), []
    _label_basis(axes, space.words)
    for number, values in enumerate(space.centred(np.array(rows))):
        colour = f"C{number % 10}"
        lines += axes.plot(x, curve(values)(x), _STYLES[number // 10 % len(_STYLES)], color=colour, linewidth=1.7)
        for place in peaks(values)[:MARKED]:
            axes.plot(place, values[place], "o", color=colour, markersize=5)
            axes.get_xticklabels()[place].set(color=colour, weight="bold")
    names = [space.vectors.name(row) for row in rows]
    legend = axes.legend(
        lines, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), ncols=-(-len(rows) // 12)
    )
    for text in legend.get_texts():
        text.set(**_PLAIN)
    axes.axhline(0, color="grey", linewidth=0.8, zorder=1)
    axes.grid(axis="x", color="0.93")
    axes.set(xlim=(-0.5, size - 0.5), ylabel="closeness", axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)


def _label_basis(axes: Axes, words: Sequence[str]) -> None:
    axes.set_xticks(range(len(words)), words, size=9, rotation=60, ha="right", rotation_mode="anchor", **_PLAIN)
