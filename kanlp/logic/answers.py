"""From goals as users type them to answers in their own names."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from kanlp.errors import KanlpError, near_match
from kanlp.logic.bridge import run_problog
from kanlp.logic.clauses import (
    Atom,
    Comparison,
    Literal,
    Term,
    Variable,
    atoms_of,
    instance,
    substitute,
    variables,
    with_args,
)
from kanlp.logic.dependencies import reachable
from kanlp.logic.dump import facts_text, query_lines
from kanlp.logic.goals import parse_goal
from kanlp.logic.names import visible
from kanlp.logic.printer import clause_text
from kanlp.logic.proofs import Proof, short
from kanlp.logic.prover import Prover
from kanlp.logic.rules import with_name
from kanlp.logic.solve import Solutions, only_facts, solve
from kanlp.logic.store import Store
from kanlp.logic.theory import Theory
from kanlp.logic.tokens import NUMBER
from kanlp.logic.unfold import Beyond
from kanlp.logic.vocabulary import Vocabulary, unused_name
from kanlp.logic.wording import conjunction_text

Goal = tuple[Literal, ...]


@dataclass(frozen=True)
class Answer:
    #: Every argument of the goal's atoms, as the data spells them.
    args: tuple[str, ...]
    probability: float
    #: The value of each named variable.
    bindings: dict[str, str]
    goal: Goal = field(repr=False)
    #: One for each atom of the goal, when asked for.
    proofs: tuple[Proof, ...] = ()

    @property
    def text(self) -> str:
        """The goal with its variables filled in."""
        return conjunction_text(self.goal)

    def __str__(self) -> str:
        lines = [f"{short(self.probability):<9} {self.text}"]
        alone = len(self.goal) == 1 and isinstance(self.goal[0], Atom)
        for proof in self.proofs:
            lines += proof.lines() if alone else str(proof).splitlines()
        return "\n    ".join(lines)


@dataclass(frozen=True)
class Result:
    """One goal of a batch. `note` says why it has no answers, or no proofs."""

    goal: str
    answers: list[Answer]
    note: str | None = None

    def __str__(self) -> str:
        return "\n".join(
            [
                f"?- {visible(self.goal.removeprefix('?-').strip())}",
                *(map(str, self.answers) if self.answers else ["no answers"]),
            ]
        )

    def as_dict(self) -> dict[str, object]:
        """The form that `--json` prints."""
        answers = [
            {"args": answer.args, "probability": answer.probability, "bindings": answer.bindings}
            | ({"proofs": answer.proofs} if answer.proofs else {})
            for answer in self.answers
        ]
        return {"goal": self.goal, "answers": answers} | ({"note": self.note} if self.note else {})


class UnknownName(KanlpError):
    """A goal is well formed, but names something that the program lacks."""


def read_goal(text: str, vocabulary: Vocabulary, store: Store) -> Goal:
    """The goal in the program's names."""
    goal = parse_goal(text, store.codes)
    try:
        goal = tuple(with_name(literal, lambda predicate: vocabulary.entry(*predicate).name) for literal in goal)
    except KanlpError as error:
        raise UnknownName(str(error)) from None
    for literal in goal:
        ordering = isinstance(literal, Comparison) and literal.op not in ("=", "\\=")
        for term in (term for term in literal.args if isinstance(term, str)):
            if ordering and not NUMBER.fullmatch(term):
                raise KanlpError(f"only numbers can be ordered, and {term!r} is none.")
            if not ordering and term not in store.codes:
                raise UnknownName(f"unknown constant {term!r}.{near_match(term, store.names) or _variable_hint(term)}")
    return goal


def _variable_hint(name: str) -> str:
    shaped = name.isidentifier() and name[0].isupper() and name[-2:].isdigit()
    return " A variable's name cannot have two digits in a row." if shaped else ""


class Answerer:
    def __init__(self, theory: Theory, vocabulary: Vocabulary, types: Container[str]) -> None:
        self.theory, self.vocabulary, self.types = theory, vocabulary, types

    def answer(self, goals: Sequence[Goal], top: int, new: bool, why: bool) -> list[tuple[list[Answer], str | None]]:
        """Each goal's answers and note. Goals that differ only in their constants share their joins."""
        results: list[tuple[list[Answer], str | None]] = [([], None) for _ in goals]
        for (shape, given), (numbers, constants) in _by_shape(goals).items():
            store = self.theory.store
            seeds, note = store.encode(constants, len(given)), None
            try:
                columns, found = solve(self.theory, shape, given, seeds, top, self.vocabulary.stored if new else None)
            except Beyond as beyond:
                note = f"ProbLog answered, without proofs, because of the clause on line {beyond.line}: {beyond}."
                columns, found = self._by_problog(shape, given, constants, top, new)
            proofs = self._proofs(shape, columns, found) if why and not note else [()] * len(found.goals)
            for number in numbers:
                results[number] = [], note if why else None
            for goal, answer in zip(found.goals.tolist(), self._answers(shape, columns, found, proofs), strict=True):
                results[numbers[goal]][0].append(answer)
        return results

    def _answers(
        self, shape: Goal, columns: list[Variable], found: Solutions, proofs: Sequence[tuple[Proof, ...]]
    ) -> Iterator[Answer]:
        names = self.theory.store.names
        plain = [with_name(literal, self.vocabulary.user_name) for literal in shape]
        named = [variable for variable in variables(shape) if "#" not in variable.name]
        for values, probability, proof in zip(found.values.tolist(), found.probabilities.tolist(), proofs, strict=True):
            binding = {variable: names[code] for variable, code in zip(columns, values, strict=True)}
            goal = tuple([substitute(literal, binding) for literal in plain])
            args = tuple([str(arg) for literal in goal if not isinstance(literal, Comparison) for arg in literal.args])
            yield Answer(args, probability, {variable.name: binding[variable] for variable in named}, goal, proof)

    def _proofs(self, shape: Goal, columns: list[Variable], found: Solutions) -> Sequence[tuple[Proof, ...]]:
        atoms = atoms_of(shape)
        prover = Prover(self.theory, self.vocabulary, self.types)
        each = [prover.proofs(atom.predicate, found.arguments(atom.args, columns)) for atom in atoms]
        return list(zip(*each, strict=True)) or [()] * len(found.goals)

    def _by_problog(
        self, shape: Goal, given: tuple[Variable, ...], constants: list[tuple[str, ...]], top: int, new: bool
    ) -> tuple[list[Variable], Solutions]:
        theory, store = self.theory, self.theory.store
        columns = variables(shape)
        needed = sorted({p for atom in atoms_of(shape) for p in reachable(atom.predicate, theory.needs)})
        lines = [clause_text(clause) for predicate in needed for clause in theory.clauses.get(predicate, [])]
        lines += facts_text(theory.facts, needed)
        taken, numbers = {name for name, _ in needed}, {}
        for number, values in enumerate(constants):
            binding = dict(zip(given, values, strict=True))
            head = instance(Atom(unused_name(f"goal_{number}", taken), tuple(columns)), binding)
            lines += query_lines(head, [substitute(literal, binding) for literal in shape])
            numbers[head.name] = number
        results = run_problog("\n".join(lines))
        found = Solutions(
            np.array([numbers[atom.name] for atom in results], dtype=np.int64),
            store.encode([tuple(map(str, atom.args)) for atom in results], len(columns)),
            np.array(list(results.values())),
        )
        keep = found.probabilities > 0
        if new:
            keep &= ~only_facts(theory.facts, self.vocabulary.stored, shape, columns, found)
        return columns, found.take(keep).best(top)


def _by_shape(
    goals: Sequence[Goal],
) -> dict[tuple[Goal, tuple[Variable, ...]], tuple[list[int], list[tuple[str, ...]]]]:
    """Each goal with given variables for its constants, and under it the goals' numbers and constants."""
    shapes: dict[tuple[Goal, tuple[Variable, ...]], tuple[list[int], list[tuple[str, ...]]]] = {}
    for number, goal in enumerate(goals):
        given = {term: None for literal in goal for term in literal.args if isinstance(term, str)}
        lifted: dict[Term, Variable] = {term: Variable(f"#{i}") for i, term in enumerate(given)}
        shape = tuple(
            [with_args(literal, tuple([lifted.get(term, term) for term in literal.args])) for literal in goal]
        )
        numbers, constants = shapes.setdefault((shape, tuple(lifted.values())), ([], []))
        numbers.append(number)
        constants.append(tuple(given))
    return shapes
