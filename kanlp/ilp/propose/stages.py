"""Which bodies are proposed when. Short ones come first, so that a program exists early."""

from collections.abc import Sequence

import numpy as np

from kanlp.ilp.bodies import Body
from kanlp.ilp.propose.attributes import Attributes
from kanlp.ilp.propose.chains import Chains
from kanlp.ilp.propose.conditions import refinements
from kanlp.ilp.propose.constants import constant_rules
from kanlp.ilp.propose.evidence import Evidence
from kanlp.ilp.propose.popularity import argument_exceptions, popularity_rules
from kanlp.ilp.propose.unary import unary_rules
from kanlp.ilp.settings import Settings
from kanlp.ilp.task import Task
from kanlp.logic.store import Store

#: The lengths of the chains that each stage adds.
LENGTHS = ((2,), (3,), (4, 5))
#: How many of a target's best bodies are refined.
REFINED = 4


class Proposer:
    def __init__(self, facts: Store, settings: Settings, pace: float = 1.0) -> None:
        self.settings = settings
        self.chains = Chains(facts, pace)
        self.attributes = Attributes(facts, self.chains, settings.constants)

    def standing(self, task: Task) -> list[Body]:
        """The bodies that every table has."""
        settings = self.settings
        if not settings.proposals:
            return []
        bodies = self.chains.single_literals(task) if len(task.variables) == 2 else []
        if settings.popularity:
            bodies += popularity_rules(task)
        if settings.exceptions:
            bodies += argument_exceptions(task, self.attributes)
        return bodies

    def new(
        self, task: Task, stage: int, evidence: Evidence, best: Sequence[Body], random: np.random.Generator
    ) -> list[Body]:
        """A stage's bodies, given how the program so far does and its `best` rules."""
        settings = self.settings
        if not settings.proposals or stage >= len(LENGTHS):
            return []
        bodies: list[Body] = []
        if len(task.variables) == 1:
            if stage < 2:
                length = min(settings.max_length, (2, 4)[stage])
                bodies += unary_rules(task, self.attributes, length, evidence, random)
        else:
            for length in LENGTHS[stage]:
                if length <= settings.max_length:
                    bodies += self.chains.rules(task, length, evidence, random)
            if settings.exceptions and settings.max_length >= 2:
                bodies += self.chains.exceptions(task, 2, evidence, random)
            if settings.constants and stage == 1:
                bodies += constant_rules(task, self.attributes, evidence)
        if stage == len(LENGTHS) - 1:
            for body in [body for body in best if len(body.conditions) == 1][:REFINED]:
                bodies += refinements(task, self.attributes, body)
        return bodies
