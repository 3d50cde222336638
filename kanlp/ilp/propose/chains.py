"""Chains of binary relations from X to Y, found in bulk on the paths that join examples."""

from functools import cached_property
from itertools import combinations, islice

import numpy as np
from scipy import sparse

from kanlp.ilp.bodies import Body, Origin, Shape
from kanlp.ilp.filters import MIN_SUPPORT
from kanlp.ilp.propose.evidence import DOUBT, MIN_GAIN, Evidence, best_of, merit
from kanlp.ilp.propose.paths import graph_of, paths_between, walk_estimates
from kanlp.ilp.task import Task
from kanlp.kernels import Floats, Ints
from kanlp.logic.clauses import Atom, Comparison, Literal, Predicate, Term
from kanlp.logic.keys import KeyIndex
from kanlp.logic.rules import Condition, X, Y, local_names
from kanlp.logic.store import Store

#: How many chains of each length a target gets at most.
QUOTAS = {2: 150, 3: 100, 4: 80, 5: 60}
EXCEPTION_QUOTA = 100
#: The search for paths takes this many steps for each example, plus the spare ones. A pair that would
#: take more than its limit lies in a tangle where nearly every chain fits.
SEARCH_STEPS, SPARE_SEARCH_STEPS, STEPS_PER_PAIR = 300, 300_000, 30_000
#: The joins of one length's chains take this many steps for each example, plus the spare ones.
JOIN_STEPS, SPARE_JOIN_STEPS = 2_000, 2_000_000
#: The random walks that estimate a chain's groundings and the work of its join.
WALKS = 64
#: The effort is 1 up to so many relations, and grows with their number to at most this.
USUAL_RELATIONS, MOST_EFFORT = 50, 2


class Chains:
    def __init__(self, facts: Store, pace: float = 1.0) -> None:
        self.relations = sorted(name for name, arity in facts.relations if arity == 2)
        self.graph = graph_of(facts, self.relations)
        self.base = 2 * len(self.relations)
        #: What multiplies the quotas and the steps. Many relations make many more chains worth finding.
        self.effort = pace if pace < 1 else min(max(len(self.relations) / USUAL_RELATIONS, 1), MOST_EFFORT)
        self._bodies: dict[tuple[int, int], Body] = {}

    def edge(self, label: int, source: Term, target: Term) -> Atom:
        return Atom(self.relations[label // 2], (target, source) if label % 2 else (source, target))

    def adjacency(self, label: int) -> "sparse.csr_array":
        """The edges of one label [names, names]."""
        graph = self.graph
        return self._matrix(graph.by_label[graph.label_starts[label] : graph.label_starts[label + 1]])

    @cached_property
    def neighbours(self) -> "sparse.csr_array":
        """The edges of all labels [names, names]."""
        return self._matrix(slice(None))

    def _matrix(self, edges: Ints | slice) -> "sparse.csr_array":
        sources, targets = self.graph.sources[edges], self.graph.targets[edges]
        cells = np.ones(len(sources), dtype=np.float32), (sources, targets)
        return sparse.csr_array(cells, shape=(len(self.graph.starts) - 1,) * 2)

    def label(self, predicate: Predicate, position: int) -> int:
        """The label of the edges that leave a predicate's argument. It is negative for a barred predicate."""
        return 2 * (self.relations.index(predicate[0]) if predicate[0] in self.relations else -1) + position

    def single_literals(self, task: Task) -> list[Body]:
        """Each relation that joins some subject of the target to some object, as a rule and as an exception."""
        graph, objects = self.graph, np.zeros(len(task.store.names), dtype=np.bool_)
        objects[task.world.facts.rows(task.predicate)[:, 1]] = True
        edges = sparse.csr_array((graph.labels, graph.targets, graph.starts), shape=(len(objects),) * 2)
        leaving = edges[np.unique(task.rows[:, 0])]
        met = np.flatnonzero(np.bincount(leaving.data[objects[leaving.indices]]))
        atoms = (self.edge(label, X, Y) for label in met.tolist())
        return [Body((Condition((atom,)),), Origin.CHAIN) for atom in atoms if atom != task.head]

    def rules(self, task: Task, length: int, evidence: Evidence, random: np.random.Generator) -> list[Body]:
        """The chains that explain most on their own, and those that would add most to the program."""
        order = random.permutation(len(task.rows))
        codes, paths, tried = self._search(task, task.rows[order], length)
        covered = np.diff(paths.indptr)
        frequent = best_of(covered * (covered >= MIN_SUPPORT), 20 * QUOTAS[length])
        if not len(frequent):
            return []
        codes, paths, covered = codes[frequent], paths[frequent], covered[frequent]
        scale = len(task.rows) / len(tried)
        groundings, work = walk_estimates(self.graph, codes, length, random.random((WALKS, length))).T * task.share
        # Facts are taken to have as many groundings as other atoms do, which favours chains whose count tells.
        fits = np.maximum(groundings * covered / paths.sum(axis=1), scale * covered) + scale * DOUBT
        alone = merit(scale * covered, fits, task.base_rate)
        added = evidence.gains(paths.sign(), order[tried], fits, scale)
        chosen = _affordable(
            task, [added, alone], work, QUOTAS[length], self.effort if length <= 3 else min(self.effort, 1)
        )
        return [self._body(code, length) for code in codes[chosen].tolist()]

    def exceptions(self, task: Task, length: int, evidence: Evidence, random: np.random.Generator) -> list[Body]:
        """The chains that are commoner among false predictions than among facts."""
        if not evidence.mistaken:
            return []
        mistakes = task.grid.atoms(evidence.mistakes)
        facts = task.rows[random.permutation(len(task.rows))]
        codes, paths, tried = self._search(task, mistakes, length)
        fact_codes, fact_paths, facts_tried = self._search(task, facts, length)
        if not len(tried) or not len(facts_tried):
            return []
        wrong = np.diff(paths.indptr) * evidence.mistaken / len(tried)
        right = np.append(np.diff(fact_paths.indptr), 0)[KeyIndex(fact_codes).find(codes)]
        right = (right + 1) * len(facts) / len(facts_tried)
        gains = np.where(wrong > right, wrong - right - right * np.log(wrong / right), 0)
        best = best_of(gains, 4 * EXCEPTION_QUOTA)
        work = walk_estimates(self.graph, codes[best], length, random.random((WALKS, length)))[:, 1] * task.share
        chosen = codes[best][_affordable(task, [gains[best]], work, EXCEPTION_QUOTA, min(self.effort, 1))]
        return [self._body(code, length) for code in chosen.tolist()]

    def _search(self, task: Task, pairs: Ints, length: int) -> tuple[Ints, "sparse.csr_array", Ints]:
        """The chains that join some of the pairs, their numbers of paths [chains, tried], and the pairs tried."""
        steps = int((SEARCH_STEPS * len(task.rows) + SPARE_SEARCH_STEPS) * max(self.effort, 1) ** 2)
        steps *= self.base**length < 1 << 63  # A chain's code must fit in an integer.
        codes, ends = paths_between(
            self.graph, np.ascontiguousarray(pairs, dtype=np.int32), length, STEPS_PER_PAIR, steps
        )
        tried = np.flatnonzero(ends >= 0)
        chains = KeyIndex(codes)
        by_pair = np.ones(len(codes), dtype=np.float32), chains.positions, np.append(0, ends[tried])
        paths = sparse.csc_array(by_pair, shape=(len(chains), len(tried))).tocsr()
        paths.sum_duplicates()
        return chains.keys, paths, tried

    def _body(self, code: int, length: int) -> Body:
        """A chain whose variables all differ, which also keeps an example from being its own evidence."""
        if (code, length) not in self._bodies:
            stops = [X, *islice(local_names(), length - 1), Y]
            literals: list[Literal] = [
                self.edge(code // self.base**hop % self.base, stops[hop], stops[hop + 1]) for hop in range(length)
            ]
            literals += [Comparison(left, "\\=", right) for left, right in combinations(stops, 2)]
            self._bodies[code, length] = Body((Condition(tuple(literals)),), Origin.CHAIN, Shape.RISING)
        return self._bodies[code, length]


def _affordable(task: Task, rankings: list[Floats], work: Floats, quota: int, effort: float) -> list[int]:
    """The best of each ranking in turn, while their joins stay within the target's share of work."""
    budget, quota = effort * (JOIN_STEPS * len(task.rows) + SPARE_JOIN_STEPS), round(quota * min(effort, effort**0.5))
    # A chain that takes several times its share of the budget must be as many times better.
    dearness = np.maximum(work * quota / (4 * budget), 1)
    ranks = np.full((len(rankings), len(work)), np.inf)
    for rank, scores in zip(ranks, rankings, strict=True):
        best = best_of(np.where(scores > MIN_GAIN, scores / dearness, 0), len(work))
        rank[best] = np.arange(len(best))
    chosen: list[int] = []
    for chain in best_of(1 / (1 + ranks.min(axis=0)), len(work)).tolist():
        if len(chosen) < quota and work[chain] <= budget / 2:
            chosen.append(chain)
            budget -= work[chain]
    return chosen
