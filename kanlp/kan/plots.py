"""Pictures of a network and of its training. They need no screen, and leave pyplot's state alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from kanlp.files.pictures import ACCENT, INK, Picture
from kanlp.kan.grids import as_array
from kanlp.kan.importance import Importance, measure
from kanlp.kan.network import Network
from kanlp.kan.steps import History
from kanlp.models import PathLike, save_picture

MOST_NODES, MOST_EDGES = 10, 24  # In one layer. More could not be read, so the least important are left out.
PITCH, BOX, HEIGHT = 0.8, 0.62, 2.3  # Inches: between two curves, of a curve, and of a layer.
FLAT = 0.01  # Weaker curves are flattened. At full height, their rounding errors would look like shapes.
Point = tuple[float, float]


@torch.no_grad()
def plot_network(network: Network, path: PathLike | None, x: Any, names: Sequence[str] | None) -> Figure:
    """Inputs are at the bottom. A curve's label is the (layer, i, j) that `fix_symbolic` and `cut_edge` take."""
    rows, labels = network.any_rows(x), _input_labels(network, names)
    scores = measure(network, rows)
    nodes, edges = _shown(network, scores)
    span, depth_count = max(PITCH * max(map(len, edges)), 0.9 * max(map(len, nodes)), 3.0), len(network.layers)
    figure = Picture(figsize=(span + 0.6, HEIGHT * depth_count + 1.3))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.3, span + 0.3), ylim=(-0.8, HEIGHT * depth_count + 0.5))
    axes.set_axis_off()

    def place(n: int, count: int, level: float) -> Point:
        return span * (n + 0.5) / count, HEIGHT * level

    spots = [{node: place(n, len(row), level) for n, node in enumerate(row)} for level, row in enumerate(nodes)]
    for depth, (layer, inputs) in enumerate(network.walk(rows)):
        sums = network.width(depth).sums
        ends = {}
        for node, (left, top) in spots[depth + 1].items():
            outputs = network.outputs_of(depth, node)
            for n, j in enumerate(outputs):
                ends[j] = (left, top) if node < sums else (left + 0.34 * (n - (len(outputs) - 1) / 2), top - 0.3)
                if node >= sums:
                    axes.plot(*zip(ends[j], (left, top), strict=True), color=INK, linewidth=1.2)
                    _node(axes, ends[j], "+")
            _node(axes, (left, top), "+" if node < sums else "\N{MULTIPLICATION SIGN}")
        for n, (i, j) in enumerate(edges[depth]):
            points = torch.linspace(float(inputs[:, i].min()), float(inputs[:, i].max()), 200).to(inputs)
            strength = float(scores.edges[depth][i, j] / scores.edges[depth].max().clamp(min=1e-30))
            line = spots[depth][i], place(n, len(edges[depth]), depth + 0.47), ends[j]
            _edge(
                axes, line, as_array(layer.edge(i, j, points)), strength, f"{depth},{i},{j}", layer.symbols.get((i, j))
            )
        if (hidden := int(layer.live().sum()) - len(edges[depth])) > 0:
            note = f"{hidden:,} more edges are not shown"
            axes.text(-0.25, HEIGHT * (depth + 0.9), note, size=8, color="grey", backgroundcolor="white")
    for node, (left, top) in spots[-1].items() if network.out_features > 1 else ():
        axes.text(left, top + 0.16, f"output {node}", size=9, ha="center", color="grey")
    longest = max(len(line) for node in spots[0] for line in labels[node].split("\n"))
    tilted = 0.09 * longest > span / len(spots[0])
    for node, (left, bottom) in spots[0].items():
        _node(axes, (left, bottom), "")
        style: dict[str, Any] = (
            {"rotation": 25, "ha": "right", "rotation_mode": "anchor"} if tilted else {"ha": "center"}
        )
        axes.text(left, bottom - 0.2, labels[node], size=10, va="top", parse_math=False, usetex=False, **style)
    return save_picture(figure, path)


def _shown(network: Network, scores: Importance) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    """The nodes of each level, and the edges of each layer."""
    nodes = [sorted(row.argsort(descending=True, stable=True)[:MOST_NODES].tolist()) for row in scores.nodes]
    nodes.append(list(range(min(network.out_features, MOST_NODES))))
    edges = []
    for depth, layer in enumerate(network.layers):
        live, outputs = layer.live(), [j for node in nodes[depth + 1] for j in network.outputs_of(depth, node)]
        pairs = [(i, j) for i in nodes[depth] for j in outputs if live[i, j]]
        edges.append(sorted(sorted(pairs, key=lambda edge: -float(scores.edges[depth][edge]))[:MOST_EDGES]))
    return nodes, edges


def _input_labels(network: Network, names: Sequence[str] | None) -> list[str]:
    labels = network.names(names)
    if network.rotation is None:
        return [labels[column] for column in network.used_columns()]
    directions = as_array(network.rotation) / as_array(network.input_scale.spread)[:, None]
    found = []
    for direction, weights in zip(directions.T, as_array(network.rotation).T, strict=True):
        terms = [
            f"{direction[c] / np.linalg.norm(direction):+.2g} {labels[c]}" for c in np.argsort(-np.abs(weights))[:3]
        ]
        found.append("\n".join(terms) + " ..." * (len(labels) > 3))
    return found


def _node(axes: Axes, point: Point, sign: str) -> None:
    axes.plot(*point, "o", markersize=13 if sign else 9, color=INK, markerfacecolor="white" if sign else INK, zorder=4)
    axes.text(*point, sign, ha="center", va="center_baseline", size=11, color=INK, zorder=5)


def _edge(
    axes: Axes, line: tuple[Point, Point, Point], curve: np.ndarray, strength: float, label: str, name: str | None
) -> None:
    start, (left, middle), end = line
    style: dict[str, Any] = {"color": ACCENT if name else INK, "alpha": 0.08 + 0.92 * min(1.0, strength) ** 0.6}
    for ends in ((start, (left, middle - BOX / 2)), ((left, middle + BOX / 2), end)):
        axes.plot(*zip(*ends, strict=True), linewidth=1.2, **style)
    axes.add_patch(Rectangle((left - BOX / 2, middle - BOX / 2), BOX, BOX, fill=False, linewidth=0.8, **style))
    heights = (curve - (curve.max() + curve.min()) / 2) / (np.ptp(curve) or 1)
    heights *= min(1.0, strength / FLAT)
    axes.plot(
        left + 0.85 * BOX * np.linspace(-0.5, 0.5, len(curve)), middle + 0.8 * BOX * heights, linewidth=1.8, **style
    )
    plain: dict[str, Any] = {"ha": "center", "parse_math": False, "bbox": {"color": "white", "alpha": 0.8, "pad": 0.5}}
    axes.text(left, middle - BOX / 2 - 0.04, label, va="top", size=7, color="grey", **plain)
    if name:
        axes.text(left, middle + BOX / 2 + 0.04, name, va="bottom", size=9, color=ACCENT, **plain)


def plot_losses(histories: Mapping[str, History], path: PathLike | None = None) -> Figure:
    """The training loss of each labelled run by step, with any validation loss dashed."""
    figure = Picture(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="step", ylabel="loss", yscale="log")
    lines = []
    for history in histories.values():
        lines += axes.plot(np.arange(len(history.loss)) + 1, history.loss)
        axes.plot(np.arange(len(history.validation)) + 1, history.validation, "--", color=lines[-1].get_color())
    for text in axes.legend(lines, list(histories), frameon=False).get_texts():
        text.set_parse_math(False)
    axes.spines[["top", "right"]].set_visible(False)
    return save_picture(figure, path)
