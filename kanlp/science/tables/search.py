"""Choosing shape, grid and rotation by cross-validation.

Designs race on the first folds. The best run on all, and the networks of their folds are blended, which predicts
better than any one of them and needs no further training.
"""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from kanlp.cores import cores
from kanlp.kan import KAN, limited_threads
from kanlp.kan.splines import Vector
from kanlp.progress import Report
from kanlp.science.tables.blend import Blend, outputs
from kanlp.science.tables.designs import FIRST, SUPPLE, Design, Late, neighbours, trained
from kanlp.science.tables.problem import Problem
from kanlp.science.tables.scores import losses
from kanlp.science.tables.settings import Settings

FOLDS = 5
#: Designs race on as many folds as hold out about so many rows, and at most on `RACE_FOLDS`.
RACE_ROWS, RACE_FOLDS = 150, 2
#: Of a larger table, the race sees a sample, and the winners train once on all but a held-out part.
LARGE, HELD_OUT = 8000, 10_000
FINALISTS = 3
#: A design with more than this multiple of the leader's loss is out.
BEHIND = 1.5
#: The blend is drawn in so many equal parts, each of which must lower the loss to this share.
PARTS, GAIN = 6, 0.998
#: A design's neighbours are tried while they lower the loss to this share.
CLIMB = 0.9


class Fold(NamedTuple):
    train: np.ndarray
    held: np.ndarray


class Chosen(NamedTuple):
    blend: Blend
    shares: dict[Design, float]
    #: Some rows, and what networks that did not train on them predict there.
    held: np.ndarray
    predicted: Vector
    late: bool


class Search:
    def __init__(self, problem: Problem, settings: Settings, seconds: float, report: Report) -> None:
        y, classes = problem.y, len(problem.classes)
        self.x, self.y, self.classes, self.report, self.seed = problem.x, y, classes, report, settings.seed
        self.jobs, self.deadline, self.late = settings.jobs or cores(), time.monotonic() + seconds, False
        self.seconds = seconds
        self.runs: dict[tuple[Design, int], tuple[KAN, Vector]] = {}
        order = np.random.default_rng(settings.seed).permutation(len(y))
        if len(y) > LARGE:
            held, rest = np.split(order, [min(len(y) // 10, HELD_OUT)])
            sample = _folds(rest[:LARGE], y, bool(classes))[0]
            self.folds, self.racing, self.final = [sample, Fold(rest, held)], [0], [1]
        else:
            self.folds, self.final = _folds(order, y, bool(classes)), list(range(FOLDS))
            self.racing = self.final[: min(math.ceil(RACE_ROWS * FOLDS / len(y)), RACE_FOLDS)]

    def _race(self) -> list[Design]:
        """The designs that were tried, best first."""
        deadline = self.deadline - self.seconds / 2
        self.report("trying shapes and grids", 0.05)
        self._run(FIRST[:1], self.racing, math.inf)  # So that there is a model, however short the time.
        self._run(FIRST, self.racing, deadline)
        before = math.inf
        while (loss := self._loss([leader := self._ranked(self.racing)[0]], self.racing)) < CLIMB * before:
            self._run(neighbours(leader), self.racing, deadline)
            before = loss
        return self._ranked(self.racing)

    def run(self, finish: bool) -> Chosen:
        """Without `finish`, only the race is run."""
        ranked, folds = self._race(), self.racing
        if finish:
            self.report("training the best on all rows", 0.4)
            bar = BEHIND * self._loss(ranked[:1], folds)
            # Rotating takes long, and is worth it only where it leads.
            close = [design for design in ranked[1:] if self._loss([design], folds) <= bar and not design.rotates]
            finalists = [ranked[0], *sorted(close, key=lambda design: design != SUPPLE)][:FINALISTS]
            self._run(finalists, self.final, self.deadline)
            folds = self.final if self._ranked(self.final) else folds
        parts = self._blended(self._ranked(folds), folds)
        shares = {design: parts.count(design) / len(parts) for design in parts}
        networks = [self.runs[design, fold][0] for design in shares for fold in folds]
        weights = [share / len(folds) for share in shares.values() for _ in folds]
        blend = Blend(networks, weights, bool(self.classes))
        return Chosen(blend, shares, self._held(folds), self._predicted(parts, folds), self.late)

    def _blended(self, ranked: Sequence[Design], folds: Sequence[int]) -> list[Design]:
        """Forward selection with replacement."""
        parts = [ranked[0]]
        while len(parts) < PARTS:
            more = min(([*parts, design] for design in ranked), key=lambda trial: self._loss(trial, folds))
            if not self._loss(more, folds) < GAIN * self._loss(parts, folds):
                break
            parts = more
        return parts

    def _ranked(self, folds: Sequence[int]) -> list[Design]:
        done = [d for d in dict.fromkeys(d for d, _ in self.runs) if all((d, fold) in self.runs for fold in folds)]
        return sorted(done, key=lambda design: self._loss([design], folds))

    def _held(self, folds: Sequence[int]) -> np.ndarray:
        return np.concatenate([self.folds[fold].held for fold in folds])

    def _predicted(self, parts: Sequence[Design], folds: Sequence[int]) -> Vector:
        return np.concatenate([np.mean([self.runs[design, fold][1] for design in parts], axis=0) for fold in folds])

    def _loss(self, parts: Sequence[Design], folds: Sequence[int]) -> float:
        return float(losses(self._predicted(parts, folds), self.y[self._held(folds)]).mean())

    def _run(self, designs: Sequence[Design], folds: Sequence[int], deadline: float) -> None:
        def run(job: tuple[Design, int]) -> tuple[KAN, Vector] | None:
            train, held = self.folds[job[1]]
            if time.monotonic() > deadline:
                return None
            try:
                network = trained(job[0], self.x[train], self.y[train], self.classes, self.seed + job[1], deadline)
            except Late:
                return None
            return network, outputs(network, self.x[held], bool(self.classes))

        designs = [design for design in designs if design.suits(*self.x.shape)]
        jobs = [(design, fold) for design in designs for fold in folds if (design, fold) not in self.runs]
        with _pool(self.jobs) as pool:
            results = list(pool.map(run, jobs))
        self.late |= None in results
        self.runs |= {job: result for job, result in zip(jobs, results, strict=True) if result}


@contextmanager
def _pool(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Each network has one thread, so the model does not depend on their number."""
    with limited_threads(1):
        pool = ThreadPoolExecutor(jobs, initializer=torch.set_num_threads, initargs=(1,))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def _folds(order: np.ndarray, y: Vector, stratified: bool) -> list[Fold]:
    order = order[np.argsort(y[order], kind="stable")] if stratified else order
    return [Fold(np.delete(order, np.s_[fold::FOLDS]), order[fold::FOLDS]) for fold in range(FOLDS)]
