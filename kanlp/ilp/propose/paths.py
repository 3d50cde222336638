"""Binary facts as a graph, and the labelled paths between pairs of names.

Label 2r follows relation r forwards and 2r + 1 backwards. A chain's code is its labels as digits, the
first one lowest.
"""

from typing import NamedTuple

import numpy as np

from kanlp.kernels import Floats, Ints, inlined, kernel
from kanlp.logic.store import Store


class Graph(NamedTuple):
    """The edges of name v are `starts[v]` to `starts[v + 1]`, in order of label."""

    starts: Ints
    sources: Ints
    labels: Ints
    targets: Ints
    #: The edges again, in order of label: those of label l are `by_label[label_starts[l] : label_starts[l + 1]]`.
    label_starts: Ints
    by_label: Ints


def graph_of(facts: Store, relations: list[str]) -> Graph:
    parts = [facts.rows((name, 2))[:, ::way] for name in relations for way in (1, -1)]
    edges = np.concatenate([np.empty((0, 2), dtype=np.int32), *parts])
    sizes = [len(part) for part in parts]
    order = np.argsort(edges[:, 0], kind="stable")
    by_label = np.empty(len(order), dtype=np.int32)
    by_label[order] = np.arange(len(order), dtype=np.int32)
    sources = edges[order, 0]
    return Graph(
        np.searchsorted(sources, np.arange(len(facts.names) + 1, dtype=np.int32)).astype(np.int32),
        sources,
        np.repeat(np.arange(len(parts), dtype=np.int32), sizes)[order],
        edges[order, 1],
        np.cumsum([0, *sizes]),
        by_label,
    )


@inlined
def _visits(names: Ints, parents: Ints, node: int, name: int) -> bool:
    """Whether the path from a search tree's node up to its root passes a name."""
    while node >= 0 and names[node] != name:
        node = parents[node]
    return node >= 0


@kernel
def paths_between(graph: Graph, pairs: Ints, length: int, each: int, total: int) -> tuple[Ints, Ints]:
    """The codes of all paths of distinct names that join each pair, and where each pair's codes end.

    Two trees grow from the pair's ends, the cheaper one first, and meet in the middle. A pair that takes
    more than `each` steps has -1 for its end. Pairs after the first `total` steps are not tried.
    """
    starts, _, labels, targets, label_starts, _ = graph
    base = len(label_starts) - 1
    names, parents = np.empty(each + 2, dtype=np.int64), np.empty(each + 2, dtype=np.int64)
    codes, siblings = np.empty(each + 2, dtype=np.int64), np.empty(each + 2, dtype=np.int64)
    latest = np.full(len(starts), -1)  # a leaf of the waiting tree at each name; `siblings` lists the others
    found, ends = np.empty(total + each, dtype=np.int64), np.full(len(pairs), -1)
    frontier = np.empty((2, 4), dtype=np.int64)  # of each tree: first leaf, end, depth, edges out
    count = 0
    for pair in range(len(pairs)):
        if total <= 0:
            return found[:count].copy(), ends[:pair]
        for side in range(2):
            names[side], parents[side], codes[side] = pairs[pair, side], -1, 0
            frontier[side, 0], frontier[side, 1], frontier[side, 2] = side, side + 1, 0
            frontier[side, 3] = starts[names[side] + 1] - starts[names[side]]
        size, work, first = 2, 0, count
        for grown in range(length):
            side = 0 if frontier[0, 3] <= frontier[1, 3] else 1
            if work + frontier[side, 3] > each:
                total -= work
                work = each + 1
                break
            work += frontier[side, 3]
            last = grown == length - 1
            if last:
                for leaf in range(frontier[1 - side, 0], frontier[1 - side, 1]):
                    siblings[leaf], latest[names[leaf]] = latest[names[leaf]], leaf
            place = base ** (length - 1 - frontier[side, 2] if side else frontier[side, 2])
            grown_from, edges_out = size, 0
            for node in range(frontier[side, 0], frontier[side, 1]):
                for edge in range(starts[names[node]], starts[names[node] + 1]):
                    name = targets[edge]
                    if (last and latest[name] < 0) or _visits(names, parents, node, name):
                        continue
                    code = codes[node] + (labels[edge] ^ side) * place
                    if not last and name != names[1 - side]:
                        names[size], parents[size], codes[size] = name, node, code
                        edges_out += starts[name + 1] - starts[name]
                        size += 1
                    leaf = latest[name] if last else -1
                    while leaf >= 0 and work <= each:
                        above = parents[leaf]
                        while above >= 0 and not _visits(names, parents, node, names[above]):
                            above = parents[above]
                        if above < 0:
                            found[count] = code + codes[leaf]
                            count += 1
                        work += 1
                        leaf = siblings[leaf]
            if last:
                for leaf in range(frontier[1 - side, 0], frontier[1 - side, 1]):
                    latest[names[leaf]] = -1
                total -= work
            frontier[side, 0], frontier[side, 1], frontier[side, 3] = grown_from, size, edges_out
            frontier[side, 2] += 1
        if work > each:
            count = first
        else:
            ends[pair] = count
    return found[:count].copy(), ends


@kernel
def walk_estimates(graph: Graph, codes: Ints, length: int, lots: Floats) -> Floats:
    """For each chain [chains, 2]: about how many paths it has, and how many steps a join of it takes.

    A random walk stands for the product of the choices that it had (Knuth's estimate). `lots` are
    uniform numbers [walks, length].
    """
    starts, sources, labels, targets, label_starts, by_label = graph
    base = len(label_starts) - 1
    estimates = np.zeros((len(codes), 2))
    visited = np.empty(length + 1, dtype=np.int64)
    for chain in range(len(codes)):
        for walk in range(len(lots)):
            code, stands_for = codes[chain], 1 / len(lots)
            for hop in range(length):
                label, code = code % base, code // base
                if hop == 0:
                    low, high = label_starts[label], label_starts[label + 1]
                else:
                    low = _first_edge(labels, starts[visited[hop]], starts[visited[hop] + 1], label)
                    high = _first_edge(labels, low, starts[visited[hop] + 1], label + 1)
                stands_for *= high - low
                estimates[chain, 1] += stands_for
                if low == high:
                    break
                edge = low + int(lots[walk, hop] * (high - low))
                if hop == 0:
                    edge = by_label[edge]
                    visited[0] = sources[edge]
                visited[hop + 1] = targets[edge]
                for before in range(hop + 1):
                    stands_for *= visited[before] != visited[hop + 1]
                if stands_for == 0:
                    break
            estimates[chain, 0] += stands_for
    return estimates


@inlined
def _first_edge(labels: Ints, low: int, high: int, label: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if labels[middle] < label:
            low = middle + 1
        else:
            high = middle
    return low
