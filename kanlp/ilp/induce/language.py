"""What a body may say, what saying it costs, and the examples that it is judged on."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kanlp.ilp.induce.bits import Words, pack
from kanlp.ilp.induce.domains import Domains
from kanlp.ilp.induce.kinds import Kinds
from kanlp.ilp.propose.chains import Chains
from kanlp.ilp.settings import Settings
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Atom, Comparison, Negation, Predicate, Term, Variable, atoms_of, variables
from kanlp.logic.keys import distinct_rows
from kanlp.logic.rules import Condition, head_of, head_variables
from kanlp.logic.store import Store

#: Description lengths, in bits. A head or an atom is one choice among some dozens. The rest are dearer,
#: since each is picked from more candidates, and so fits a few examples by luck more often.
ATOM, NEGATION, DIFFERENCE, THRESHOLD, COMPARISON, COUNT, CONSTANT = 6.0, 3.0, 6.0, 9.0, 8.0, 9.0, 2.0
#: For comparing measurements of two predicates, which may not even share a unit.
UNLIKE = 8.0
#: For each term of a weighted sum, with its atom. A sum is fitted, and not picked from many.
TERM = 3.0


@dataclass(frozen=True)
class Target:
    """A predicate's examples."""

    predicate: Predicate
    rows: Ints  # [examples, arity]
    labels: Bools
    #: Whether the negatives are only atoms that nobody stated, some of which may well be true.
    unlabelled: bool = False
    #: Whether a body must lead from one argument to the other. See `links.py`.
    linked: bool = False

    @cached_property
    def given(self) -> int:
        """How many examples the user gave."""
        return int(self.labels.sum()) if self.unlabelled else len(self.labels)

    @cached_property
    def head(self) -> Atom:
        return head_of(*self.predicate)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return head_variables(self.predicate[1])

    @cached_property
    def sides(self) -> Words:
        """The positives and the negatives [2, words]."""
        return pack(np.stack([self.labels, ~self.labels]))


@dataclass(frozen=True)
class Language:
    store: Store
    predicates: tuple[Predicate, ...]
    kinds: Kinds
    domains: Domains
    settings: Settings
    #: The predicates that rules derive. To deny or count one could go in circles.
    derived: frozenset[Predicate] = frozenset()
    #: Those that a body may follow only from their first argument. Going back would make a table's row depend on
    #: whichever other rows are predicted with it.
    one_way: frozenset[Predicate] = frozenset()
    _fan_outs: dict[tuple[Predicate, tuple[int, ...]], float] = field(default_factory=dict, init=False)

    @cached_property
    def chains(self) -> Chains:
        return Chains(Store(self.store.names, {predicate: self.store.rows(predicate) for predicate in self.predicates}))

    def is_stated(self, condition: Condition) -> bool:
        return self.derived.isdisjoint(atom.predicate for atom in atoms_of(condition.literals))

    def fan_out(self, predicate: Predicate, bound: tuple[int, ...]) -> float:
        """How many facts share their names in these positions, on average."""
        if (predicate, bound) not in self._fan_outs:
            rows = self.store.rows(predicate)
            self._fan_outs[predicate, bound] = len(rows) / max(len(distinct_rows(rows[:, bound])), 1)
        return self._fan_outs[predicate, bound]

    def constant_bits(self, predicate: Predicate, position: int) -> float:
        return CONSTANT + math.log2(self.kinds.sizes.get((predicate, position), 1) or 1)

    def condition_bits(self, head: Atom, condition: Condition) -> float:
        literals = condition.literals
        places: dict[Term, tuple[Predicate, int]] = {
            term: (atom.predicate, i) for atom in (*atoms_of(literals), head) for i, term in enumerate(atom.args)
        }
        total = 0.0 if condition.is_plain else NEGATION if condition.is_denial else COUNT
        for x in literals:
            if not isinstance(x, Comparison):
                (atom,) = atoms_of([x])
                total += ATOM + NEGATION * isinstance(x, Negation)
                total += sum(
                    self.constant_bits(atom.predicate, i) for i, t in enumerate(atom.args) if isinstance(t, str)
                )
                continue
            own = [places[variable] for variable in variables([x])]
            if x.op in ("=", "\\="):
                total += DIFFERENCE * (x.op == "\\=") + (self.constant_bits(*own[0]) if len(own) == 1 else CONSTANT)
            elif isinstance(x.args[-1], Variable):
                total += COMPARISON + UNLIKE * (own[0] != own[-1])
            else:
                total += THRESHOLD + (TERM - ATOM) * len(own) * (len(own) > 1)
        return total
