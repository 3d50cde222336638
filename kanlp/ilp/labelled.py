"""Examples as a model keeps them, and what a rule does on them."""

from typing import NamedTuple

import numpy as np

from kanlp.ilp.listing import Record
from kanlp.kernels import Bools, Ints
from kanlp.logic.grid import Frame, Grid
from kanlp.logic.rules import Rule, head_variables
from kanlp.logic.store import Store


class Labelled(NamedTuple):
    rows: Ints  # [examples, arity]
    labels: Bools

    def meeting(self, store: Store, rule: Rule) -> Ints:
        """The examples that the rule's body fits. The store holds all that it reads."""
        grid = Grid(store, head_variables(self.rows.shape[1]), self.rows, None)
        return Frame(grid, np.arange(len(self.rows))).meeting(rule.conditions)[0]

    def record(self, store: Store, rule: Rule) -> Record:
        fits = np.sort(self.meeting(store, rule))
        agrees = self.labels[fits] != rule.exception
        example, against = (store.decode(self.rows[s[0]]) if len(s) else None for s in (fits[agrees], fits[~agrees]))
        return Record(len(fits), int(agrees.sum()), example, counterexample=against)
