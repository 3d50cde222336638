"""Goals made ready for a program: their circuits, and the rows that each network must read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kanlp.logic.bridge import Job, run_child
from kanlp.neural.circuits import Circuit
from kanlp.neural.goals import Shaper
from kanlp.neural.inputs import Inputs
from kanlp.neural.outline import PLACEHOLDER, Compiled, Outline

#: Goals that differ only in computed arguments share a circuit if they have so many different ones.
VARIED = 3


class Group(NamedTuple):
    circuit: Circuit
    #: For each of its goals: the answer's column, and for each of the circuit's calls the rows [goals, inputs].
    columns: Tensor
    rows: list[Tensor]
    keys: list[tuple[str, ...]]


@dataclass(frozen=True)
class Batch:
    """Index it, as in `batch[:256]`, for a part that costs nothing to prepare."""

    groups: list[Group]
    #: Each goal's group, its place there, and its number among those that were prepared.
    entries: Tensor
    places: Sequence[str]
    #: The arguments of each prepared goal that its circuit may have left open.
    values: Sequence[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, chosen: Tensor | slice | list[int]) -> "Batch":
        return Batch(self.groups, self.entries[chosen], self.places, self.values)

    def parts(self) -> Iterator[tuple[Group, Tensor, Tensor]]:
        """Each group, with its goals' places in the batch and in the group."""
        order = self.entries[:, 0].argsort(stable=True)
        numbers, counts = self.entries[order, 0].unique_consecutive(return_counts=True)
        for number, own in zip(numbers.tolist(), order.split(counts.tolist()), strict=True):
            yield self.groups[number], own, self.entries[own, 1]


class Compilations:
    """A program's outline, and the circuits of all shapes that it has met."""

    def __init__(self, text: str, file: str) -> None:
        self.job = Job(text, file)
        self.outline = Outline.of(run_child("kanlp.neural.child", self.job))
        self.circuits: dict[str, Circuit] = {}

    def prepare(self, goals: Sequence[str], places: Sequence[str], inputs: Inputs) -> Batch:
        shaper = Shaper(self.outline, inputs.rows)
        shapes = list(map(shaper.shape, goals))
        varied = Counter(opened for opened, _ in {(shape.opened, shape.values) for shape in shapes})
        members: dict[str, list[int]] = {}
        for number, shape in enumerate(shapes):
            is_open = varied[shape.opened] >= VARIED or shape.opened in self.circuits
            members.setdefault(shape.opened if is_open else shape.text, []).append(number)
        self._compile([text for text in members if text not in self.circuits])
        groups, entries = list[Group](), np.empty((len(goals), 3), dtype=np.int64)
        for text, numbers in members.items():
            circuit, own = self.circuits[text], [shapes[number] for number in numbers]
            entries[numbers] = [(len(groups), i, number) for i, number in enumerate(numbers)]
            columns = [circuit.answers.get(shape.values if text != shape.text else (), 0) for shape in own]

            def row(key: str, number: int) -> int:
                filled = shapes[number].keys[int(key.removeprefix(PLACEHOLDER))] if key.startswith(PLACEHOLDER) else key
                return inputs.row(filled, places[number])

            rows = [
                torch.tensor([[row(key, number) for key in keys] for number in numbers]) for _, keys in circuit.calls
            ]
            groups.append(Group(circuit, torch.tensor(columns), rows, [shape.keys for shape in own]))
        return Batch(groups, torch.from_numpy(entries), places, [shape.values for shape in shapes])

    def _compile(self, shapes: list[str]) -> None:
        learnables = sum(len(group.heads) for group in self.outline.learnables)
        replies = run_child("kanlp.neural.child", self.job._replace(goals=shapes)) if shapes else []
        for shape, reply in zip(shapes, replies, strict=True):
            self.circuits[shape] = Circuit(Compiled.of(reply), self.outline.declarations, learnables)
