"""Probabilistic facts. To the learner their probabilities are numbers, in a relation of their own."""

import math
from collections.abc import Iterable, Mapping, Sequence

from kanlp.files.notes import note
from kanlp.logic.clauses import Atom
from kanlp.logic.names import value_of
from kanlp.logic.printer import plain_text

Args = tuple[str, ...]
Chances = dict[str, dict[Args, float]]
SUFFIX = "_probability"


def probability_name(name: str) -> str:
    """The same in every file, so that facts given later reach the rules that were learned."""
    return name + SUFFIX


def with_probabilities(defined: Iterable[str], arities: Mapping[str, int]) -> list[str]:
    """Those of the defined predicates whose probabilities are a relation."""
    return [name for name in defined if name in arities and arities.get(probability_name(name)) == arities[name] + 1]


def merged(stated: Iterable[tuple[str, Atom, float]], certain: Mapping[str, Sequence[Args]]) -> Chances:
    """One probability for each atom that is not certain, from statements with their places.

    A repeat counts once, as for any fact. Different probabilities combine as they do in ProbLog.
    """
    given: dict[str, dict[Args, set[float]]] = {}
    noted = False
    for where, atom, probability in stated:
        own = given.setdefault(atom.name, {}).setdefault(tuple(map(str, atom.args)), set())
        if own and not noted:
            noted = True
            note(
                f"{where}: {plain_text(atom)} has a probability already. A repeat counts once, "
                "and different probabilities count as independent reasons."
            )
        own.add(probability)
    chances: Chances = {}
    for name, atoms in given.items():
        known = set(certain.get(name, ()))
        chances[name] = {args: either(own) for args, own in atoms.items() if args not in known}
    return chances


def probability_rows(chances: Mapping[Args, float], certain: Sequence[Args]) -> list[Args]:
    return [(*args, repr(probability)) for args, probability in {**chances, **dict.fromkeys(certain, 1.0)}.items()]


def chances_of(rows: Iterable[Args]) -> dict[Args, float]:
    """The inverse of `probability_rows`."""
    return {row[:-1]: value_of(row[-1]) for row in rows}


def either(probabilities: set[float]) -> float:
    if len(probabilities) == 1:
        return min(probabilities)
    return round(1 - math.prod(1 - probability for probability in probabilities), 15)
