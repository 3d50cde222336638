"""Candidate clauses grounded once, so that any program made of them can be run without a join."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kanlp.ilp.induce.language import Target
from kanlp.kernels import Bools, Ints, kernel
from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Predicate, Variable, variables
from kanlp.logic.derive import derive
from kanlp.logic.grid import ground_frame
from kanlp.logic.keys import KeyIndex, distinct_rows, row_keys
from kanlp.logic.rules import Rule, head_variables, local_names, renamed
from kanlp.logic.store import Store

#: The most steps for one join, and the most ground clauses: some in any case, and some for each positive example.
JOIN_STEPS, GROUNDINGS, GROUNDINGS_PER_EXAMPLE = 5_000_000, 300_000, 50


class Ground(NamedTuple):
    """Ground clause g is `heads[g] :- bodies[g]`, from the candidate `clauses[g]`. They come by clause and head.

    Bodies hold only derived atoms, and are filled up with atom 0, which is true. Atom 1 is never derived.
    """

    clauses: Ints
    heads: Ints
    bodies: Ints  # [groundings, width]
    facts: Ints
    #: The groundings that wait for atom a are `waiting[waits[a] : waits[a + 1]]`. Atom 0 has those with no body.
    waits: Ints
    waiting: Ints
    #: Each example's atom, label and target. Negatives that no program derives are left out.
    examples: Ints
    labels: Bools
    targets: Ints


def ground(store: Store, rules: Sequence[Rule], targets: Sequence[Target]) -> tuple[Ground, dict[Predicate, Ints]]:
    """Also each predicate's atoms, which are numbered in this order from 2 on. Raises TooLarge."""
    by_head: dict[Predicate, list[Rule]] = {target.predicate: [] for target in targets}
    for rule in rules:
        by_head.setdefault(rule.head.predicate, []).append(rule)
    # Starting from the examples saves rounds, and only adds atoms that no program may derive.
    starts = {t.predicate: np.concatenate([store.rows(t.predicate), t.rows[t.labels]]) for t in targets}
    closed = store.with_relations(starts)
    derive(closed, by_head, JOIN_STEPS)
    atoms = {predicate: closed.rows(predicate) for predicate in by_head}
    firsts = dict(zip(atoms, np.cumsum([2, *map(len, atoms.values())]).tolist(), strict=False))

    def numbers(predicate: Predicate, parts: list[Ints]) -> list[Ints]:
        known = atoms[predicate]
        keys = row_keys(np.concatenate([known, *parts]))
        places = KeyIndex(keys[: len(known)]).find(keys[len(known) :])
        return np.split(np.where(places < 0, 1, places + firsts[predicate]), np.cumsum(list(map(len, parts)))[:-1])

    instances, room = [], GROUNDINGS + GROUNDINGS_PER_EXAMPLE * sum(int(t.labels.sum()) for t in targets)
    for rule in rules:
        instances.append(_instances(closed, rule, atoms))
        if (room := room - len(instances[-1][0][1])) < 0:
            raise join.TooLarge
    wanted = [*(entry for own in instances for entry in own), *((t.predicate, t.rows) for t in targets)]
    wanted += [(predicate, store.rows(predicate)) for predicate in atoms]
    found = {p: iter(numbers(p, [rows for other, rows in wanted if other == p])) for p in atoms}
    width = max(map(len, instances), default=1) + 1
    parts: list[Ints] = [np.empty((0, width + 1), dtype=np.int32)]
    for number, own in enumerate(instances):
        part = np.zeros((len(own[0][1]), width + 1), dtype=np.int32)
        part[:, 0], part[:, 1 : len(own) + 1] = number, np.column_stack([next(found[p]) for p, _ in own])
        parts.append(distinct_rows(part[(part[:, 2:] != part[:, 1:2]).all(axis=1)]))
    table = np.concatenate(parts)
    bodies = np.ascontiguousarray(table[:, 2 : max(width, 3)])
    grounding, place = np.nonzero((bodies > 0) | (np.arange(bodies.shape[1]) == 0))
    order = np.argsort(bodies[grounding, place], kind="stable")
    examples = np.concatenate([next(found[target.predicate]) for target in targets])
    labels = np.concatenate([target.labels for target in targets])
    open_to_doubt = labels | (examples != 1)
    return Ground(
        table[:, 0].copy(),
        table[:, 1].copy(),
        bodies,
        np.concatenate([[0], *(next(found[predicate]) for predicate in atoms)]).astype(np.int32),
        np.searchsorted(bodies[grounding, place][order], np.arange(3 + sum(map(len, atoms.values())))),
        grounding[order],
        examples[open_to_doubt].astype(np.int32),
        labels[open_to_doubt],
        np.repeat(np.arange(len(targets)), [len(target.rows) for target in targets])[open_to_doubt],
    ), atoms


def _instances(store: Store, rule: Rule, derived: dict[Predicate, Ints]) -> list[tuple[Predicate, Ints]]:
    """The arguments of the head, and of each derived atom of the body, in every grounding."""
    names, head = local_names(), head_variables(len(rule.head.args))
    literals = [x for c in rule.conditions if c.low > 0 for x in renamed(c.literals, rule.head, names)]
    atoms = [rule.head, *(x for x in literals if isinstance(x, Atom) and x.predicate in derived)]
    terms = [term for atom in atoms for term in atom.args]
    constants = {term: Variable(f"#{i}") for i, term in enumerate(terms) if isinstance(term, str)}
    literals += [Comparison(variable, "=", constant) for constant, variable in constants.items()]
    wanted = [*variables(atoms), *constants.values()]
    rows = distinct_rows(join.groundings(store, literals, wanted, work=JOIN_STEPS)[1])
    if tests := [condition for condition in rule.conditions if not condition.is_plain]:
        rows = rows[ground_frame(store, rows[:, : len(head)]).meeting(tests)[0]]
    columns = {term: i for i, term in enumerate([*variables(atoms), *constants])}
    return [(atom.predicate, rows[:, [columns[term] for term in atom.args]]) for atom in atoms]


@kernel
def consequences(ground: Ground, programs: Bools, count: int) -> tuple[Ints, Bools]:
    """The examples that each program misses and wrongly derives [programs, 2, targets], and the last one's atoms.

    64 programs run at once, each in one bit of an atom's word. `count` is the number of targets.
    """
    clauses, heads, bodies, facts, waits, waiting, examples, labels, targets = ground
    mistakes = np.zeros((len(programs), 2, count), dtype=np.int64)
    size, none, one = len(waits) - 1, np.uint64(0), np.uint64(1)
    holds, chosen = np.zeros(size, dtype=np.uint64), np.zeros(programs.shape[1], dtype=np.uint64)
    ring, queued = np.empty(size, dtype=np.int32), np.zeros(size, dtype=np.bool_)
    for first in range(0, len(programs), 64):
        lanes = min(64, len(programs) - first)
        every = ~none >> np.uint64(64 - lanes)
        holds[:], chosen[:] = 0, 0
        for lane in range(lanes):
            for clause in range(len(chosen)):
                chosen[clause] |= np.uint64(programs[first + lane, clause]) << np.uint64(lane)
        for end, atom in enumerate(facts):
            holds[atom], queued[atom], ring[end] = every, True, atom
        done, end = 0, len(facts)
        while done < end:
            atom = ring[done % size]
            queued[atom], done = False, done + 1
            for place in range(waits[atom], waits[atom + 1]):
                g = waiting[place]
                fires = chosen[clauses[g]] & ~holds[heads[g]]
                for column in range(bodies.shape[1] if fires else 0):
                    fires &= holds[bodies[g, column]]
                if fires:
                    holds[heads[g]] |= fires
                    if not queued[heads[g]]:
                        queued[heads[g]], ring[end % size], end = True, heads[g], end + 1
        for i in range(len(examples)):
            wrong = holds[examples[i]] ^ (every if labels[i] else none)
            for lane in range(lanes if wrong else 0):
                mistakes[first + lane, 0 if labels[i] else 1, targets[i]] += np.int64(wrong >> np.uint64(lane) & one)
    return mistakes, holds >> np.uint64((len(programs) - 1) % 64) & one == one
