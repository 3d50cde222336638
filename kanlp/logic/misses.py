"""Why a goal has no answer: the rules that come nearest to proving it, and what each one lacks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, Term, Variable, is_numeric, substitute, variables
from kanlp.logic.proofs import short
from kanlp.logic.rules import Condition, Rule, local_names, local_variables, renamed, with_head_constants
from kanlp.logic.theory import Theory
from kanlp.logic.wording import Wording

SHOWN_MISSES = 3
#: Facts that one join may visit. A rule that needs more is passed over.
WORK = 2_000_000


@dataclass(frozen=True)
class Miss:
    """A rule that did not fire. `sentences` say in English what `holds` and what is `missing`."""

    rule: str
    english: str
    line: int | None
    probability: float
    holds: tuple[str, ...]
    missing: tuple[str, ...]
    sentences: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield f"nearest rule {short(self.probability)}  {self.english}  (line {self.line})"
        yield from (f"    {sentence}" for sentence in self.sentences)


class _Attempt(NamedTuple):
    rule: Rule
    holds: list[Literal]
    missing: list[Condition]
    ways: list[int]  # How often each missing condition does hold.

    @property
    def nearness(self) -> tuple[bool, int, float]:
        """A rule that nothing supports is not near, however short it is."""
        short_by = sum(max(c.low - ways, 1) for c, ways in zip(self.missing, self.ways, strict=True))
        return bool(self.holds) or any(self.ways), -short_by, self.rule.weight


def nearest_rules(theory: Theory, wording: Wording, goal: Atom) -> list[Miss]:
    attempts = []
    for rule in theory.rules(goal.predicate):
        if rule.weight and not rule.exception and rule.line is not None and not wording.restates_facts(rule):
            with suppress(join.TooLarge):
                attempts.append(_attempt(theory, rule, goal, wording))
    found = sorted((a for a in attempts if a and a.missing), key=lambda attempt: attempt.nearness, reverse=True)
    different: dict[object, Miss] = {}
    for attempt in found:
        if len(different) < SHOWN_MISSES:
            miss = _miss(attempt, wording)
            different.setdefault(miss.sentences, miss)
    return list(different.values())


def _attempt(theory: Theory, rule: Rule, goal: Atom, wording: Wording) -> _Attempt | None:
    """None if the rule is about other entities. A variable of the goal takes any value that helps."""
    head, conditions = with_head_constants(rule)
    binding: dict[Variable, Term] = {}
    for term, wanted in zip(head.args, goal.args, strict=True):
        if isinstance(wanted, str):
            if isinstance(term, str) and term != wanted:
                return None
            if isinstance(term, Variable):
                binding[term] = wanted
        elif isinstance(term, Variable):  # A variable that the goal repeats makes two of the head's one.
            binding[term] = head.args[goal.args.index(wanted)]
    names = local_names()
    conditions = [
        c._replace(literals=tuple(substitute(x, binding) for x in renamed(c.literals, rule.head, names)))
        for c in conditions
    ]
    kept, lacking = _most_that_hold(theory, [x for c in conditions if c.low > 0 for x in c.literals])
    local = local_variables(kept, Atom("", ()))
    values = join.groundings(theory.store, kept, local, most=1, work=WORK)[1][0].tolist() if kept else []
    example: dict[Variable, Term] = {v: theory.store.names[code] for v, code in zip(local, values, strict=True)}
    missing, ways = [Condition((substitute(x, example),)) for x in lacking], [0] * len(lacking)
    arguments = {variable: value for variable, value in example.items() if variable in head.args}
    for condition in (c for c in conditions if not c.is_plain):
        literals = tuple(substitute(x, arguments) for x in condition.literals)
        if set(variables(literals)).isdisjoint(head.args):
            counts = join.tally(theory.store, literals, work=WORK).counts.sum(keepdims=True)
            if not condition.holds(counts)[0]:
                missing.append(condition._replace(literals=literals))
                ways.append(int(counts[0]))
    holds = [substitute(x, example) for x in kept if isinstance(x, Atom) and x.name not in wording.types]
    return _Attempt(rule, holds, missing, ways)


def _most_that_hold(theory: Theory, literals: Sequence[Literal]) -> tuple[list[Literal], list[Literal]]:
    """Work outward from the goal's constants, and set aside each literal that cannot join those before it."""
    kept: list[Literal] = []
    lacking: list[Literal] = []
    waiting = list(literals)
    while waiting:
        bound = set(local_variables(kept, Atom("", ())))
        free = [sum(isinstance(t, Variable) and t not in bound and not t.is_anonymous for t in x.args) for x in waiting]
        ready = [
            n
            for n, x in enumerate(waiting)
            if not free[n] or (isinstance(x, Atom) and (free[n] < len(x.args) or not lacking))
        ]
        if not ready:
            # What is left lies beyond a gap, where any facts would be beside the point.
            return kept, lacking + [x for x in waiting if isinstance(x, Atom)]
        literal = waiting.pop(min(ready, key=lambda n: (free[n] == len(waiting[n].args), free[n])))
        holds = len(join.groundings(theory.store, [*kept, literal], (), most=1, work=WORK)[0])
        (kept if holds else lacking).append(literal)
    return kept, lacking


def _miss(attempt: _Attempt, wording: Wording) -> Miss:
    rule, holds, missing, ways = attempt
    sentences = [f"known: {wording.sentence(holds)}"] if holds else []
    for condition, count in zip(missing, ways, strict=True):
        apart = [x for x in condition.literals if is_numeric(x) or not isinstance(x, Comparison)] or condition.literals
        if condition.is_denial or (condition.is_plain and isinstance(apart[0], Negation)):
            denied = apart if condition.is_denial else [x.atom for x in apart if isinstance(x, Negation)]
            sentences.append(f"ruled out, since {wording.sentence(denied)}")
        elif condition.is_plain and isinstance(apart[0], Comparison):
            sentences.append(f"ruled out, since it needs that {wording.sentence(apart)}")
        else:
            needed = wording.condition_sentence(condition._replace(literals=tuple(apart)))
            sentences.append(f"missing: {needed}" + ("" if condition.is_plain else f" (found {count})"))
    texts = tuple(wording.text([x]) for x in holds), tuple(map(wording.condition, missing))
    return Miss(
        wording.rule(rule), wording.rule_sentence(rule), rule.line, rule.probability or 1.0, *texts, tuple(sentences)
    )
