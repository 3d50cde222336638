"""A program with its networks and inputs, as a torch module from goals to probabilities."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn

from kanlp.errors import KanlpError, near_match
from kanlp.fields import as_texts
from kanlp.neural.batches import Batch, Compilations, Group
from kanlp.neural.inputs import Inputs
from kanlp.neural.networks import Classifier, Learnables, side_by_side
from kanlp.neural.outline import OPEN

#: How far a network's outputs may be from summing to 1, and the most rows that set a KAN's scales.
SLACK, SCALING_ROWS = 1e-3, 20_000


class Inference(nn.Module):
    def __init__(
        self, compilations: Compilations, inputs: Inputs, networks: Mapping[str, nn.Module], seed: int
    ) -> None:
        super().__init__()
        self.compilations, self.inputs, self.outline = compilations, inputs, compilations.outline
        declarations, generator = self.outline.declarations, torch.Generator().manual_seed(seed)
        #: The number of each network's first declaration.
        self.first = {own.network: number for number, own in reversed(list(enumerate(declarations)))}
        for name in sorted(networks.keys() - self.first.keys()):
            raise KanlpError(
                f"{compilations.job.file}: no clause declares a network {name!r}.{near_match(name, self.first)}"
            )
        if declarations and not inputs.keys:
            raise KanlpError(
                f"{declarations[0].place}: {declarations[0].network} needs inputs. Give them with --inputs."
            )
        self.columns = [[c and [inputs.column(c, own.place)] for c, _ in own.inputs] for own in declarations]
        every = torch.arange(0, len(inputs.keys), len(inputs.keys) // SCALING_ROWS + 1)
        made: dict[str, nn.Module] = {}
        sizes: dict[str, tuple[int, int]] = {}
        for number, own in enumerate(declarations):
            rows = side_by_side(self.arguments(number, every[:, None].expand(-1, len(own.inputs))))
            if sizes.setdefault(own.network, size := (rows.shape[1], len(own.heads))) != size:
                raise KanlpError(f"{own.place}: an earlier clause gives {own.network} other inputs or outputs.")
            if own.network not in made:
                made[own.network] = (
                    networks[own.network] if own.network in networks else Classifier(rows, size[1], generator)
                )
        self.names, self.networks = list(made), nn.ModuleList(made.values())
        self.learnables = Learnables(self.outline.learnables)

    def prepare(self, goals: Iterable[str], places: Sequence[str] | None = None) -> Batch:
        """Compile ground goals, once for each shape. `places` says where each comes from, for messages."""
        batch = self.compilations.prepare(as_texts(goals), self.inputs, places)
        for group, own, _ in batch.parts():
            if loose := [name for name in group.circuit.compiled.names if not name.startswith(OPEN)]:
                place, name = batch.places[int(own[0])], loose[0].partition("#")[0]
                raise KanlpError(f"{place}: this goal must be ground, and {name} is a variable.")
        return batch

    def forward(self, goals: Batch | Iterable[str]) -> Tensor:
        """The probability of each ground goal, given the program's evidence."""
        batch = goals if isinstance(goals, Batch) else self.prepare(goals)
        return self.given(batch, self.run(batch))

    def asked(self, batch: Batch) -> dict[int, Tensor]:
        """The rows that each declaration's network must read [calls, inputs]."""
        asked: dict[int, list[Tensor]] = {}
        for group, _, members in batch.parts():
            for (number, _), rows in zip(group.circuit.calls, group.rows, strict=True):
                asked.setdefault(number, []).append(rows[members])
        return {number: torch.cat(own) for number, own in asked.items()}

    def run(self, batch: Batch) -> dict[int, Tensor]:
        """Each network runs once for a batch."""
        return {number: self.outputs(number, rows) for number, rows in self.asked(batch).items()}

    def given(self, batch: Batch, outputs: Mapping[int, Tensor]) -> Tensor:
        """The goals' probabilities, from the outputs for the rows that are `asked`."""
        chances = self.learnables.logits.new_zeros(len(batch))
        for group, own, members, weights in self.weighed(batch, outputs):
            answers = self.conditioned(group, weights, batch, own)
            chances = chances.index_put((own,), answers.gather(1, group.columns[members, None])[:, 0])
        return chances

    def weighed(self, batch: Batch, outputs: Mapping[int, Tensor]) -> Iterator[tuple[Group, Tensor, Tensor, Tensor]]:
        """The batch's parts with their circuits' weights."""
        learned, used = self.learnables(), dict.fromkeys(outputs, 0)
        for group, own, members in batch.parts():
            ready = []
            for number, _ in group.circuit.calls:
                ready.append(outputs[number][used[number] : used[number] + len(own)])
                used[number] += len(own)
            yield group, own, members, group.circuit.weights(len(own), learned, ready)

    def conditioned(self, group: Group, weights: Tensor, batch: Batch, own: Tensor) -> Tensor:
        joint, evidence = group.circuit(weights)
        for i in (evidence <= 0).nonzero()[:1, 0].tolist():
            raise KanlpError(
                f"{batch.places[int(batch.entries[own[i], 2])]}: the program's evidence has probability 0."
            )
        return joint / evidence[:, None]

    def arguments(self, number: int, rows: Tensor) -> list[Tensor]:
        """What a declaration's network is given for some rows [calls, inputs]: a tensor for each input."""
        values = self.inputs.values
        return [
            values[own[:, None], column] if column else values[own]
            for own, column in zip(rows.T, self.columns[number], strict=True)
        ]

    def network(self, name: str) -> nn.Module:
        return self.networks[self.names.index(name)]

    def outputs(self, number: int, rows: Tensor) -> Tensor:
        """A declaration's probabilities [calls, heads], checked."""
        own = self.outline.declarations[number]
        network, parts = self.network(own.network), self.arguments(number, rows)
        if isinstance(network, Classifier):
            return torch.as_tensor(network(*parts)).to(self.learnables.logits)
        like = next(network.parameters(), torch.empty(0))
        given = network(*(x.to(like) if x.is_floating_point() else x.to(like.device) for x in parts))
        given = given[:, None] if own.is_fact and given.ndim == 1 else given
        if given.shape != (len(rows), len(own.heads)):
            raise KanlpError(
                f"{own.place}: {own.network} must give {len(own.heads)} outputs for each row, "
                f"not the shape {tuple(given.shape)} for {len(rows)} rows."
            )
        given = given.to(self.learnables.logits)
        sound = ((given >= 0) & (given <= 1)).all(dim=1) & (((given.sum(dim=1) - 1).abs() < SLACK) | own.is_fact)
        for i in (~sound).nonzero()[:1, 0].tolist():
            keys = ", ".join(self.inputs.keys[row] for row in rows[i].tolist())
            last = "a sigmoid" if own.is_fact else "a softmax"
            raise KanlpError(
                f"{own.place}: the outputs of {own.network} for {keys} are not probabilities. End it with {last}."
            )
        return torch.as_tensor(given)
