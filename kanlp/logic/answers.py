"""From goals to answers in the user's own names, with proofs or with the reason why there are none."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from kanlp.logic.asking import Asking
from kanlp.logic.bridge import run_problog
from kanlp.logic.clauses import (
    Atom,
    Comparison,
    Negation,
    Predicate,
    Term,
    Variable,
    atoms_of,
    instance,
    is_numeric,
    substitute,
    variables,
    with_args,
)
from kanlp.logic.dependencies import reachable
from kanlp.logic.misses import nearest_rules
from kanlp.logic.names import value_of
from kanlp.logic.problog_export import problog_lines, query
from kanlp.logic.proofs import Proof
from kanlp.logic.prover import Prover
from kanlp.logic.resolve import Goal
from kanlp.logic.results import Answer, Failure, Result, TrackRecord
from kanlp.logic.rules import head_variables
from kanlp.logic.scores import possible_names
from kanlp.logic.solve import Solutions, only_facts, solve
from kanlp.logic.theory import Theory
from kanlp.logic.unfold import Beyond
from kanlp.logic.vocabulary import unused_name
from kanlp.logic.wording import Wording

#: Gives the record of a predicate's answers at a probability.
Records = Callable[[Predicate, float], TrackRecord | None]
#: Each goal with given variables for its constants, and under it the goals' numbers and constants.
_Shapes = dict[tuple[Goal, tuple[Variable, ...]], tuple[list[int], list[tuple[str, ...]]]]


class Answerer:
    def __init__(self, theory: Theory, wording: Wording, records: Records) -> None:
        self.theory, self.wording, self.vocabulary, self.records = theory, wording, wording.vocabulary, records

    def results(self, texts: Sequence[str], goals: Sequence[Goal], asking: Asking) -> list[Result]:
        if asking.each is None:
            found = self.answer(goals, asking)
        else:
            found = [self._for_each(goal, Variable(asking.each), asking) for goal in goals]
        return [
            Result(text, answers, note, self.failure(goal, asking) if asking.why and not answers else None)
            for text, goal, (answers, note) in zip(texts, goals, found, strict=True)
        ]

    def answer(self, goals: Sequence[Goal], asking: Asking) -> list[tuple[list[Answer], str | None]]:
        """Each goal's answers and note. Goals that differ only in their constants share their joins."""
        results: list[tuple[list[Answer], str | None]] = [([], None) for _ in goals]
        known = self.vocabulary.stored if asking.new else None
        for (shape, given), (numbers, constants) in _by_shape(goals).items():
            seeds, note = self.theory.store.encode(constants, len(given)), None
            try:
                columns, found = solve(self.theory, shape, given, seeds, asking.top, known, asking.min_probability)
            except Beyond as beyond:
                note = f"ProbLog answered, without proofs, because of the clause on line {beyond.line}: {beyond}."
                columns, found = self._by_problog(shape, given, constants, asking)
            proofs = self._proofs(shape, columns, found) if asking.why and not note else [()] * len(found.goals)
            for number in numbers:
                results[number] = [], note if asking.why else None
            for goal, answer in zip(found.goals.tolist(), self._answers(shape, columns, found, proofs), strict=True):
                results[numbers[goal]][0].append(answer)
        return results

    def bound(
        self, goal: Goal, bindings: Sequence[Mapping[Variable, Term]], asking: Asking
    ) -> list[tuple[list[Answer], str | None]]:
        """The answers of one goal under each of many values for its variables."""
        found = self.answer([tuple([substitute(x, binding) for x in goal]) for binding in bindings], asking)
        for binding, (answers, _) in zip(bindings, found, strict=True):
            for answer in answers:
                for variable in (v for v in variables(goal) if v.is_named):  # Keeps the goal's order.
                    value = binding[variable] if variable in binding else answer.bindings.pop(variable.name)
                    answer.bindings[variable.name] = str(value)
        return found

    def unproved(self, goal: Goal, binding: Mapping[Variable, Term]) -> Answer:
        """A candidate that no rule derives."""
        return self._answer(goal, {v: str(binding.get(v, "_")) for v in variables(goal)}, 0.0, ())

    def failure(self, goal: Goal, asking: Asking) -> Failure:
        if asking.new or asking.min_probability:
            if self.answer([goal], Asking(top=1, new=asking.new))[0][0]:
                return Failure(f"none has a probability of {asking.min_probability:g} or more.")
            if asking.new and self.answer([goal], Asking(top=1))[0][0]:
                return Failure("all are known facts.")
        for literal in goal:
            atom = next(iter(atoms_of([literal])), None)
            if atom is None or (isinstance(literal, Negation) and variables([atom])):
                continue
            if not self.answer([(literal,)], Asking(top=1))[0][0]:
                claim = self.wording.sentence([atom])
                return (
                    Failure(f"it is certain that {claim}.")
                    if isinstance(literal, Negation)
                    else self._unsupported(atom, claim)
                )
        return Failure("the parts of the goal never hold together.")

    def _unsupported(self, atom: Atom, claim: str) -> Failure:
        try:
            if not variables([atom]):
                (proof,) = Prover(self.theory, self.wording).proofs(atom.predicate, self.theory.store.row_of(atom))
                if proof.exceptions and (proof.known or proof.rules):
                    return Failure(f"line {proof.exceptions[0].line} rules it out. {proof.exceptions[0].english}")
            nearest = tuple(nearest_rules(self.theory, self.wording, atom))
        except Beyond:
            nearest = ()
        return Failure(f"no fact or rule says that {claim}.", nearest)

    def _for_each(self, goal: Goal, variable: Variable, asking: Asking) -> tuple[list[Answer], str | None]:
        """The entities with the best answers come first."""
        atoms = [literal for literal in goal if isinstance(literal, Atom)]
        asking.check_each([other.name for other in variables(atoms)])
        atom = next(atom for atom in atoms if variable in atom.args)
        store, position = self.theory.store, head_variables(len(atom.args))[atom.args.index(variable)]
        try:
            codes = possible_names(store, self.theory.rules(atom.predicate), position)
        except Beyond:
            codes = np.arange(len(store.names))
        found = self.bound(goal, [{variable: name} for name in store.decode(codes)], asking)
        groups = sorted((answers for answers, _ in found if answers), key=lambda answers: -answers[0].probability)
        return [answer for answers in groups for answer in answers], found[0][1] if found else None

    def _answers(
        self, shape: Goal, columns: list[Variable], found: Solutions, proofs: Sequence[tuple[Proof, ...]]
    ) -> Iterator[Answer]:
        names = self.theory.store.names
        for values, probability, proof in zip(found.values.tolist(), found.probabilities.tolist(), proofs, strict=True):
            binding = {variable: names[code] for variable, code in zip(columns, values, strict=True)}
            yield self._answer(shape, binding, probability, proof)

    def _answer(
        self, shape: Goal, binding: Mapping[Variable, str], probability: float, proofs: tuple[Proof, ...]
    ) -> Answer:
        goal, labels = [substitute(literal, binding) for literal in shape], self.vocabulary.labels
        args = tuple([str(arg) for literal in goal if not isinstance(literal, Comparison) for arg in literal.args])
        named = {variable.name: binding[variable] for variable in variables(shape) if variable.is_named}
        guessed = len(goal) == 1 and isinstance(goal[0], Atom) and 0 < probability < 1
        record = self.records(atoms_of(goal)[0].predicate, probability) if guessed else None
        shown = tuple(map(self.wording.shown, goal))
        return Answer(args, probability, named, shown, proofs, tuple(map(labels, args)) if labels else None, record)

    def _proofs(self, shape: Goal, columns: list[Variable], found: Solutions) -> Sequence[tuple[Proof, ...]]:
        atoms = atoms_of(shape)
        prover = Prover(self.theory, self.wording)
        each = [prover.proofs(atom.predicate, found.arguments(atom.args, columns)) for atom in atoms]
        return list(zip(*each, strict=True)) or [()] * len(found.goals)

    def _by_problog(
        self, shape: Goal, given: tuple[Variable, ...], constants: list[tuple[str, ...]], asking: Asking
    ) -> tuple[list[Variable], Solutions]:
        theory, store = self.theory, self.theory.store
        columns = variables(shape)
        needed = sorted({p for atom in atoms_of(shape) for p in reachable(atom.predicate, theory.needs)})
        clauses = [clause for predicate in needed for clause in theory.clauses.get(predicate, [])]
        queries = []
        taken, numbers = {name for name, _ in needed}, {}
        for number, values in enumerate(constants):
            binding = dict(zip(given, values, strict=True))
            body = [substitute(literal, binding) for literal in shape]
            compared = (term for x in body if is_numeric(x) for term in x.args if isinstance(term, str))
            if any(np.isnan(value_of(term)) for term in compared):  # The goal fails, where ProbLog would stop.
                continue
            head = instance(Atom(unused_name(f"goal_{number}", taken), tuple(columns)), binding)
            queries.append(query(head, body))
            numbers[head.name] = number
        results = run_problog("\n".join(problog_lines(clauses, theory.facts, needed, queries)))
        found = Solutions(
            np.array([numbers[atom.name] for atom in results], dtype=np.int64),
            store.encode([tuple(map(str, atom.args)) for atom in results], len(columns)),
            np.array(list(results.values())),
        )
        keep = (found.probabilities > 0) & (found.probabilities >= asking.min_probability)
        if asking.new:
            keep &= ~only_facts(theory.facts, self.vocabulary.stored, shape, columns, found)
        return columns, found.take(keep).best(asking.top)


def _by_shape(goals: Sequence[Goal]) -> _Shapes:
    shapes: _Shapes = {}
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
