"""Train the chooser on the wordings, altered as other people's would be."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from kanlp.qa.knowledge import Chain, relation_counts
from kanlp.qa.lessons import Lesson, Mode
from kanlp.qa.lexicon import BLANK, FIRST_WORD, MARK, UNKNOWN, Lexicon
from kanlp.qa.network import Chooser, padded
from kanlp.qa.parses import Wording

BATCH, LEARNING_RATE, DECAY = 128, 0.01, 0.02
#: Updates for each wording, within bounds.
STEPS_PER_WORDING, STEPS = 3, (300, 3000)
#: The chances that a word turns unknown, that it is left out, and that words are put in, at most so many.
HIDING, DROPPING, INSERTING, INSERTED = 0.15, 0.1, 0.5, 4
#: The share of wordings that lose all cues to one of their relations, and of those that gain or lose an entity.
SPOILED, MISREAD = 0.15, 0.06


def teach(
    network: Chooser, lessons: Mapping[Wording, Lesson], lexicon: Lexicon, chains: Sequence[Chain], seed: int
) -> None:
    drill = Drill(lessons, lexicon, chains, np.random.default_rng(seed))
    steps = int(np.clip(STEPS_PER_WORDING * len(lessons), *STEPS))
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        rows, wanted, evidence = map(torch.from_numpy, drill.batch())
        modes, chances = network(rows)
        # Any chain that explains the answers will do.
        explained = (chances + evidence).logsumexp(dim=1) * (wanted != Mode.NONE)
        optimiser.zero_grad()
        (torch.nn.functional.nll_loss(modes, wanted) - explained.mean()).backward()
        optimiser.step()
        schedule.step()


class Drill:
    def __init__(
        self, lessons: Mapping[Wording, Lesson], lexicon: Lexicon, chains: Sequence[Chain], random: np.random.Generator
    ) -> None:
        self.random, self.rows = random, padded(list(map(lexicon.encode, lessons)), INSERTED)
        self.modes = np.array([lesson.mode for lesson in lessons.values()])
        self.evidence, self.cues = _evidence(lessons, chains), lexicon.cues
        #: The relations of each wording's best chain that some word of it speaks of [wordings, relations].
        self.needs = self.cues[self.rows].any(axis=1) & (relation_counts(chains) > 0)[self.evidence.argmax(axis=1)]
        # The rarer modes are seen more often than their share.
        self.chances = np.bincount(self.modes)[self.modes] ** -0.5
        self.chances /= self.chances.sum()
        words = self.rows[self.rows >= FIRST_WORD]
        in_modes = [np.isin(words, self.rows[self.modes == mode]) for mode in np.unique(self.modes)]
        #: The words that speak of a relation are seldom lost by chance, and those that speak of counting never.
        self.kept, self.counting = np.asarray(self.cues.any(axis=1)), lexicon.counting
        #: Words that say nothing of a relation or a mode.
        self.fillers = np.append(words[~self.cues[words].any(axis=1) & np.all(in_modes, axis=0)], UNKNOWN)

    def batch(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Words [BATCH, length], modes, and the evidence for each chain."""
        random = self.random
        picks = random.choice(len(self.rows), BATCH, p=self.chances)
        rows, modes, needs = self.rows[picks], self.modes[picks], self.needs[picks]
        words, lots, fate = rows >= FIRST_WORD, random.random(rows.shape), random.random(BATCH)
        spoiled = np.argmax(needs * random.random(needs.shape), axis=1)
        idle = words & ~self.kept[rows] & ~self.counting[rows]
        hidden = (lots < np.where(idle, HIDING, HIDING / 4 * self.kept[rows])) | (
            self.cues[rows, spoiled[:, None]] & (fate < SPOILED)[:, None]
        )
        rows[idle & (lots > 1 - DROPPING)] = BLANK
        rows[words & hidden] = UNKNOWN
        misread = np.flatnonzero(fate > 1 - MISREAD)
        has_two = modes[misread] == Mode.YES_NO
        changed = np.argmax(np.where(has_two[:, None], rows[misread] == MARK, words[misread]) * lots[misread], axis=1)
        rows[misread, changed], modes[misread] = np.where(has_two, UNKNOWN, MARK), Mode.NONE
        modes[(needs & ~self.cues[rows].any(axis=1)).any(axis=1)] = Mode.NONE
        return self._with_insertions(rows), modes, self.evidence[picks]

    def _with_insertions(self, rows: np.ndarray) -> np.ndarray:
        """A run of idle words at the start, at the end or anywhere. Blanks move to the end."""
        random, shape = self.random, (BATCH, INSERTED)
        counts = random.integers(1, INSERTED + 1, BATCH) * (random.random(BATCH) < INSERTING)
        extra = np.where(random.random(shape) < 0.6, UNKNOWN, random.choice(self.fillers, shape))
        rows[:, -INSERTED:] = np.where(np.arange(INSERTED) < counts[:, None], extra, BLANK)
        places = np.tile(np.arange(rows.shape[1], dtype=np.float64), (BATCH, 1))
        places[:, -INSERTED:] = (random.uniform(-0.6, 1.2, BATCH) * (rows[:, :-INSERTED] != BLANK).sum(axis=1))[:, None]
        rows = np.take_along_axis(
            rows, np.argsort(np.where(rows == BLANK, np.inf, places), axis=1, kind="stable"), axis=1
        )
        return rows[:, : (rows != BLANK).sum(axis=1).max()]


def _evidence(lessons: Mapping[Wording, Lesson], chains: Sequence[Chain]) -> np.ndarray:
    """Each chain's log-odds against the best, which favour the short [wordings, chains]."""
    evidence = np.array(
        [[own.evidence.get(chain, -30) - len(chain) for chain in chains] for own in lessons.values()], np.float32
    )
    return np.asarray(evidence - evidence.max(axis=1, keepdims=True))
