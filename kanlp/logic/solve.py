"""The best solutions of conjunctive goals.

Each coin belongs to one ground atom, so distinct atoms are independent and their probabilities multiply.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.kernels import Bools, Floats, Ints
from kanlp.logic import join
from kanlp.logic.binding import check_bound
from kanlp.logic.clauses import Atom, Comparison, Literal, Negation, Predicate, Term, Variable, atoms_of, is_equation
from kanlp.logic.rules import head_variables
from kanlp.logic.scores import ground_scores, open_scores, possible_names
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory

#: The most answers that one call returns.
MAX_ANSWERS = 5_000_000
#: How many partial solutions are held before they go on to the next literal.
_BLOCK = 200_000

#: The name under which the facts of each predicate are stored.
Stored = Mapping[Predicate, str]


class Solutions(NamedTuple):
    goals: Ints  # the number of each one's goal
    values: Ints  # [solutions, variables]
    probabilities: Floats

    def take(self, which: Ints | Bools | slice) -> "Solutions":
        return Solutions(self.goals[which], self.values[which], self.probabilities[which])

    def arguments(self, args: Sequence[Term], columns: list[Variable]) -> Ints:
        return self.values[:, [columns.index(term) for term in args if isinstance(term, Variable)]]

    def best(self, top: int) -> "Solutions":
        """By goal, best first, and up to `top` for each goal unless that is 0."""
        found = self.take(np.lexsort([*self.values.T[::-1], -self.probabilities, self.goals]))
        place = np.arange(len(found.goals)) - np.searchsorted(found.goals, found.goals)
        return found.take(place < top) if top else found


def solve(
    theory: Theory,
    literals: Sequence[Literal],
    given: Sequence[Variable],
    seeds: Ints,
    top: int,
    known: Stored | None,
    least: float = 0.0,
) -> tuple[list[Variable], Solutions]:
    """Solve many goals of one shape, whose constants are the `seeds` of the `given` variables.

    Returns the variables in the order of their columns, and up to `top` solutions for each goal, or all
    for 0, by goal and then best first, down to the probability `least`.
    With `known`, solutions made only of known facts are left out.
    """
    check_bound([Atom("", tuple(given)), *literals])
    search = _Search(theory, literals, given, len(seeds), top, known)
    search.bars[:] = least
    search.descend(0, Solutions(np.arange(len(seeds)), seeds, np.ones(len(seeds))))
    return search.columns, _joined(search.found).best(top)


class _Search:
    """Depth first, in blocks. A partial solution that is already below a goal's last place is dropped."""

    def __init__(
        self,
        theory: Theory,
        literals: Sequence[Literal],
        given: Sequence[Variable],
        goals: int,
        top: int,
        known: Stored | None,
    ) -> None:
        self.theory, self.store, self.top, self.known = theory, theory.store, top, known
        self.columns = list(given)
        self.steps: list[Callable[[Solutions], Iterator[Solutions]]] = []
        self.scored: list[Atom | Negation] = []
        self.bars = np.zeros(goals)
        waiting = list(literals)
        while waiting:
            literal = min(waiting, key=self._difficulty)
            waiting.remove(literal)
            self._plan(literal, last=not waiting)
        no_values = np.empty((0, len(self.columns)), dtype=np.int32)
        self.found = [Solutions(np.empty(0, dtype=np.int64), no_values, np.empty(0))]

    def _free(self, literal: Literal) -> list[Variable]:
        """The variables that have no column yet, once for each time that they occur."""
        return [term for term in literal.args if isinstance(term, Variable) and term not in self.columns]

    def _difficulty(self, literal: Literal) -> float:
        """A test comes as soon as its variables have values, and else the atom with the fewest that lack one."""
        free = len(self._free(literal))
        if isinstance(literal, Atom) or not free:
            return free
        return 0.5 if is_equation(literal) and free == 1 else np.inf

    def _plan(self, literal: Literal, last: bool) -> None:
        if isinstance(literal, Comparison):
            before = list(self.columns)
            self.columns += self._free(literal)
            self.steps.append(partial(self._compare, literal=literal, given=before, wanted=list(self.columns)))
            return
        (atom,) = atoms_of([literal])
        rules = self.theory.rules(atom.predicate)
        while len(free := self._free(atom)) > 1:
            names = possible_names(self.store, rules, head_variables(len(atom.args))[atom.args.index(free[0])])
            self.steps.append(partial(self._spread, names=names))
            self.columns.append(free[0])
        self.columns += free
        earlier = [other for other in self.scored if atoms_of([other])[0].predicate == atom.predicate]
        self.scored.append(literal)
        weigh = not earlier  # An atom may coincide with an earlier one, and is then first found and later scored.
        if free:
            position = atom.args.index(free[0])
            self.steps.append(partial(self._open, atom=atom, position=position, last=last and weigh, weigh=weigh))
        if not (free and weigh):
            self.steps.append(partial(self._ground, literal=literal, earlier=earlier))

    def descend(self, level: int, solutions: Solutions) -> None:
        solutions = solutions.take(
            (solutions.probabilities >= self.bars[solutions.goals]) & (solutions.probabilities > 0)
        )
        if level == len(self.steps):
            self._keep(solutions)
            return
        solutions = solutions.take(np.argsort(-solutions.probabilities, kind="stable"))
        start, size = 0, 64 if level else len(solutions.goals)
        while start < len(solutions.goals):
            part = solutions.take(slice(start, start + size))
            part = part.take(part.probabilities >= self.bars[part.goals])
            for block in _blocks(self.steps[level](part)) if len(part.goals) else ():
                self.descend(level + 1, block)
            start, size = start + size, 4 * size

    def _rows(self, solutions: Solutions, args: Sequence[Term]) -> Ints:
        return solutions.arguments(args, self.columns)

    def _compare(
        self, solutions: Solutions, literal: Comparison, given: list[Variable], wanted: list[Variable]
    ) -> Iterator[Solutions]:
        kept, values = join.groundings(self.store, [literal], wanted, given, solutions.values)
        yield solutions.take(kept)._replace(values=values)

    def _spread(self, solutions: Solutions, names: Ints) -> Iterator[Solutions]:
        for row in range(len(solutions.goals)):
            yield _extended(solutions, row, names, np.ones(len(names)))

    def _open(self, solutions: Solutions, atom: Atom, position: int, last: bool, weigh: bool) -> Iterator[Solutions]:
        rows = self._rows(solutions, atom.args[:position] + atom.args[position + 1 :])
        most = None
        if last and self.top:  # Known facts may be left out later, so they take no places.
            most = self.top + _matching(self.theory.facts, self.known or {}, atom, self.columns, solutions)
        for row, names, scores in open_scores(self.store, self.theory.rules(atom.predicate), position, rows, most):
            if len(names):
                yield _extended(solutions, row, names, scores if weigh else np.ones(len(names)))

    def _ground(
        self, solutions: Solutions, literal: Atom | Negation, earlier: list[Atom | Negation]
    ) -> Iterator[Solutions]:
        rows = self._rows(solutions, literal.args)
        scores = ground_scores(self.store, self.theory.rules(atoms_of([literal])[0].predicate), rows)
        if isinstance(literal, Negation):
            scores = 1 - scores
        for other in earlier:
            scores[(self._rows(solutions, other.args) == rows).all(axis=1)] = type(other) is type(literal)
        yield solutions._replace(probabilities=solutions.probabilities * scores)

    def _keep(self, solutions: Solutions) -> None:
        if self.known:
            solutions = solutions.take(~only_facts(self.theory.facts, self.known, self.scored, self.columns, solutions))
        self.found.append(solutions)
        if self.top:
            best = _joined(self.found).best(self.top)
            self.found = [best]
            full = np.bincount(best.goals, minlength=len(self.bars)) == self.top
            self.bars[full] = best.probabilities[np.searchsorted(best.goals, np.flatnonzero(full), side="right") - 1]
        if sum(len(part.goals) for part in self.found) > MAX_ANSWERS:
            raise KanlpError(f"there are more than {MAX_ANSWERS:,} answers. Ask for the best few with --top.")


def only_facts(
    facts: Store, stored: Stored, literals: Sequence[Literal], columns: list[Variable], solutions: Solutions
) -> Bools:
    """Which solutions say nothing but known facts."""
    matches = [_matching(facts, stored, x, columns, solutions) for x in literals if isinstance(x, Atom)]
    return np.all(matches, axis=0) if matches else np.zeros(len(solutions.goals), dtype=np.bool_)


def _matching(facts: Store, stored: Stored, atom: Atom, columns: list[Variable], solutions: Solutions) -> Ints:
    """How many facts match the atom under each solution, which may be partial."""
    counts = np.zeros(len(solutions.goals), dtype=np.int64)
    if atom.predicate in stored:
        fact, given = Atom(stored[atom.predicate], atom.args), columns[: solutions.values.shape[1]]
        found = join.tally(facts, [fact], given, solutions.values)
        counts[found.seeds] = found.counts
    return counts


def _extended(solutions: Solutions, row: int, names: Ints, scores: Floats) -> Solutions:
    values = np.empty((len(names), solutions.values.shape[1] + 1), dtype=np.int32)
    values[:, :-1], values[:, -1] = solutions.values[row], names
    return Solutions(np.full(len(names), solutions.goals[row]), values, solutions.probabilities[row] * scores)


def _joined(parts: Sequence[Solutions]) -> Solutions:
    return Solutions(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _blocks(parts: Iterator[Solutions]) -> Iterator[Solutions]:
    held: list[Solutions] = []
    size = 0
    for part in parts:
        held.append(part)
        size += len(part.goals)
        if size >= _BLOCK:
            yield _joined(held)
            held, size = [], 0
    if held:
        yield _joined(held)
