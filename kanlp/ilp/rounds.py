"""The rounds of the search: each target's part in one as a job, and the drafts that the jobs hand on."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kanlp.ilp.calibration import is_clean
from kanlp.ilp.clock import Clock
from kanlp.ilp.dropped import Drop, best_drops
from kanlp.ilp.findings import Finding
from kanlp.ilp.fits import Fit
from kanlp.ilp.fixed import Fixed, fix
from kanlp.ilp.holdout import best_penalty
from kanlp.ilp.pipeline import Draft, Pipeline, Spread
from kanlp.ilp.study import Study
from kanlp.ilp.trim import trim
from kanlp.ilp.weigh import Penalty
from kanlp.ilp.workers import Workers
from kanlp.logic.clauses import Predicate
from kanlp.logic.rules import Conditions, Rule, head_of
from kanlp.progress import Report

#: So many facts give nearly the same program with a few facts more, or at a slightly different penalty.
LARGE = 20_000
#: The lightest penalty is preferred for its short programs. With given rules, the whole must shrink to this share.
SHORTER = 0.8

Findings = Mapping[Predicate, Sequence[Finding]]


@dataclass(frozen=True)
class Round:
    """One target's part in one round. The search follows the first penalty."""

    whole: bool
    number: int
    penalties: Sequence[Penalty]
    #: Whether the fits are judged on the held-out facts.
    judged: bool
    predicate: Predicate
    draft: Draft
    #: None until the given rules have been scored on these facts.
    fixed: Fixed | None

    def __call__(self, study: Study, clock: Clock, spread: Spread) -> tuple[Draft, Fixed]:
        clock.check()
        site, predicate = study.site(self.whole), self.predicate
        task, given = site.task(predicate), study.steering.kept.get(predicate, [])
        fixed = self.fixed or fix(task, given, site.unknowable(predicate), clock)
        held = site.held.get(predicate, task.rows[:0]) if self.judged else task.rows[:0]
        watched = task.keys(task.within(held[(held < len(task.store.names)).all(axis=1)]))
        pipeline = Pipeline(site, task, fixed, watched, clock, spread)
        return pipeline.improve(self.draft, self.number, self.penalties), fixed


@dataclass(frozen=True)
class Tidying:
    whole: bool
    findings: Sequence[Finding]

    def __call__(self, study: Study, clock: Clock, spread: Spread) -> list[Finding]:
        clock.check()
        tidier = study.site(self.whole).tidier
        return [f if clock.late else f._replace(rule=tidier(f.rule)) for f in self.findings]


class Rounds:
    """Each target's latest draft. All targets finish a round before any starts the next."""

    def __init__(self, study: Study, penalty: Penalty, workers: Workers, progress: Report, total: int) -> None:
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
            fits = {self.penalty: draft.fits[self.penalty].stale()}
            # On many facts no idle body would now gain a weight. A crisp cover may be idle, and must stay.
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
        self, kept: Mapping[Predicate, Container[Conditions]], findings: Findings, clock: Clock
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
            different: dict[Conditions, tuple[Finding, Drop]] = {}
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
                behind, (_, recorder) = predicate in self.behind, parts[predicate]
                fit = recorder.fit(self.study.site(self.whole and not behind).task(predicate), trimmed[predicate])
                fits[predicate] = fit.stale() if behind else fit
        return fits

    def with_given(self, learned: dict[Predicate, list[Finding]]) -> dict[Predicate, list[Finding]]:
        """Given rules go before learned ones, and exceptions last."""
        findings = {}
        for predicate, own in learned.items():
            fixed = self.fixed.get(predicate) or Fixed(self.kept.get(predicate, []))
            spared = fixed.sparing or ()
            guarded = (
                f._replace(rule=f.rule._replace(conditions=f.rule.conditions + spared), record=None)
                if f.rule.exception and spared
                else f
                for f in own
            )
            findings[predicate] = sorted([*fixed.findings, *guarded], key=lambda finding: finding.rule.exception)
        return findings
