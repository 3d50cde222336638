"""What the generated learning problems share: worlds, their labels, and their Prolog files."""

import random
import textwrap
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby, product, zip_longest

Atom = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class World:
    facts: list[Atom]
    positive: list[Atom]
    negative: list[Atom]
    #: Background rules and probabilistic facts, as ProbLog.
    extra: str = ""

    def write(self, folder, about=""):
        """Write bk.pl and exs.pl into the folder, and return their paths."""
        folder.mkdir(parents=True, exist_ok=True)
        header = "".join(f"% {line}\n" for line in textwrap.wrap(about, 118))
        background, examples = folder / "bk.pl", folder / "exs.pl"
        background.write_text(header + clauses(self.facts) + self.extra, encoding="utf-8")
        labels = clauses(self.positive, "pos({}).") + clauses(self.negative, "neg({}).")
        examples.write_text(header + labels, encoding="utf-8")
        return background, examples


@dataclass(frozen=True)
class Task:
    about: str
    #: One program that gives exactly the labels. The generators never run it, so the tests can compare the two.
    program: str
    #: From a random generator, a scale and a prefix for names, a world with no wrong label.
    build: Callable[[random.Random, int, str], World]
    #: The scale for each size of world.
    scales: dict[str, int]
    #: From a training world and a seed, the world as the learner sees it, if labels are to be wrong or missing.
    spoil: Callable[[World, int], World] | None = None


def register(tasks, sizes, about, program, scales, spoil=None):
    """A decorator that files a task under the name of the function that builds its worlds."""

    def add(build):
        tasks[build.__name__] = Task(about, program, build, dict(zip(sizes, scales, strict=True)), spoil)
        return build

    return add


def atoms(**relations) -> list[Atom]:
    """In sorted order, so that no world depends on Python's hash seed. A unary relation is just its members."""
    return [
        (name, tuple(map(str, row)) if isinstance(row, tuple) else (str(row),))
        for name, rows in relations.items()
        for row in sorted(set(rows))
    ]


def labelled(facts, universe, extra="", **targets) -> World:
    """A closed world: each target holds of its given rows, and of no other row of the universe."""
    universe = set(universe)
    negative = atoms(**{name: universe - set(rows) for name, rows in targets.items()})
    return World(facts, atoms(**targets), negative, extra)


def flipped(world, seed, share=0.1) -> World:
    examples = [(atom, True) for atom in world.positive] + [(atom, False) for atom in world.negative]
    wrong = set(random.Random(seed).sample(range(len(examples)), round(share * len(examples))))
    sides = {True: [], False: []}
    for i, (atom, label) in enumerate(examples):
        sides[label != (i in wrong)].append(atom)
    # Sorted, or the order would tell which labels are wrong.
    return replace(world, positive=sorted(sides[True]), negative=sorted(sides[False]))


def with_near_misses(world, rng, count) -> World:
    """Keep `count` negatives: half drawn evenly from each way in which two arguments are linked, and half at random.

    Random pairs alone are nearly all strangers, and would not refute "a son is any child".
    """
    if len(world.negative) <= count:
        return world
    steps = defaultdict(list)
    for name, args in world.facts:
        if len(args) == 2:
            steps[args[0]].append((name, args[1]))
            steps[args[1]].append(("~" + name, args[0]))
    links = defaultdict(set)
    for x, onward in steps.items():
        for first, y in onward:
            links[x, y].add((first,))
            for second, z in steps[y]:
                links[x, z].add((first, second))
    shuffled, kinds = rng.sample(world.negative, len(world.negative)), defaultdict(list)
    for name, args in shuffled:
        kinds[name, len(set(args)) == 1 or frozenset(links[args])].append((name, args))
    near = [atom for turn in zip_longest(*kinds.values()) for atom in turn if atom][: count // 2]
    kept = set(list(dict.fromkeys(near + shuffled))[:count])
    return replace(world, negative=[atom for atom in world.negative if atom in kept])


def pairs(things):
    return product(things, repeat=2)


def compose(first, second):
    onward = defaultdict(list)
    for y, z in second:
        onward[y].append(z)
    return {(x, z) for x, y in first for z in onward[y]}


def inverse(pairs):
    return {(y, x) for x, y in pairs}


def closure(pairs):
    found, new = set(pairs), set(pairs)
    while new := compose(new, pairs) - found:
        found |= new
    return found


def text(atom):
    return f"{atom[0]}({','.join(atom[1])})"


def clauses(found, form="{}."):
    """Several to a line, with a new line for each predicate."""
    groups = (" ".join(form.format(text(atom)) for atom in group) for _, group in groupby(found, lambda atom: atom[0]))
    return "".join(textwrap.fill(group, 120, break_on_hyphens=False) + "\n" for group in groups)
