"""Bodies for a unary target: a chain of any length from X, none too, to a name with some attribute."""

from itertools import islice

import numpy as np
from scipy import sparse

from kanlp.ilp.bodies import Body, Origin, Shape
from kanlp.ilp.filters import MIN_SUPPORT
from kanlp.ilp.propose.attributes import ANY, Attributes
from kanlp.ilp.propose.evidence import DOUBT, MIN_GAIN, Evidence, best_of, merit
from kanlp.ilp.task import Task
from kanlp.logic.clauses import Comparison, Literal
from kanlp.logic.rules import Condition, X, local_names

#: Bodies are judged on at most this many examples, and as many other names.
SAMPLE = 2000
#: How many chains are followed further at each length, and how many bodies each length gives.
BEAM, QUOTA = 40, 100
#: A chain that reaches more names or attributes from the sample than this passes a hub, and is left.
MAX_CELLS = 1_000_000


def unary_rules(
    task: Task, attributes: Attributes, length: int, evidence: Evidence, random: np.random.Generator
) -> list[Body]:
    """Bodies of up to `length` literals, by a beam search over the chain's labels."""
    examples = random.permutation(len(task.rows))[:SAMPLE]
    others = np.setdiff1d(task.domains[1], task.rows[:, 0])
    names = np.concatenate([task.rows[examples, 0], random.permutation(others)[:SAMPLE]])
    scale = len(task.rows) / len(examples)
    weights = np.full(len(names), max(len(others) / SAMPLE, 1))
    weights[: len(examples)] = scale
    start = sparse.eye_array(len(task.store.names), format="csr", dtype=np.float32)[names]
    graph, richness = attributes.chains.graph, np.diff(attributes.held.indptr)
    bodies: list[Body] = []
    reached: dict[tuple[int, ...], sparse.csr_array] = {(): start}  # [sample, names] for each chain
    for _ in range(length):
        found: list[tuple[float, tuple[int, ...], int]] = []
        onward: list[tuple[float, tuple[int, ...]]] = []
        for labels, ends in reached.items():
            if richness[ends.indices].sum() > MAX_CELLS:
                continue
            holds = (ends @ attributes.held).sign().T.tocsr()  # [attributes, sample]
            covers = holds[:, : len(examples)]
            support, fits = scale * np.diff(covers.indptr), holds @ weights + DOUBT
            scores = merit(support, fits, task.base_rate) + evidence.gains(covers, examples, fits, scale)
            scores[support < MIN_SUPPORT] = 0
            found += [(scores[i], labels, i) for i in best_of(scores, QUOTA, MIN_GAIN).tolist()]
            edges = np.flatnonzero(
                (attributes.ends == ANY) & (attributes.labels < attributes.chains.base) & (support >= MIN_SUPPORT)
            )
            onward += [(support[i] + scores[i], (*labels, int(attributes.labels[i]))) for i in edges.tolist()]
        bodies += [_body(attributes, labels, i) for _, labels, i in sorted(found, reverse=True)[:QUOTA]]
        further = {}
        for _, labels in sorted(onward, reverse=True)[:BEAM]:
            ends = reached[labels[:-1]]
            if np.diff(graph.starts)[ends.indices].sum() <= MAX_CELLS:
                ends = (ends @ attributes.chains.adjacency(labels[-1])).sign()
                further[labels] = sparse.csr_array(ends - ends.multiply(start))
        reached = further
    return [body for body in bodies if body.conditions[0].literals != (task.head,)]


def _body(attributes: Attributes, labels: tuple[int, ...], attribute: int) -> Body:
    *stops, spare = X, *islice(local_names(), len(labels) + 1)
    literals: list[Literal] = [attributes.chains.edge(label, *stops[hop : hop + 2]) for hop, label in enumerate(labels)]
    literals.append(attributes.atom(attribute, stops[-1], spare))
    literals += [Comparison(X, "\\=", stop) for stop in stops[1:]]
    origin = Origin.CONSTANT if attributes.ends[attribute] != ANY else Origin.CHAIN if labels else Origin.CONDITION
    return Body((Condition(tuple(literals)),), origin, Shape.RISING)
