"""Learn from examples: crisp rules where they fit, recursion where it helps, and weights for the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from kanlp.ilp.bodies import Origin
from kanlp.ilp.clock import Clock
from kanlp.ilp.findings import by_usefulness
from kanlp.ilp.induce.bits import size, unpack
from kanlp.ilp.induce.cover import believed
from kanlp.ilp.induce.covering import Covering
from kanlp.ilp.induce.explore import Explorer
from kanlp.ilp.induce.forms import plain_literals
from kanlp.ilp.induce.graded import graded
from kanlp.ilp.induce.joint import Choice, Theory
from kanlp.ilp.induce.language import ATOM, Language, Target
from kanlp.ilp.induce.pool import Pool
from kanlp.ilp.induce.recursion import Recursion
from kanlp.ilp.induce.weighing import Weighing
from kanlp.ilp.induce.wide import wide
from kanlp.ilp.trim import Weighed, trim
from kanlp.ilp.weigh import Network, clause_probability
from kanlp.logic.rules import Condition, Conditions, Rule, reads
from kanlp.progress import Report

#: By what share of `--time` each phase ends. The rest is for scoring and saving.
COVERING, RECURSION, WEIGHING = 0.5, 0.7, 0.85
#: A program with no mistake and at most this long for each target is not worth shortening by recursion.
SHORT = 4 * ATOM
#: Recursion cannot have weights. It is kept in their place if it cuts the description to this share.
DECISIVE = 0.8
#: So few rules, each of so many examples, are hardly the first steps of a recursion.
FEW, SUPPORT = 3, 40
UNLIMITED = 1 << 30
#: With positives only, rules that explain this share of them are taken to be crisp.
EXPLAINED = 0.9


class Part(NamedTuple):
    """What one search is for: a target, with the rules that the user gave for it."""

    target: Target
    given: Sequence[Rule]


@dataclass
class Learned:
    """Rules with their origins for each part, and for the predicates that were invented."""

    parts: list[list[tuple[Rule, str]]]
    coverings: list[Covering]
    invented: list[Rule] = field(default_factory=list)


def learn_parts(
    language: Language, parts: Sequence[Part], room: int | None, exclusive: bool, clock: Clock, progress: Report
) -> Learned:
    """`room` bounds the number of rules. With `exclusive`, each example belongs to just one of the parts."""
    settings, most = language.settings, UNLIMITED if room is None else room
    random = np.random.default_rng(settings.seed)
    # Many targets share the work, and a limit on time is there to be used.
    patience = max(1.0, (settings.time or 0) / 8) / len(parts) ** 0.75
    coverings: list[Covering] = []
    for number, (target, given) in enumerate(parts):
        progress("searching for rules", COVERING * number / len(parts))
        target = _without_lost(Pool(language, target), given)
        pool = Pool(language, target)
        certain = [pool.cover(rule.conditions) for rule in given if rule.weight > np.log(2) and not rule.exception]
        covered = np.bitwise_or.reduce([target.sides[0] & target.sides[1], *(c for c in certain if c is not None)])
        if exclusive and number == len(parts) - 1:
            pool.add(_none_of(coverings), Origin.BEAM)
        explorer = Explorer(pool, random, clock.share(COVERING * (number + 1) / len(parts)))
        coverings.append(Covering(explorer, covered, most))
        coverings[-1].run(patience)
    _share_room(coverings, most)
    flat = [[(Rule(c.target.head, rule.conditions), str(rule.origin)) for rule in c.best.rules] for c in coverings]
    is_crisp = all(rule.probability is None for part in parts for rule in part.given)
    spread = list(map(wide, coverings))
    unsettled = [number for number, covering in enumerate(coverings) if spread[number] or not _is_settled(covering)]
    grade = cache(lambda number: spread[number] or graded(coverings[number]))
    theory = None
    if is_crisp and not exclusive and not all(spread) and _may_gain_by_recursion(language, parts, coverings):
        progress("recursion and invention", COVERING)
        prior = [Choice(rule, Origin.PRIOR, 0, fixed=True) for part in parts for rule in part.given]
        recursion = Recursion(language, coverings, prior, most + len(prior), patience, clock.share(RECURSION))
        explained = (
            not _has_steps(language, c.target) and grade(n) if n in unsettled else _is_well_supported(c)
            for n, c in enumerate(coverings)
        )
        theory = recursion.run(thorough=not all(explained))
        if theory and all(reads(choice.rule).isdisjoint(theory.derived) for choice in theory.clauses):
            theory = None
    if theory and (not theory.mistakes or theory.total < DECISIVE * sum(c.best.total for c in coverings)):
        return _of_theory(theory, coverings)
    if theory and not any(map(grade, unsettled)):
        return _of_theory(theory, coverings)
    fits: dict[int, Weighed] = {}
    for done, number in enumerate(unsettled):
        progress("weighing rules", RECURSION + (WEIGHING - RECURSION) * done / len(unsettled))
        covering = coverings[number]
        covering.explorer.clock = clock.share(RECURSION + (WEIGHING - RECURSION) * (done + 1) / len(unsettled))
        weighing = Weighing(covering.explorer, parts[number].given, grade(number))
        fits[number] = weighing.run(covering.best.rules, patience)
    left = most - sum(len(rules) for number, rules in enumerate(flat) if number not in fits)
    networks = trim(list(fits.values()), left, clock.share(WEIGHING))
    for (number, fitted), network in zip(fits.items(), networks, strict=True):
        flat[number] = list(_weighted_rules(coverings[number].target, fitted, network))
    return Learned(flat, coverings)


def _weighted_rules(target: Target, fitted: Weighed, network: Network) -> Iterator[tuple[Rule, str]]:
    for step in by_usefulness(network | fitted.fixed, fitted.table):
        if step in network.heights:
            probability = clause_probability(network.heights[step])
            yield Rule(target.head, step.conditions, probability, step.exception), str(step.body.origin)


def _without_lost(pool: Pool, given: Sequence[Rule]) -> Target:
    """No learned rule can take back a negative example that a certain rule of the user's derives."""
    target, lost = pool.target, np.zeros(len(pool.target.rows), dtype=np.bool_)
    for rule in given:
        if rule.probability is None and not rule.exception and (cover := pool.cover(rule.conditions)) is not None:
            lost |= unpack(cover, len(lost)) & ~target.labels
    return replace(target, rows=target.rows[~lost], labels=target.labels[~lost]) if not lost.all() else target


def _is_settled(covering: Covering) -> bool:
    target, best = covering.target, covering.best
    if target.unlabelled and size(best.covered & target.sides[0]) >= EXPLAINED * target.labels.sum():
        return True
    return not best.mistakes or not covering.explorer.nodes or best is covering.exact


def _has_steps(language: Language, target: Target) -> bool:
    """Whether some relation leads from an argument to another name of its kind."""
    kinds = language.kinds.of
    own = {kinds[target.predicate, i] for i in range(target.predicate[1])}
    return any(sum(kinds[p, i] == kind for i in range(p[1])) > 1 for p in language.predicates for kind in own)


def _is_well_supported(covering: Covering) -> bool:
    """Rules that stand in for a recursion are many, and the longest fit few examples."""
    rules = covering.best.rules
    return len(rules) <= FEW and all(rule.right >= SUPPORT for rule in rules)


def _may_gain_by_recursion(language: Language, parts: Sequence[Part], coverings: Sequence[Covering]) -> bool:
    rules = [
        *(r for p in parts for r in p.given),
        *(Rule(c.target.head, r.conditions) for c in coverings for r in c.best.rules),
    ]
    if any(not reads(rule).isdisjoint(language.derived) for rule in rules):
        return True  # What such a rule derives in the end is yet to be checked.
    return any(covering.best.mistakes or covering.best.bits > SHORT for covering in coverings)


def _share_room(coverings: Sequence[Covering], most: int) -> None:
    """Take rules away, one at a time, from the target that misses one least."""
    while sum(len(covering.best.rules) for covering in coverings) > most:
        options = [(c, c.limited(len(c.best.rules) - 1)) for c in coverings if c.best.rules]
        losses = [believed(*covers, c.target.given).total - c.best.total for c, covers in options]
        covering, covers = options[int(np.argmin(losses))]
        covering.noisy, covering.exact = covers


def _none_of(coverings: Sequence[Covering]) -> Conditions | None:
    """The body that says that no other class's rule fires."""
    denials = []
    for covering in coverings:
        for rule in covering.best.rules:
            if not all(condition.is_plain for condition in rule.conditions):
                return None
            denials.append(Condition(tuple(plain_literals(covering.target.head, rule.conditions)), 0, 1))
    return tuple(denials)


def _of_theory(theory: Theory, coverings: list[Covering]) -> Learned:
    """Base clauses come before the recursive ones."""
    learned = sorted(
        (c for c in theory.clauses if not c.fixed), key=lambda c: not reads(c.rule).isdisjoint(theory.derived)
    )
    heads = [covering.target.head for covering in coverings]
    parts = [[(choice.rule, str(choice.origin)) for choice in learned if choice.rule.head == head] for head in heads]
    return Learned(parts, coverings, [choice.rule for choice in learned if choice.rule.head not in heads])
