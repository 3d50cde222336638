"""The network at work on one gap: context words with their profiles, hidden nodes, and the best candidates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from torch import Tensor

from kanlp.files.pictures import Picture
from kanlp.qa.masks.gaps import Gap
from kanlp.qa.masks.network import Filler, space_of
from kanlp.qa.masks.reports import Candidate
from kanlp.qa.masks.windows import SIDE, UNKNOWN
from kanlp.words.curves import curve, peaks
from kanlp.words.profiles import Profiles

#: How many candidates and hidden nodes are drawn.
DRAWN, NODES = 5, 6
FOR, AGAINST = "#2166ac", "#d6604d"
#: In inches: the distance between two words, a curve's box, and the heights of the three rows.
PITCH, BOX, (WORDS, MIDDLE, ANSWERS) = 1.3, (1.12, 0.55), (0.75, 2.9, 4.3)
_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "ha": "center", "va": "center"}


def plot_gap(profiles: Profiles, network: Filler, gap: Gap, traits: Tensor, answers: Sequence[Candidate]) -> Picture:
    """`traits` are those of the answers."""
    inward, outward = _flows(network, gap, traits)
    nodes = np.argsort(-np.abs(outward).sum(axis=1), kind="stable")[:NODES]
    slots = [place for place in (*range(SIDE), None, *range(SIDE, 2 * SIDE)) if place is None or gap.words[place]]
    width, height = PITCH * max(len(slots), DRAWN), ANSWERS + 1.2
    figure = Picture(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    xs = dict(zip(slots, _spread(len(slots), width, PITCH), strict=True))
    middles, tops = _spread(len(nodes), width, width / (NODES + 1)), _spread(len(answers), width, PITCH)
    _edges(axes, [xs[place] for place in gap.known], WORDS + BOX[1] + 0.2, middles, MIDDLE, inward[:, nodes])
    _edges(axes, middles, MIDDLE, tops, ANSWERS, outward[nodes])
    for x, node in zip(middles, nodes, strict=True):
        axes.plot(x, MIDDLE, "o", markersize=21, color="white", markeredgecolor="0.2")
        axes.text(x, MIDDLE, str(node), size=8, **_TEXT)
    shares = dict(zip(gap.known.tolist(), answers[0].shares, strict=True))
    for place, x in xs.items():
        axes.text(x, WORDS - 0.17, "[MASK]" if place is None else gap.words[place], size=12, weight="bold", **_TEXT)
        if place in shares:
            share = shares[place].share
            _profile(axes, profiles, int(gap.rows[place]), x, WORDS)
            axes.text(x, WORDS - 0.39, f"{share:+.2f}", size=10, color=FOR if share > 0 else AGAINST, **_TEXT)
        elif place is not None:
            axes.text(x, WORDS + BOX[1] / 2, "no profile", size=9, color="0.4", **_TEXT)
    for x, answer in zip(tops, answers, strict=True):
        _profile(axes, profiles, profiles.vectors.row(f"{answer.text}/{answer.kind}"), x, ANSWERS)
        axes.text(x, ANSWERS + 1.08, answer.text, size=12, weight="bold", **_TEXT)
        axes.text(x, ANSWERS + 0.88, f"{answer.probability:.3f}", size=10, **_TEXT)
    caption = f"Under each word, its share of the score of \u201c{answers[0].text}\u201d. A curve is a profile."
    axes.text(width / 2, 0.08, caption, size=9, color="0.3", **_TEXT)
    keys = [Line2D([], [], color=colour, linewidth=2.5) for colour in (FOR, AGAINST)]
    axes.legend(keys, ["raises", "lowers"], loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    return figure


def _flows(network: Filler, gap: Gap, traits: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """What the words change in each node [known, hidden], and each node's change in each score [hidden, answers]."""
    parts, blanks = network.parts(torch.from_numpy(np.stack([gap.rows, np.where(gap.rows >= 0, UNKNOWN, gap.rows)])))
    changes, blank = parts - blanks, blanks.sum(dim=0)
    # The layer is a sum over its inputs, so the nodes' effects, taken one at a time, add up to the whole.
    outward = (network.wanted(blank + changes.sum(dim=0).diag()) - network.wanted(blank[None])) @ traits.T
    # A node's sign is arbitrary, so the way that it moved counts as up.
    return (changes * changes.sum(dim=0).sign()).numpy()[gap.known], outward.numpy()


def _spread(count: int, width: float, pitch: float) -> list[float]:
    return [width / 2 + pitch * (place - (count - 1) / 2) for place in range(count)]


def _edges(axes: Axes, starts: list[float], low: float, ends: list[float], high: float, values: np.ndarray) -> None:
    strengths = np.abs(values) / (np.abs(values).max() or 1)
    for (i, j), strength in np.ndenumerate(strengths):
        colour = FOR if values[i, j] > 0 else AGAINST
        line = {"linewidth": 0.3 + 3.2 * strength, "alpha": 0.08 + 0.87 * strength, "zorder": 1 + strength / 2}
        axes.plot([starts[i], ends[j]], [low, high], color=colour, **line)


def _profile(axes: Axes, profiles: Profiles, row: int, x: float, y: float) -> None:
    """The word's curve in a box, under the name of its highest peak."""
    space = space_of(profiles)
    (values,) = space.centred(np.array([row]))
    box = axes.inset_axes((x - BOX[0] / 2, y, *BOX), transform=axes.transData, xticks=[], yticks=[])
    along = np.linspace(0, len(values) - 1, 6 * len(values))
    box.axhline(0, color="0.8", linewidth=0.6)
    box.plot(along, curve(values)(along), color="0.15", linewidth=0.8)
    box.margins(0.03, 0.15)
    box.spines[:].set_color("0.6")
    for place in peaks(values)[:1]:
        box.plot(place, values[place], "o", color="#1b7837", markersize=3)
        axes.text(x, y + BOX[1] + 0.09, f"peak: {space.words[place]}", size=8, color="#1b7837", **_TEXT)
