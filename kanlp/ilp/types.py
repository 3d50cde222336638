"""Types, inferred from which names share argument positions."""

from dataclasses import dataclass

import numpy as np

from kanlp.kernels import Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import slug, unused_name

Position = tuple[Predicate, int]


@dataclass(frozen=True)
class Types:
    """A type holds the names that stand in any of its positions. No predicate of the facts has its name."""

    positions: dict[str, list[Position]]

    def at(self, predicate: Predicate, position: int) -> str:
        return next(name for name, positions in self.positions.items() if (predicate, position) in positions)

    def members(self, name: str, store: Store) -> Ints:
        held = np.zeros(len(store.names), dtype=np.bool_)
        for predicate, position in self.positions[name]:
            held[store.rows(predicate)[:, position]] = True
        return np.flatnonzero(held)

    def added_to(self, store: Store) -> Store:
        """The store with each type as a unary relation."""
        members = {(name, 1): self.members(name, store)[:, None] for name in self.positions}
        return store.with_relations(members)


def infer_types(store: Store) -> Types:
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
    return named_types(list(groups.values()), store, {name for name, _ in store.relations})


def named_types(groups: list[list[Position]], store: Store, taken: set[str]) -> Types:
    return Types({unused_name(_label(g, store) if len(groups) > 1 else "entity", taken): g for g in groups})


def _label(positions: list[Position], store: Store) -> str:
    """A type is named for its fullest position, as in `like_treats_object`."""
    (name, arity), i = max(positions, key=lambda position: store.spread(position[0])[position[1]])
    role = "" if arity == 1 else ("_subject", "_object")[i] if arity == 2 else f"_arg{i + 1}"
    return f"like_{slug(name)}{role}"
