"""Rules and facts as English sentences. Predicates are named in many ways, so the grammar is only a guess."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache

from kanlp.files.terminal import visible
from kanlp.logic.clauses import Comparison, Literal, Negation, Term, Variable, is_numeric
from kanlp.logic.printer import worked_sides
from kanlp.logic.rules import Condition, Rule, as_written
from kanlp.logic.uncertain import SUFFIX

_PREPOSITIONS = frozenset(
    {"about", "after", "against", "as", "at", "before", "between", "by", "for", "from"}
    | {"in", "into", "of", "on", "than", "to", "with", "within"}
)
_AUXILIARIES = frozenset(["is", "was", "are", "were", "has", "had", "have", "can", "may", "will", "does", "did"])
_ORDERS = {
    "=": "is",
    "\\=": "is not",
    "<": "is below",
    "=<": "is at most",
    ">": "is above",
    ">=": "is at least",
    "=:=": "equals",
    "=\\=": "does not equal",
}
_TYPE = re.compile(r"like_(.+?)(?:_(subject|object|arg\d+))?_*")


class English:
    """Takes literals that already bear the names to show. `types` are the predicates that the learner inferred."""

    def __init__(self, types: Container[str], phrases: Mapping[str, str]) -> None:
        self.types, self.phrases = types, phrases

    def rule(self, rule: Rule) -> str:
        head, conditions = as_written(rule)
        parts = list(filter(None, map(self.condition, conditions)))
        claim = f"It is less likely that {self.literal(head)}" if rule.exception else self.literal(head)
        return claim + (
            f" if {'; and '.join(parts)}." if parts else ", for no particular reason." if conditions else "."
        )

    def condition(self, condition: Condition) -> str:
        text, (_, low, high, _) = self.conjunction(condition.literals), condition
        if condition.is_plain:
            return text
        if condition.is_denial:
            return f"{'no case is known where' if len(condition.literals) > 1 else 'it is not known that'} {text}"
        bounds = [f"at least {low}"] * (low > 0) + [f"fewer than {high}"] * (high is not None)
        return f"there are {' and '.join(bounds) or 'any number of'} cases where {text}"

    def conjunction(self, literals: Sequence[Literal]) -> str:
        """Inequalities between variables are gathered in brackets at the end."""
        said = [x for x in literals if not _says_apart(x)] or list(literals)
        *first, last = [text for text in map(self.literal, said) if text] or [""]
        apart: dict[str, list[str]] = {}
        for left, right in (x.args for x in literals if x not in said):
            apart.setdefault(_term(left), []).append(_term(right))
        aside = "; ".join(f"{left} is not {' or '.join(others)}" for left, others in apart.items())
        return (f"{', '.join(first)} and {last}" if first else last) + f" ({aside})" * bool(apart)

    def literal(self, literal: Literal) -> str:
        """Empty for the type that everything has."""
        if isinstance(literal, Negation):
            return f"it is not known that {self.literal(literal.atom)}"
        args = list(map(_term, literal.args))
        if isinstance(literal, Comparison):
            return f" {_ORDERS[literal.op]} ".join(worked_sides(literal) if is_numeric(literal) else args)
        if literal.name in self.phrases:
            return self.phrases[literal.name].format(*args)
        if len(args) > 1 and (uncertain := literal.name.removesuffix(SUFFIX)) not in ("", literal.name):
            return f"the probability that {_statement(_words(uncertain), args[:-1])} is {args[-1]}"
        if literal.name not in self.types:
            return _statement(_words(literal.name), args)
        if not (named := _TYPE.fullmatch(literal.name)):
            return ""
        name, role = _words(named[1]), named[2]
        like = {"subject": ["", "something"], "object": ["something", ""], None: [""]}.get(role)
        return f"{args[0]} is of a type that {_statement(name, like).strip() if like else 'is in ' + ' '.join(name)}"


def _says_apart(literal: Literal) -> bool:
    return (
        isinstance(literal, Comparison) and literal.op == "\\=" and all(isinstance(t, Variable) for t in literal.args)
    )


def _term(term: Term) -> str:
    if isinstance(term, Variable):
        return "something" if term.is_anonymous else term.name
    return visible(term)


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """`bornIn`, `born_in` and `dbo:bornIn` all give born, in."""
    bare = re.sub(r"^\w+:(?=[^\W\d])", "", name)
    spaced = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda match: f" {match[0].lower()}", bare)
    return tuple(visible(spaced).replace("_", " ").split() or [visible(name)])


def _statement(words: Sequence[str], args: list[str]) -> str:
    phrase, lower = " ".join(words), [word.lower() for word in words]
    verbs = [word.isalpha() and word.endswith("s") and not word.endswith(("ss", "us", "sis")) for word in lower]
    has_verb = lower[0] in _AUXILIARIES or verbs[0] or (any(verbs) and lower[-1] in _PREPOSITIONS)
    if len(args) == 1:
        return f"{args[0]} {'' if has_verb else 'is '}{phrase}"
    if len(args) != 2:
        return f"{phrase} holds" + f" for {', '.join(args)}" * bool(args)
    if has_verb or lower[-1] in _PREPOSITIONS:
        return f"{args[0]} {'' if has_verb else 'is '}{phrase} {args[1]}"
    # `parent(a, b)` makes a the parent, and `genre(a, b)` makes b the genre. This wording takes no side.
    return f"{args[0]} has {'an' if lower[0].startswith(tuple('aeio')) else 'a'} {phrase} link to {args[1]}"
