"""Seeded, model-written problems beyond the public ones, to check that the learner is general."""

import random
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import combinations, pairwise, permutations, product
from types import SimpleNamespace

from classics import PARENT, family, graph
from problems import Task, World, atoms, closure, compose, flipped, labelled, pairs, register, with_near_misses

SIZES = ("train", "test")
TASKS: dict[str, Task] = {}
task = partial(register, TASKS, SIZES)


def world(task, seed=0, size="train", prefix="", clean=False) -> World:
    """A task's world, by name or by Task. Only a training world that is not `clean` has wrong or missing labels.

    Give the test world a prefix, so that its facts can stand beside the training facts. Background rules come with
    the training world alone.
    """
    task = TASKS[task] if isinstance(task, str) else task
    rng = random.Random(f"{seed} {size} {task.about}")
    whole = task.build(rng, task.scales[size], prefix)
    if size == "test":
        facts = "".join(line for line in whole.extra.splitlines(keepends=True) if ":-" not in line)
        # With every stranger as a negative, a program that derives nothing would be nearly always right.
        return with_near_misses(replace(whole, extra=facts), rng, len(whole.positive))
    return task.spoil(whole, seed) if task.spoil and not clean else whole


def balanced(target, draw, holds, rng, scale, prefix):
    """Half positive, by rejection. `draw` gives the facts about a named thing, and the thing for `holds`."""
    names, facts = [f"{prefix}e{i}" for i in range(scale)], []
    positive = set(rng.sample(names, scale // 2))
    for name in names:
        described, thing = draw(rng, name)
        while holds(thing) != (name in positive):
            described, thing = draw(rng, name)
        facts += described
    return labelled(sorted(facts), names, **{target: positive})


def train(rng, name):
    cars = [
        SimpleNamespace(
            name=f"{name}_c{i}",
            long=rng.random() < 0.4,
            closed=rng.random() < 0.5,
            wheels=rng.choice((2, 3)),
            loads=rng.sample(("circle", "triangle", "square", "hexagon"), rng.randrange(3)),
        )
        for i in range(rng.randint(2, 5))
    ]
    facts = atoms(has_car=[(name, car.name) for car in cars], next_car=pairwise(car.name for car in cars))
    for car in cars:
        facts += [("long" if car.long else "short", (car.name,)), ("closed" if car.closed else "roofless", (car.name,))]
        facts += atoms(wheels=[(car.name, car.wheels)], has_load=[(car.name, car.name + x) for x in car.loads])
        facts += [(shape, (car.name + shape,)) for shape in car.loads]
    return facts, cars


def koan(rng, name):
    pieces = [
        SimpleNamespace(
            name=f"{name}_p{i}",
            colour=rng.choice(("red", "green", "blue")),
            pose=rng.choice(("upright", "flat", "leaning")),
            size=rng.randint(1, 9),
        )
        for i in range(rng.randint(2, 5))
    ]
    touching = [way for pair in combinations(pieces, 2) if rng.random() < 0.35 for way in permutations(pair)]
    facts = atoms(piece=[(name, p.name) for p in pieces], touches=[(p.name, q.name) for p, q in touching])
    facts += [(trait, (p.name, str(getattr(p, trait)))) for p in pieces for trait in ("colour", "pose", "size")]
    return facts, SimpleNamespace(pieces=pieces, touching=touching)


def patient(rng, name):
    values = {trait: round(rng.uniform(0, 10), 2) for trait in ("dose", "mass", "pulse", "sugar", "sleep")}
    smokes = rng.random() < 0.5
    facts = [(trait, (name, str(value))) for trait, value in values.items()] + [("smokes", (name,))] * smokes
    return facts, SimpleNamespace(smokes=smokes, **values)


def concept(draw, about, program, scales=(400, 1000), spoil=None):
    """Make a task of a function that says whether a drawn thing is positive. The target is the first head."""

    def add(holds):
        build = partial(balanced, program.partition("(")[0], draw, holds)
        build.__name__ = holds.__name__
        return task(about, program, scales, spoil)(build)

    return add


@concept(
    train,
    "One rule of seven literals, one with a constant.",
    "east(T) :- has_car(T,A), closed(A), next_car(A,B), long(B), wheels(B,3), has_load(B,L), triangle(L).",
)
def trains_long(cars):
    return any(a.closed and b.long and b.wheels == 3 and "triangle" in b.loads for a, b in pairwise(cars))


@concept(
    train,
    "Three rules of five literals.",
    "east(T) :- has_car(T,A), long(A), closed(A), has_load(A,L), circle(L)."
    " east(T) :- has_car(T,A), has_load(A,L), square(L), has_load(A,M), hexagon(M)."
    " east(T) :- has_car(T,A), long(A), next_car(A,B), long(B), roofless(B).",
)
def trains_three(cars):
    one = any((a.long and a.closed and "circle" in a.loads) or {"square", "hexagon"} <= set(a.loads) for a in cars)
    return one or any(a.long and b.long and not b.closed for a, b in pairwise(cars))


@concept(
    train,
    "Negation: all cars are short, and one is closed.",
    "east(T) :- has_car(T,A), closed(A), \\+has_long(T). has_long(T) :- has_car(T,A), long(A).",
)
def all_short(cars):
    return any(car.closed for car in cars) and not any(car.long for car in cars)


@concept(
    train,
    "A count: at least three cars are closed.",
    "east(T) :- findall(A,(has_car(T,A),closed(A)),L), length(L,N), N >= 3.",
)
def three_closed(cars):
    return sum(car.closed for car in cars) >= 3


@concept(
    koan,
    "Two rules with constants, of eight and four literals.",
    "zendo(S) :- piece(S,A), colour(A,red), touches(A,B), colour(B,blue), pose(B,upright), piece(S,C),"
    " colour(C,green), pose(C,flat). zendo(S) :- piece(S,A), colour(A,green), pose(A,leaning), size(A,9).",
    (800, 1000),
)
def zendo_long(s):
    pair = any(a.colour == "red" and (b.colour, b.pose) == ("blue", "upright") for a, b in s.touching)
    lone = any((p.colour, p.pose, p.size) == ("green", "leaning", 9) for p in s.pieces)
    return lone or (pair and any((p.colour, p.pose) == ("green", "flat") for p in s.pieces))


@concept(
    koan,
    "Four rules, one of them with a shared value.",
    "zendo(S) :- piece(S,A), colour(A,red), size(A,1). zendo(S) :- piece(S,A), pose(A,flat), size(A,5)."
    " zendo(S) :- piece(S,A), touches(A,B), size(A,N), size(B,N)."
    " zendo(S) :- piece(S,A), colour(A,blue), touches(A,B), colour(B,green), pose(B,leaning).",
)
def zendo_four(s):
    return any((p.colour, p.size) == ("red", 1) or (p.pose, p.size) == ("flat", 5) for p in s.pieces) or any(
        a.size == b.size or (a.colour, b.colour, b.pose) == ("blue", "green", "leaning") for a, b in s.touching
    )


@concept(
    koan,
    "A comparison: a red piece touches a smaller one.",
    "zendo(S) :- piece(S,A), colour(A,red), touches(A,B), size(A,M), size(B,N), M > N.",
)
def zendo_larger(s):
    return any(a.colour == "red" and a.size > b.size for a, b in s.touching)


@concept(
    koan,
    "Two rules, with 15% of the training labels wrong.",
    "zendo(S) :- piece(S,A), colour(A,green), touches(A,B), pose(B,flat)."
    " zendo(S) :- piece(S,A), colour(A,blue), pose(A,upright).",
    spoil=partial(flipped, share=0.15),
)
def zendo_noisy(s):
    pair = any(a.colour == "green" and b.pose == "flat" for a, b in s.touching)
    return pair or any((p.colour, p.pose) == ("blue", "upright") for p in s.pieces)


@concept(
    patient,
    "Thresholds, in two rules.",
    "ill(P) :- smokes(P), pulse(P,V), V > 6.5. ill(P) :- sugar(P,V), V > 7, sleep(P,W), W < 4.",
)
def thresholds(p):
    return (p.smokes and p.pulse > 6.5) or (p.sugar > 7 and p.sleep < 4)


@concept(patient, "An interval and a threshold.", "well(P) :- dose(P,V), V > 3, V < 6, mass(P,W), W > 2.")
def interval(p):
    return 3 < p.dose < 6 and p.mass > 2


@concept(
    patient,
    "An oblique boundary in three of five measurements.",
    "ill(P) :- dose(P,A), mass(P,B), sugar(P,C), 2*A-B+1.5*C > 12.501.",
)
def oblique(p):
    return 2 * p.dose - p.mass + 1.5 * p.sugar > 12.501


@task(
    "A game's next state, of arity 3, where the ids of states overlap the cells and the heights.",
    "next_height(S,C,H) :- drop(S,C), height(S,C,G), successor(G,H)."
    " next_height(S,C,H) :- height(S,C,H), drop(S,D), C \\= D.",
    (60, 200),
)
def game(rng, scale, prefix):
    # A prefix would make the ids names, so it moves them instead.
    states = [1000 * int(prefix or "0", 36) + i for i in range(scale)]
    height = {(s, c): rng.randrange(4) for s in states for c in range(1, 5)}
    drop = {s: rng.randrange(1, 5) for s in states}
    facts = atoms(height=[(*place, h) for place, h in height.items()], drop=drop.items(), successor=pairwise(range(5)))
    after = {(s, c, h + (drop[s] == c)) for (s, c), h in height.items()}
    return labelled(facts, product(states, range(1, 5), range(5)), next_height=after)


@task(
    "King and rook against king, of arity 6: the position is illegal with White to move. No king blocks the rook.",
    "illegal(A,B,_,_,E,F) :- near(A,E), near(B,F). illegal(_,_,C,_,E,_) :- C = E. illegal(_,_,_,D,_,F) :- D = F."
    " illegal(A,B,C,D,_,_) :- A = C, B = D.",
    (1000, 3000),
)
def king_rook_king(rng, scale, prefix):
    def is_illegal(a, b, c, d, e, f):
        return max(abs(a - e), abs(b - f)) <= 1 or c == e or d == f or (a, b) == (c, d)

    # A board has no name to take a prefix, so worlds with one and without draw from two fixed halves of all boards.
    drawn = (tuple(rng.choices(range(8), k=6)) for _ in range(2 * scale))
    boards = {board for board in drawn if sha256(bytes(board)).digest()[0] % 2 == bool(prefix)}
    facts = atoms(near=[(x, y) for x, y in pairs(range(8)) if abs(x - y) <= 1], less=combinations(range(8), 2))
    return labelled(facts, boards, illegal=[board for board in boards if is_illegal(*board)])


def sampled(whole, seed):
    """A third of the positives, and twice as many negatives."""
    rng = random.Random(seed)
    positive = sorted(rng.sample(whole.positive, len(whole.positive) // 3))
    return with_near_misses(replace(whole, positive=positive), rng, 2 * len(positive))


@task(
    "Recursion over two relations, with a third of the true atoms labelled.",
    "ancestor(X,Y) :- parent(X,Y). ancestor(X,Y) :- parent(X,Z), ancestor(Z,Y)." + PARENT,
    (4, 8),
    sampled,
)
def ancestor(rng, scale, prefix):
    f = family(rng, scale, prefix)
    return labelled(atoms(father=f.father, mother=f.mother), pairs(f.sex), ancestor=closure(f.parent))


@task(
    "Mutual recursion: journeys that alternate between bus and rail, and end on a bus.",
    "by_bus(X,Y) :- bus(X,Y). by_bus(X,Y) :- bus(X,Z), by_rail(Z,Y). by_rail(X,Y) :- rail(X,Z), by_bus(Z,Y).",
    (30, 80),
)
def alternating(rng, scale, prefix):
    towns = [f"{prefix}n{i}" for i in rng.sample(range(scale), scale)]
    bus, rail = ({(x, towns[j]) for i, x in enumerate(towns) if (j := i + rng.randint(1, 3)) < scale} for _ in "br")
    by_bus = bus | compose(closure(compose(bus, rail)), bus)
    return labelled(atoms(bus=bus, rail=rail), pairs(towns), by_bus=by_bus, by_rail=compose(rail, by_bus))


@task(
    "Positives only.",
    "aunt(X,Y) :- sister(X,Z), parent(Z,Y)." + PARENT,
    (8, 12),
    lambda whole, _: replace(whole, negative=[]),
)
def positives_only(rng, scale, prefix):
    f = family(rng, scale, prefix)
    facts = atoms(father=f.father, mother=f.mother, brother=f.brother, sister=f.sister)
    return labelled(facts, pairs(f.sex), aunt=compose(f.sister, f.parent))


@task(
    "Probabilistic facts: a fragile thing is seen with a probability above 0.7.",
    "careful(S) :- P::seen(S,T), P > 0.7, fragile(T).",
    (300, 1000),
)
def probabilities(rng, scale, prefix):
    scenes, things = [f"{prefix}s{i}" for i in range(scale)], [f"{prefix}o{i}" for i in range(40)]
    fragile = rng.sample(things, 20)
    seen = {(s, t): rng.randint(1, 99) / 100 for s in scenes for t in rng.sample(things, 4)}
    extra = "".join(f"{p}::seen({s},{t}).\n" for (s, t), p in seen.items())
    careful = {s for (s, t), p in seen.items() if p > 0.7 and t in fragile}
    return labelled(atoms(fragile=fragile), scenes, extra, careful=careful)


BACKGROUND = """\
reaches(X,Y) :- edge(X,Y).
reaches(X,Y) :- edge(X,Z), reaches(Z,Y).
has_exit(X) :- edge(X,_).
dead_end(X) :- colour(X,_), \\+has_exit(X).
"""


@task(
    "Background rules, with recursion and negation.",
    "at_risk(X) :- reaches(X,Y), dead_end(Y), colour(Y,red).",
    (30, 80),
)
def background_rules(rng, scale, prefix):
    edges, colour = set(), {}
    for part in range(scale):
        _, more_edges, more_colours = graph(rng, 9, f"{prefix}g{part}")
        edges, colour = edges | more_edges, colour | more_colours
    ends = {x for x in colour if colour[x] == "red"} - {x for x, _ in edges}
    at_risk = {x for x, y in closure(edges) if y in ends}
    return labelled(atoms(edge=edges, colour=colour.items()), colour, BACKGROUND, at_risk=at_risk)
