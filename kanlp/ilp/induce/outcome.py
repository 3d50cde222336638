"""Learn from `Inputs` with examples, and say what came of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kanlp.files.notes import listed
from kanlp.ilp.bodies import Origin
from kanlp.ilp.classify import THRESHOLD
from kanlp.ilp.clock import Clock
from kanlp.ilp.conjoin import Conjunctions
from kanlp.ilp.dropped import KEPT, Drop, verdict
from kanlp.ilp.findings import Finding
from kanlp.ilp.induce.covering import Covering
from kanlp.ilp.induce.domains import in_running_order
from kanlp.ilp.induce.language import Language, Target
from kanlp.ilp.induce.search import WEIGHING, Learned, Part, learn_parts
from kanlp.ilp.induce.setting import language_of, target_of
from kanlp.ilp.induce.thresholds import rounded
from kanlp.ilp.induce.weighing import PENALTY
from kanlp.ilp.inputs import Inputs
from kanlp.ilp.labelled import Labelled
from kanlp.ilp.reports import Training
from kanlp.ilp.search import Outcome
from kanlp.ilp.settings import Settings
from kanlp.logic.clauses import Comparison, Predicate
from kanlp.logic.derive import derive
from kanlp.logic.names import quote
from kanlp.logic.rules import Condition, Conditions, Rule, Y, head_constants, head_of
from kanlp.logic.scores import ground_scores
from kanlp.logic.store import Store
from kanlp.progress import Report


def induce(inputs: Inputs, settings: Settings, clock: Clock, progress: Report) -> Outcome:
    language, kept = language_of(inputs, settings), inputs.steering.kept
    heads: list[tuple[Predicate, Conditions]]
    if inputs.schema:
        classes = [option.constant for option in reversed(inputs.schema.classes)]  # the rarest first
        ((predicate, examples),) = inputs.examples.items()
        parts = [_of_class(predicate, examples, name, language.store, inputs) for name in classes]
        heads = [(predicate, (_is_class(name),)) for name in classes]
    else:
        random = np.random.default_rng(settings.seed)
        targets = [target_of(p, examples, language, random) for p, examples in inputs.examples.items()]
        parts = [Part(target, [finding.rule for finding in kept.get(target.predicate, [])]) for target in targets]
        heads = [(target.predicate, ()) for target in targets]
    learned = learn_parts(
        language, parts, inputs.steering.room(settings.max_rules), bool(inputs.schema), clock, progress
    )
    late = any(covering.out_of_time for covering in learned.coverings) or clock.share(WEIGHING).late

    findings: dict[Predicate, list[Finding]] = {p: list(kept.get(p, [])) for p in inputs.examples}
    dropped: dict[Predicate, list[tuple[Finding, Drop]]] = {p: [] for p in inputs.examples}
    matrices: dict[Predicate, tuple[Conjunctions, ...]] = dict.fromkeys(inputs.examples, ())
    for (predicate, fixed), rules, covering in zip(heads, learned.parts, learned.coverings, strict=True):

        def written(rule: Rule, predicate: Predicate = predicate, fixed: Conditions = fixed) -> Rule:
            conditions = language.domains.bare(rule) if rule.exception else rule.conditions
            return rule._replace(head=head_of(*predicate), conditions=in_running_order(rule.head, conditions) + fixed)

        findings[predicate] += [Finding(written(rounded(rule, covering.pool)), origin, None) for rule, origin in rules]
        if matrix := covering.explorer.matrix:
            matrices[predicate] += (replace(matrix, value=head_constants(fixed).get(Y)),)
        for rule, origin, drop in _runners_up(covering, [rule for rule, _ in rules]):
            dropped[predicate].append((Finding(written(rule), origin, None), drop))
    for rule in learned.invented:
        findings.setdefault(rule.head.predicate, []).append(Finding(rule, Origin.INVENTED, None))
    crisp = inputs.steering.allows_crisp(findings)
    findings, training = _scored(inputs, language, findings, crisp)
    training = replace(training, advice=list(_advice(language, learned, findings)))
    penalty = settings.penalty or PENALTY.strength
    return Outcome(findings, crisp, matrices, penalty, None, late, {}, dropped, training, language.domains.types)


def _is_class(name: str) -> Condition:
    return Condition((Comparison(Y, "=", name),))


def _of_class(predicate: Predicate, examples: Labelled, name: str, store: Store, inputs: Inputs) -> Part:
    """One class against the rest, as a unary target."""
    own = examples.rows[:, 1] == store.codes[name]
    target = Target((predicate[0], 1), examples.rows[own, :1], examples.labels[own])
    given = [
        rule._replace(head=target.head, conditions=tuple(c for c in rule.conditions if c != _is_class(name)))
        for rule, _, _ in inputs.steering.kept.get(predicate, [])
        if head_constants(rule.conditions).get(Y) == name
    ]
    return Part(target, given)


def _runners_up(covering: Covering, rules: list[Rule]) -> Iterator[tuple[Rule, str, Drop]]:
    used, rate = {rule.conditions for rule in rules}, float(covering.target.labels.mean())
    others = [c for c in covering.ranked() if c.conditions not in used and c.right][:KEPT]
    for c in others:
        fits = c.right + c.wrong
        drop = Drop(verdict(c.right, fits, rate), c.right, fits, bar=rate)
        yield Rule(covering.target.head, c.conditions), c.origin, drop


def _scored(
    inputs: Inputs, language: Language, findings: dict[Predicate, list[Finding]], crisp: bool
) -> tuple[dict[Predicate, list[Finding]], Training]:
    """Run the finished program on its examples, with the evaluator that will answer queries."""
    store = language.store.with_relations({})
    rules = {predicate: [finding.rule for finding in own] for predicate, own in findings.items()}
    if crisp and not inputs.schema:
        derive(store, rules)
    scored, count, mistakes = dict(findings), 0, 0
    for predicate, own in findings.items():
        examples = inputs.examples.get(predicate)
        scored[predicate] = [f._replace(record=examples.record(store, f.rule)) if examples else f for f in own]
        if examples:
            head = head_of(*predicate)
            chances = ground_scores(store, [Rule(head, (Condition((head,)),)), *rules[predicate]], examples.rows)
            if inputs.schema:
                rows = np.unique(examples.rows[:, 0], return_inverse=True)[1]
                ranks = {store.codes[option.constant]: i for i, option in enumerate(inputs.schema.classes)}
                order = np.lexsort([np.array([ranks[code] for code in examples.rows[:, 1].tolist()]), -chances, rows])
                right = examples.labels[order[:: len(ranks)]]
            else:
                right = (chances >= THRESHOLD) == examples.labels
            count, mistakes = count + len(right), mistakes + int(np.count_nonzero(~right))
    return scored, Training(count, mistakes, inputs.contradictions)


def _advice(language: Language, learned: Learned, findings: dict[Predicate, list[Finding]]) -> Iterator[str]:
    """Why a target got no rule, and what to try."""
    mentioned = np.zeros(len(language.store.names), dtype=np.bool_)
    for predicate in language.predicates:
        mentioned[language.store.rows(predicate)] = True
    said = set()
    for covering in learned.coverings:
        target, name = covering.target, covering.target.predicate[0]
        if name in said or any(own for predicate, own in findings.items() if predicate[0] == name):
            continue
        said.add(name)
        positives = target.rows[target.labels]
        if not len(positives):
            yield f"{quote(name)} has no positive example that is not also negative. Add some."
        elif not language.predicates:
            yield f"No background is left that rules for {quote(name)} may read. Give some facts, or bar fewer."
        elif not mentioned[positives].any():
            names = listed([language.store.names[code] for code in np.unique(positives)[:3].tolist()])
            yield (
                f"No fact that rules may read mentions a name in the examples of {quote(name)}, such as {names}. "
                "Check that both are spelled alike, and that the background was all given and is not barred."
            )
        elif covering.out_of_time:
            yield f"The search for {quote(name)} was cut short."
        else:
            yield (
                f"No body tells the positive examples of {quote(name)} from the others better than "
                "luck would. Try more examples, facts or background rules that bear on it, or a longer search with "
                "--time. `kanlp show --dropped` lists the best that were tried."
            )
