"""A problem, read from a TOML file or a dict of the same form, and checked."""

import math
import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import sympy

from kanlp.errors import KanlpError, near_match
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.text import composed, read_text
from kanlp.kan.splines import Vector
from kanlp.science.pde.conditions import Relation, missing, read_conditions, relation
from kanlp.science.pde.notation import Notation, plain_primes
from kanlp.science.pde.settings import Settings
from kanlp.science.rows import numbers, read_rows

KEYS = ("equation", "function", "exact", "measurements", "domain", "conditions", "constants", "unknowns", "solver")
MOST_VARIABLES = 4
NAME = re.compile(r"[^\W\d]\w*")


class Measurements(NamedTuple):
    points: Vector  # [rows, variables]
    values: Vector


@dataclass(frozen=True)
class Problem:
    source: str
    notation: Notation
    box: Vector  # [2, variables]: the lower ends, then the upper ones
    equation: Relation
    conditions: list[Relation]
    unknowns: dict[str, float]  # With their first guesses.
    measurements: Measurements | None
    #: Whether only the measurements settle which of the equation's solutions is meant.
    open_ended: bool
    exact: sympy.Expr | None
    solver: Mapping[str, Any]
    #: The equation and its constants, as the user wrote them.
    statement: list[str]

    @property
    def unknown_symbols(self) -> list[sympy.Symbol]:
        return [self.notation.constants[name] for name in self.unknowns]

    @property
    def evolves_in(self) -> int | None:
        """A variable whose conditions all lie at its start, as those of time do."""
        held = {place for condition in self.conditions for site in condition.sites for place in site}
        starts = (i for i, low in enumerate(self.box[0]) if {value for j, value in held if j == i} == {low})
        return next(starts, None)

    @cached_property
    def linear(self) -> bool:
        """Whether each residual is linear in the function, and no constant is unknown."""
        relations = self.equation, *self.conditions
        return not self.unknowns and not any(r.residual.diff(s).has(*r.terms) for r in relations for s in r.terms)


def read_problem(given: str | os.PathLike[str] | Mapping[str, Any], reading: Reading) -> Problem:
    if isinstance(given, Mapping):
        return _problem(given, "the problem", Path(), reading)
    if not isinstance(given, str | os.PathLike):
        raise KanlpError(f"A problem is the path of a TOML file or a dict, not a {type(given).__name__}.")
    path = Path(given)
    try:
        stated = tomllib.loads(composed(read_text(path, reading.encoding), str(path)))
    except tomllib.TOMLDecodeError as error:
        hint = 'Formulas need quotes, and so do keys such as "x = 0".'
        raise KanlpError(f"{path}: this is not TOML: {error}. {hint}") from None
    except RecursionError:
        raise KanlpError(f"{path}: its brackets are nested too deeply.") from None
    return _problem(stated, str(path), path.parent, reading)


def _problem(stated: Mapping[str, Any], source: str, folder: Path, reading: Reading) -> Problem:
    _check_keys(stated, source)
    notation, unknowns = _notation(stated, source)
    box = np.array([_range(ends, notation, f"{source}: domain, {name}") for name, ends in stated["domain"].items()]).T
    where = f"{source}: equation"
    equation = relation(notation, notation.residual(stated["equation"], where), "equation", where)
    if equation.sites != [()]:
        raise KanlpError(f"{where}: it holds everywhere, so {notation.function} takes no numbers as arguments there.")
    conditions = read_conditions(stated.get("conditions", []), notation, box, equation, source)
    measurements = None
    if (table := stated.get("measurements")) is not None:
        measurements = _measurements(folder / table if isinstance(table, str) else table, notation, box, reading)
    if (lack := missing(notation, box, equation, conditions)) and measurements is None:
        raise KanlpError(f"{source}: the problem needs {lack}.")
    spare = len(conditions) - sum(map(equation.order_in, range(len(box.T))))
    for name in unknowns:
        if not any(each.residual.has(notation.constants[name]) for each in (equation, *conditions)):
            raise KanlpError(f"{source}: the unknown {name!r} is in neither the equation nor a condition.")
        if measurements is None and spare < 1:
            raise KanlpError(f"{source}: to infer {name!r}, the problem needs measurements or a further condition.")
    exact = None
    if "exact" in stated:
        exact = notation.formula(stated["exact"], f"{source}: exact")
        if not exact.free_symbols <= set(notation.symbols):
            raise KanlpError(f"{source}: exact may use only the variables and the known constants.")
    solver = stated.get("solver", {})
    lines = stated["equation"], *(f"{name} = {value}" for name, value in stated.get("constants", {}).items())
    statement = [" ".join(line.split()) for line in lines]
    return Problem(
        source, notation, box, equation, conditions, unknowns, measurements, bool(lack), exact, solver, statement
    )


def _check_keys(stated: Mapping[str, Any], source: str) -> None:
    for key in stated:
        if key not in KEYS:
            hint = near_match(str(key), KEYS) or f" The keys are {', '.join(KEYS)}."
            raise KanlpError(f"{source}: unknown key {key!r}.{hint}")
    for table in ("domain", "conditions", "constants", "unknowns", "solver"):
        inside = stated.get(table, {})
        if not isinstance(inside, Mapping) and table != "conditions":
            raise KanlpError(f"{source}: {table} must be a table, with lines of name = value under [{table}].")
        for key in inside if isinstance(inside, Mapping) else ():
            if key in KEYS:
                raise KanlpError(f"{source}: {key} stands under [{table}]. Move it above the first [heading].")
    known = [setting.name for setting in fields(Settings)]
    for key in stated.get("solver", {}):
        if key not in known:
            raise KanlpError(f"{source}: unknown key {key!r} under [solver].{near_match(str(key), known)}")
    if not isinstance(stated.get("equation"), str):
        raise KanlpError(f'{source}: the problem needs one equation, as in equation = "u_t = u_xx".')
    if not 1 <= len(stated.get("domain", {})) <= MOST_VARIABLES:
        raise KanlpError(f"{source}: [domain] must give 1 to {MOST_VARIABLES} variables, as in x = [0, 1].")


def _notation(stated: Mapping[str, Any], source: str) -> tuple[Notation, dict[str, float]]:
    variables, constants, guesses = (stated.get(table, {}) for table in ("domain", "constants", "unknowns"))
    names = [*variables, *constants, *guesses]
    function = stated.get("function") or _function(plain_primes(stated["equation"]), list(map(str, variables)), names)
    for name in (*names, function):
        if not (isinstance(name, str) and NAME.fullmatch(name)):
            raise KanlpError(f"{source}: {name!r} cannot be a name. Use letters, digits and _, with a letter first.")
        if [*names, function].count(name) > 1:
            raise KanlpError(f"{source}: {name!r} names two things.")
    notation = Notation(function, list(variables), {name: sympy.Symbol(name, real=True) for name in guesses})
    for name, value in constants.items():
        notation.constants[name] = notation.formula(value, f"{source}: constants, {name}")
    return notation, {name: notation.number(guess, f"{source}: unknowns, {name}") for name, guess in guesses.items()}


def _function(equation: str, variables: list[str], taken: list[str]) -> str:
    """The name that the equation differentiates most often."""
    by = "|".join(map(re.escape, variables))
    marked = re.finditer(rf"(?<!\w)(\w+?)(?:_(?:{by})+(?!\w)|')|(?:diff|laplacian)\(\s*(\w+)\s*[,)]", equation)
    counts = Counter(found[1] or found[2] for found in marked if found[0] not in taken and found[2] not in taken)
    return str(max(counts, key=lambda name: counts[name], default="u"))


def _range(ends: Any, notation: Notation, where: str) -> tuple[float, float]:
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise KanlpError(f"{where}: expected its two ends, as in [0, 1], not {ends!r}.")
    if any(isinstance(end, float) and not math.isfinite(end) for end in ends):
        raise KanlpError(f"{where}: the ends must be finite.")
    low, high = (notation.number(end, where) for end in ends)
    if not high - low > 1e-12 * max(abs(low), abs(high)):
        raise KanlpError(f"{where}: the range from {low:g} to {high:g} is empty.")
    return low, high


def _measurements(table: Any, notation: Notation, box: Vector, reading: Reading) -> Measurements:
    records, source = read_rows(table, reading), table if isinstance(table, Path) else "measurements"
    cells = np.stack([numbers(records, name, reading) for name in (*notation.variables, notation.function)], axis=1)
    whole = np.isfinite(cells).all(axis=1)
    inside = whole & ~outside(box, cells[:, :-1]).any(axis=1)
    if not inside.any():
        raise KanlpError(f"{source}: no row has all its numbers and lies in the domain.")
    for count, reason in (((~whole).sum(), "lack a number"), ((whole & ~inside).sum(), "lie outside the domain")):
        if count:
            note(f"{source}: {count} of {len(cells)} rows {reason}, and are left out.")
    return Measurements(cells[inside, :-1], cells[inside, -1])


def outside(box: Vector, points: Vector) -> np.ndarray:
    """Which coordinates [rows, variables] lie past the box by more than a table's rounding."""
    slack = 1e-5 * (box[1] - box[0])
    return np.asarray((points < box[0] - slack) | (points > box[1] + slack))
