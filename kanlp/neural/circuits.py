"""A compiled shape of goal, evaluated on batches by klaycircuits."""

import re
from collections.abc import Sequence
from typing import Any

import klay
import torch
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.neural.outline import FALSE, TRUE, Compiled, Declaration

#: A use of a network: its declaration's number, and its keys, which may be placeholders.
Call = tuple[int, tuple[str, ...]]


class Circuit:
    def __init__(self, compiled: Compiled, declarations: Sequence[Declaration], learnables: int) -> None:
        self.compiled, variables = compiled, compiled.variables
        self.calls: list[Call] = list(
            dict.fromkeys((v.source[0], tuple(v.source[1])) for v in variables if v.kind == "neural")
        )
        #: What its choices mention by name, which no placeholder may stand for.
        self.mentioned = {name for v in variables for name in re.findall(r"\w+", v.atom)}
        self.mentioned.update(key for _, keys in self.calls for key in keys)
        #: The column of each answer, by its variables' values. Column 0 is for a goal with no proof.
        self.answers = {tuple(values): column for column, (values, *_) in enumerate(compiled.answers, 1)}
        # Weights are picked from the fixed ones, the learned ones and each call's outputs, side by side.
        firsts, width = {}, len(variables) + learnables
        for call in self.calls:
            firsts[call], width = width, width + len(declarations[call[0]].heads)
        self.fixed = torch.tensor(
            [v.source if v.kind == "fixed" else v.kind == "left" for v in variables], dtype=torch.float64
        )
        picks = list(range(len(variables)))
        for i, (kind, source, *_) in enumerate(variables):
            if kind == "learned":
                picks[i] = len(variables) + source
            elif kind == "neural":
                picks[i] = firsts[source[0], tuple(source[1])] + source[2]
            elif kind == "left" and sum(self.fixed[other - 1] for other in source) > 1 + 1e-9:
                raise KanlpError(
                    f"The probabilities of {variables[i - 1].atom} and its alternatives sum to more than 1."
                )
        self.picks = torch.tensor(picks, dtype=torch.int64)
        pairs = [(i, other - 1) for i, v in enumerate(variables) if v.kind == "left" for other in v.source]
        self.left, self.taken = torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2).T
        roots = [FALSE, *(root for *_, root in compiled.answers), compiled.evidence]
        inner = sorted(set(roots) - {FALSE, TRUE})
        self.roots = torch.searchsorted(torch.tensor([FALSE, TRUE, *inner]), torch.tensor(roots))
        self.module = _module(compiled.nodes, inner) if inner else None

    def weights(self, count: int, learned: Tensor, outputs: Sequence[Tensor]) -> Tensor:
        """Each variable's probability [count, variables], from each call's outputs [count, heads]."""
        shared = torch.cat([self.fixed.to(learned), learned]).expand(count, -1)
        weights = torch.cat([shared, *outputs], dim=1)[:, self.picks]
        return weights.index_add(1, self.left, weights[:, self.taken], alpha=-1) if len(self.left) else weights

    def __call__(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """The probability of each answer together with the evidence [count, 1 + answers], and of the evidence."""
        values = weights.new_tensor([0, 1]).expand(len(weights), 2)
        if self.module:
            values = torch.cat([values, self.module(weights)], dim=1)
        return values[:, self.roots[:-1]], values[:, self.roots[-1]]


def _module(nodes: Sequence[Sequence[tuple[int, int]]], roots: Sequence[int]) -> Any:
    circuit = klay.Circuit()
    built = [circuit.false_node(), circuit.true_node()]
    for sums in nodes[2:]:
        terms = [circuit.and_node([circuit.literal_node(x), built[rest]]) if x else built[rest] for x, rest in sums]
        built.append(circuit.or_node(terms))
    for root in roots:
        circuit.set_root(built[root])
    return circuit.to_torch_module(semiring="real", compile=False)
