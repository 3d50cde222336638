"""Run the pipeline for all targets, on all cores, within the time, and choose the penalty on held-out facts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from kanlp.errors import KanlpError
from kanlp.ilp.calibration import Levels, calibrate, is_clean
from kanlp.ilp.clock import Clock, OutOfTime
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop, best_drops
from kanlp.ilp.findings import Finding
from kanlp.ilp.fixed import Fixed, fix, sparing
from kanlp.ilp.holdout import Relations, best_penalty, hold_out, rank_held_out, without
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.pipeline import ROUNDS, Draft, Fit, Pipeline
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.reports import Training
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task, World
from kanlp.ilp.tidy import Tidier
from kanlp.ilp.trim import trim
from kanlp.ilp.types import Types
from kanlp.ilp.weigh import Penalty
from kanlp.ilp.workers import Workers
from kanlp.logic.clauses import Predicate
from kanlp.logic.rules import Rule, head_of
from kanlp.logic.store import Store

#: The search uses the first L1 penalty. Held-out facts then choose among all. The last keeps few constants.
PENALTIES = (Penalty(2.0), Penalty(4.0), Penalty(1.0), Penalty(0.5), Penalty(2.0, 10.0))
#: The penalty when there are too few facts to hold any out. A rule then has few examples to outweigh it.
SMALL_PENALTY = Penalty(0.5)
#: The lightest penalty is preferred for its short programs. With given rules, the whole must shrink to this share.
SHORTER = 0.8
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
    matrices: dict[Predicate, tuple[Conjunctions, ...]] = field(default_factory=dict)
    penalty: float = 0.0
    held_out: Evaluation | None = None
    out_of_time: bool = False
    calibration: dict[str, Levels] = field(default_factory=dict)
    dropped: dict[Predicate, list[tuple[Finding, Drop]]] = field(default_factory=dict)
    #: None unless there were examples.
    training: Training | None = None
    #: The types that bodies read, if they are not those of the inputs.
    types: Types | None = None


def search(inputs: Inputs, settings: Settings, clock: Clock, progress: Progress) -> Outcome:
    facts, targets, valid = inputs.facts, inputs.targets, inputs.valid
    room = inputs.steering.room(settings.max_rules)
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
        rounds = _Rounds(inputs, penalties[0], workers, progress, ROUNDS + len(again))
        # Held-out facts count against the rules that predict them, so a set bar waits until they are back.
        lenient = (
            replace(settings, soundness=LENIENCE * settings.soundness) if refit and settings.soundness else settings
        )
        world = rounds.enter(train, lenient, clocks["search"])
        for number, name in enumerate(ROUND_NAMES):
            last = number == ROUNDS - 1
            rounds.run(name, number, penalties if last else penalties[:1], held if last else {})
        penalty = rounds.choose(penalties)
        fits = rounds.fits(room, clocks["rank"])
        tallies = {name: fit.levels for (name, _), fit in fits.items()}
        calibration = calibrate({name: levels for name, levels in tallies.items() if levels is not None})
        findings = rounds.with_given({p: list(fit.findings.values()) for p, fit in fits.items()})
        evaluation = rank_held_out(world, findings, held, (valid or facts).names, clocks["rank"])
        if refit:
            world = rounds.enter(facts, settings, clocks["refit"])
        for number in again:
            rounds.run("again, with the held-out facts", number, (penalty,), {})
        covers = {p: list(draft.crisp) for p, draft in rounds.drafts.items() if draft.crisp is not None}
        crisp = len(covers) == len(targets) and (room is None or sum(map(len, covers.values())) <= room)
        crisp = crisp and inputs.steering.allows_crisp(covers)
        if refit and not crisp:
            fits = rounds.fits(room, clocks["tidy"])
        tidier = Tidier(world.store)

        def tidied(findings: list[Finding]) -> list[Finding]:
            return [f if clocks["tidy"].late else f._replace(rule=tidier(f.rule)) for f in findings]

        findings = covers if crisp else {p: list(fit.findings.values()) for p, fit in fits.items()}
        findings = dict(zip(findings, workers.map(tidied, list(findings.values())), strict=True))
        dropped = {}
        for predicate, own in findings.items():
            kept = {step.body.conditions for step in fits[predicate].findings if not step.exception}
            kept = {finding.rule.conditions for finding in covers[predicate]} if crisp else kept
            drops = best_drops(rounds.drafts[predicate].drops, kept, settings.soundness)
            forms = tidied(
                [Finding(Rule(head_of(*predicate), body.conditions), body.origin, None) for body, _ in drops]
            )
            # Tidying can show a dropped body to be one that was kept, or that is listed already.
            said = {
                finding.rule.conditions[:1]
                for finding in (*own, *inputs.steering.kept.get(predicate, ()))
                if len(finding.rule.conditions) == 1
            }
            different = {
                f.rule.conditions: (f, drop) for f, (_, drop) in reversed(list(zip(forms, drops, strict=True)))
            }
            dropped[predicate] = [pair for conditions, pair in reversed(different.items()) if conditions not in said]
    matrices = {predicate: draft.matrices for predicate, draft in rounds.drafts.items()}
    return Outcome(
        rounds.with_given(findings),
        crisp,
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
        inputs: Inputs,
        penalty: Penalty,
        workers: Workers,
        progress: Progress,
        total: int,
    ) -> None:
        self.workers, self.progress, self.done, self.total = workers, progress, 0, total
        self.inputs, self.penalty = inputs, penalty
        self.drafts = {predicate: Draft({penalty: Fit()}) for predicate in inputs.targets}
        self.out_of_time = False

    def enter(self, facts: Store, settings: Settings, clock: Clock) -> World:
        """Go on with other facts. What was counted on the old ones no longer holds."""
        steering = self.inputs.steering
        derived = steering.background.derive(facts)
        world = World(facts, self.inputs.types, derived=derived)
        self.underived = steering.background.uncertain | (steering.background.needs.keys() - derived)
        tasks = (Task(world, p, steering.barred.union(self.underived, steering.circular(p))) for p in self.drafts)
        self.tasks = sorted(tasks, key=lambda task: -len(task.rows))
        self.fixed: dict[Predicate, Fixed] = {}
        proposers = {
            barred: Proposer(_less(world.facts, barred), settings) for barred in {task.barred for task in self.tasks}
        }
        self.pipeline = Pipeline(settings, proposers, frozenset(self.drafts), clock, self.workers.spread)
        for predicate, draft in self.drafts.items():
            self.drafts[predicate] = Draft(
                {self.penalty: _stale(draft.fits[self.penalty])},
                spare=draft.spare,
                matrices=draft.matrices,
                drops=draft.drops,
            )
        return world

    def run(self, name: str, number: int, penalties: Sequence[Penalty], held: Relations) -> None:
        def improve(task: Task) -> Draft:
            rows = held.get(task.predicate, task.rows[:0])
            watched = task.keys(rows[(rows < len(task.store.names)).all(axis=1)])
            with suppress(OutOfTime):
                fixed = self._fixed(task)
                return self.pipeline.improve(task, fixed, self.drafts[task.predicate], number, penalties, watched)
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
        if given := sum(map(len, self.inputs.steering.kept.values())):
            light, first = (sum(len(d.fits[p].findings) for d in self.drafts.values()) for p in (min(tried), tried[0]))
            clean = clean and given + light <= SHORTER * (given + first)
        self.penalty = best_penalty(
            {p: [draft.fits[p].held_out for draft in self.drafts.values()] for p in tried}, clean
        )
        return self.penalty

    def fits(self, room: int | None, clock: Clock) -> dict[Predicate, Fit]:
        """Each target's fit at the chosen penalty, with at most `room` steps in all."""
        fits = {predicate: draft.fits[self.penalty] for predicate, draft in self.drafts.items()}
        if room is not None:
            parts = {predicate: fit.trimming for predicate, fit in fits.items() if fit.trimming}
            networks = trim([weighed for weighed, _ in parts.values()], room, clock)
            fits |= {p: fit_of(network) for (p, (_, fit_of)), network in zip(parts.items(), networks, strict=True)}
        return fits

    def with_given(self, learned: dict[Predicate, list[Finding]]) -> dict[Predicate, list[Finding]]:
        """Given rules go before learned ones, and exceptions last."""
        findings = {}
        for predicate, own in learned.items():
            fixed = self.fixed.get(predicate)
            given = fixed.findings if fixed else self.inputs.steering.kept.get(predicate, [])
            spared = sparing(finding.rule for finding in given) or ()
            guarded = (
                f._replace(rule=f.rule._replace(conditions=f.rule.conditions + spared), record=None)
                if f.rule.exception and spared
                else f
                for f in own
            )
            findings[predicate] = sorted([*given, *guarded], key=lambda finding: finding.rule.exception)
        return findings

    def _fixed(self, task: Task) -> Fixed:
        predicate, steering = task.predicate, self.inputs.steering
        if predicate not in self.fixed:
            unknowable = self.underived | steering.circular(predicate)
            self.fixed[predicate] = fix(task, steering.kept.get(predicate, []), unknowable, self.pipeline.clock)
        return self.fixed[predicate]


def _less(facts: Store, barred: frozenset[Predicate]) -> Store:
    return Store(facts.names, {p: rows for p, rows in facts.relations.items() if p not in barred}) if barred else facts


def _stale(fit: Fit) -> Fit:
    """The fit without what was counted on other facts."""
    findings = {step: finding._replace(record=None) for step, finding in fit.findings.items()}
    if fit.trimming is None:
        return Fit(fit.network, findings)
    weighed, fit_of = fit.trimming
    return Fit(fit.network, findings, trimming=(weighed, lambda network: _stale(fit_of(network))))
