"""Attributes: what can be said of one name, such as `female(V)`, `cites(V,_)` or `born_in(V,paris)`."""

import numpy as np
from scipy import sparse

from kanlp.ilp.filters import MIN_SUPPORT
from kanlp.ilp.propose.chains import Chains
from kanlp.kernels import Bools, Floats, Ints, kernel
from kanlp.logic.clauses import Atom, Predicate, Variable
from kanlp.logic.store import Store

ANY = -1


class Attributes:
    """Attribute i is a unary predicate if `labels[i]` is past the graph's, else an edge to `ends[i]` or to ANY."""

    def __init__(self, store: Store, chains: Chains, constants: bool) -> None:
        self.store, self.chains = store, chains
        self.unary = sorted(name for name, arity in store.relations if arity == 1)
        graph, size = chains.graph, len(store.names)
        # The edges that leave a name under one label lead to those who have that name under the inverse label.
        runs = np.flatnonzero(
            np.append(len(graph.labels) > 0, np.diff(graph.labels).astype(bool) | (np.diff(graph.sources) > 0))
        )
        lengths, labels, sources = np.diff(runs, append=len(graph.labels)), graph.labels[runs], graph.sources[runs]
        shared = (lengths >= MIN_SUPPORT) & constants
        unary = [store.rows((name, 1))[:, 0] for name in self.unary]
        owners = [sources[np.argsort(labels, kind="stable")], *unary, graph.targets[np.repeat(shared, lengths)]]
        plain = np.concatenate([np.bincount(labels, minlength=chains.base), np.array(list(map(len, unary)), int)])
        sizes, owned = np.concatenate([plain, lengths[shared]]), np.concatenate(owners)
        kept = sizes >= MIN_SUPPORT
        self.sizes: Ints = sizes[kept]
        self.labels = np.concatenate([np.arange(len(plain), dtype=np.int32), labels[shared] ^ 1])[kept]
        self.ends = np.concatenate([np.full(len(plain), ANY, dtype=np.int32), sources[shared]])[kept]
        owned = owned[np.repeat(kept, sizes)]
        cells = np.ones(len(owned), dtype=np.float32), owned, np.append(0, self.sizes.cumsum()).astype(np.int32)
        #: Which names have each attribute [attributes, names], and the same the other way round.
        self.holders = sparse.csr_array(cells, shape=(len(self.sizes), size))
        self.held = self.holders.T.tocsr()
        self.held.data = self.holders.data
        #: How many attributes name no constant. They come first.
        self.plain = int(np.count_nonzero(self.ends == ANY))
        self.plain_holders = self.holders[: self.plain]

    def holds(self, attributes: Ints, names: Ints) -> Bools:
        return _holds(self.held.indptr, self.held.indices, names.astype(np.int64), attributes.astype(np.int64))

    def tallies(self, names: Ints) -> tuple[Ints, Floats]:
        """The attributes that some of these names have, and how many of them do."""
        distinct, counts = np.unique(names, return_counts=True)
        found = sparse.csr_array(counts[None].astype(np.float32)) @ self.held[distinct]
        found.sort_indices()
        return found.indices, found.data.astype(np.float64)

    def read(self, attributes: Ints, predicate: Predicate) -> Bools:
        """Which of some attributes read a predicate."""
        labels = self.labels[attributes]
        if predicate[0] in self.unary:
            return np.asarray(labels == self.chains.base + self.unary.index(predicate[0]))
        return np.asarray(labels // 2 == self.chains.label(predicate, 0) // 2)

    def atom(self, attribute: int, variable: Variable, other: Variable) -> Atom:
        """The attribute, said of a variable. `other` stands for "anything"."""
        label, end = int(self.labels[attribute]), int(self.ends[attribute])
        if label >= self.chains.base:
            return Atom(self.unary[label - self.chains.base], (variable,))
        return self.chains.edge(label, variable, other if end == ANY else self.store.names[end])


@kernel
def _holds(starts: Ints, columns: Ints, rows: Ints, wanted: Ints) -> Bools:
    found = np.empty(len(rows), dtype=np.bool_)
    for i in range(len(rows)):
        low, high = starts[rows[i]], starts[rows[i] + 1]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if columns[middle] < wanted[i] else (low, middle)
        found[i] = low < starts[rows[i] + 1] and columns[low] == wanted[i]
    return found
