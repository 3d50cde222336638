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
#: Rough seconds of one core for the first two rounds, which give most of a program. With less time, the search is
#: thinned, as stopping it would leave some targets without any rule. Few examples need no such care.
EXAMPLE_SECONDS, TARGET_SECONDS = 3e-4, 0.15
UNHURRIED, HURRIED_EXAMPLES = 20_000, 200
#: The atoms that one target's bodies may fit in all.
CELLS = 100_000_000
#: Cells for each example that are kept between rounds, and that are worth sending to a cluster and back.
KEPT, SENT = 250, 10
#: A subject with more than this share of a sample's facts would rule it.
HUB = 0.05
#: Subjects are added for their held-out facts until those, or their known facts, are these shares of the sample.
#: Held-out facts count against the rules that predict them, so more of them would lower the probabilities.
ADDED_HELD, ADDED_KNOWN = 0.025, 0.25
# Peak bytes, as measured with a margin: of the process itself, and for each of these things.
BASE, PER_FACT, PER_NAME, PER_TARGET = 450e6, 220, 250, 1e6
PER_EXAMPLE, PER_CELL = 40_000, 40
#: What one thread needs for the fewest examples and a few cells.
LEAST_SHARE = 120e6


class Budget(NamedTuple):
    #: For each target.
    examples: int
    cells: int
    #: The cells of joins that are kept for reuse.
    cached: int
    #: For each example, the cells of scored bodies that one round hands to the next.
    kept: int
    jobs: int
    #: Below 1 if `--time` is too short for all examples and proposals: the share of them that is taken.
    pace: float = 1.0


def budget_of(facts: Store, targets: list[Predicate], settings: Settings) -> Budget:
    """Memory is shared out as if among two threads, so that the program does not depend on their number."""
    sizes = np.array([len(facts.rows(target)) for target in targets])
    jobs, examples = settings.jobs or cores(), _cap(sizes, EXAMPLES, FEWEST_EXAMPLES)
    total = int(np.minimum(sizes, examples).sum())
    needed = EXAMPLE_SECONDS * total + TARGET_SECONDS * len(targets)
    pace = min(settings.time * jobs / needed, 1.0) if settings.time and total > UNHURRIED else 1.0
    if pace < 1:
        examples = min(examples, _cap(sizes, pace * total, HURRIED_EXAMPLES))
    kept = SENT if settings.scheduler else KEPT
    budget = Budget(examples, CELLS, CACHED_CELLS, kept, jobs, pace)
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
    return Budget(examples, cells, min(CACHED_CELLS, cells // 2), 0, min(jobs, int(spare / share)), pace)


def _cap(sizes: Ints, total: float, least: int) -> int:
    """The most examples for one target that keep their sum within `total`."""
    caps = np.arange(least, MOST_EXAMPLES + 1, 100)
    return int(caps[np.minimum(sizes, caps[:, None]).sum(1) <= total].max(initial=least))


def sample_of(rows: Ints, names: int, most: int, held: Ints, random: np.random.Generator) -> Mapping[int, Bools]:
    """For a target of more than `most` facts: the names that are looked at, by the position of the argument.

    All facts of a chosen subject stay, so a body's precision among these atoms estimates that among all.
    Some subjects of `held` facts are added, so that enough of those can be judged.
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
    asked = np.bincount(held[:, 0], minlength=names)
    added = order[((asked > 0) & ~subjects & ~hubs)[order]]
    fitting = (asked[added].cumsum() <= ADDED_HELD * most) & (degrees[added].cumsum() <= ADDED_KNOWN * most)
    subjects[added[fitting]] = True
    # Where a few subjects have all the facts, their objects are thinned too.
    if (kept := degrees[subjects].sum()) > 1.5 * most:
        return {0: subjects, 1: random.random(names) < most / kept}
    return {0: subjects}
