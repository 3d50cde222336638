"""Goals made ready for a program: their circuits, and the rows that each network must read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.logic.bridge import Job, OverBudget, run_child
from kanlp.neural.circuits import Circuit
from kanlp.neural.inputs import Inputs
from kanlp.neural.outline import Compiled, Outline
from kanlp.neural.shapes import Shape, Shaper, filled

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

    def prepare(self, goals: Sequence[str], inputs: Inputs, places: Sequence[str] | None = None) -> Batch:
        places = places or [f"Goal {goal!r}" for goal in goals]
        shapes = list(map(Shaper(self.outline, inputs.rows).shape, goals))
        varied = Counter(opened for opened, _ in {(shape.opened, shape.values) for shape in shapes})
        texts = [x.opened if varied[x.opened] >= VARIED or x.opened in self.circuits else x.text for x in shapes]
        closed = [shape.text for shape in shapes]
        try:
            return self._prepared(shapes, texts, places, inputs)
        except KanlpError as error:  # Left open, an argument may take a value that no goal asks for, and fail on it.
            if texts == closed or isinstance(error, OverBudget):
                raise
        return self._prepared(shapes, closed, places, inputs)

    def _prepared(self, shapes: list[Shape], texts: list[str], places: Sequence[str], inputs: Inputs) -> Batch:
        self._compile(shapes, texts, places)
        # A key that the rules also reach by another way would be taken for two rows.
        twice = [not self.circuits[t].mentioned.isdisjoint(x.keys) for x, t in zip(shapes, texts, strict=True)]
        shapes = [Shape(x.spelled, (), x.spelled, ()) if own else x for x, own in zip(shapes, twice, strict=True)]
        texts = [x.text if own else text for x, text, own in zip(shapes, texts, twice, strict=True)]
        self._compile(shapes, texts, places)
        members: dict[str, list[int]] = {}
        for number, text in enumerate(texts):
            members.setdefault(text, []).append(number)
        groups, entries = list[Group](), np.empty((len(shapes), 3), dtype=np.int64)
        for text, numbers in members.items():
            circuit, own = self.circuits[text], [shapes[number] for number in numbers]
            entries[numbers] = [(len(groups), i, number) for i, number in enumerate(numbers)]
            columns = [circuit.answers.get(shape.values if text != shape.text else (), 0) for shape in own]
            rows = [
                torch.tensor([[inputs.row(filled(key, shapes[n].keys), places[n]) for key in keys] for n in numbers])
                for _, keys in circuit.calls
            ]
            groups.append(Group(circuit, torch.tensor(columns), rows, [shape.keys for shape in own]))
        return Batch(groups, torch.from_numpy(entries), places, [shape.values for shape in shapes])

    def _compile(self, shapes: Sequence[Shape], texts: Sequence[str], places: Sequence[str]) -> None:
        new = {text: number for number, text in reversed(list(enumerate(texts))) if text not in self.circuits}
        learnables = sum(len(group.heads) for group in self.outline.learnables)
        replies = run_child("kanlp.neural.child", self.job._replace(goals=list(new))) if new else []
        for (text, number), reply in zip(new.items(), replies, strict=True):
            if reply is None:
                raise KanlpError(f"{places[number]}: ProbLog cannot read the goal {shapes[number].spelled}.")
            self.circuits[text] = Circuit(Compiled.of(reply), self.outline.declarations, learnables)
