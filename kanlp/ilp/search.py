"""Run the pipeline for all targets, on all cores, within the time, and choose the penalty on held-out facts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kanlp.errors import KanlpError
from kanlp.ilp.calibration import Levels, calibrate, is_clean
from kanlp.ilp.clock import Clock, OutOfTime
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop, best_drops
from kanlp.ilp.findings import Finding
from kanlp.ilp.holdout import Relations, best_penalty, hold_out, rank_held_out, without
from kanlp.ilp.pipeline import ROUNDS, Draft, Fit, Pipeline
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task, World
from kanlp.ilp.tidy import Tidier
from kanlp.ilp.types import Types, infer_types
from kanlp.ilp.weigh import Penalty
from kanlp.ilp.workers import Workers
from kanlp.logic.clauses import Predicate
from kanlp.logic.rules import Condition, Rule, head_of
from kanlp.logic.store import Store

#: The search uses the first L1 penalty. Held-out facts then choose among all. The last keeps few constants.
PENALTIES = (Penalty(2.0), Penalty(4.0), Penalty(1.0), Penalty(0.5), Penalty(2.0, 10.0))
#: The penalty when there are too few facts to hold any out. A rule then has few examples to outweigh it.
SMALL_PENALTY = Penalty(0.5)
#: With at most this many facts, the whole search runs again once the held-out ones are back, and not only the fit.
SMALL = 3000
#: What multiplies `--soundness` while facts are held out.
LENIENCE = 0.7
#: By what share of `--time` each phase ends, without a refit and with one. The rest is for saving.
SHARES = {"search": (0.78, 0.62), "rank": (0.86, 0.68), "refit": (0.86, 0.86), "tidy": (0.9, 0.9)}
ROUND_NAMES = ("short chains", "constants and longer chains", "long chains and conditions", "conjunctions")

#: Takes what is being done, and the share of the work that is done.
Progress = Callable[[str, float], None]


@dataclass(frozen=True)
class Outcome:
    findings: dict[Predicate, list[Finding]]
    crisp: bool
    types: Types
    matrices: dict[Predicate, tuple[Conjunctions, ...]]
    penalty: float
    held_out: Evaluation | None
    out_of_time: bool
    calibration: dict[str, Levels]
    dropped: dict[Predicate, list[tuple[Finding, Drop]]]


def search(
    facts: Store,
    targets: Sequence[Predicate],
    valid: Store | None,
    settings: Settings,
    clock: Clock,
    progress: Progress,
) -> Outcome:
    """`valid` holds the validation facts alone, with the codes of `facts` and any further names."""
    types = infer_types(facts)
    if valid is None:
        held = hold_out(facts, targets, np.random.default_rng(settings.seed))
        train = facts.with_relations(without(facts.relations, held))
    else:
        held = without({p: valid.rows(p) for p in targets}, {p: facts.rows(p) for p in targets})
        train = facts
        if not held:
            raise KanlpError("The validation facts are of no use: none is both new and of a predicate to learn.")
    refit = valid is None and bool(held)
    clocks = {phase: clock.share(shares[refit]) for phase, shares in SHARES.items()}
    penalties = (Penalty(settings.penalty),) if settings.penalty else PENALTIES if held else (SMALL_PENALTY,)

    with Workers(settings.jobs, clock) as workers:
        again = range(0 if len(facts) <= SMALL else ROUNDS - 1, ROUNDS if refit else 0)
        rounds = _Rounds(targets, penalties[0], workers, progress, ROUNDS + len(again))
        # Held-out facts count against the rules that predict them, so a set bar waits until they are back.
        lenient = (
            replace(settings, soundness=LENIENCE * settings.soundness) if refit and settings.soundness else settings
        )
        world = rounds.enter(World(train, types), lenient, clocks["search"])
        for number, name in enumerate(ROUND_NAMES):
            last = number == ROUNDS - 1
            rounds.run(name, number, penalties if last else penalties[:1], held if last else {})
        penalty = rounds.choose(penalties)
        tallies = {name: draft.fits[penalty].levels for (name, _), draft in rounds.drafts.items()}
        calibration = calibrate({name: levels for name, levels in tallies.items() if levels is not None})
        evaluation = rank_held_out(world, rounds.findings(), held, (valid or facts).names, clocks["rank"])
        if refit:
            world = rounds.enter(World(facts, types), settings, clocks["refit"])
        for number in again:
            rounds.run("again, with the held-out facts", number, (penalty,), {})
        crisp = all(draft.crisp for draft in rounds.drafts.values())
        tidier = Tidier(world.store)

        def tidied(findings: list[Finding]) -> list[Finding]:
            return [f if clocks["tidy"].late else f._replace(rule=tidier(f.rule)) for f in findings]

        findings = {p: list(draft.crisp) for p, draft in rounds.drafts.items()} if crisp else rounds.findings()
        findings = dict(zip(findings, workers.map(tidied, list(findings.values())), strict=True))
        dropped = {}
        for predicate, own in findings.items():
            drops = best_drops(rounds.drafts[predicate].drops, rounds.kept(predicate, crisp), settings.soundness)
            forms = tidied(
                [Finding(Rule(head_of(*predicate), body.conditions), body.origin, None) for body, _ in drops]
            )
            # Tidying can show a dropped body to be one that was kept, or that is listed already.
            said = {finding.rule.conditions[:1] for finding in own if len(finding.rule.conditions) == 1}
            different = {
                f.rule.conditions: (f, drop) for f, (_, drop) in reversed(list(zip(forms, drops, strict=True)))
            }
            dropped[predicate] = [pair for conditions, pair in reversed(different.items()) if conditions not in said]
    matrices = {predicate: draft.matrices for predicate, draft in rounds.drafts.items()}
    return Outcome(
        findings,
        crisp,
        types,
        matrices,
        penalty.strength,
        evaluation,
        rounds.out_of_time or clocks["tidy"].late,
        {} if crisp else calibration,
        dropped,
    )


class _Rounds:
    """Each target's latest draft. All targets finish a round before any starts the next."""

    def __init__(
        self,
        targets: Sequence[Predicate],
        penalty: Penalty,
        workers: Workers,
        progress: Progress,
        total: int,
    ) -> None:
        self.workers, self.progress, self.done, self.total = workers, progress, 0, total
        self.penalty = penalty
        self.drafts = {predicate: Draft({penalty: Fit()}) for predicate in targets}
        self.out_of_time = False

    def enter(self, world: World, settings: Settings, clock: Clock) -> World:
        """Go on with other facts. What was counted on the old ones no longer holds."""
        self.tasks = sorted((Task(world, p) for p in self.drafts), key=lambda task: -len(task.rows))
        proposer = Proposer(world.facts, settings)
        self.pipeline = Pipeline(settings, proposer, frozenset(self.drafts), clock, self.workers.spread)
        for predicate, draft in self.drafts.items():
            fit = draft.fits[self.penalty]
            stale = {step: finding._replace(record=None) for step, finding in fit.findings.items()}
            self.drafts[predicate] = Draft(
                {self.penalty: Fit(fit.network, stale)}, spare=draft.spare, matrices=draft.matrices, drops=draft.drops
            )
        return world

    def run(self, name: str, number: int, penalties: Sequence[Penalty], held: Relations) -> None:
        def improve(task: Task) -> Draft:
            rows = held.get(task.predicate, task.rows[:0])
            watched = task.keys(rows[(rows < len(task.store.names)).all(axis=1)])
            with suppress(OutOfTime):
                return self.pipeline.improve(task, self.drafts[task.predicate], number, penalties, watched)
            return self.drafts[task.predicate]

        self.progress(name, self.done / self.total)
        shares = np.cumsum([len(task.rows) for task in self.tasks])
        for task, draft, done in zip(self.tasks, self.workers.map(improve, self.tasks), shares, strict=True):
            self.drafts[task.predicate] = draft
            self.progress(name, (self.done + done / shares[-1]) / self.total)
        self.done += 1
        self.out_of_time |= self.pipeline.clock.late

    def choose(self, penalties: Sequence[Penalty]) -> Penalty:
        """Settle on one of the penalties that all targets had the time to try."""
        tried = [penalty for penalty in penalties if all(penalty in d.fits for d in self.drafts.values())]
        lightest = [draft.fits[min(tried)] for draft in self.drafts.values()]
        clean = is_clean((fit.levels for fit in lightest), sum(fit.held_out.shape[1] for fit in lightest))
        self.penalty = best_penalty(
            {p: [draft.fits[p].held_out for draft in self.drafts.values()] for p in tried}, clean
        )
        return self.penalty

    def kept(self, predicate: Predicate, crisp: bool) -> set[tuple[Condition, ...]]:
        """The bodies of a target's rules."""
        draft = self.drafts[predicate]
        if crisp:
            return {finding.rule.conditions for finding in draft.crisp}
        return {step.body.conditions for step in draft.fits[self.penalty].findings if not step.exception}

    def findings(self) -> dict[Predicate, list[Finding]]:
        return {p: list(draft.fits[self.penalty].findings.values()) for p, draft in self.drafts.items()}
