"""Clauses as text: for ProbLog and `parse_program`, or for a user and `parse_goal`."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kanlp.logic.clauses import (
    NUMERIC,
    Atom,
    Clause,
    Comparison,
    Count,
    Literal,
    Negation,
    Predicate,
    Side,
    Sum,
    Term,
    Variable,
)
from kanlp.logic.names import numeral, quote, quote_constant, spell, spell_predicate, value_of
from kanlp.logic.tokens import NUMBER

_PLAIN_PREDICATE = re.compile(r"[\w/][\w/.:#@+-]*")


def _as_written(text: str) -> str:
    """A threshold such as `1.50` stands for its value, which quotes would hide from ProbLog."""
    return text if NUMBER.fullmatch(text) else numeral(value_of(text))


class Dialect(NamedTuple):
    """How one Prolog system spells things. The defaults are those of `rules.pl`."""

    constant: Callable[[str], str] = spell
    predicate: Callable[[Predicate], str] = lambda predicate: spell_predicate(predicate[0])
    #: For a numeral that stands in a comparison.
    number: Callable[[str], str] = _as_written
    #: What stands before the built-ins of a count.
    module: str = ""


RULES = Dialect()
_PLAIN = Dialect(lru_cache(maxsize=4096)(quote_constant), number=str)
#: Before a comparison's sign, a bare compound term would be read as an atom.
_COMPARED = Dialect(quote, number=str)


def clause_text(clause: Clause, dialect: Dialect = RULES) -> str:
    """A clause as one line of ProbLog."""
    text = literal_text(Negation(clause.head) if clause.exception else clause.head, dialect)
    if clause.probability is not None:
        text = f"{float(clause.probability)!r}::{text}"
    elif clause.exception:
        text = f"1.0::{text}"
    if clause.body:
        text += " :- " + ", ".join([literal_text(literal, dialect) for literal in clause.body])
    return text + "."


def literal_text(literal: Literal | Count, dialect: Dialect = RULES) -> str:
    """A literal as ProbLog text."""
    if isinstance(literal, Atom):
        name = dialect.predicate(literal.predicate)
        return f"{name}({','.join([_term(arg, dialect) for arg in literal.args])})" if literal.args else name
    if isinstance(literal, Negation):
        return "\\+" + literal_text(literal.atom, dialect)
    if isinstance(literal, Comparison):
        return _comparison(literal, dialect)
    template = ",".join(map(_term, literal.template))
    if len(literal.template) != 1:
        template = f"[{template}]"
    (found, distinct), module = map(_term, literal.lists), dialect.module
    return (
        f"findall({template}, {literal_text(literal.goal, dialect)}, {found}), "
        f"{module}sort({found},{distinct}), {module}length({distinct},{_term(literal.result)})"
    )


def plain_text(literal: Literal) -> str:
    """A literal with its names as the user's data spells them."""
    if isinstance(literal, Negation):
        return "\\+" + plain_text(literal.atom)
    if isinstance(literal, Comparison):
        return _comparison(literal, _COMPARED)
    args = [_term(arg, _PLAIN) for arg in literal.args]
    if literal.name == "not":
        name = "'not'"
    else:
        name = literal.name if args and _PLAIN_PREDICATE.fullmatch(literal.name) else quote(literal.name)
    return f"{name}({', '.join(args)})" if args else name


def worked_sides(comparison: Comparison) -> tuple[str, str]:
    """The sides of a numeric comparison for a proof. A sum of known numbers has its total: `2*3 + 1 (= 7)`."""
    sides = comparison.left, comparison.right
    totals = list(map(_total, sides))
    passes = NUMERIC[comparison.op]
    # Six digits read well, unless they would make it seem that the test went the other way.
    short = [
        float(f"{total:.6g}") if isinstance(side, Sum) else total for side, total in zip(sides, totals, strict=True)
    ]
    shown = short if passes(*short) == passes(*totals) else totals
    left, right = (
        _side(side, _PLAIN) + (f" (= {_factor(total)})" if isinstance(side, Sum) and math.isfinite(total) else "")
        for side, total in zip(sides, shown, strict=True)
    )
    return left, right


def _total(side: Side) -> float:
    if not isinstance(side, Sum):
        return value_of(side) if isinstance(side, str) else math.nan
    total = 0.0
    for weight, term in zip(*side, strict=True):  # `sum` would compensate for rounding, which Prolog does not.
        total += weight * _total(term)
    return total


def _comparison(comparison: Comparison, dialect: Dialect) -> str:
    if comparison.op in NUMERIC:
        sides = [_side(side, dialect) for side in (comparison.left, comparison.right)]
    else:
        sides = [_term(term, dialect) for term in comparison.args]
    return f" {comparison.op} ".join(sides)


def _side(side: Side, dialect: Dialect) -> str:
    if not isinstance(side, Sum):
        return (
            dialect.number(side) if isinstance(side, str) and not math.isnan(value_of(side)) else _term(side, dialect)
        )
    text = ""
    for weight, term in zip(*side, strict=True):
        operand = _side(term, dialect)
        if operand[0] in "+-" and (text or weight != 1):
            operand = f"({operand})"
        sign = ("-" if weight < 0 else "") if not text else " - " if weight < 0 else " + "
        text += sign + (operand if abs(weight) == 1 else f"{dialect.number(_factor(abs(weight)))}*{operand}")
    return text


@lru_cache(maxsize=4096)
def _factor(value: float) -> str:
    return numeral(value).removesuffix(".0")


def _term(term: Term, dialect: Dialect = RULES) -> str:
    return term.shown if isinstance(term, Variable) else dialect.constant(term)
