"""Choose clauses for all targets and spare predicates together, by what they derive from the background alone."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kanlp.ilp.clock import Clock
from kanlp.ilp.induce.chaining import STEPS, UPDATES, soft_choice
from kanlp.ilp.induce.cover import MAX_PAIRED, believed, mistake_bits
from kanlp.ilp.induce.ground import consequences, ground
from kanlp.ilp.induce.language import Target
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.rules import Conditions, Rule, reads
from kanlp.logic.store import Store

#: How many ground clauses may be visited in all by gradient descent, and by moves that are only worth a try.
SOFT_VISITS, SPARE_VISITS = 1e8, 1e8
RESTARTS = 3


class Choice(NamedTuple):
    rule: Rule
    origin: str
    bits: float
    #: Whether it is the user's, and so in every program.
    fixed: bool = False


class Theory(NamedTuple):
    clauses: tuple[Choice, ...]
    bits: float
    total: float
    mistakes: int
    #: All atoms that it derives, by predicate.
    derived: dict[Predicate, Ints]

    @property
    def bodies(self) -> list[Conditions]:
        return [choice.rule.conditions for choice in self.clauses]


class Joint:
    def __init__(self, store: Store, choices: Sequence[Choice], targets: Sequence[Target], most: int) -> None:
        """Raises TooLarge if all the choices together derive too much."""
        self.choices, self.targets, self.most = choices, targets, most
        self.ground, self.atoms = ground(store, [choice.rule for choice in choices], targets)
        self.bits = np.array([choice.bits for choice in choices])
        self.fixed = np.array([choice.fixed for choice in choices], dtype=np.bool_)
        heads = [choice.rule.head.predicate for choice in choices]
        spare = set(heads).difference(target.predicate for target in targets)
        self.heads = np.array([list(self.atoms).index(head) for head in heads])
        #: Each clause with the definitions of the spare predicates that it reads.
        self.moves = np.eye(len(choices), dtype=np.bool_)
        for move, choice in zip(self.moves, choices, strict=True):
            if needed := spare.intersection(reads(choice.rule)).difference([choice.rule.head.predicate]):
                move |= [head in needed for head in heads]
        self.defining = np.array([head in spare for head in heads], dtype=np.bool_)
        self.recursive = np.array([not reads(c.rule).isdisjoint(self.atoms) for c in choices]) & ~self.defining
        self.visits = 0.0

    def best(self, start: Sequence[Choice], random: np.random.Generator, clock: Clock) -> Theory:
        """Gradient descent and an earlier program give the starts, from which an exact local search goes on."""
        programs = [np.array([choice in start for choice in self.choices]) | self.fixed]
        size = len(self.ground.heads) + len(self.ground.waits)
        for _ in range(int(np.clip(SOFT_VISITS / (size * STEPS * UPDATES), 1, RESTARTS))):
            if not clock.late:
                programs.append(soft_choice(self.ground, self.bits, self.fixed, random) > 0.5)
        noisy = self._theory(shortest := self._shortest(programs, False, clock))
        exact = self._theory(self._shortest([shortest, *programs], True, clock)) if noisy.mistakes else noisy
        return believed(noisy, exact, sum(target.given for target in self.targets))

    def _shortest(self, starts: Sequence[Bools], exact: bool, clock: Clock) -> Bools:
        self.visits = 0.0
        ends = [self._descend(program, exact, clock) for program in starts]
        # A recursive clause and its base are of no use apart, so single moves do not find them.
        for move in self.moves[self.recursive]:
            if self.visits < SPARE_VISITS / 2 and not clock.late:
                paired = self.moves | move | self.fixed
                ends.append(self._descend(paired[np.argmin(self._totals(paired, exact))], exact, clock))
        return self._with_shorter_pair(ends[int(np.argmin(self._totals(np.array(ends), exact)))], exact)

    def _with_shorter_pair(self, program: Bools, exact: bool) -> Bools:
        """Two clauses that call each other can only be exchanged together."""
        own, recursive = np.flatnonzero(program & self.recursive & ~self.fixed), np.flatnonzero(self.recursive)
        options = [program[None]]
        for pair in map(list, combinations(own, 2) if len(own) <= MAX_PAIRED else ()):
            first, second = (recursive[self.heads[recursive] == self.heads[clause]] for clause in pair)
            one, other = np.nonzero(self.bits[first, None] + self.bits[second] < self.bits[pair].sum())
            rest = program & ~np.isin(np.arange(len(program)), pair)
            if self._visits(len(one)) * len(own) ** 2 < SPARE_VISITS:
                options.append(self._tidy(rest | self.moves[first[one]] | self.moves[second[other]]))
        programs = np.concatenate(options)
        return np.asarray(programs[np.argmin(self._totals(programs, exact))])

    def _theory(self, program: Bools) -> Theory:
        mistakes, holds = consequences(self.ground, program[None], len(self.targets))
        parts = np.split(holds[2:], np.cumsum(list(map(len, self.atoms.values())))[:-1])
        return Theory(
            tuple(choice for choice, chosen in zip(self.choices, program, strict=True) if chosen),
            float(self.bits @ program),
            float(self._totals(program[None], False)[0]),
            int(mistakes.sum()),
            {predicate: rows[part] for (predicate, rows), part in zip(self.atoms.items(), parts, strict=True)},
        )

    def _visits(self, programs: int) -> float:
        """A word of 64 programs takes about as long as four single ones."""
        return (1 + programs / 16) * len(self.ground.heads) + 1000 * programs

    def _totals(self, programs: Bools, exact: bool) -> Floats:
        self.visits += self._visits(len(programs))
        mistakes, _ = consequences(self.ground, programs, len(self.targets))
        totals = programs @ self.bits + 1e9 * np.maximum(programs.sum(axis=1) - self.most, 0)
        for number, target in enumerate(self.targets):
            totals += mistake_bits(target, mistakes[:, 0, number], mistakes[:, 1, number], exact)
        return np.asarray(totals)

    def _tidy(self, programs: Bools) -> Bools:
        """With the definitions of just those spare predicates that some clause reads."""
        if not self.defining.any():
            return programs
        wanted = (programs & ~self.defining).astype(np.float32) @ self.moves.astype(np.float32) > 0
        return np.asarray(wanted | self.fixed)

    def _descend(self, program: Bools, exact: bool, clock: Clock) -> Bools:
        """Add or drop one clause, or failing that swap one for another of its head, while it pays."""
        program, free = self._tidy(program[None])[0], ~self.fixed & ~self.defining
        total, swapping = self._totals(program[None], exact)[0], False
        while not clock.late:
            if swapping:
                dropped, added = np.nonzero((program & free)[:, None] & ~program & (self.heads[:, None] == self.heads))
                if self.visits + self._visits(len(added)) > SPARE_VISITS:
                    break
            else:
                dropped = added = np.flatnonzero(free)
            gains = total - self._totals(self._moved(program, dropped, added, swapping), exact)
            before = total
            # Several moves may hold together, and checking one is cheaper than trying all again.
            for i in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 1e-6)].tolist()[: len(program)]:
                trial = self._moved(program, dropped[i : i + 1], added[i : i + 1], swapping)
                if (then := self._totals(trial, exact)[0]) < total - 1e-6 and total - then > gains[i] / 2:
                    program, total = trial[0], then
            if total == before and swapping:
                break
            swapping = total == before
        return np.asarray(program)

    def _moved(self, program: Bools, dropped: Ints, added: Ints, swapping: bool) -> Bools:
        programs: Bools = program | (self.moves[added] & (swapping | ~program[added])[:, None])
        programs[np.arange(len(dropped)), dropped] = ~program[dropped] & (not swapping)
        return self._tidy(programs)
