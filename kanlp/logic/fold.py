"""Write rules as the ProbLog clauses that mean the same. `unfold.py` reads them back."""

from collections.abc import Iterator, Sequence
from itertools import count

from kanlp.logic.clauses import (
    Atom,
    Clause,
    Comparison,
    Count,
    Literal,
    Negation,
    Variable,
    anonymous_singletons,
    is_equation,
    variables,
)
from kanlp.logic.rules import Condition, Rule, local_names, local_variables, renamed, with_head_constants
from kanlp.logic.vocabulary import slug, unused_name


class Folder:
    """Folds the rules of one predicate. Rules with the same literals share a helper."""

    def __init__(self, rules: Sequence[Rule], stored: str, taken: set[str]) -> None:
        """`stored` names the predicate's facts, and `taken` holds all names in the program."""
        self._stored, self._taken = stored, taken
        self._counted = {c.literals for rule in rules for c in rule.conditions if _needs_count(c)}
        self._helpers: dict[tuple[Literal, ...], Atom] = {}
        self._counters: dict[tuple[Atom, bool], str] = {}
        self._numbers = count(1)
        #: The names of all helpers written so far.
        self.names: list[str] = []

    def clauses(self, rule: Rule) -> list[Clause]:
        """The helpers that the rule is the first to need, then the rule itself."""
        head, conditions = with_head_constants(rule)
        clauses: list[Clause] = []
        body: list[Literal] = []
        names, results = local_names(), (Variable(f"N{i or ''}") for i in count())
        for condition in conditions:
            if (rule.probability is None or condition.each) and condition.is_plain:
                body += renamed(condition.literals, rule.head, names)
            else:
                body += self._literals(condition, rule.head, results, clauses)
        if rule.exception and self._stored != head.name:
            body.append(Negation(Atom(self._stored, head.args)))
        clauses.append(Clause(head, anonymous_singletons(head, body), rule.probability, rule.exception))
        return clauses

    def _literals(
        self, condition: Condition, head: Atom, results: Iterator[Variable], clauses: list[Clause]
    ) -> list[Literal]:
        literals, low, high, _ = condition
        local = local_variables(literals, head)
        if not local and condition.is_plain:
            return list(literals)
        if not local and len(literals) == 1 and isinstance(literals[0], Atom) and condition.is_denial:
            return [Negation(literals[0])]
        if not local and len(literals) == 1 and is_equation(literals[0]) and condition.is_denial:
            return [Comparison(literals[0].args[0], "\\=", literals[0].args[1])]
        helper = self._helper(literals, head, local, clauses)
        if not _needs_count(condition):
            return [helper if low else Negation(helper)]
        result = next(results)
        counter = Atom(self._counter(helper, local, low > 0, clauses), (*helper.args, result))
        least = [Comparison(result, ">=", str(low))] if low > 0 else []
        most = [] if high is None else [Comparison(result, "<", str(high))]
        return [counter, *least, *most]

    def _helper(self, literals: tuple[Literal, ...], head: Atom, local: list[Variable], clauses: list[Clause]) -> Atom:
        """ProbLog tosses a coin for each grounding of all of a clause's variables, so a helper hides the others."""
        if literals not in self._helpers:
            used = variables(literals)
            helper = Atom(
                self._name(f"{slug(head.name)}_{next(self._numbers)}"),
                tuple(v for v in head.args if v in used),
            )
            self._helpers[literals] = helper
            if literals in self._counted and local:
                way = Atom(helper.name, (*helper.args, *local))
                clauses += [Clause(way, literals), Clause(helper, anonymous_singletons(helper, [way]))]
            else:
                clauses.append(Clause(helper, anonymous_singletons(helper, literals)))
        return self._helpers[literals]

    def _counter(self, helper: Atom, local: list[Variable], positive: bool, clauses: list[Clause]) -> str:
        """`_ways` finds the arguments that have a grounding. `_count` is given its arguments, and may say 0."""
        if (helper, positive) not in self._counters:
            name = self._counters[helper, positive] = self._name(helper.name + ("_ways" if positive else "_count"))
            counting = Count(tuple(local), Atom(helper.name, (*helper.args, *local)), Variable("N"))
            body: tuple[Literal | Count, ...] = (helper, counting) if positive else (counting,)
            clauses.append(Clause(Atom(name, (*helper.args, counting.result)), body))
        return self._counters[helper, positive]

    def _name(self, wish: str) -> str:
        self.names.append(unused_name(wish, self._taken))
        return self.names[-1]


def _needs_count(condition: Condition) -> bool:
    return not (condition.is_plain or condition.is_denial)
