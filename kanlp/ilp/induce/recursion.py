"""Recursion and invention wrap the search for single targets.

Bodies that read a target are proposed on stand-ins for it: its examples, and what the program so far
derives. Either can mislead, so these are only candidates, among which `joint.py` chooses.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.clock import Clock
from kanlp.ilp.induce.beam import information
from kanlp.ilp.induce.bits import Focus, unpack
from kanlp.ilp.induce.covering import PROGRESS, Covering
from kanlp.ilp.induce.explore import Explorer
from kanlp.ilp.induce.joint import Choice, Joint, Theory
from kanlp.ilp.induce.language import ATOM, Language, Target
from kanlp.ilp.induce.pool import Candidate, Pool
from kanlp.ilp.induce.spares import Spares
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Atom, Predicate
from kanlp.logic.join import TooLarge
from kanlp.logic.keys import rows_among
from kanlp.logic.rules import Condition, Rule, reads

#: How often new candidates are proposed, and how many sets of them are grounded each time, or at a first look.
ROUNDS, ATTEMPTS, FIRST_LOOK = 4, 12, 5
#: The effort that goes into tables for each target and stand-in, and the most columns in a body there.
TABLES, DEPTH = 0.06, 4
#: The most positives, and negatives, that bodies are proposed on.
SAMPLE = 4000
#: How many bodies one search hands on for each of its aims, and the least precision of one.
KEPT, LEAST_PRECISION = 8, 0.6
#: A program with no mistake and at most this long for each target ends the rounds.
SHORTEST = 7 * ATOM
#: No body reads a target of more arguments than this. There are too many ways to fill them.
WIDEST = 4
#: A unary predicate of at most this many facts, such as `zero`, may be where a recursion starts.
RARE = 2


class Recursion:
    def __init__(
        self,
        language: Language,
        coverings: Sequence[Covering],
        prior: Sequence[Choice],
        most: int,
        patience: float,
        clock: Clock,
    ) -> None:
        self.language, self.coverings, self.most, self.patience = language, coverings, most, patience
        self.targets = [covering.target for covering in coverings]
        self.random, self.clock = coverings[0].explorer.random, clock
        self.spares = Spares(language)
        self.flat = [*prior, *(_choice(c.target, rule) for c in coverings for rule in c.best.rules)]
        #: The candidates, each with its precision on the stand-in that it was found on. Those in use rank first.
        self.choices: dict[Rule, tuple[Choice, float]] = {choice.rule: (choice, 2.0) for choice in self.flat}

    def run(self, thorough: bool) -> Theory | None:
        """None if no clause that reads a target or a spare predicate is in sight, or if they derive too much.

        Unless `thorough`, it goes on after a first look only if that found something.
        """
        for covering in self.coverings:
            everything = Focus.of(covering.target.labels, ~covering.target.labels)
            self._keep(covering.pool, [*covering.pool.candidates.values(), *self._seeds(covering.pool)], everything)
        closures = self.spares.closures()
        for target in self.targets if closures else ():
            self._propose(self.spares.language, target, closures, target.labels)
        best: Theory | None = None
        for number in range(ROUNDS):
            derived = best.derived if best else {}
            for stated in (True, False)[: 1 + bool(best)]:
                language = self._standing_in(derived, stated)
                for target in self.targets:
                    left = target.labels & ~rows_among(target.rows, derived.get(target.predicate, target.rows[:0]))
                    wanted = left if number > 1 or (number and not stated) else target.labels
                    self._propose(language, target, self.language.derived, wanted)
            found = self._choose(best, ATTEMPTS if thorough or best else FIRST_LOOK)
            if found is None or (best and found.total > best.total - PROGRESS and found.mistakes >= best.mistakes):
                return best
            if not found.mistakes and found.bits <= SHORTEST * len(self.targets):
                return found
            if not thorough and found.total > sum(covering.best.total for covering in self.coverings) - PROGRESS:
                return found
            best = found
        return best

    def _choose(self, last: Theory | None, attempts: int) -> Theory | None:
        start = last.clauses if last else self.flat
        for rule in self.spares.unions(
            choice.rule for choice in start if choice.origin != Origin.INVENTED and not choice.fixed
        ):
            bits = ATOM + sum(self.spares.language.condition_bits(rule.head, c) for c in rule.conditions)
            self._offer(Choice(rule, Origin.BEAM, bits), 1.0)
        ranked = [choice for choice, _ in sorted(self.choices.values(), key=lambda entry: (-entry[1], entry[0].bits))]
        if all(reads(choice.rule).isdisjoint(self.spares.language.derived) for choice in (*start, *ranked)):
            return None
        # A few unsound clauses can make all the others derive too much. Halving finds them, and leaves them out.
        groups, admitted, joint = [[choice for choice in ranked if choice not in start]], list(start), None
        for _ in range(attempts):
            if not groups or self.clock.late:
                break
            group = groups.pop()
            try:
                joint = self._joint(admitted + group)
                admitted += group
            except TooLarge:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]] if len(group) > 1 else []
        return joint.best(start, self.random, self.clock) if joint else None

    def _joint(self, choices: list[Choice]) -> Joint:
        read = set().union(*(reads(choice.rule) for choice in choices))
        definitions = [choice for spare, own in self.spares.definitions.items() if spare in read for choice in own]
        return Joint(self.language.store, list(dict.fromkeys(choices + definitions)), self.targets, self.most)

    def _standing_in(self, derived: dict[Predicate, Ints], stated: bool) -> Language:
        language, relations = self.language, {}
        for target in self.targets:
            own = derived.get(target.predicate, language.store.rows(target.predicate))
            if stated:
                own = np.concatenate([own[~rows_among(own, target.rows[~target.labels])], target.rows[target.labels]])
            relations[target.predicate] = own
        readable = [p for p, rows in relations.items() if len(rows) and p in language.derived and p[1] <= WIDEST]
        predicates = tuple(dict.fromkeys([*language.predicates, *readable]))
        return replace(language, store=language.store.with_relations(relations), predicates=predicates)

    def _propose(self, language: Language, target: Target, required: frozenset[Predicate], wanted: Bools) -> None:
        if self.clock.late or not wanted.any():
            return
        # These are only candidates, so a sample of each kind of example will do.
        kinds = wanted, target.labels & ~wanted, ~target.labels
        sample = np.sort(np.concatenate([self.random.permutation(np.flatnonzero(kind))[:SAMPLE] for kind in kinds]))
        target, wanted = replace(target, rows=target.rows[sample], labels=target.labels[sample]), wanted[sample]
        focus = Focus.of(wanted, ~target.labels)
        explorer = Explorer(Pool(language, target), self.random, self.clock, required)
        explorer.grow(focus, TABLES * self.patience)
        explorer.survey(focus)
        for _ in range(2):  # The second time for what the best body leaves.
            explorer.propose(focus, DEPTH)
            found = [c for c in explorer.pool.candidates.values() if required & reads(Rule(target.head, c.conditions))]
            if not (kept := self._keep(explorer.pool, found, focus)):
                return
            wanted = wanted & ~unpack(kept[0].cover, len(wanted))
            focus = Focus.of(wanted, ~target.labels)

    def _keep(self, pool: Pool, candidates: list[Candidate], focus: Focus) -> list[Candidate]:
        """The most telling, the widest with no mistake, and the shortest."""
        target = pool.target
        least = min(LEAST_PRECISION, 2 * target.labels.mean()) if target.unlabelled else LEAST_PRECISION
        candidates = [c for c in candidates if c.right + RARE * (c.wrong <= 1) >= least * (c.right + c.wrong)]
        if not candidates:
            return []
        right, wrong = focus.of_sets(np.array([c.cover for c in candidates]))
        bits = np.array([c.bits for c in candidates])
        gains = information(right, wrong, focus.totals())
        aims = 2 * bits - gains, bits / 1000 - right * (wrong == 0), bits - gains / 1000
        kept = [candidates[i] for aim in aims for i in np.argsort(aim, kind="stable")[:KEPT]]
        kept += [
            c
            for c, fits in zip(candidates, right, strict=True)
            if c.origin == Origin.CHAIN
            and fits
            and (len(target.variables) == 1 or (not c.wrong and c.bits <= 3 * ATOM))
        ]
        for candidate in kept:
            self._offer(_choice(target, candidate), (candidate.right + 1) / (candidate.right + candidate.wrong + 1))
        return kept

    def _offer(self, choice: Choice, precision: float) -> None:
        self.choices.setdefault(choice.rule, (choice, precision))

    def _seeds(self, pool: Pool) -> Iterator[Candidate]:
        """A base clause fits so few examples that one wrong label would hide it."""
        language, target = pool.language, pool.target
        rare = [p for p in language.predicates if p[1] == 1 and len(language.store.rows(p)) <= RARE]
        options: Iterable[list[Atom]] = (
            [
                Atom(p[0], (variable,))
                for p in rare
                if language.kinds.of[p, 0] == language.kinds.of[target.predicate, i]
            ][:3]
            for i, variable in enumerate(target.variables)
        )
        for atoms in product(*options):
            if candidate := pool.add(tuple(Condition((atom,)) for atom in atoms), Origin.BEAM, loose=True):
                self._offer(_choice(target, candidate), 1.0)
                yield candidate


def _choice(target: Target, candidate: Candidate) -> Choice:
    return Choice(Rule(target.head, candidate.conditions), candidate.origin, candidate.bits)
