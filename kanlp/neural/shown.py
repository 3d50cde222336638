"""What a trained program has learned: its probabilities, and each neural predicate's curves and formula."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
import torch

from kanlp.files.terminal import visible
from kanlp.logic.proofs import short
from kanlp.neural.experience import Experience
from kanlp.neural.formulas import find_formula
from kanlp.neural.module import Inference
from kanlp.neural.networks import Classifier, side_by_side

#: The most rows for an untrained network and for a curve, a curve's points, and the most inputs with a curve.
ROWS, CURVE_ROWS, POINTS, INPUTS = 2000, 100, 16, 6
#: A network of more outputs than this gets curves, but no formulas.
OUTPUTS = 4
#: A formula that is further than this from the network does not describe it.
FARTHEST = 0.15
_LEVELS = "▁▂▃▄▅▆▇█"


class Curve(NamedTuple):
    """The mean probability over the rows, with one input set to each of some values."""

    input: str
    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Shown:
    HEADING: ClassVar[str] = "p         head"
    types: ClassVar[tuple[str, ...]] = ()

    rule: str
    #: As it was learned, or for a network its mean over the rows.
    probability: float
    #: The network's name, or `learned`.
    origin: str
    curves: list[Curve] = field(default_factory=list)
    #: SymPy text over the columns' names, and its root mean square distance from the network.
    formula: str | None = None
    error: float | None = None

    def __str__(self) -> str:
        source = "" if self.origin == "learned" else f"  (mean, by {self.origin})"
        lines = [f"{short(self.probability):<9} {self.rule}{source}"]
        if self.formula is not None:
            lines.append(f"p = {self.formula}  (about {self.error:.2g} from the network)")
        width = max((len(curve.input) for curve in self.curves), default=0)
        for name, x, y in self.curves:
            line = "".join(_LEVELS[min(int(p * len(_LEVELS)), len(_LEVELS) - 1)] for p in y)
            lines.append(f"{name:<{width}}  {line}  {y[0]:.2f} at {x[0]:.3g}, {y[-1]:.2f} at {x[-1]:.3g}")
        return "\n          ".join(map(visible, lines))

    def plain(self) -> str:
        return str(self)


@torch.no_grad()
def shown(program: Inference, predicate: str | None, trained: dict[int, Experience], formulas: bool) -> Iterator[Shown]:
    program.eval()
    heads = (head for group in program.outline.learnables for head in group.heads)
    for head, chance in zip(heads, program.learnables().tolist(), strict=True):
        if predicate in (None, head.partition("(")[0]):
            yield Shown(head, chance, "learned")
    for number, own in enumerate(program.outline.declarations):
        if predicate not in (None, own.name):
            continue
        every = torch.arange(len(program.inputs.keys))[:, None].expand(-1, len(own.inputs))
        used = trained[number].rows if number in trained else every[:: -(-len(every) // ROWS)]
        chances, network = program.outputs(number, used).numpy(), program.network(own.network)
        if not isinstance(network, Classifier):
            yield from (Shown(head, float(p.mean()), own.network) for head, p in zip(own.heads, chances.T, strict=True))
            continue
        x, names = side_by_side(program.arguments(number, used)).double(), _names(program, number)
        grids, means = _curves(network, x)
        for j, head in enumerate(own.heads):
            spans = np.ptp(means[:, :, j], axis=1)
            telling = [i for i in np.argsort(-spans, kind="stable")[:INPUTS].tolist() if spans[i] > 0]
            curves = [Curve(names[i], grids[i].tolist(), means[i, :, j].tolist()) for i in telling]
            found = None
            if formulas and len(own.heads) <= OUTPUTS:
                labels = trained[number].labels[:, j].double().numpy() if number in trained else chances[:, j]
                found = find_formula(x.numpy()[:, telling], chances[:, j], labels, [names[i] for i in telling])
            found = found if found and found.error <= FARTHEST else None
            yield Shown(head, float(chances[:, j].mean()), own.network, curves, *(found or ()))


def _curves(network: Classifier, x: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
    """Each input's values [inputs, points], and the mean outputs there [inputs, points, outputs]."""
    low, high = np.quantile(x.numpy(), [0.01, 0.99], axis=0)
    grids = np.linspace(low, high, POINTS).T
    some, means = x[:: -(-len(x) // CURVE_ROWS)], []
    for i, grid in enumerate(torch.from_numpy(grids)):
        varied = some.repeat(POINTS, 1, 1)
        varied[:, :, i] = grid[:, None]
        means.append(network(varied.flatten(0, 1)).view(POINTS, len(some), -1).mean(dim=1).numpy())
    return grids, np.array(means)


def _names(program: Inference, number: int) -> list[str]:
    """A column's name as a symbol, with its variable if the network reads several rows."""
    inputs, own = program.inputs, program.outline.declarations[number].inputs
    whole = inputs.columns or [f"x{i}" for i in range(inputs.values[0].numel())]
    names = [(name, key) for column, key in own for name in ([column] if column else whole)]
    several = len({key for _, key in own}) > 1
    return [re.sub(r"\W+|^(?=\d)", "_", f"{name}_{key}" if several else name) for name, key in names]
