"""The rule matrix's two tables, and its clauses as bodies.

One table has whole bodies as columns and head atoms as rows, and finds conjunctions that search missed.
The other has single literals over X, Y and Z as columns and substitutions as rows, and needs no proposals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from kanlp.ilp.bodies import Body, Origin, Shape, Step
from kanlp.ilp.clock import Clock
from kanlp.ilp.matrix import MAX_COLUMNS, Bags, learn_matrix
from kanlp.ilp.propose.chains import Chains
from kanlp.ilp.propose.evidence import best_of
from kanlp.ilp.tabulate import Table
from kanlp.ilp.task import Task
from kanlp.kernels import Floats, Ints
from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Literal, variables
from kanlp.logic.keys import KeyIndex, distinct_rows
from kanlp.logic.rules import A, Condition, Conditions, X, Y

#: The table of literals samples this many facts and three times as many other atoms.
FACTS = 300
#: Each atom is tried with at most this many names for Z that touch both its arguments, and that touch one.
SHARED_NEIGHBOURS, OWN_NEIGHBOURS = 32, 6


@dataclass(frozen=True)
class Conjunctions:
    """What one run of the rule matrix gave: M, the conditions of each of its columns, and the bodies."""

    values: Floats
    columns: list[Conditions]
    bodies: list[Body]
    #: The class that it was trained for, if the target is learned one class at a time.
    value: str | None = None


def conjoin_bodies(
    task: Task,
    table: Table,
    steps: Sequence[Step],
    predicted: Floats,
    rule_filters: Sequence[float],
    random: np.random.Generator,
    clock: Clock,
) -> Conjunctions | None:
    """Conjunctions of the steps that tell the facts that the program misses from its false predictions."""
    steps = steps[:MAX_COLUMNS]
    errors = predicted * table.weights
    errors[: table.examples] = 1 - errors[: table.examples]
    if len(steps) < 2 or not errors[: table.examples].any() or not errors[table.examples :].any():
        return None
    # The rows were drawn where some body fits, so an even share keeps each half of a conjunction needed.
    errors[table.examples :] += errors[table.examples :].mean() * (table.weights[table.examples :] > 0)
    patterns = np.zeros(len(table.keys), dtype=np.int64)
    for bit, step in enumerate(steps):
        patterns[table.firing(step)] |= 1 << bit
    merged = KeyIndex(patterns)
    parts = (slice(table.examples), slice(table.examples, None))
    positives, negatives = (
        np.bincount(merged.positions[part], errors[part], len(merged)).astype(np.float64) for part in parts
    )
    columns = [step.conditions for step in steps]
    bound = [variables(literal for c in conditions if c.low > 0 for literal in c.literals) for conditions in columns]
    uses = np.array([[variable in found for variable in task.variables] for found in bound])
    bags = Bags(np.arange(len(merged) + 1), merged.keys, positives, negatives)
    matrix = learn_matrix(bags, uses, len(task.variables), rule_filters, random, clock)
    bodies = []
    for clause in matrix.clauses:
        # Of two steps on one staircase, the higher says it all.
        highest = {steps[c].body: steps[c] for c in sorted(clause, key=lambda c: steps[c].level)}
        conditions = dict.fromkeys(c for step in highest.values() for c in step.conditions)
        if len(highest) > 1:
            bodies.append(Body(tuple(sorted(conditions, key=lambda c: not task.grid.linking([c]))), Origin.MATRIX))
    return Conjunctions(matrix.values, columns, bodies)


def literals_over(task: Task) -> list[Atom]:
    """Every literal over the head's variables and one more, but the head."""
    names = (*task.variables, A)
    predicates = [
        predicate for predicate in sorted(task.world.facts.relations.keys() - task.barred) if predicate[1] in (1, 2)
    ]
    atoms = (Atom(name, args) for name, arity in predicates for args in permutations(names, arity))
    return [atom for atom in atoms if atom != task.head]


def conjoin_literals(
    task: Task, chains: Chains, rule_filters: Sequence[float], random: np.random.Generator, clock: Clock
) -> Conjunctions | None:
    """Bodies of single literals, learned from the facts alone."""
    facts = random.permutation(task.rows)[:FACTS]
    atoms = np.concatenate([facts, _near_misses(task, chains, facts, random)])
    bag, third = _substitutions(chains, atoms, random)
    given, seeds = (*task.variables, A), np.column_stack([atoms[bag], third])
    literals = literals_over(task)
    holding = [join.tally(task.store, [atom], given, seeds, hidden=task.head).seeds for atom in literals]
    frequent = np.sort(
        best_of(np.array([len(np.unique(bag[rows[bag[rows] < len(facts)]])) for rows in holding]), MAX_COLUMNS, 1)
    )
    if not len(frequent) or len(atoms) == len(facts):
        return None
    literals = [literals[c] for c in frequent]
    patterns = np.zeros(len(bag), dtype=np.int64)
    for bit, c in enumerate(frequent.tolist()):
        patterns[holding[c]] |= 1 << bit
    kinds = KeyIndex(patterns)
    bag, kind = distinct_rows(np.column_stack([bag, kinds.positions])).T
    is_fact = np.arange(len(atoms)) < len(facts)
    bags = Bags(np.searchsorted(bag, np.arange(len(atoms) + 1)), kinds.keys[kind], 1.0 * is_fact, 1.0 * ~is_fact)
    uses = np.array([[variable in atom.args for variable in given] for atom in literals])
    matrix = learn_matrix(bags, uses, len(task.variables), rule_filters, random, clock)
    bodies = [body for clause in matrix.clauses for body in _bodies(task, [literals[c] for c in clause])]
    return Conjunctions(matrix.values, [(Condition((atom,)),) for atom in literals], bodies)


def _bodies(task: Task, atoms: list[Atom]) -> list[Body]:
    """The clause as it stands and, where it links X and Y through a third name, with the two distinct."""
    if not any(A in atom.args and len(atom.args) == 2 for atom in atoms):
        atoms = [atom for atom in atoms if A not in atom.args]  # they say only that something exists
    if any({X, Y} <= set(atom.args) for atom in atoms) or len(task.variables) == 1:
        linked = False
    elif not (linked := all(any({end, A} <= set(atom.args) for atom in atoms) for end in (X, Y))):
        return []  # a product of what holds of X and of Y, which only popularity rules may be
    literals: tuple[Literal, ...] = tuple(sorted(atoms, key=lambda atom: (len(atom.args) < 2, X not in atom.args)))
    forms = [literals, (*literals, Comparison(X, "\\=", Y))][: 1 + linked]
    return [Body((Condition(form),), Origin.MATRIX, Shape.RISING if linked else Shape.FIXED) for form in forms]


def _near_misses(task: Task, chains: Chains, facts: Ints, random: np.random.Generator) -> Ints:
    """Atoms that are not facts: with a last argument of the right type, and one or two edges from the first."""
    graph = chains.graph
    first = np.concatenate([facts[:, :-1], random.choice(task.domains[0], (FACTS, facts.shape[1] - 1))])
    lasts = [random.choice(task.domains[1], len(first))]
    if first.size and len(graph.targets):
        here = first[:, 0]
        for _ in range(2):
            first_edge, degree = graph.starts[here], np.diff(graph.starts)[here]
            edge = first_edge + (random.random(len(here)) * degree).astype(np.int64)
            here = np.where(degree > 0, graph.targets.take(edge, mode="clip"), here)
            lasts.append(here)
    atoms = distinct_rows(np.concatenate([np.column_stack([first, last]) for last in lasts]))
    return random.permutation(atoms[~task.examples.index.holds(task.keys(atoms))])[: 3 * FACTS]


def _substitutions(chains: Chains, atoms: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
    """For each substitution, its atom's number and its name for the third variable. Each atom has one at least."""
    near = [chains.neighbours[column] for column in atoms.T]  # [atoms, names]
    bags, names = [np.arange(len(atoms))], [atoms[:, 0]]
    for cells, most in [
        (near[0].multiply(near[-1]).tocsr(), SHARED_NEIGHBOURS),
        *((side, OWN_NEIGHBOURS) for side in near),
    ]:
        sizes = np.diff(cells.indptr)
        bag = np.repeat(np.arange(len(atoms)), np.minimum(sizes, most))
        # A run of neighbours from a random start, so that a hub's first ones are not favoured.
        place = np.arange(len(bag)) - np.searchsorted(bag, bag) + random.integers(1 << 30, size=len(atoms))[bag]
        bags.append(bag)
        names.append(cells.indices[cells.indptr[bag] + place % sizes[bag]])
    return np.concatenate(bags), np.concatenate(names)
