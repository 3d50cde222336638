"""The search for a solution: several ladders of ever larger networks, of which the most promising is climbed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kanlp.progress import Report
from kanlp.science.pde.doubt import Attempt, estimated_error
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.settings import Settings
from kanlp.science.pde.training import MEASUREMENT_WEIGHT, Trainer, Verdict, count_parameters

NEAR_AIM = 100  # A ladder that ends within this factor of the aim leaves the others unclimbed.
OUTRUN = 10  # Once a guess has converged, a ladder that is behind it by this factor is given up.
AT_NOISE = 0.95  # A larger network that leaves this share of the score has found only noise left to fit.


class Stage(NamedTuple):
    name: str
    guess: Guess
    promising: bool = False  # Whether the next stage is worth more than a look at a further ladder.


@dataclass
class Search:
    trainer: Trainer
    settings: Settings
    report: Report
    best: Guess | None = None
    settled: bool = False
    attempts: list[Attempt] = field(default_factory=list)  # The best comes first.

    @property
    def doubt(self) -> float | None:
        """The best guess's estimated error. Measurements are a better check, and attempts differ by their noise."""
        if self.trainer.known is not None:
            return None
        best, *others = self.attempts
        return estimated_error(best, others, self.trainer.scales.spread, self.settings.tolerance)

    def score(self, guess: Guess) -> float:
        return self.trainer.judge(guess).score

    def climb(self, ladders: list[Iterator[Stage]]) -> Guess:
        """Each ladder gets a first stage, and then the one with the best guess goes on."""
        tops: dict[Iterator[Stage], Guess] = {}
        stage = None
        while (ladders or tops) and not self.settled and (self.best is None or self.trainer.seconds_left > 0):
            scores = {ladder: self.score(top) for ladder, top in tops.items()}
            opens = ladders and not (tops and stage and stage.promising)
            ladder = ladders.pop(0) if opens else min(scores, key=lambda each: scores[each])
            if not opens and self._is_outrun(scores[ladder]):
                stage = None
            elif stage := next(ladder, None):
                verdict = self.trainer.judge(stage.guess)
                if opens or verdict.score < scores[ladder]:
                    tops[ladder] = stage.guess
                self._consider(stage, verdict)
            if stage is None and not opens:
                del tops[ladder]
                self.settled = self._suffices(scores[ladder] / NEAR_AIM)
        assert self.best is not None
        return self.best

    def _suffices(self, score: float) -> bool:
        return score <= self.settings.aim and (self.doubt or 0) <= self.settings.tolerance

    def _is_outrun(self, score: float) -> bool:
        assert self.best is not None
        best = self.trainer.judge(self.best)
        return best.worst <= self.settings.tolerance and score > OUTRUN * best.score

    def _consider(self, stage: Stage, verdict: Verdict) -> None:
        before = None if self.best is None else self.score(self.best)
        larger = self.best and count_parameters(stage.guess.network) > count_parameters(self.best.network)
        own = self.trainer.judge(stage.guess, own_scales=True).score
        self.attempts.append(Attempt(stage.guess.at(self.trainer.probes), own))
        if before is None or verdict.score < before:
            self.attempts.insert(0, self.attempts.pop())
            self.best = stage.guess
            self.trainer.rescale(stage.guess)
            self.settled = self._suffices(self.score(stage.guess))
        if before and larger and verdict.misfit and verdict.misfit <= self.settings.noise:
            lawful = verdict.worst <= min(self.settings.tolerance, MEASUREMENT_WEIGHT**2 * verdict.misfit)
            self.settled |= lawful and AT_NOISE < verdict.score / before < 1 / AT_NOISE
        spent = 1 - self.trainer.seconds_left / (self.settings.time or 1)
        self.report(f"{stage.name}: residual {own:.1e}", min(max(spent, 0), 1))
