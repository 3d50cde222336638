"""Probabilistic facts. To the learner their probabilities are numbers, in a relation of their own."""

import math
from collections.abc import Iterable, Mapping, Sequence

from kanlp.files.notes import note
from kanlp.logic.clauses import Atom
from kanlp.logic.printer import plain_text

Args = tuple[str, ...]
Chances = dict[str, dict[Args, float]]


def probability_name(name: str) -> str:
    """The same in every file, so that facts given later reach the rules that were learned."""
    return f"{name}_probability"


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
        chances[name] = {args: _either(own) for args, own in atoms.items() if args not in known}
    return chances


def probability_rows(chances: Mapping[Args, float], certain: Sequence[Args]) -> list[Args]:
    return [(*args, repr(probability)) for args, probability in {**chances, **dict.fromkeys(certain, 1.0)}.items()]


def _either(probabilities: set[float]) -> float:
    if len(probabilities) == 1:
        return min(probabilities)
    return round(1 - math.prod(1 - probability for probability in probabilities), 15)
