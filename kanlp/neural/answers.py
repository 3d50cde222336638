"""Answer goals that may have variables, and say which choices make each answer hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from kanlp.files.terminal import visible
from kanlp.logic.asking import Asking
from kanlp.logic.names import quote_constant
from kanlp.logic.proofs import short
from kanlp.logic.results import Answer, Result
from kanlp.neural.circuits import Circuit
from kanlp.neural.inputs import UnknownKey
from kanlp.neural.module import Inference
from kanlp.neural.outline import OPEN, TRUE, Outline
from kanlp.neural.shapes import filled

#: The most choices in a reason, and by how much an answer must change a choice's probability unless it needs it.
CHOICES, MOVED = 8, 0.005


@dataclass(frozen=True)
class Choice:
    atom: str
    #: Its probability, where that comes from, and its probability once the answer is known to hold.
    probability: float
    source: str
    given_answer: float

    def __str__(self) -> str:
        return f"{short(self.probability):<9} {self.atom}  ({self.source}; {self.given_answer:.3g} given the answer)"


@dataclass(frozen=True)
class NeuralAnswer(Answer):
    written: str = ""
    choices: tuple[Choice, ...] = ()

    @property
    def text(self) -> str:
        return self.written

    def __str__(self) -> str:
        return "\n    ".join([super().__str__(), *map(str, self.choices)])

    def as_dict(self) -> dict[str, object]:
        return super().as_dict() | ({"choices": self.choices} if self.choices else {})


def results(
    program: Inference, goals: Sequence[str], places: Sequence[str] | None, asking: Asking, strict: bool
) -> list[Result]:
    program.eval()
    try:
        batch = program.compilations.prepare(goals, program.inputs, places)
    except UnknownKey as error:
        if strict:
            raise
        if len(goals) == 1:
            return [Result(goals[0], [], str(error))]
        halves = slice(len(goals) // 2), slice(len(goals) // 2, None)
        return [x for half in halves for x in results(program, goals[half], places and places[half], asking, strict)]
    found: dict[int, Result] = {}
    with torch.no_grad():
        parts = list(program.weighed(batch, program.run(batch)))
    for group, own, members, weights in parts:
        asking.check_each(group.circuit.compiled.names)
        chances = program.conditioned(group, weights, batch, own).clamp(max=1).tolist()
        for i, (number, member) in enumerate(zip(own.tolist(), members.tolist(), strict=True)):
            goal = _Goal(group.circuit, group.keys[member], batch.values[number], weights[i], chances[i])
            found[number] = Result(goals[number], _answers(goal, asking, program.outline))
    return [found[number] for number in range(len(goals))]


class _Goal(NamedTuple):
    circuit: Circuit
    #: What its placeholders stand for, and the arguments that the circuit may have left open.
    keys: Sequence[str]
    values: Sequence[str]
    #: The probability of each of the circuit's variables, and of each of its columns.
    weights: Tensor
    chances: list[float]

    def written(self, text: str) -> str:
        return visible(filled(text, list(map(quote_constant, self.keys))))


def _answers(goal: _Goal, asking: Asking, outline: Outline) -> list[Answer]:
    circuit, keys = goal.circuit, goal.keys
    ranked: dict[int, dict[str, str]] = {}
    for column in sorted(circuit.answers.values(), key=lambda c: -goal.chances[c]):
        values, _, _, root = circuit.compiled.answers[column - 1]
        bound, chance = dict(zip(circuit.compiled.names, values, strict=True)), goal.chances[column]
        is_asked = all(bound.get(f"{OPEN}{j}", value) == value for j, value in enumerate(goal.values))
        if not is_asked or chance <= 0 or chance < asking.min_probability or (asking.new and root == TRUE):
            continue
        ranked[column] = {n: filled(v, keys) for n, v in bound.items() if "#" not in n and not n.startswith(OPEN)}

    def answer(column: int) -> Answer:
        _, text, args, _ = circuit.compiled.answers[column - 1]
        why, own = _choices(goal, column, outline) if asking.why else (), tuple(filled(a, keys) for a in args)
        return NeuralAnswer(own, goal.chances[column], ranked[column], (), written=goal.written(text), choices=why)

    return list(map(answer, asking.leading(ranked, ranked.__getitem__)))


def _choices(goal: _Goal, column: int, outline: Outline) -> tuple[Choice, ...]:
    """The circuit is linear in each weight, so its gradient gives each choice's probability given the answer."""
    circuit, weights = goal.circuit, goal.weights.clone().requires_grad_()
    with torch.enable_grad():
        joint = circuit(weights[None])[0][0, column]
        if not joint.requires_grad:
            return ()
        slopes = torch.autograd.grad(joint.log(), weights)[0].tolist()
    choices, learned = [], [group.place.rpartition(", ")[2] for group in outline.learnables for _ in group.heads]
    for (kind, source, atom, exclusive), p, slope in zip(
        circuit.compiled.variables, weights.tolist(), slopes, strict=True
    ):
        after = p * slope if exclusive else p + p * (1 - p) * slope
        if kind != "left" and slope and (after > 0.5 or (after > p + MOVED) or (not exclusive and after < p - MOVED)):
            origin = outline.declarations[source[0]].network if kind == "neural" else kind
            origin += f" at {learned[source]}" if kind == "learned" else ""
            choices.append(Choice(goal.written(atom), p, origin, min(max(after, 0), 1)))
    return tuple(sorted(choices, key=lambda choice: -choice.given_answer)[:CHOICES])
