"""Clauses as text: for ProbLog and `parse_program`, or for a user and `parse_goal`."""

import re

from kanlp.logic.clauses import Atom, Clause, Comparison, Count, Literal, Negation, Term, Variable
from kanlp.logic.names import quote, spell, spell_predicate
from kanlp.logic.tokens import NUMBER

_PLAIN_PREDICATE = re.compile(r"[\w/][\w/.:#@+-]*")


def clause_text(clause: Clause) -> str:
    """A clause as one line of ProbLog."""
    text = literal_text(Negation(clause.head) if clause.exception else clause.head)
    if clause.probability is not None:
        text = f"{float(clause.probability)!r}::{text}"
    elif clause.exception:
        text = f"1.0::{text}"
    if clause.body:
        text += " :- " + ", ".join(map(literal_text, clause.body))
    return text + "."


def literal_text(literal: Literal | Count) -> str:
    """A literal as ProbLog text."""
    if isinstance(literal, Atom):
        name = spell_predicate(literal.name)
        return f"{name}({','.join(map(_term, literal.args))})" if literal.args else name
    if isinstance(literal, Negation):
        return "\\+" + literal_text(literal.atom)
    if isinstance(literal, Comparison):
        side = _term if literal.op in ("=", "\\=") else _number
        return f"{side(literal.left)} {literal.op} {side(literal.right)}"
    template = ",".join(map(_term, literal.template))
    if len(literal.template) != 1:
        template = f"[{template}]"
    found, distinct = map(_term, literal.lists)
    return (
        f"findall({template}, {literal_text(literal.goal)}, {found}), "
        f"sort({found},{distinct}), length({distinct},{_term(literal.result)})"
    )


def plain_text(literal: Literal) -> str:
    """A literal with its names as the user's data spells them."""
    if isinstance(literal, Negation):
        return "\\+" + plain_text(literal.atom)
    args = [quote(arg) if isinstance(arg, str) else _term(arg) for arg in literal.args]
    if isinstance(literal, Comparison):
        return f" {literal.op} ".join(args)
    if literal.name == "not":
        name = "'not'"
    else:
        name = literal.name if args and _PLAIN_PREDICATE.fullmatch(literal.name) else quote(literal.name)
    return f"{name}({', '.join(args)})" if args else name


def _term(term: Term) -> str:
    if isinstance(term, Variable):
        return "_" if term.name.startswith("_#") else term.name
    return spell(term)


def _number(term: Term) -> str:
    """A threshold such as `1.50` stands for its value, which quotes would hide from ProbLog."""
    return term if isinstance(term, str) and NUMBER.fullmatch(term) else _term(term)
