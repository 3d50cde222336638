"""Training the network on windows."""

from collections.abc import Callable
from itertools import chain, islice

import numpy as np
import torch

from kanlp.qa.masks.network import KAN_LAYERS, Filler, Makers
from kanlp.qa.masks.windows import MOST, UNKNOWN, Windows
from kanlp.words.profiles import Profiles

#: Passes over the windows, unless that makes more than MOST in all. Time grows with them.
PASSES = 3
#: A batch is this share of the windows, within the bounds, so that a short text gets enough steps.
BATCH_SHARE, BATCHES = 0.01, (32, 512)
RATE, DECAY = 0.01, 0.1
#: How often a context word is replaced by an unknown one.
DROPPED = 0.1
#: How many rivals are drawn for a batch, beside its own hidden words.
RIVALS = 256


def taught(
    profiles: Profiles,
    windows: Windows,
    seed: int,
    report: Callable[[float], None] = lambda share: None,
    layers: Makers = KAN_LAYERS,
) -> Filler:
    """Cross-entropy over a sample of the candidates, so that a step costs the same for any vocabulary."""
    candidates, answers, counts = np.unique(windows.hidden, return_inverse=True, return_counts=True)
    count, random = len(answers), np.random.default_rng(seed)
    network = Filler(profiles, candidates, (counts / count).astype(np.float32), seed, layers)
    size = int(np.clip(BATCH_SHARE * count, *BATCHES))
    each = -(-count // size)
    steps = min(PASSES * each, MOST // size)
    # The chance that a candidate is in a step's sample. Its logarithm comes off the score, to undo the sampling.
    chances = 1 - (1 - counts / count) ** size * (1 - 1 / len(candidates)) ** RIVALS
    corrections = torch.from_numpy(np.log(chances).astype(np.float32))
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    batches = chain.from_iterable(np.array_split(random.permutation(count), each) for _ in range(PASSES))
    for step, batch in enumerate(islice(batches, steps)):
        optimiser.param_groups[0]["lr"] = RATE * min(20 * (step + 1) / steps, 1 - step / steps)
        contexts = windows.contexts[batch]
        contexts[random.random(contexts.shape) < DROPPED] = UNKNOWN
        drawn = np.concatenate([answers[batch], random.integers(len(candidates), size=RIVALS)])
        among, places = torch.unique(torch.from_numpy(drawn), return_inverse=True)
        scores = network(torch.from_numpy(contexts), among) - corrections[among]
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, places[: len(batch)]).backward()
        optimiser.step()
        report(step / steps)
    return network.requires_grad_(False)
