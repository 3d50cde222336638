"""ProbLog's terms: their variables, their parts, and their text in the user's spelling."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from problog.logic import And, Constant, Not, Or, Term, Var, is_ground, term2str

from kanlp.logic.clauses import ANONYMOUS
from kanlp.logic.names import quote, spell, spell_predicate, unspell

_COLLECTORS = ("findall/3", "all/3", "all_or_none/3")


def is_variable(term: Any) -> bool:
    """ProbLog's parser makes a `Var`, and its engine a number or None."""
    return not isinstance(term, Term) or isinstance(term, Var)


def subterms(terms: Iterable[Any]) -> Iterator[Any]:
    """From left to right, without recursion, since a list is nested as deep as it is long."""
    stack = list(terms)[::-1]
    while stack:
        term = stack.pop()
        if isinstance(term, list):
            stack += term[::-1]
        else:
            yield term
            stack += getattr(term, "args", ())[::-1]


def variable_names(terms: Iterable[Any]) -> list[str]:
    return list({term.name: None for term in subterms(terms) if isinstance(term, Var)})


def filled(term: Any, values: dict[str, Any]) -> Any:
    """The term with these values for its variables, and a `Var` with a name of its own for every other one."""
    fresh = count()

    class Values:
        def __getitem__(self, name: str | int | None) -> Any:
            if name in ("_", None):
                return Var(f"{ANONYMOUS}{next(fresh)}")
            return values.get(name, Var(name)) if isinstance(name, str) else Var(term2str(name))

    return term.apply(Values())


def match(pattern: Any, term: Any) -> dict[str, Any] | None:
    """The values that make the pattern the term, or None if there are none."""
    values: dict[str, Any] = {}
    pairs = [(pattern, term)]
    for part, value in pairs:
        if isinstance(part, Var):
            earlier = values.setdefault(part.name, value)
            if is_ground(earlier, value) and name_of(earlier) != name_of(value):
                return None
        elif is_variable(value) or (part.signature != value.signature and not isinstance(part, Not)):
            return None
        else:
            pairs += zip(part.args, value.args, strict=False)
    return values


def conjuncts(goal: Any) -> list[Any]:
    return [part for side in goal.args for part in conjuncts(side)] if isinstance(goal, And) else [goal]


def calls(goal: Any) -> list[Any]:
    """The atoms that a goal states or denies."""
    return [call for part in goal.args for call in calls(part)] if isinstance(goal, And | Or | Not) else [goal]


def answered_variables(goal: Any) -> list[str]:
    """Those that get values. A variable that is only denied or collected over keeps none."""
    parts = [x for x in conjuncts(goal) if not isinstance(x, Not) and x.signature != "forall/2"]
    return variable_names(x.args[2] if x.signature in _COLLECTORS else x for x in parts)


def arguments(goal: Any) -> list[str]:
    """Every argument of the goal's atoms. Comparisons have none, and a scope is not one."""
    atoms = [x.args[1] if x.signature == ":/2" else x for x in calls(goal) if not is_variable(x)]
    return [name_of(arg) for x in atoms if not is_variable(x) and x.op_spec is None for arg in x.args]


def unspelled(functor: str) -> str:
    """The name that a functor spells. Percent signs are decoded only where kanlp would have written them."""
    if not functor.startswith("'"):
        return functor
    name = unspell(functor[1:-1])
    return name if functor in (spell(name), spell_predicate(name)) else functor[1:-1].replace("\\'", "'")


def name_of(term: Any) -> str:
    """A constant as the user's data spells it, or the text of any other term."""
    return _argument(term) if is_variable(term) or term.args else unspelled(str(term.functor))


def text_of(term: Any) -> str:
    """A goal as kanlp prints one."""
    if isinstance(term, And):
        return ", ".join(f"({text_of(x)})" if isinstance(x, Or) else text_of(x) for x in conjuncts(term))
    if isinstance(term, Not) and not isinstance(term.child, And | Or):
        return "\\+" + text_of(term.child)
    if is_variable(term) or type(term) is not Term or term.op_spec or term.signature in ("./2", ":/2"):
        return _written(term)
    args = [_argument(x) if is_variable(x) or x.args else _name_text(x) for x in term.args]
    return _name_text(term) + (f"({', '.join(args)})" if args else "")


def _name_text(term: Any) -> str:
    functor = str(term.functor)
    return quote(unspelled(functor)) if functor.startswith("'") and not isinstance(term, Constant) else functor


def _argument(term: Any) -> str:
    """Only inside another term does ProbLog put brackets around a conjunction."""
    return _written(Term("f", term))[2:-1]


def _written(term: Any) -> str:
    anonymous = {name: Var("_") for name in variable_names([term]) if name.startswith(ANONYMOUS)}
    return str(term2str(filled(term, anonymous) if anonymous else term))
