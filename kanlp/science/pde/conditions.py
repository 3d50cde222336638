"""Where an equation holds, and whether a problem has conditions enough."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from kanlp.errors import KanlpError, near_match
from kanlp.kan.splines import Vector
from kanlp.science.pde.notation import Notation, Site, Term

WORDS = ("boundary", "initial", "periodic")


@dataclass(frozen=True)
class Relation:
    """residual = 0, for all values of the variables that its sites leave free."""

    name: str
    residual: sympy.Expr
    terms: Mapping[sympy.Symbol, Term]

    @property
    def sites(self) -> list[Site]:
        return sorted({term.site for term in self.terms.values()})

    def order_in(self, variable: int) -> int:
        return max(term.order.count(variable) for term in self.terms.values())


def relation(notation: Notation, residual: sympy.Expr, name: str, where: str, site: Site = ()) -> Relation:
    """Terms that name no place of their own are taken at `site`."""
    moved = {s: notation.symbol(Term(t.order, t.site or site)) for s, t in notation.terms_of(residual).items()}
    residual = residual.xreplace(moved)
    if not (terms := notation.terms_of(residual)):
        raise KanlpError(f"{where}: this says nothing about {notation.function}.")
    if len({tuple(i for i, _ in term.site) for term in terms.values()}) > 1:
        raise KanlpError(f"{where}: each {notation.function} in it must hold the same variables still.")
    return Relation(name, residual, terms)


def read_conditions(given: Any, notation: Notation, box: Vector, equation: Relation, source: str) -> list[Relation]:
    """From a table by side, or a list such as ["u(0, t) = 0"]."""
    if isinstance(given, Mapping):
        found = list(_by_side(given, notation, box, equation, source))
    else:
        where = {str(text): f"{source}: condition {text!r}" for text in _listed(given)}
        found = [relation(notation, notation.residual(text, at), text, at) for text, at in where.items()]
    for condition in found:
        if not condition.sites[0]:
            example = f"{notation.function}({', '.join([f'{box[0, 0]:g}', *notation.variables[1:]])}) = 0"
            raise KanlpError(f"{source}: condition {condition.name!r} must say where it holds, as in {example}.")
        for i, value in (held for site in condition.sites for held in site):
            if not (box[0, i] <= value <= box[1, i] or _side(box, i, value) is not None):
                span = f"{notation.variables[i]} runs from {box[0, i]:g} to {box[1, i]:g}"
                raise KanlpError(f"{source}: condition {condition.name!r} lies outside the domain, where {span}.")
    return found


def _by_side(
    given: Mapping[str, Any], notation: Notation, box: Vector, equation: Relation, source: str
) -> Iterator[Relation]:
    def stated(key: str, site: Site) -> Iterator[Relation]:
        where = f"{source}: conditions, {key}"
        for n, text in enumerate(_listed(given[key])):
            # A second bare formula at the start is a velocity.
            left = notation.name((site[0][0],) * (key == "initial" and n == 1))
            shown = " ".join(str(text).split()) if "=" in str(text) else f"{left} = {text}"
            yield relation(
                notation, notation.residual(text, where, left), f"{shown} at {notation.place(site)}", where, site
            )

    sites = {key: _site(key, notation, f"{source}: conditions") for key in given if key not in WORDS}
    time = 0 if len(notation.variables) == 1 and "initial" in given else notation.time
    if "initial" in given:
        if time is None:
            raise KanlpError(f'{source}: "initial" needs a variable t. For another, name the side, as in "z = 0".')
        sites["initial"] = ((time, float(box[0, time])),)
    for key, site in sites.items():
        yield from stated(key, site)
    taken = {(site[0][0], _side(box, *site[0])) for site in sites.values() if len(site) == 1}
    for name in _listed(given.get("periodic", [])):
        i = _variable(name, notation, f"{source}: conditions, periodic")
        taken |= {(i, 0), (i, 1)}
        for order in [(), (i,)][: max(equation.order_in(i), 1)]:
            start, end = (notation.symbol(Term(order, ((i, float(value)),))) for value in box[:, i])
            yield relation(notation, start - end, f"{notation.name(order)} periodic in {name}", source)
    for i in range(len(notation.variables)):
        for side in (0, 1):
            if "boundary" in given and (i != time or len(box.T) == 1) and (i, side) not in taken:
                yield from stated("boundary", ((i, float(box[side, i])),))


def _site(key: str, notation: Notation, where: str) -> Site:
    """From "x = 0", or "x = 0, y = 1"."""
    parts = [part.partition("=") for part in str(key).split(",")]
    if not all(sign for _, sign, _ in parts):
        forms = f'a side such as "{notation.variables[0]} = 0" in quotes, or one of {", ".join(WORDS)}'
        raise KanlpError(f"{where}: unknown key {key!r}. Each is {forms}.{near_match(str(key), WORDS)}")
    where = f"{where}, {key}"
    held = {_variable(name.strip(), notation, where): notation.number(value, where) for name, _, value in parts}
    return tuple(sorted(held.items()))


def _variable(name: object, notation: Notation, where: str) -> int:
    if name not in notation.variables:
        raise KanlpError(f"{where}: {name!r} is no variable of [domain].{near_match(str(name), notation.variables)}")
    return notation.variables.index(name)


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _side(box: Vector, i: int, value: float) -> int | None:
    near = np.abs(box[:, i] - value) <= 1e-9 * (box[1, i] - box[0, i])
    return int(near.argmax()) if near.any() else None


def missing(notation: Notation, box: Vector, equation: Relation, conditions: Sequence[Relation]) -> str | None:
    """What a unique solution still needs: a condition for each order of derivative by each variable."""
    for i, variable in enumerate(notation.variables):
        own = [c for c in conditions if [held for held, _ in c.sites[0]] == [i]]
        sides = {_side(box, *site[0]) for condition in own for site in condition.sites}
        places = [notation.place(((i, value),)) for value in box[:, i]]
        order, inflow = equation.order_in(i), _inflow(notation, equation, i)
        if len(own) >= order and (inflow is None or inflow in sides):
            continue
        if order == 1:
            return f"a condition at {places[inflow or 0]}"
        if sides == {0, 1} or (i == notation.time and sides == {0}):
            lacking = () if any(condition.order_in(i) for condition in own) else (i,)
            return f"a second condition on {variable}, such as one for {notation.name(lacking)} at {places[0]}"
        if i == notation.time and not sides:
            return f"conditions for {notation.function} and {notation.name((i,))} at {places[0]}"
        return " and ".join(f"a condition at {place}" for side, place in enumerate(places) if side not in sides)
    if all(term.order for each in (equation, *conditions) for term in each.terms.values()):
        corner = notation.place(tuple(enumerate(box[0])))
        return (
            f'a value of {notation.function} somewhere, as in "{corner}" = 0, since any constant could be added to it'
        )
    return None


def _inflow(notation: Notation, equation: Relation, i: int) -> int | None:
    """The side from which a first-order equation carries values in, if its speed is a plain number."""
    slopes = {term.order: equation.residual.diff(symbol) for symbol, term in equation.terms.items()}
    if notation.time in (None, i) or max(map(len, slopes)) > 1 or not {(i,), (notation.time,)} <= set(slopes):
        return None
    speed = next(slopes[(i,)] / slope for order, slope in slopes.items() if order == (notation.time,))
    return int(bool(speed < 0)) if speed.is_number else None
