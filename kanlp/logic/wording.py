"""Rules and conditions on one line each, in the user's own names."""

from collections.abc import Sequence

from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, anonymous_singletons
from kanlp.logic.printer import plain_text
from kanlp.logic.rules import Condition, Rule, local_names, renamed, with_head_constants, with_names
from kanlp.logic.vocabulary import Vocabulary


def for_user(rule: Rule, vocabulary: Vocabulary) -> Rule:
    """The rule in plain names, less the guard by which every learned exception spares known facts."""
    rule = with_names(rule, vocabulary.user_name(rule.head.predicate), vocabulary.user_name)
    if not rule.exception:
        return rule
    fixed = with_head_constants(rule)[0]
    guards = {Negation(rule.head), Negation(fixed)}
    conditions = [
        c._replace(literals=tuple(literal for literal in c.literals if literal not in guards))
        for c in rule.conditions
        if not (c.is_denial and c.literals in ((rule.head,), (fixed,)))
    ]
    return rule._replace(conditions=tuple(condition for condition in conditions if condition.literals))


def rule_text(rule: Rule) -> str:
    """Helpers stand in place, and counts read `at_least(2, ...)` and `fewer_than(4, ...)`."""
    head, conditions = with_head_constants(rule)
    names, parts = local_names(), []
    for condition in conditions:
        literals = anonymous_singletons(rule.head, renamed(condition.literals, rule.head, names))
        parts.append(condition_text(condition._replace(literals=literals)))
    text = plain_text(Negation(head) if rule.exception else head)
    return f"{text} :- {', '.join(parts)}." if parts else f"{text}."


def condition_text(condition: Condition) -> str:
    literals, low, high, _ = condition
    text = conjunction_text(literals)
    if condition.is_plain:
        return text
    if len(literals) > 1 or not isinstance(literals[0], Atom):
        text = f"({text})"
    if condition.is_denial:
        only = literals[0]
        equation = len(literals) == 1 and isinstance(only, Comparison) and only.op == "="
        return plain_text(Comparison(only.args[0], "\\=", only.args[1])) if equation else f"\\+{text}"
    bounds = [f"at_least({low}, {text})"] * (low > 0 or high is None) + [f"fewer_than({high}, {text})"] * (
        high is not None
    )
    return ", ".join(bounds)


def conjunction_text(literals: Sequence[Literal]) -> str:
    return ", ".join(map(plain_text, literals))
