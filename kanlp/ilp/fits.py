"""A target's weighed network as clauses, with how well it predicts the held-out facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kanlp.ilp.bodies import Body, Origin, Step
from kanlp.ilp.calibration import tally
from kanlp.ilp.filters import Scored
from kanlp.ilp.findings import Finding, by_usefulness, record_of
from kanlp.ilp.holdout import POWERS, ranking_likelihoods
from kanlp.ilp.shift import exceptions_for_links
from kanlp.ilp.tabulate import Table
from kanlp.ilp.task import Task
from kanlp.ilp.trim import Weighed
from kanlp.ilp.weigh import NO_STEPS, Network, clause_probability
from kanlp.kernels import Floats, Ints
from kanlp.logic.rules import Rule


@dataclass(frozen=True)
class Fit:
    """A target's network at one penalty."""

    network: Network = NO_STEPS
    #: Its steps as clauses, most useful first.
    findings: Mapping[Step, Finding] = field(default_factory=dict)
    #: How well it ranks the held-out facts, as `ranking_likelihoods` gives it.
    held_out: Floats = field(default_factory=lambda: np.zeros((len(POWERS), 0)))
    #: How many of them, and of all unknown atoms, it puts at each level of probability.
    levels: Floats | None = None
    #: What trimming needs, and what makes a fit of its result. They hold the table, so only `--max-rules` keeps them.
    trimming: tuple[Weighed, "Recorder"] | None = None

    def stale(self) -> "Fit":
        """The fit without what was counted, for when the facts have changed."""
        findings = {step: finding._replace(record=None) for step, finding in self.findings.items()}
        return Fit(self.network, findings, trimming=self.trimming)


@dataclass(frozen=True)
class Recorder:
    """Makes a fit of any network over one table. It holds no task, since a cluster sends it back."""

    table: Table
    columns: Sequence[Scored]
    #: The steps of the given rules.
    fixed: Network
    #: The keys of the held-out facts.
    held_out: Ints
    #: The bodies that `shift` makes exceptions of, and the height of those.
    links: Sequence[Body]
    shunned: float

    def fit(self, task: Task, learned: Network) -> Fit:
        table, network = self.table, learned
        if self.links:
            network |= exceptions_for_links(table, self.links, learned(table), self.shunned)
        findings = {}
        for step in by_usefulness(network, table, self.fixed):
            rule = Rule(task.head, step.conditions, clause_probability(network.heights[step]), step.exception)
            record = record_of(task, self.columns[table.numbers[step.body]], step.level, step.exception)
            proposed_as_rule = step.exception and step.body.origin is not Origin.MATRIX
            findings[step] = Finding(rule, Origin.EXCEPTION if proposed_as_rule else step.body.origin, record)
        if not len(self.held_out):
            return Fit(learned, findings)
        predicted = (network | self.fixed)(table)
        likelihoods = ranking_likelihoods(task, table, predicted, self.held_out)
        return Fit(learned, findings, likelihoods, tally(table, predicted, self.held_out))
