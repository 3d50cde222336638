"""Search for one target's crisp rules: explain what is left, then look for a better rule in place of each."""

from collections.abc import Iterator

import numpy as np

from kanlp.ilp.induce.beam import information
from kanlp.ilp.induce.bits import Focus, Words, size, unpack
from kanlp.ilp.induce.cover import MAX_PAIRED, Cover, believed, may_be_exact, shortest_cover
from kanlp.ilp.induce.explore import Explorer
from kanlp.ilp.induce.pool import Candidate

#: In units of effort: what goes into tables at first and each time that the search is stuck, and how long it
#: goes on without a better program, if it has one with no mistake and if not. It never goes beyond the most,
#: nor beyond the last number where no program without mistakes is in sight.
FIRST_TABLES, MORE_TABLES, PATIENCE_IF_EXACT, PATIENCE, MOST, MOST_IF_NOISY = 0.15, 0.3, 0.5, 1.5, 20.0, 3.0
#: A description must be this many bits shorter to count as progress, and with mistakes this share shorter.
PROGRESS, PROGRESS_SHARE = 3.0, 0.02


class Covering:
    def __init__(self, explorer: Explorer, given: Words, most: int) -> None:
        """`given` holds the examples that a prior covers, and `most` bounds the number of rules."""
        self.explorer, self.pool, self.target = explorer, explorer.pool, explorer.target
        self.given, self.most = given, most
        self.noisy = self.exact = shortest_cover(self.target, [], (), given, most, exact=False)
        self._done: set[bytes] = set()
        self.out_of_time = False

    @property
    def best(self) -> Cover:
        return believed(self.noisy, self.exact, self.target.given)

    def run(self, patience: float) -> None:
        """`patience` multiplies the efforts."""
        if self._focus(self.given).weights[0].any():
            self._search(patience)
            self.out_of_time = self.explorer.clock.late

    def limited(self, most: int) -> tuple[Cover, Cover]:
        """The best programs of at most so many rules, with mistakes and without."""
        candidates = list(self.pool.candidates.values())
        noisy, exact = (program.rules if len(program.rules) <= most else () for program in (self.noisy, self.exact))
        return (
            shortest_cover(self.target, candidates, noisy, self.given, most, exact=False),
            shortest_cover(self.target, candidates, exact, self.given, most, exact=True),
        )

    def ranked(self) -> list[Candidate]:
        """All candidates, those that save most on their own first."""
        candidates = list(self.pool.candidates.values())
        right, wrong, bits = np.array([(c.right, c.wrong, c.bits) for c in candidates]).reshape(-1, 3).T
        order = np.argsort(bits - information(right, wrong, size(self.target.sides) * 1.0), kind="stable")
        return [candidates[i] for i in order]

    def _search(self, patience: float) -> None:
        explorer, mark, progressed = self.explorer, (np.inf, np.inf), 0.0
        everything = self._focus(self.given)
        explorer.grow(everything, FIRST_TABLES * patience)
        explorer.survey(everything)
        fresh = True
        while not (explorer.clock.late and (self._done or not fresh)):
            is_in_sight = self._may_be_exact() and self.exact.mistakes <= 2 * self.noisy.mistakes + 10
            if explorer.effort > patience * (MOST if is_in_sight else MOST_IF_NOISY):
                return
            if explorer.effort - progressed > patience * (PATIENCE if self.best.mistakes else PATIENCE_IF_EXACT):
                return
            focus = next((f for f in self._foci() if f.weights.tobytes() not in self._done), None)
            if focus is None:
                if not self._widen(patience) and not fresh:
                    return
                self._done.clear()
                fresh = False
                continue
            self._done.add(focus.weights.tobytes())
            explorer.propose(focus, refine=bool(self.best.mistakes) and not fresh)
            self._choose()
            hopeful = self.exact.total if self._may_be_exact() else 0
            if self.noisy.total < mark[0] * (1 - PROGRESS_SHARE) - PROGRESS or 0 < hopeful < mark[1] - PROGRESS:
                mark, progressed = (min(self.noisy.total, mark[0]), min(hopeful or np.inf, mark[1])), explorer.effort

    def _choose(self) -> None:
        for _ in range(2):
            count = len(self.pool.candidates)
            self.noisy, self.exact = self.limited(self.most)
            moves = min(len(self.noisy.rules) + 1, MAX_PAIRED) ** 2 * len(self.noisy.rules)
            self.explorer.spent += count * moves * (1e-8 + 2e-10 * len(self.given))
            for program in (self.noisy, self.exact)[: 1 + self._may_be_exact()]:
                for rule, others in zip(program.rules, self._without_each(program), strict=True):
                    self.pool.improve(rule, self._focus(others))
            if len(self.pool.candidates) == count:
                return

    def _may_be_exact(self) -> bool:
        return may_be_exact(self.noisy, self.exact, self.target.given)

    def _foci(self) -> Iterator[Focus]:
        self.explorer.resample(unpack(self.noisy.covered, len(self.target.rows)) != self.target.labels)
        programs = [self.exact] * self._may_be_exact() + [self.noisy] * bool(self.best.mistakes)
        covers = [self.given, *(program.covered for program in programs)]
        covers += [others for program in programs for others in self._without_each(program)]
        return (focus for focus in map(self._focus, covers) if focus.weights[0].any())

    def _without_each(self, program: Cover) -> list[Words]:
        covers = np.array([self.given, *(rule.cover for rule in program.rules)])
        return [np.bitwise_or.reduce(np.delete(covers, i, axis=0)) for i in range(1, len(covers))]

    def _focus(self, covered: Words) -> Focus:
        return Focus.of(*unpack(self.target.sides & ~covered, len(self.target.rows)))

    def _widen(self, patience: float) -> bool:
        """Build more tables, and look for what the wrongly covered examples share, so that rules can deny it."""
        explorer, labels = self.explorer, self.target.labels
        covered = unpack(self.noisy.covered, len(labels))
        inside = Focus.of(labels & covered, ~labels & covered)
        for focus in (self._focus(self.given), inside, self._focus(self.noisy.covered)):
            if focus.weights.any(axis=1).all():
                explorer.survey(focus)
                if explorer.language.settings.exceptions:
                    explorer.propose(focus.reversed(), depth=3)
        left = self._focus(self.exact.covered if self.exact.mistakes and self._may_be_exact() else self.given)
        return explorer.grow(left, MORE_TABLES * patience)
