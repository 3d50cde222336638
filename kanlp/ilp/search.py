"""Run the pipeline for all targets, on all cores, within the time, and choose the penalty on held-out facts."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.notes import note
from kanlp.ilp.budget import budget_of
from kanlp.ilp.calibration import Levels, calibrate, is_clean
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop, best_drops
from kanlp.ilp.findings import Finding
from kanlp.ilp.fixed import Fixed, sparing
from kanlp.ilp.holdout import best_penalty, hold_out, rank_held_out, without
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.pipeline import ROUNDS, Draft, Fit
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.reports import Training
from kanlp.ilp.settings import Settings
from kanlp.ilp.shift import shunning
from kanlp.ilp.study import Round, Study, Tidying
from kanlp.ilp.trim import trim
from kanlp.ilp.types import Types
from kanlp.ilp.weigh import Penalty
from kanlp.ilp.workers import Workers, workers_for
from kanlp.logic.clauses import Predicate
from kanlp.logic.rules import Condition, Rule, head_of

#: The search uses the first L1 penalty. Held-out facts then choose among all. The last keeps few constants.
PENALTIES = (Penalty(2.0), Penalty(4.0), Penalty(1.0), Penalty(0.5), Penalty(2.0, 10.0))
#: With more facts than this, a strength near the first gives nearly the same program, and is not worth its fit.
LARGE, LARGE_PENALTIES = 20_000, (Penalty(2.0), Penalty(2.0, 10.0), Penalty(0.5))
#: The penalty when there are too few facts to hold any out. A rule then has few examples to outweigh it.
SMALL_PENALTY = Penalty(0.5)
#: The lightest penalty is preferred for its short programs. With given rules, the whole must shrink to this share.
SHORTER = 0.8
#: With at most this many facts, the whole search runs again once the held-out ones are back, and not only the fit.
SMALL = 3000
#: By what share of `--time` each phase ends, without a refit and with one. The rest is for saving.
SHARES = {"search": (0.78, 0.62), "rank": (0.86, 0.68), "refit": (0.86, 0.86), "tidy": (0.9, 0.9)}
ROUND_NAMES = ("short chains", "constants and longer chains", "long chains and conditions", "conjunctions")

#: Takes what is being done, and the share of the work that is done.
Progress = Callable[[str, float], None]
Findings = Mapping[Predicate, Sequence[Finding]]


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
    #: About how many facts of a target were learned from, if some had more.
    sample: int | None = None
    interrupted: bool = False


def search(inputs: Inputs, settings: Settings, clock: Clock, progress: Progress) -> Outcome:
    study, room = _study(inputs, settings), inputs.steering.room(settings.max_rules)
    facts, held = study.facts, study.held
    hurried = study.budget.pace < 1
    refit = study.borrowed and not hurried
    clocks = {phase: clock.share(shares[refit]) for phase, shares in SHARES.items()}
    penalties: Sequence[Penalty]
    penalties = (Penalty(settings.penalty),) if settings.penalty else PENALTIES if held else (SMALL_PENALTY,)
    if len(penalties) > 1 and sum(len(facts.rows(target)) for target in study.targets) > LARGE:
        penalties = LARGE_PENALTIES

    with workers_for(study, clock) as workers:
        again = range(0 if len(facts) <= SMALL else ROUNDS - 1, ROUNDS if refit else 0)
        rounds = _Rounds(study, penalties[0], workers, progress, ROUNDS + len(again))
        for number, name in enumerate(ROUND_NAMES):
            last = number == ROUNDS - 1
            rounds.run(name, number, penalties if last else penalties[:1], clocks["search"], judged=last)
        penalty = rounds.choose(penalties)
        fits = rounds.fits(room, clocks["rank"])
        tallies = {name: fit.levels for (name, _), fit in fits.items()}
        calibration = calibrate({name: levels for name, levels in tallies.items() if levels is not None})
        findings = rounds.with_given({p: list(fit.findings.values()) for p, fit in fits.items()})
        names = (inputs.valid or facts).names
        evaluation = rank_held_out(study.site(False).world, findings, held, names, clocks["rank"])
        if refit:
            rounds.return_held_out()
        for number in again:
            rounds.run("again, with the held-out facts", number, (penalty,), clocks["refit"], judged=False)
        covers = {p: list(draft.crisp) for p, draft in rounds.drafts.items() if draft.crisp is not None}
        crisp = len(covers) == len(study.targets) and (room is None or sum(map(len, covers.values())) <= room)
        crisp = crisp and refit == study.borrowed and inputs.steering.allows_crisp(covers)
        if refit and not crisp:
            fits = rounds.fits(room, clocks["tidy"])
        findings = covers if crisp else {p: list(fit.findings.values()) for p, fit in fits.items()}
        if study.borrowed and not refit:  # The counts lack the few held-out facts.
            findings = {p: list(map(_estimated, own)) for p, own in findings.items()}
        findings = rounds.tidied(findings, clocks["tidy"])
        if crisp:
            kept = {p: {finding.rule.conditions for finding in own} for p, own in covers.items()}
        else:
            kept = {p: {step.body.conditions for step in fit.findings if not step.exception} for p, fit in fits.items()}
        dropped = rounds.dropped(kept, findings, clocks["tidy"])
    return Outcome(
        rounds.with_given(findings),
        crisp,
        {predicate: draft.matrices for predicate, draft in rounds.drafts.items()},
        penalty.strength,
        evaluation,
        hurried or rounds.out_of_time or clocks["tidy"].late,
        {} if crisp else calibration,
        dropped,
        sample=study.budget.examples if study.samples else None,
    )


def _study(inputs: Inputs, settings: Settings) -> Study:
    facts, targets, valid = inputs.facts, inputs.targets, inputs.valid
    given = facts, targets, inputs.steering, inputs.types, settings, budget_of(facts, targets, settings)
    if valid is None:
        held = hold_out(facts, targets, np.random.default_rng(settings.seed))
        return Study(*given, held, borrowed=bool(held))
    held = without({p: valid.rows(p) for p in targets}, {p: facts.rows(p) for p in targets})
    if not held:
        raise KanlpError("The validation facts are of no use: none is both new and of a predicate to learn.")
    shunned = shunning(facts, held, targets) if settings.exceptions and not settings.max_rules else {}
    if shunned:
        note("Unlike known facts, validation facts hardly ever join names that a fact links. Exceptions will say so.")
    return Study(*given, held, borrowed=False, shunned=shunned)


class _Rounds:
    """Each target's latest draft. All targets finish a round before any starts the next."""

    def __init__(self, study: Study, penalty: Penalty, workers: Workers, progress: Progress, total: int) -> None:
        self.workers, self.progress, self.done, self.total = workers, progress, 0, total
        self.study, self.penalty, self.kept = study, penalty, study.steering.kept
        self.drafts = {predicate: Draft({penalty: Fit()}) for predicate in study.targets}
        self.fixed: dict[Predicate, Fixed] = {}
        self.whole = self.out_of_time = False
        #: The targets whose drafts are still from before the held-out facts came back.
        self.behind: set[Predicate] = set()

    def return_held_out(self) -> None:
        """Go on with all facts. What was counted on the others no longer holds."""
        self.whole, self.fixed, self.behind = True, {}, set(self.drafts)
        for predicate, draft in self.drafts.items():
            fits = {self.penalty: _stale(draft.fits[self.penalty])}
            # Many facts hardly change with a few more, so no idle body would gain a weight. A crisp cover may be idle.
            spare = draft.spare if draft.crisp is not None or len(self.study.facts) <= LARGE else ()
            self.drafts[predicate] = Draft(fits, spare=spare, matrices=draft.matrices, drops=draft.drops)

    def run(self, name: str, number: int, penalties: Sequence[Penalty], clock: Clock, judged: bool) -> None:
        """The largest targets go first, so that they neither miss the deadline nor leave cores idle at the end."""
        if clock.late:
            self.done, self.out_of_time = self.done + 1, True
            return
        sizes = {predicate: len(self.study.facts.rows(predicate)) for predicate in self.drafts}
        order = sorted(sizes, key=lambda predicate: -sizes[predicate])
        jobs = [Round(self.whole, number, penalties, judged, p, self.drafts[p], self.fixed.get(p)) for p in order]
        self.progress(name, self.done / self.total)
        shares = np.cumsum([min(sizes[predicate], self.study.budget.examples) for predicate in order])
        results = self.workers.run(jobs, clock)
        del jobs  # They hold the old drafts.
        for predicate, result, done in zip(order, results, shares, strict=True):
            if result is not None:
                if result[0] is not self.drafts[predicate]:
                    self.behind.discard(predicate)
                self.drafts[predicate], self.fixed[predicate] = result
            self.progress(name, (self.done + done / shares[-1]) / self.total)
        self.done += 1
        self.out_of_time |= clock.late

    def tidied(self, findings: dict[Predicate, list[Finding]], clock: Clock) -> dict[Predicate, list[Finding]]:
        results = self.workers.run([Tidying(self.whole, own) for own in findings.values()], clock)
        return {p: result or own for (p, own), result in zip(findings.items(), results, strict=True)}

    def dropped(
        self, kept: Mapping[Predicate, Container[tuple[Condition, ...]]], findings: Findings, clock: Clock
    ) -> dict[Predicate, list[tuple[Finding, Drop]]]:
        """The best bodies that are not in the program, each with the reason."""
        drops = {p: best_drops(self.drafts[p].drops, kept[p], self.study.settings.soundness) for p in findings}
        forms = {
            p: [Finding(Rule(head_of(*p), b.conditions), b.origin, None) for b, _ in own] for p, own in drops.items()
        }
        dropped = {}
        for predicate, own in self.tidied(forms, clock).items():
            # Tidying can show a dropped body to be one that was kept, or that is listed already.
            rules = (finding.rule for finding in (*findings[predicate], *self.kept.get(predicate, ())))
            said = {rule.conditions for rule in rules if len(rule.conditions) == 1}
            different: dict[tuple[Condition, ...], tuple[Finding, Drop]] = {}
            for finding, (_, drop) in zip(own, drops[predicate], strict=True):
                different.setdefault(finding.rule.conditions, (finding, drop))
            dropped[predicate] = [pair for conditions, pair in different.items() if conditions not in said]
        return dropped

    def choose(self, penalties: Sequence[Penalty]) -> Penalty:
        """Settle on one of the penalties that all targets had the time to try."""
        tried = [penalty for penalty in penalties if all(penalty in d.fits for d in self.drafts.values())]
        lightest = [draft.fits[min(tried)] for draft in self.drafts.values()]
        clean = is_clean((fit.levels for fit in lightest), sum(fit.held_out.shape[1] for fit in lightest))
        if given := sum(map(len, self.kept.values())):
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
            trimmed = dict(zip(parts, networks, strict=True))
            for predicate in sorted(parts, key=self.behind.__contains__):
                behind = predicate in self.behind
                fit = parts[predicate][1](
                    self.study.site(self.whole and not behind).task(predicate), trimmed[predicate]
                )
                fits[predicate] = _stale(fit) if behind else fit
        return fits

    def with_given(self, learned: dict[Predicate, list[Finding]]) -> dict[Predicate, list[Finding]]:
        """Given rules go before learned ones, and exceptions last."""
        findings = {}
        for predicate, own in learned.items():
            fixed = self.fixed.get(predicate)
            given = fixed.findings if fixed else self.kept.get(predicate, [])
            spared = sparing(finding.rule for finding in given) or ()
            guarded = (
                f._replace(rule=f.rule._replace(conditions=f.rule.conditions + spared), record=None)
                if f.rule.exception and spared
                else f
                for f in own
            )
            findings[predicate] = sorted([*given, *guarded], key=lambda finding: finding.rule.exception)
        return findings


def _estimated(finding: Finding) -> Finding:
    return finding._replace(record=finding.record and finding.record._replace(estimated=True))


def _stale(fit: Fit) -> Fit:
    """The fit without what was counted on other facts."""
    findings = {step: finding._replace(record=None) for step, finding in fit.findings.items()}
    return Fit(fit.network, findings, trimming=fit.trimming)
