"""The bodies that have been proposed for a target, each scored exactly on all its examples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.induce.beam import information
from kanlp.ilp.induce.bits import Focus, Words, pack, size, unpack
from kanlp.ilp.induce.forms import joined_conditions, merged, replaced, shorter, thresholds
from kanlp.ilp.induce.language import ATOM, Language, Target
from kanlp.ilp.induce.links import is_link
from kanlp.kernels import Floats
from kanlp.logic import join
from kanlp.logic.rules import Condition, Conditions

#: A condition whose join takes more steps than this for each example, plus the spare ones, is dropped.
JOIN_STEPS, SPARE_JOIN_STEPS = 200, 4_000_000


class Candidate(NamedTuple):
    conditions: Conditions
    origin: Origin
    bits: float
    cover: Words
    right: int
    wrong: int


class Pool:
    def __init__(self, language: Language, target: Target) -> None:
        self.language, self.target = language, target
        self.candidates: dict[Conditions, Candidate] = {}
        #: The examples that meet each condition, or None if its join is too large.
        self.covers: dict[Condition, Words | None] = {}
        self._bits: dict[Condition, float] = {}
        self._everything = target.sides[0] | target.sides[1]
        self._work = JOIN_STEPS * len(target.rows) + SPARE_JOIN_STEPS
        self._improved: set[Conditions] = set()

    def add(self, conditions: Conditions | None, origin: Origin, loose: bool = False) -> Candidate | None:
        """None if it cannot be made safe or be scored, or if it lacks a link that it needs and is not `loose`."""
        head = self.target.head
        safe = None if conditions is None else self.language.domains.safe(head, conditions)
        if safe is None:
            return None
        if (safe := joined_conditions(safe)) not in self.candidates:
            if self.target.linked and not (loose or is_link(safe)):
                return None
            cover = self.cover(safe)
            if cover is None:
                return None
            right, wrong = size(cover & self.target.sides).tolist()
            bits = ATOM + sum(map(self.bits, safe))
            self.candidates[safe] = Candidate(safe, origin, bits, cover, right, wrong)
        return self.candidates[safe]

    def bits(self, condition: Condition) -> float:
        if condition not in self._bits:
            self._bits[condition] = self.language.condition_bits(self.target.head, condition)
        return self._bits[condition]

    def cover(self, conditions: Conditions) -> Words | None:
        cover: Words = self._everything
        for condition in conditions:
            if condition not in self.covers:
                self.covers[condition] = self._meeting(condition)
            if (own := self.covers[condition]) is None:
                return None
            cover = cover & own
        return cover

    def improve(self, candidate: Candidate, focus: Focus) -> None:
        """Add its shorter forms and its best thresholds, and go on with those that are better."""
        if candidate.conditions in self._improved:
            return
        self._improved.add(candidate.conditions)
        head, body = self.target.head, candidate.conditions
        forms = [*shorter(head, body), *merged(head, body), *self._retuned(candidate, focus)]
        others = [candidate, *filter(None, (self.add(form, candidate.origin) for form in forms))]
        right, wrong = focus.of_sets(np.array([c.cover for c in others]))
        savings = information(right, wrong, focus.totals()) - [c.bits for c in others]
        allowed = (wrong == 0) | (wrong[0] > 0)  # One that makes no mistake should stay so.
        self.improve(others[int(np.argmax(np.where(allowed, savings, -np.inf)))], focus)

    def _meeting(self, condition: Condition) -> Words | None:
        target, counts = self.target, np.zeros(len(self.target.rows), dtype=np.int32)
        if condition.is_denial:
            stated = self.cover((Condition(condition.literals),))
            return None if stated is None else self._everything & ~stated
        asked = self.language.store, condition.literals
        try:
            if condition.is_plain:
                seeds, _ = join.groundings(
                    *asked, (), target.variables, target.rows, most=1, hidden=target.head, work=self._work
                )
                counts[seeds] = 1
            else:
                tally = join.tally(*asked, target.variables, target.rows, hidden=target.head, work=self._work)
                counts[tally.seeds] = tally.counts
        except join.TooLarge:
            return None
        return pack(condition.holds(counts))

    def _retuned(self, candidate: Candidate, focus: Focus) -> Iterator[Conditions]:
        """The body with one threshold moved to where it tells most, and to where it just makes no mistake."""
        target, store = self.target, self.language.store
        for condition in (c for c in candidate.conditions if c.is_plain or c.is_denial):
            others = tuple(c for c in candidate.conditions if c != condition)
            for test, variable, sign in thresholds(condition.literals):
                rest = [literal for literal in condition.literals if literal != test]
                among = np.flatnonzero(unpack(self.cover(others), len(target.rows)))  # type: ignore[arg-type]
                try:
                    seeds, codes = join.groundings(
                        store, rest, [variable], target.variables, target.rows[among], work=self._work
                    )
                except join.TooLarge:
                    continue
                values = sign * store.numbers[codes[:, 0]]
                order = np.argsort(-values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
                order = order[np.sort(np.unique(seeds[order], return_index=True)[1])]  # Each example's utmost value.
                met = np.cumsum(focus.weights[:, among[seeds[order]]], axis=1) * focus.unit
                met = focus.totals(among)[:, None] - met if condition.is_denial else met
                for cut in best_cuts(values[order], met, focus.totals()):
                    yield (*others, replaced(condition, test, test._replace(right=store.names[codes[order[cut], 0]])))


def best_cuts(values: Floats, met: Floats, totals: Floats) -> list[int]:
    """After which of some sorted values to cut. `met` [2, values] has the weights that each cut covers."""
    ends = np.flatnonzero(np.diff(values, append=np.inf))
    if not len(ends):
        return []
    right, wrong = met[:, ends]
    return sorted({int(ends[np.argmax(score)]) for score in (information(right, wrong, totals), right * (wrong == 0))})
