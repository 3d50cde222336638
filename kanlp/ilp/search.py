"""Run the pipeline for all targets, on all cores, within the time, and choose the penalty on held-out facts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.notes import note
from kanlp.ilp.budget import budget_of
from kanlp.ilp.calibration import Levels, calibrate
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import Drop
from kanlp.ilp.findings import Finding
from kanlp.ilp.holdout import hold_out, rank_held_out, without
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.pipeline import ROUNDS
from kanlp.ilp.ranking import Evaluation
from kanlp.ilp.reports import Training
from kanlp.ilp.rounds import LARGE, Rounds
from kanlp.ilp.settings import Settings
from kanlp.ilp.shift import shunning
from kanlp.ilp.study import Study
from kanlp.ilp.types import Types
from kanlp.ilp.weigh import Penalty
from kanlp.ilp.workers import workers_for
from kanlp.logic.clauses import Predicate
from kanlp.progress import Report

#: The search uses the first L1 penalty. Held-out facts then choose among all. The last keeps few constants.
PENALTIES = (Penalty(2.0), Penalty(4.0), Penalty(1.0), Penalty(0.5), Penalty(2.0, 10.0))
#: With more than `LARGE` facts, a strength near the first is not worth its fit.
LARGE_PENALTIES = (Penalty(2.0), Penalty(2.0, 10.0), Penalty(0.5))
#: The penalty when there are too few facts to hold any out. A rule then has few examples to outweigh it.
SMALL_PENALTY = Penalty(0.5)
#: With at most this many facts, the whole search runs again once the held-out ones are back, and not only the fit.
SMALL = 3000
#: By what share of `--time` each phase ends, without a refit and with one. The rest is for saving.
SHARES = {"search": (0.78, 0.62), "rank": (0.86, 0.68), "refit": (0.86, 0.86), "tidy": (0.9, 0.9)}
ROUND_NAMES = ("short chains", "constants and longer chains", "long chains and conditions", "conjunctions")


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


def search(inputs: Inputs, settings: Settings, clock: Clock, progress: Report) -> Outcome:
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
        rounds = Rounds(study, penalties[0], workers, progress, ROUNDS + len(again))
        for number, name in enumerate(ROUND_NAMES):
            last = number == ROUNDS - 1
            rounds.run(name, number, penalties if last else penalties[:1], clocks["search"], judged=last)
        penalty = rounds.choose(penalties)
        fits = rounds.fits(room, clocks["rank"])
        calibration = calibrate({name: fit.levels for (name, _), fit in fits.items() if fit.levels is not None})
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


def _estimated(finding: Finding) -> Finding:
    return finding._replace(record=finding.record and finding.record._replace(estimated=True))
