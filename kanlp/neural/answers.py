"""Answer goals that may have variables, and say which choices make each answer hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from kanlp.files.terminal import visible
from kanlp.logic.asking import Asking
from kanlp.logic.names import quote_constant
from kanlp.logic.proofs import short
from kanlp.logic.results import Answer, Result
from kanlp.neural.circuits import Circuit
from kanlp.neural.goals import filled
from kanlp.neural.inputs import UnknownKey
from kanlp.neural.module import Inference
from kanlp.neural.outline import Outline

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
    program: Inference, goals: Sequence[str], places: Sequence[str], asking: Asking, strict: bool
) -> list[Result]:
    program.eval()
    try:
        batch = program.compilations.prepare(goals, places, program.inputs)
    except UnknownKey as error:
        if strict:
            raise
        if len(goals) == 1:
            return [Result(goals[0], [], str(error))]
        halves = slice(len(goals) // 2), slice(len(goals) // 2, None)
        return [result for half in halves for result in results(program, goals[half], places[half], asking, strict)]
    found: dict[int, Result] = {}
    with torch.no_grad():
        parts = list(program.weighed(batch, program.run(batch)))
    for group, own, members, weights in parts:
        circuit, names = group.circuit, group.circuit.compiled.names
        asking.check_each(names)
        chances = program.conditioned(group, weights, batch, own).clamp(max=1).tolist()
        for i, (number, member) in enumerate(zip(own.tolist(), members.tolist(), strict=True)):
            wanted = batch.values[number]
            answers: dict[str | None, list[Answer]] = {}
            for column in sorted(circuit.answers.values(), key=lambda c: -chances[i][c]):
                values, text, args, root = circuit.compiled.answers[column - 1]
                bound = dict(zip(names, values, strict=True))
                chance, keys = chances[i][column], group.keys[member]
                is_asked = all(bound.get(f"Kanlp{j}", value) == value for j, value in enumerate(wanted))
                if not is_asked or chance <= 0 or chance < asking.min_probability or (asking.new and root == 1):
                    continue
                bindings = {n: filled(v, keys) for n, v in bound.items() if "#" not in n and not n.startswith("Kanlp")}
                listed = answers.setdefault(bindings.get(asking.each or ""), [])
                if len(listed) < (asking.top or len(circuit.answers)):
                    why = _choices(circuit, weights[i], column, keys, program.outline) if asking.why else ()
                    written = visible(filled(text, [quote_constant(key) for key in keys]))
                    listed.append(
                        NeuralAnswer(
                            tuple(filled(a, keys) for a in args), chance, bindings, (), written=written, choices=why
                        )
                    )
            found[number] = Result(goals[number], [answer for listed in answers.values() for answer in listed])
    return [found[number] for number in range(len(goals))]


def _choices(
    circuit: Circuit, weights: Tensor, column: int, keys: Sequence[str], outline: Outline
) -> tuple[Choice, ...]:
    """The circuit is linear in each weight, so its gradient gives each choice's probability given the answer."""
    weights = weights.clone().requires_grad_()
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
            choices.append(
                Choice(visible(filled(atom, [quote_constant(key) for key in keys])), p, origin, min(max(after, 0), 1))
            )
    return tuple(sorted(choices, key=lambda choice: -choice.given_answer)[:CHOICES])
