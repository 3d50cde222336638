"""Types, inferred from which names share argument positions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kanlp.kernels import Ints
from kanlp.logic.clauses import ANONYMOUS, Atom, Clause, Predicate, Variable
from kanlp.logic.rules import X
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import slug, unused_name

Position = tuple[Predicate, int]


@dataclass(frozen=True)
class Types:
    """A type holds the names that stand in any of its positions. No predicate of the facts has its name."""

    positions: dict[str, list[Position]]
    #: The predicates through which a body may not read a type.
    closed: frozenset[Predicate] = frozenset()

    def defining(self, name: str) -> list[Position]:
        """The positions that define a type in a program."""
        return [position for position in self.positions[name] if position[0] not in self.closed]

    def at(self, predicate: Predicate, position: int) -> str:
        return next(name for name, positions in self.positions.items() if (predicate, position) in positions)

    def members(self, name: str, store: Store) -> Ints:
        return _members(self.positions[name], store)

    def added_to(self, store: Store) -> Store:
        """The store with each type as a unary relation."""
        members = {(name, 1): _members(self.defining(name), store)[:, None] for name in self.positions}
        return store.with_relations(members)


def type_clauses(name: str, positions: Iterable[Position]) -> list[Clause]:
    def body(read: str, arity: int, position: int) -> Atom:
        return Atom(read, tuple(X if i == position else Variable(f"{ANONYMOUS}{i}") for i in range(arity)))

    return [Clause(Atom(name, (X,)), (body(*predicate, position),)) for predicate, position in positions]


def infer_types(store: Store, closed: frozenset[Predicate] = frozenset(), defined: Iterable[str] = ()) -> Types:
    """`defined` holds further names of predicates, which no type may take."""
    positions = [(predicate, i) for predicate in sorted(store.relations) for i in range(predicate[1])]
    group = np.arange(len(positions) + 1)  # the last stands for "none yet"
    seen_at = np.full(len(store.names), len(positions))
    for number, (predicate, i) in enumerate(positions):
        names = store.rows(predicate)[:, i]
        shared = np.zeros(len(group), dtype=np.bool_)
        shared[group[seen_at[names]]] = True
        shared[-1] = False
        group[shared[group]] = number
        seen_at[names] = number
    groups: dict[int, list[Position]] = {}
    for position, number in zip(positions, group.tolist(), strict=False):
        groups.setdefault(number, []).append(position)
    return named_types(list(groups.values()), store, {name for name, _ in store.relations}.union(defined), closed)


def named_types(
    groups: list[list[Position]], store: Store, taken: set[str], closed: frozenset[Predicate] = frozenset()
) -> Types:
    labels = (_label([p for p in group if p[0] not in closed] or group, store) for group in groups)
    chosen = [unused_name(label if len(groups) > 1 else "entity", taken) for label in labels]
    return Types(dict(zip(chosen, groups, strict=True)), closed)


def _members(positions: list[Position], store: Store) -> Ints:
    held = np.zeros(len(store.names), dtype=np.bool_)
    for predicate, position in positions:
        held[store.rows(predicate)[:, position]] = True
    return np.flatnonzero(held)


def _label(positions: list[Position], store: Store) -> str:
    """A type is named for its fullest position, as in `like_treats_object`."""
    (name, arity), i = max(positions, key=lambda position: store.spread(position[0])[position[1]])
    role = "" if arity == 1 else ("_subject", "_object")[i] if arity == 2 else f"_arg{i + 1}"
    return f"like_{slug(name)}{role}"
