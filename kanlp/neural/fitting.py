"""Train a program's networks and probabilities on its goals, by cross-entropy."""

import copy
import math
import time
from dataclasses import dataclass

import torch
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.files.notes import note
from kanlp.neural.batches import Batch
from kanlp.neural.module import Inference
from kanlp.neural.networks import Classifier
from kanlp.neural.outline import FALSE, TRUE
from kanlp.neural.settings import Settings
from kanlp.printing import counted
from kanlp.progress import Report

BATCH, DECAY = 128, 0.05
#: Learning rates: for a KAN, for a user's own network, and for a probability's log-odds.
KAN_RATE, OWN_RATE, PROBABILITY_RATE = 0.02, 0.003, 0.05
#: Unless epochs are given: so many, within these bounds on the updates.
EPOCHS, STEPS = 25, (400, 20_000)
#: From so many examples on, this share is held out to choose among so many states on the way.
ENOUGH, HELD, CHECKS = 100, 0.1, 20
#: The last state wins unless an earlier one is better by so many standard errors.
SURER = 1.0
#: How many goals are run at once where nothing is trained.
EVALUATED = 2048


@dataclass(frozen=True)
class Training:
    examples: int
    shapes: int
    steps: int
    #: The mean cross-entropy of the examples that were trained on, and of those held out, if any.
    loss: float
    held_out_loss: float | None
    #: Of the updates alone, without compiling.
    seconds: float

    def __str__(self) -> str:
        held = "" if self.held_out_loss is None else f", and {self.held_out_loss:.3f} on a held-out tenth"
        return (
            f"Trained on {counted(self.examples, 'example')} of {counted(self.shapes, 'shape')}, "
            f"in {counted(self.steps, 'update')}.\n"
            f"The mean cross-entropy is {self.loss:.3f}{held}."
        )


def fit(program: Inference, batch: Batch, labels: Tensor, settings: Settings, report: Report) -> Training:
    generator = torch.Generator().manual_seed(settings.seed)
    usable = _usable(batch, labels)
    order = usable[torch.randperm(len(usable), generator=generator)]
    held, trained = order.tensor_split([int(HELD * len(order)) * (len(order) >= ENOUGH)])
    per_epoch = math.ceil(len(trained) / BATCH)
    steps = settings.epochs * per_epoch if settings.epochs else min(max(EPOCHS * per_epoch, STEPS[0]), STEPS[1])
    optimiser = _optimiser(program)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 20, 1 - step / steps))
    best: tuple[Tensor, dict[str, Tensor]] | None = None
    waiting, started = list[Tensor](), time.perf_counter()
    for step in range(1, steps + 1):
        waiting = waiting or list(trained[torch.randperm(len(trained), generator=generator)].tensor_split(per_epoch))
        chosen = waiting.pop()
        if not program.training:
            program.train()
        optimiser.zero_grad()
        if (loss := cross_entropy(program(batch[chosen]), labels[chosen]).mean()).requires_grad:
            loss.backward()
        optimiser.step()
        schedule.step()
        if step % -(-steps // CHECKS) == 0 or step == steps:
            report("training", 0.1 + 0.9 * step / steps)
            losses = cross_entropy(predicted(program, batch[held]), labels[held])
            if len(held) and (best is None or losses.mean() < best[0].mean()):
                best = losses, copy.deepcopy(program.state_dict())
    seconds = round(time.perf_counter() - started, 2)
    if best and (gains := losses - best[0]).mean() > SURER * gains.std() / math.sqrt(len(held)):
        program.load_state_dict(best[1])
    trained_loss, held_loss = (
        float(cross_entropy(predicted(program, batch[own]), labels[own]).mean()) for own in (trained, held)
    )
    return Training(len(batch), len(batch.groups), steps, trained_loss, held_loss if len(held) else None, seconds)


def cross_entropy(chances: Tensor, labels: Tensor) -> Tensor:
    return -(labels * (chances.clamp(min=0) + 1e-30).log() + (1 - labels) * ((1 - chances).clamp(min=0) + 1e-12).log())


@torch.no_grad()
def predicted(program: Inference, batch: Batch) -> Tensor:
    program.eval()
    return torch.cat([program(batch[start : start + EVALUATED]) for start in range(0, max(len(batch), 1), EVALUATED)])


def _usable(batch: Batch, labels: Tensor) -> Tensor:
    """The examples whose probability training can change. The others are named if the program gets them wrong."""
    roots, usable = torch.empty(len(batch), dtype=torch.int64), torch.empty(len(batch), dtype=torch.bool)
    for group, own, members in batch.parts():
        can_learn = any(variable.kind in ("neural", "learned") for variable in group.circuit.compiled.variables)
        roots[own] = group.circuit.roots[group.columns[members]]
        usable[own] = (roots[own] > TRUE) & can_learn
    wrong = (((roots == FALSE) & (labels > 0)) | ((roots == TRUE) & (labels < 1))).nonzero()[:, 0].tolist()
    if not usable.any():
        cause = "has no proof" if roots[0] == FALSE else "depends on no network and no t(...)"
        raise KanlpError(f"{batch.places[0]}: this goal {cause}, and no other gives anything to train either.")
    if wrong:
        more = f", with {len(wrong) - 1:,} more of its kind" * (len(wrong) > 1)
        note(f"{batch.places[wrong[0]]}: the rules get this example wrong whatever is learned. It is left out{more}.")
    return usable.nonzero()[:, 0]


def _optimiser(program: Inference) -> torch.optim.Optimizer:
    groups = [{"params": [program.learnables.logits], "lr": PROBABILITY_RATE, "weight_decay": 0}]
    seen: set[Tensor] = set()
    for network in program.networks:  # Two of a user's networks may share a part.
        own = [weight for weight in network.parameters() if weight not in seen]
        seen.update(own)
        rate, decay = (KAN_RATE, DECAY) if isinstance(network, Classifier) else (OWN_RATE, 0)
        groups.append({"params": own, "lr": rate, "weight_decay": decay})
    return torch.optim.AdamW(groups, fused=True)
