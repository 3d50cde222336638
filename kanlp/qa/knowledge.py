"""The facts that questions are about, and following a chain of relations through them."""

from collections.abc import Iterable, KeysView, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from kanlp.ilp.program import Program
from kanlp.ilp.propose.paths import graph_of
from kanlp.logic.clauses import Atom, Comparison, Literal, Term, Variable
from kanlp.logic.labels import Labels
from kanlp.logic.printer import plain_text
from kanlp.logic.store import Store
from kanlp.logic.wording import conjunction_text

#: The labels of up to three steps. Label 2r follows relation r forwards, and 2r + 1 backwards.
Chain = tuple[int, ...]
LONGEST = 3
#: Rules are asked about at most so many names in a step, the likeliest, for so many answers of this probability.
ASKED, DERIVED, LEAST = 30, 10, 0.05
#: Names that have one step are of the kind for another if this share of them have that too.
ALIKE = 0.02
_X = Variable("X")


def relation_counts(chains: Sequence[Chain]) -> np.ndarray:
    """How often each chain uses each relation [chains, relations]."""
    relations = max(map(max, chains)) // 2 + 1
    return np.array([np.bincount(np.array(chain) // 2, minlength=relations) for chain in chains])


class Reached(NamedTuple):
    #: That of the likeliest proof, which is `path`.
    probability: float
    ways: int
    path: tuple[int, ...]


class Knowledge:
    def __init__(self, facts: Store, labels: Labels | None = None, program: Program | None = None) -> None:
        """`facts` are in the user's names. The rules of a `program` add to them."""
        self.facts, self.labels, self.program = facts, labels or Labels(), program
        self.relations = sorted(name for name, arity in facts.relations if arity == 2)
        self.graph = graph_of(facts, self.relations)
        self._overlap = cache(
            lambda label, other: len(self.starts(label) & self.starts(other)) / len(self.starts(other))
        )
        self._edges = _Edges(facts, self.relations)
        self._derived: dict[tuple[int, int], dict[int, float]] = {}

    def name(self, code: int) -> str:
        return self.labels(self.facts.names[code])

    def neighbours(self, label: int, code: int) -> list[int]:
        return self._edges[label].get(code, [])

    def starts(self, label: int) -> KeysView[int]:
        """The names that have a known fact for this step."""
        return self._edges[label].keys()

    def is_of_kind(self, label: int, code: int) -> bool:
        """Whether names with facts like this one's have facts for the step, as some actors direct."""
        graph = self.graph
        own = set(graph.labels[graph.starts[code] : graph.starts[code + 1]].tolist())
        return any(self._overlap(label, other) >= ALIKE for other in own)

    def follow(self, start: int, chain: Chain, rules: bool = False, most: float = np.inf) -> dict[int, Reached] | None:
        """Where a chain leads. One of several steps never returns to its start. None if a step passes the `most`."""
        reached = {start: Reached(1.0, 1, (start,))}
        for label in chain:
            edges, onward = self._edges[label], dict[int, Reached]()
            derived = self._by_rules(label, reached) if rules and label // 2 in self._learned else {}
            for code, (probability, ways, path) in reached.items():
                known = edges.get(code, ())
                if len(known) > most:
                    return None
                steps = ((end, probability) for end in known)
                for end, chance in (*steps, *((e, probability * p) for e, p in derived.get(code, {}).items())):
                    if (old := onward.get(end)) is None:
                        onward[end] = Reached(chance, ways, (*path, end))
                    elif chance > old.probability:
                        onward[end] = Reached(chance, old.ways + ways, (*path, end))
                    else:
                        onward[end] = Reached(old.probability, old.ways + ways, old.path)
            if len(chain) > 1:
                onward.pop(start, None)
            if len(onward) > most:
                return None
            reached = onward
        return reached

    def query(self, start: str, chain: Chain, end: str | None = None) -> str:
        """The goal that a chain stands for, as `kanlp query` takes it."""
        stops: list[Term] = [start, *map(Variable, "AB"[: len(chain) - 1]), _X if end is None else end]
        literals: list[Literal] = []
        for place, (label, source, target) in enumerate(zip(chain, stops, stops[1:], strict=False)):
            literals.append(self._atom(label, source, target))
            if place and isinstance(target, Variable) and not self.starts(label ^ 1).isdisjoint(self.starts(chain[0])):
                literals.append(Comparison(target, "\\=", start))
        return conjunction_text(literals)

    def proof(self, chain: Chain, path: tuple[int, ...]) -> list[str]:
        """A line for each fact, and below one that rules derive, theirs."""
        lines = []
        for label, source, target in zip(chain, path, path[1:], strict=False):
            lines.append(plain_text(self._atom(label, self.name(source), self.name(target))))
            if self.program and target in self._derived.get((label, source), ()):
                (answer,) = self.program.query(lines[-1], why=True)
                lines += [f"    {line}" for proof in answer.proofs for line in proof.lines()]
        return lines

    @cached_property
    def _learned(self) -> set[int]:
        with_rules = self.program.with_rules() if self.program else ()
        return {number for number, name in enumerate(self.relations) if name in with_rules}

    def _by_rules(self, label: int, reached: Mapping[int, Reached]) -> dict[int, dict[int, float]]:
        """The answers that the facts lack."""
        asked = sorted(reached, key=lambda code: -reached[code].probability)[:ASKED]
        if self.program and (new := [code for code in asked if (label, code) not in self._derived]):
            names, codes = self.facts.names, self.facts.codes
            goals = [plain_text(self._atom(label, names[code], _X, shown=False)) for code in new]
            results = self.program.query_all(goals, new=True, top=DERIVED, min_probability=LEAST)
            for code, result in zip(new, results, strict=True):
                self._derived[label, code] = {codes[a.args[1 - label % 2]]: a.probability for a in result.answers}
        return {code: self._derived[label, code] for code in asked}

    def _atom(self, label: int, source: Term, target: Term, shown: bool = True) -> Atom:
        name = self.relations[label // 2]
        return Atom(self.labels(name) if shown else name, (target, source) if label % 2 else (source, target))


class _Edges(dict[int, dict[int, list[int]]]):
    """For each label that has been asked for, where it leads from each name."""

    def __init__(self, facts: Store, relations: Iterable[str]) -> None:
        self._rows = [facts.rows((name, 2))[:, ::way] for name in relations for way in (1, -1)]

    def __missing__(self, label: int) -> dict[int, list[int]]:
        edges = self[label] = {}
        for source, target in self._rows[label].tolist():
            edges.setdefault(source, []).append(target)
        return edges
