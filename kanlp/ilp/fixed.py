"""A target's given rules as fixed steps of the weighing network, so that the others are learned around them."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from kanlp.ilp.bodies import THRESHOLDS, Body, Origin, Shape, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.filters import Scored, counts_of, score
from kanlp.ilp.findings import Finding, record_of
from kanlp.ilp.task import Task
from kanlp.ilp.weigh import NO_STEPS, Network
from kanlp.kernels import Bools
from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, Predicate, atoms_of
from kanlp.logic.join import TooLarge
from kanlp.logic.rules import Condition, Conditions, Rule, local_names, local_variables, reads, renamed


@dataclass(frozen=True)
class Fixed:
    #: The given rules, with a record where they could be scored.
    findings: Sequence[Finding]
    columns: dict[Body, Scored] = field(default_factory=dict)
    network: Network = NO_STEPS

    @property
    def certain(self) -> list[Scored]:
        """The columns of the certain rules that count nothing."""
        heights = self.network.heights.items()
        return [self.columns[s.body] for s, height in heights if height == np.inf and s.level == 1 and not s.exception]

    @cached_property
    def sparing(self) -> Conditions | None:
        """What a learned exception must add to leave the conclusions of the certain rules alone.

        None if that cannot be said, because one of them counts.
        """
        denials = []
        for rule in (rule for rule, _, _ in self.findings if rule.weight == np.inf and not rule.exception):
            names = local_names()
            literals: list[Literal] = []
            for condition in sorted(rule.conditions, key=lambda c: not c.is_plain):
                match condition:
                    case Condition(found, 1, None):
                        literals += renamed(found, rule.head, names)
                    case Condition((Comparison(left, "=", right),), 0, 1):
                        literals.append(Comparison(left, "\\=", right))
                    case Condition((Atom() as atom,), 0, 1):
                        literals += renamed([Negation(atom)], rule.head, names)
                    case _:
                        return None
            denials.append(Condition(renamed(literals, rule.head), 0, 1))
        return tuple(denials)

    def without_repeats(self, columns: Sequence[Scored], allowed: Bools) -> Bools:
        """`allowed`, less the steps that would say again what a given rule says.

        They fit as many atoms and the same facts. For a rule it is enough to fit the same facts by the same
        predicates, since a typed rule lacks the inequalities of its learned twin.
        """
        allowed = allowed.copy()
        n_r, n_b = counts_of(columns)
        for body, level, exception in self.network.heights:
            given = self.columns[body]
            facts = np.sort(given.examples[0][given.examples[1] >= level])
            for number, other in np.argwhere((n_r == given.n_r[level]) & allowed[:, int(exception)]).tolist():
                column = columns[number]
                if n_b[number, other] == given.n_b[level] or (not exception and _names(column.body) == _names(body)):
                    own = np.sort(column.examples[0][column.examples[1] >= other])
                    allowed[number, int(exception), other] = not np.array_equal(own, facts)
        if self.sparing is None:
            allowed[:, 1] = False
        return allowed


def fix(task: Task, given: Sequence[Finding], unknowable: Container[Predicate], clock: Clock) -> Fixed:
    """Score the given rules. One that reads something `unknowable`, or whose join is too large, gets no step."""
    columns: dict[Body, Scored] = {}
    heights: dict[Step, float] = {}
    findings = []
    for finding in given:
        clock.check()
        rule, record = finding.rule, None
        if rule.conditions and not any(predicate in unknowable for predicate in reads(rule)):
            steps = steps_of(rule)
            body, level, _ = next(iter(steps))
            with suppress(TooLarge):
                columns[body] = columns.get(body) or score(task, body)
                record = record_of(task, columns[body], level, rule.exception)
                heights |= {step: heights.get(step, 0) + height for step, height in steps.items() if height}
        findings.append(finding._replace(record=record))
    return Fixed(findings, columns, Network(heights))


def steps_of(rule: Rule) -> dict[Step, float]:
    """A rule as steps on one body, lowest first. A certain rule has an infinite height.

    A rule that tosses a coin for each grounding is a staircase, exact at each power of two.
    """
    first, *rest = sorted(rule.conditions, key=lambda condition: not condition.each)
    shape, rises = Shape.FIXED, {1: 1}
    if local_variables(first.literals, rule.head):
        if first.each and rule.weight < np.inf:
            shape, rises = Shape.RISING, {i: high - low for i, (low, high) in enumerate(pairwise((0, *THRESHOLDS)), 1)}
        elif first.high is None and first.low in THRESHOLDS:
            shape, rises, first = Shape.RISING, {THRESHOLDS.index(first.low) + 1: 1}, first._replace(low=1)
        elif first.low == 0 and first.high in THRESHOLDS:
            shape, rises = Shape.FALLING, {len(THRESHOLDS) - THRESHOLDS.index(first.high): 1}
            first = first._replace(high=THRESHOLDS[-1])
    body = Body(tuple(condition._replace(each=False) for condition in (first, *rest)), Origin.PRIOR, shape)
    return {Step(body, level, rule.exception): rise * rule.weight for level, rise in rises.items()}


def _names(body: Body) -> list[str]:
    return sorted(atom.name for condition in body.conditions for atom in atoms_of(condition.literals))
