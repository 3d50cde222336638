"""Attributes: what can be said of one name, such as `female(V)`, `cites(V,_)` or `born_in(V,paris)`."""

import numpy as np
from scipy import sparse

from kanlp.ilp.filters import MIN_SUPPORT
from kanlp.ilp.propose.chains import Chains
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Atom, Predicate, Variable
from kanlp.logic.keys import KeyIndex
from kanlp.logic.store import Store

ANY = -1


class Attributes:
    """Attribute i is a unary predicate if `labels[i]` is past the graph's, else an edge to `ends[i]` or to ANY."""

    def __init__(self, store: Store, chains: Chains, constants: bool) -> None:
        self.store, self.chains = store, chains
        self.unary = sorted(name for name, arity in store.relations if arity == 1)
        graph, width = chains.graph, len(store.names) + 1
        owners = [graph.sources, *(store.rows((name, 1))[:, 0] for name in self.unary)]
        keys = [graph.labels.astype(np.int64) * width]
        keys += [np.full(len(names), (chains.base + i) * width) for i, names in enumerate(owners[1:])]
        if constants:
            owners.append(graph.sources)
            keys.append(keys[0] + graph.targets + 1)
        index = KeyIndex(np.concatenate(keys))
        cells = np.ones(len(index.positions), dtype=np.float32), (index.positions, np.concatenate(owners))
        holders = sparse.csr_array(cells, shape=(len(index), len(store.names))).sign()
        shared = np.flatnonzero(np.diff(holders.indptr) >= MIN_SUPPORT)
        #: Which names have each attribute [attributes, names], and the same the other way round.
        self.holders = holders[shared]
        self.held = self.holders.T.tocsr()
        self.sizes: Ints = np.diff(self.holders.indptr)
        self.labels, self.ends = np.divmod(index.keys[shared], width)
        self.ends -= 1
        self._pairs = KeyIndex(self._keys(np.repeat(np.arange(len(shared)), self.sizes), self.holders.indices))

    def _keys(self, attributes: Ints, names: Ints) -> Ints:
        return attributes.astype(np.int64) * len(self.store.names) + names

    def holds(self, attributes: Ints, names: Ints) -> Bools:
        return self._pairs.holds(self._keys(attributes, names))

    def of(self, predicate: Predicate) -> Bools:
        """Which attributes read a predicate."""
        if predicate[0] in self.unary:
            return np.asarray(self.labels == self.chains.base + self.unary.index(predicate[0]))
        return np.asarray(self.labels // 2 == self.chains.label(predicate, 0) // 2)

    def atom(self, attribute: int, variable: Variable, other: Variable) -> Atom:
        """The attribute, said of a variable. `other` stands for "anything"."""
        label, end = int(self.labels[attribute]), int(self.ends[attribute])
        if label >= self.chains.base:
            return Atom(self.unary[label - self.chains.base], (variable,))
        return self.chains.edge(label, variable, other if end == ANY else self.store.names[end])
