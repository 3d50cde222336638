"""Slow and plain ways to the right answer, which share no code with the engine."""

import json
import operator
import os
import shutil
import subprocess
from itertools import product
from urllib.parse import unquote

import pytest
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


def swipl(text, goal, folder):
    """What SWI-Prolog prints for a goal after loading a program. A warning or an error fails the test."""
    if not shutil.which("swipl"):
        assert not os.environ.get("KANLP_REQUIRE_TOOLS"), "swipl is required, and is not installed"
        pytest.skip("swipl is not installed")
    (folder / "export.pl").write_text(text, encoding="utf-8")
    (folder / "ask.pl").write_text(_ASKING + f"main :- {goal}.\n", encoding="utf-8")
    command = ["swipl", "-q", "-f", "none", "-g", "asking:main", "-t", "halt", "ask.pl", "export.pl"]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


# A module of its own, since a program may redefine any built-in that the questions need.
_ASKING = """:- module(asking, []).
:- set_module(base(system)).
codes(Term, Codes) :- format(codes(Codes), '~w', [Term]).
answers(Codes, Arity) :-
    atom_codes(Name, Codes), functor(Goal, Name, Arity), Goal =.. [_|Args],
    findall(Texts, (user:Goal, maplist(codes, Args, Texts)), Rows), format('~w~n', [Rows]).
"""


def swipl_answers(text, predicates, folder):
    """All answers for each predicate, sorted and with any repeats, as SWI-Prolog writes their names."""
    goal = ", ".join(f"answers({list(map(ord, name))}, {arity})" for name, arity in predicates)
    found = map(json.loads, swipl(text, goal, folder).splitlines())
    return [sorted(tuple("".join(map(chr, codes)) for codes in row) for row in rows) for rows in found]
