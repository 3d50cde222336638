"""One form for each body: equations solved, literals grouped into conditions, and put in a standard order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, Term, Variable, atoms_of, substitute, variables
from kanlp.logic.rules import Condition, Conditions, local_names, renamed


def conditions_of(head: Atom, literals: Iterable[Literal]) -> Conditions | None:
    """None if some variable is only tested, or some literals have nothing to do with the head."""
    groups: list[tuple[set[Variable], list[Literal]]] = []
    for literal in solved(head, list(literals)):
        local = {variable for variable in variables([literal]) if variable not in head.args}
        joined = [group for group in groups if group[0] & local]
        groups = [group for group in groups if not group[0] & local]
        groups.append((local.union(*(g[0] for g in joined)), [*(x for g in joined for x in g[1]), literal]))
    conditions = []
    for _, group in groups:
        ordered = in_order(head, group)
        if ordered is None:
            return None
        match ordered:
            case (Negation(atom),):
                conditions.append(Condition(renamed([atom], head), 0, 1))
            case (Comparison(left, "\\=", right),):
                conditions.append(Condition((Comparison(left, "=", right),), 0, 1))
            case _:
                conditions.append(Condition(ordered))
    return joined_conditions(conditions)


def joined_conditions(conditions: Iterable[Condition]) -> Conditions:
    """Each once, with those that bind before those that test."""
    return tuple(sorted(set(conditions), key=lambda c: (c.low == 0, not c.is_plain, repr(c))))


def in_order(head: Atom, literals: Sequence[Literal]) -> tuple[Literal, ...] | None:
    """From the head outwards, each test as soon as its variables have values."""
    bound = {term: f"{i:02}" for i, term in enumerate(head.args)}
    stated = {term for x in literals if isinstance(x, Atom) for term in x.args}
    waiting, ordered = list(literals), []

    def rank(literal: Literal) -> tuple[bool, bool, bool, int, str, list[str]] | None:
        new = [term for term in variables([literal]) if term not in bound]
        if isinstance(literal, Atom):
            ready = not literal.args or any(term in bound for term in literal.args)
        else:
            ready = not new or (isinstance(literal, Negation) and all(t.is_anonymous and t not in stated for t in new))
        known = [bound.get(term, term if isinstance(term, str) else "~") for term in literal.args]
        latest = max((int(bound[term]) for term in literal.args if term in bound), default=0)
        first_test = not isinstance(literal, Atom) and all(term in head.args for term in variables([literal]))
        name = literal.op if isinstance(literal, Comparison) else atoms_of([literal])[0].name
        backwards = bool(new) and literal.args[0] not in bound
        return (first_test, bool(new), backwards, -latest, name, known) if ready else None

    while waiting:
        ranks = [(key, i) for i, key in enumerate(map(rank, waiting)) if key]
        if not ranks:
            return None
        ordered.append(waiting.pop(min(ranks)[1]))
        for variable in variables(ordered[-1:]):
            bound.setdefault(variable, f"{len(bound):02}")
    return renamed(ordered, head)


def shorter(head: Atom, conditions: Conditions) -> Iterator[Conditions]:
    """The bodies with one condition fewer, or with one literal fewer and without what then hangs loose."""
    for condition in conditions:
        others = tuple(other for other in conditions if other != condition)
        yield others
        literals = condition.literals
        for place in range(len(literals) if len(literals) > 1 else 0):
            parts = conditions_of(head, _attached(head, literals[:place] + literals[place + 1 :]))
            if parts and condition.is_plain:
                yield joined_conditions(others + parts)
            elif parts and len(parts) == 1 and parts[0].is_plain:
                yield joined_conditions((*others, condition._replace(literals=parts[0].literals)))


def merged(head: Atom, conditions: Conditions) -> Iterator[Conditions]:
    """The bodies in which two things that were reached alike, such as two cars of a train, are one."""
    literals = plain_literals(head, conditions)
    others = [condition for condition in conditions if not condition.is_plain]
    for one, other in combinations((x for x in literals if isinstance(x, Atom)), 2):
        apart = [pair for pair in zip(one.args, other.args, strict=False) if pair[0] != pair[1]]
        if one.predicate == other.predicate and len(apart) == 1:
            new, old = apart[0]
            if isinstance(old, Variable) and isinstance(new, Variable) and {old, new}.isdisjoint(head.args):
                parts = conditions_of(head, (substitute(x, {old: new}) for x in literals))
                yield from [joined_conditions((*parts, *others))] if parts else ()


def thresholds(literals: Iterable[Literal]) -> Iterator[tuple[Comparison, Variable, float]]:
    """Each test of a variable against a value of the data, with 1 if higher values pass and -1 if lower ones do."""
    for literal in literals:
        match literal:
            case Comparison(Variable() as variable, ">=" | "=<" as op, str()):
                yield literal, variable, 1 if op == ">=" else -1


def replaced(condition: Condition, old: Literal, new: Literal) -> Condition:
    return condition._replace(literals=tuple(new if x == old else x for x in condition.literals))


def plain_literals(head: Atom, conditions: Iterable[Condition]) -> list[Literal]:
    """The literals of the plain conditions, with their local variables named apart."""
    names = local_names()
    return [x for c in conditions if c.is_plain for x in renamed(c.literals, head, names)]


def _attached(head: Atom, literals: Sequence[Literal]) -> list[Literal]:
    """Those of some ordered literals that the head's variables still lead to."""
    reached: set[Term] = set(head.args)
    kept = []
    for literal in literals:
        used = [variable for variable in variables([literal]) if not variable.is_anonymous]
        if (any if isinstance(literal, Atom) else all)(variable in reached for variable in used):
            kept.append(literal)
            reached.update(used)
    return kept


def solved(head: Atom, literals: list[Literal]) -> list[Literal]:
    """An equation stays only if it is about the head alone."""
    for literal in literals:
        if isinstance(literal, Comparison) and literal.op == "=":
            for old, new in (literal.args, literal.args[::-1]):
                if isinstance(old, Variable) and old not in head.args:
                    return solved(head, [substitute(x, {old: new}) for x in literals if x is not literal])
    return list(dict.fromkeys(literals))
