"""All that a process needs to work on any target. Local threads share one study, and a cluster's workers get a copy."""

import threading
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kanlp.ilp.budget import Budget, sample_of
from kanlp.ilp.holdout import Relations, without
from kanlp.ilp.propose.stages import Proposer
from kanlp.ilp.settings import Settings
from kanlp.ilp.steering import Steering
from kanlp.ilp.task import Task, World
from kanlp.ilp.tidy import Tidier
from kanlp.ilp.types import Types
from kanlp.kernels import Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.store import Store

#: What multiplies `--soundness` while facts are held out.
LENIENCE = 0.7
#: The fewest examples on which costly bodies are screened. Fewer would lose weak rules, and more would save less.
SCREEN = 1200


@dataclass
class Study:
    facts: Store
    targets: Sequence[Predicate]
    steering: Steering
    types: Types
    settings: Settings
    budget: Budget
    held: Relations
    #: Whether the held-out facts are among `facts`, and so must be taken out at first.
    borrowed: bool
    #: The height of a target's exceptions for pairs that a fact links already, if validation facts ask for them.
    shunned: Mapping[Predicate, float] = field(default_factory=dict)
    _site: "Site | None" = field(default=None, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """What was worked out from the facts is quicker to work out again than to send."""
        return Study, tuple(value for name, value in vars(self).items() if not name.startswith("_"))

    @property
    def samples(self) -> bool:
        return any(len(self.facts.rows(target)) > self.budget.examples for target in self.targets)

    def site(self, whole: bool) -> "Site":
        """With or without the held-out facts. Only the latest is kept."""
        with self._lock:
            if self._site is None or self._site.whole != whole:
                self._site = None
                self._site = Site(self, whole)
            return self._site


class Site:
    """One set of facts, with the indexes and tasks that are built from it as they are needed."""

    def __init__(self, study: Study, whole: bool) -> None:
        facts, steering, settings = study.facts, study.steering, study.settings
        self.whole, self.steering, self.budget, self.held = whole, steering, study.budget, {} if whole else study.held
        self.targets, self.shunned = frozenset(study.targets), study.shunned
        if study.borrowed and not whole:
            facts = facts.with_relations(without(facts.relations, study.held))
            # Held-out facts count against the rules that predict them, so a set bar waits until they are back.
            if settings.soundness:
                settings = replace(settings, soundness=LENIENCE * settings.soundness)
        derived = steering.background.derive(facts)
        self.settings, self.world = settings, World(facts, study.types, derived=derived, budget=study.budget)
        self.underived = steering.background.uncertain | (steering.background.needs.keys() - derived)
        self.tidier = Tidier(self.world.store)
        self._proposers: dict[frozenset[Predicate], Proposer] = {}
        self._tasks: dict[Predicate, Task] = {}
        self._lock = threading.Lock()

    def task(self, predicate: Predicate) -> Task:
        if task := self._tasks.get(predicate):
            return task
        task = self._sampled(predicate, self.budget.examples, self.held.get(predicate))
        # A sampled task holds joins of its own, and arrays over all names.
        return task if task.sample else self._tasks.setdefault(predicate, task)

    def screen(self, task: Task) -> Task | None:
        """A small sample of a large task, on which costly bodies are tried first."""
        most = max(SCREEN, len(task.rows) // 10)
        return self._sampled(task.predicate, most, None) if len(task.rows) > 3 * most else None

    def _sampled(self, predicate: Predicate, most: int, held: Ints | None) -> Task:
        rows, names = self.world.facts.rows(predicate), len(self.world.facts.names)
        held = rows[:0] if held is None else held[held.max(1) < names]
        sample = sample_of(rows, names, most, held, self.random(predicate))
        return Task(self.world, predicate, self.steering.barred | self.unknowable(predicate), sample)

    def random(self, predicate: Predicate, *numbers: int) -> np.random.Generator:
        """A target's own generator, so that the order in which jobs run changes nothing."""
        return np.random.default_rng([self.settings.seed, *numbers, zlib.crc32(repr(predicate).encode())])

    def unknowable(self, predicate: Predicate) -> frozenset[Predicate]:
        """The defined predicates whose relations are not known here, or are derived from this target."""
        return frozenset(self.underived).union(self.steering.circular(predicate))

    def proposer(self, barred: frozenset[Predicate]) -> Proposer:
        with self._lock:
            if barred not in self._proposers:
                facts = self.world.facts
                readable = {p: rows for p, rows in facts.relations.items() if p not in barred}
                self._proposers[barred] = Proposer(
                    Store(facts.names, readable) if barred else facts, self.settings, self.budget.pace
                )
            return self._proposers[barred]
