"""Rules and conditions on one line each, in the user's own names."""

from collections.abc import Container, Sequence

from kanlp.logic.clauses import (
    Atom,
    Comparison,
    Literal,
    Negation,
    is_equation,
    is_numeric,
    with_args,
)
from kanlp.logic.english import English
from kanlp.logic.printer import plain_text, worked_sides
from kanlp.logic.rules import (
    Condition,
    Rule,
    as_written,
    with_head_constants,
    with_name,
    with_names,
)
from kanlp.logic.vocabulary import Vocabulary


class Wording:
    """Turns a program's literals and rules into text, formal or English, with the user's names and labels."""

    def __init__(self, vocabulary: Vocabulary, types: Container[str] = ()) -> None:
        self.vocabulary, self.types, self._english = vocabulary, types, English(types, vocabulary.phrases)

    def shown(self, literal: Literal) -> Literal:
        return self._labelled(with_name(literal, self.vocabulary.user_name))

    def text(self, literals: Sequence[Literal]) -> str:
        return conjunction_text(list(map(self.shown, literals)))

    def worked(self, literals: Sequence[Literal]) -> str:
        """As `text`, with the total of each sum."""
        return ", ".join(
            f" {x.op} ".join(worked_sides(x)) if isinstance(x, Comparison) and is_numeric(x) else self.text([x])
            for x in literals
        )

    def sentence(self, literals: Sequence[Literal]) -> str:
        return self._english.conjunction(list(map(self.shown, literals)))

    def condition(self, condition: Condition) -> str:
        return condition_text(condition.mapped(self.shown))

    def condition_sentence(self, condition: Condition) -> str:
        return self._english.condition(condition.mapped(self.shown))

    def rule(self, rule: Rule) -> str:
        return rule_text(self._shown_rule(rule))

    def rule_sentence(self, rule: Rule) -> str:
        return self._english.rule(self._shown_rule(rule))

    def restates_facts(self, rule: Rule) -> bool:
        """Whether it says just that known facts hold."""
        return rule.probability is None and rule.conditions == (Condition((self.vocabulary.as_fact(rule.head),)),)

    def _shown_rule(self, rule: Rule) -> Rule:
        rule = for_user(rule, self.vocabulary)
        if not self.vocabulary.labels:
            return rule
        conditions = tuple(c.mapped(self._labelled) for c in rule.conditions)
        return rule._replace(
            head=rule.head._replace(name=self.vocabulary.labels(rule.head.name)), conditions=conditions
        )

    def _labelled(self, literal: Literal) -> Literal:
        labels = self.vocabulary.labels
        if not labels or is_numeric(literal):
            return literal
        args = tuple([labels(term) if isinstance(term, str) else term for term in literal.args])
        return with_name(with_args(literal, args), lambda predicate: labels(predicate[0]))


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
    head, conditions = as_written(rule)
    text = plain_text(Negation(head) if rule.exception else head)
    return f"{text} :- {', '.join(map(condition_text, conditions))}." if conditions else f"{text}."


def condition_text(condition: Condition) -> str:
    literals, low, high, _ = condition
    text = conjunction_text(literals)
    if condition.is_plain:
        return text
    if len(literals) > 1 or not isinstance(literals[0], Atom):
        text = f"({text})"
    if condition.is_denial:
        only = literals[0]
        equation = len(literals) == 1 and is_equation(only)
        return plain_text(Comparison(only.args[0], "\\=", only.args[1])) if equation else f"\\+{text}"
    least, most = f"at_least({low}, {text})", f"fewer_than({high}, {text})"
    return least if high is None else f"{least}, {most}" if low > 0 else most


def conjunction_text(literals: Sequence[Literal]) -> str:
    return ", ".join(map(plain_text, literals))
