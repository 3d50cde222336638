"""How much of a large graph is learned from, so that time and memory stay in bounds."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kanlp.cores import cores
from kanlp.errors import KanlpError
from kanlp.ilp.settings import Settings
from kanlp.kernels import Bools, Ints
from kanlp.logic.clauses import Predicate
from kanlp.logic.grid import CACHED_CELLS
from kanlp.logic.store import Store

#: The examples of all targets together, and the bounds for one. More would only sharpen the third digit.
EXAMPLES, FEWEST_EXAMPLES, MOST_EXAMPLES = 300_000, 1000, 40_000
#: The atoms that one target's bodies may fit in all.
CELLS = 100_000_000
#: A subject with more than this share of a sample's facts would rule it.
HUB = 0.05
# Peak bytes, as measured with a margin: of the process itself, and for each of these things.
BASE, PER_FACT, PER_NAME, PER_TARGET = 450e6, 140, 250, 1e6
PER_EXAMPLE, PER_CELL = 40_000, 40
#: What one thread needs for the fewest examples and a few cells.
LEAST_SHARE = 120e6


class Budget(NamedTuple):
    #: For each target.
    examples: int
    cells: int
    #: The cells of joins that are kept for reuse.
    cached: int
    jobs: int

    @property
    def is_tight(self) -> bool:
        return self.cells < CELLS


def budget_of(facts: Store, targets: list[Predicate], settings: Settings) -> Budget:
    """Memory is shared out as if among two threads, so that the program does not depend on their number."""
    sizes = np.array([len(facts.rows(target)) for target in targets])
    caps = np.arange(FEWEST_EXAMPLES, MOST_EXAMPLES + 1, 100)
    examples = int(caps[np.minimum(sizes, caps[:, None]).sum(1) <= EXAMPLES].max(initial=FEWEST_EXAMPLES))
    budget = Budget(examples, CELLS, CACHED_CELLS, settings.jobs or cores())
    if settings.memory is None:
        return budget
    floor = BASE + PER_FACT * len(facts) + PER_NAME * len(facts.names) + PER_TARGET * len(targets)
    spare = settings.memory * 1e9 - floor
    if spare < LEAST_SHARE:
        raise KanlpError(
            f"--memory {settings.memory:g} is too little for {len(facts):,} facts, which are held whole. "
            f"Give at least {np.ceil((floor + LEAST_SHARE) / 1e8) / 10:g}."
        )
    # A thread's share goes half to the examples and half to the cells.
    share = min(max(spare / 2, LEAST_SHARE), 2 * CELLS * PER_CELL)
    cells = int(share / 2 / PER_CELL)
    examples = min(examples, int(share / 2 / PER_EXAMPLE))
    return Budget(examples, cells, min(CACHED_CELLS, cells // 2), min(budget.jobs, int(spare / share)))


def sample_of(rows: Ints, names: int, most: int, held: Ints, random: np.random.Generator) -> Mapping[int, Bools]:
    """For a target of more than `most` facts: the names that are looked at, by the position of the argument.

    All facts of a chosen subject stay, so a body's precision among these atoms estimates that among all.
    The subjects of `held` facts come first, as those must be judged.
    """
    if len(rows) <= most:
        return {}
    degrees = np.bincount(rows[:, 0], minlength=names)
    lots = random.random(names)
    hubs = degrees > HUB * most
    if 2 * degrees[hubs].sum() < len(rows):
        lots[hubs] = np.inf
    order = np.argsort(lots)
    last = int(np.searchsorted(degrees[order].cumsum(), most))
    subjects = lots <= min(float(lots[order[min(last, names - 1)]]), 1)
    if rows.shape[1] == 1:
        subjects[held[:, 0]] = True
        return {0: subjects}
    asked = np.unique(held[:, 0])
    subjects[asked[degrees[asked].cumsum() <= most / 4]] = True
    # Where a few subjects have all the facts, their objects are thinned too.
    if (kept := degrees[subjects].sum()) > 1.5 * most:
        return {0: subjects, 1: random.random(names) < most / kept}
    return {0: subjects}
