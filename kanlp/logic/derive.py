"""Forward chaining: all that some crisp, perhaps recursive, rules derive."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kanlp.kernels import Ints
from kanlp.logic import join
from kanlp.logic.clauses import Atom, Comparison, Literal, Predicate, Variable, variables
from kanlp.logic.grid import ground_frame
from kanlp.logic.keys import distinct_rows, rows_among
from kanlp.logic.rules import Rule, head_variables, local_names, renamed
from kanlp.logic.store import Store

#: How many steps of a join it counts as to derive an atom, new or not.
ROW_STEPS = 4


def derive(
    store: Store, rules: Mapping[Predicate, Sequence[Rule]], work: int = join.UNLIMITED
) -> list[dict[Predicate, Ints]]:
    """Add the fixed point to the store, and return the atoms that each round added.

    After the first round a rule is tried only with one of its atoms among the newest (semi-naive).
    `work` bounds each join's steps less those of all that was derived so far, beyond which it raises TooLarge.
    """
    rounds: list[dict[Predicate, Ints]] = []
    while True:
        newest = rounds[-1] if rounds else None
        added = {}
        for predicate, own in rules.items():
            found = [rows for rule in own for rows in _consequences(store, rule, newest, work)]
            work -= ROW_STEPS * sum(map(len, found))
            rows = distinct_rows(np.concatenate([store.rows(predicate)[:0], *found]))
            if len(rows := rows[~rows_among(rows, store.rows(predicate))]):
                added[predicate] = rows
        if not added:
            return rounds
        for predicate, rows in added.items():
            store.add(predicate, rows)
        rounds.append(added)
        if work < 0:
            raise join.TooLarge


def _consequences(store: Store, rule: Rule, newest: Mapping[Predicate, Ints] | None, work: int) -> Iterator[Ints]:
    names = local_names()
    literals = [x for c in rule.conditions if c.low > 0 for x in renamed(c.literals, rule.head, names)]
    counted = [condition for condition in rule.conditions if not condition.is_plain]
    for rows in _groundings(store, literals, rule.head, newest, work):
        if counted:
            rows = distinct_rows(rows)
            rows = rows[ground_frame(store, rows).meeting(counted)[0]]
        yield rows


def _groundings(
    store: Store, literals: list[Literal], head: Atom, newest: Mapping[Predicate, Ints] | None, work: int
) -> Iterator[Ints]:
    wanted = head_variables(len(head.args))
    if newest is None:
        match literals:
            # A type is some columns of all relations, which a join would have to index first.
            case [Atom(_, args) as only] if len({*variables([only])}) == len(args) and {*wanted} <= {*args}:
                yield store.rows(only.predicate)[:, [args.index(variable) for variable in wanted]]
                return
        yield join.groundings(store, literals, wanted, work=work)[1]
        return
    for place, atom in enumerate(literals):
        if isinstance(atom, Atom) and atom.predicate in newest:
            given = [Variable(f"#{i}") for i in range(len(atom.args))]
            equal = [Comparison(variable, "=", term) for variable, term in zip(given, atom.args, strict=True)]
            others = [*equal, *literals[:place], *literals[place + 1 :]]
            yield join.groundings(store, others, wanted, given, newest[atom.predicate], work=work)[1]
