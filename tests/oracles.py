"""Slow and plain ways to the right answer, which share no code with the engine."""

import operator
from itertools import product
from urllib.parse import unquote

from problog import get_evaluatable
from problog.program import PrologString

from kanlp.logic.clauses import Atom, Comparison, Negation, Variable

ORDERS = {"<": operator.lt, "=<": operator.le, ">": operator.gt, ">=": operator.ge}


def problog(text):
    """Stock ProbLog's answers, by predicate name and arguments, less those of probability 0."""

    def name(term):
        text = str(term)
        return unquote(text[1:-1]) if text.startswith("'") else text

    results = get_evaluatable().create_from(PrologString(text)).evaluate()
    return {(name(t.functor), tuple(map(name, t.args))): p for t, p in results.items() if t.is_ground() and p > 0}


def solutions(literals, facts, binding=None):
    """Each binding that satisfies the literals. `facts` maps a name to a set of tuples."""
    found = [dict(binding or {})]
    for atom in (literal for literal in literals if isinstance(literal, Atom)):
        found = [more for partial in found for more in _matches(atom, facts, partial)]
    return [b for b in found if all(_passes(x, facts, b) for x in literals if not isinstance(x, Atom))]


def _matches(atom, facts, binding):
    for row in facts.get(atom.name, ()):
        more = dict(binding)
        pairs = zip(atom.args, row, strict=True)
        if all((more.setdefault(term, name) if isinstance(term, Variable) else term) == name for term, name in pairs):
            yield more


def _passes(literal, facts, binding):
    if isinstance(literal, Negation):
        return not any(True for _ in _matches(literal.atom, facts, binding))
    assert isinstance(literal, Comparison)
    left, right = (binding.get(term, term) for term in literal.args)
    if literal.op in ORDERS:
        return left.isdigit() and right.isdigit() and ORDERS[literal.op](int(left), int(right))
    return (left == right) == (literal.op == "=")


def holds(conditions, facts, binding):
    counts = ((len(solutions(c.literals, facts, binding)), c) for c in conditions)
    return all(c.low <= count and (c.high is None or count < c.high) for count, c in counts)


def as_tuples(relations):
    return {name: {row if isinstance(row, tuple) else (row,) for row in rows} for name, rows in relations.items()}


def all_atoms(names, arity):
    return product(sorted(names), repeat=arity)
