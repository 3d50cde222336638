"""Model-written worlds for the 20 tasks of Evans and Grefenstette, "Learning Explanatory Rules from Noisy Data" (2018).

Run this file to rewrite programs/classics. Prolog has succ/2, member/2 and length/2 built in, so here they are
successor, member_of and list_length.
"""

import random
from functools import partial
from itertools import permutations, product
from pathlib import Path
from types import SimpleNamespace

from problems import Task, World, atoms, closure, compose, inverse, labelled, pairs, register, with_near_misses

FOLDER = Path(__file__).parent.parent / "programs" / "classics"
SIZES = ("small", "noisy", "large")
#: Keeps the example files short. The few negatives that matter are among the near misses.
SMALL_NEGATIVES = 160
#: Only children of both sexes show that neither having a sibling nor lacking a sister makes a son.
BROODS = ("m", "f", "mf", "mm", "ff", "mmf", "mff")
TASKS: dict[str, Task] = {}
task = partial(register, TASKS, SIZES)


def world(task, seed=0, size="small", prefix="") -> World:
    """A task's world, by name or by Task. No label is wrong: `problems.flipped` adds the noise.

    Worlds of different prefixes share only colours and numbers, on which they agree. Large worlds label every atom.
    """
    task = TASKS[task] if isinstance(task, str) else task
    rng = random.Random(f"{seed} {size} {task.about}")
    whole = task.build(rng, task.scales[size], prefix)
    limit = {"small": SMALL_NEGATIVES, "noisy": 3 * len(whole.positive), "large": len(whole.negative)}[size]
    return with_near_misses(whole, rng, limit)


def counting(rng, scale):
    numbers = range(scale + rng.randrange(6))
    return numbers, atoms(zero=[0], successor=steps(numbers, 1))


def steps(numbers, by):
    return {(n, n + by) for n in numbers[:-by]}


@task("predecessor(X,Y): Y is one less than X.", "predecessor(X,Y) :- successor(Y,X).", (8, 60, 90))
def predecessor(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts, pairs(numbers), predecessor={(n, n - 1) for n in numbers[1:]})


@task(
    "even(X) and odd(X), each through the other.",
    "even(X) :- zero(X). even(X) :- successor(Y,X), odd(Y). odd(X) :- successor(Y,X), even(Y).",
    (16, 100, 200),
)
def even_odd(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts, numbers, even=numbers[::2], odd=numbers[1::2])


@task(
    "even(X), with no examples of odd numbers as such.",
    "even(X) :- zero(X). even(X) :- even(Y), successor(Y,Z), successor(Z,X).",
    (20, 200, 300),
)
def even_succ2(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts, numbers, even=numbers[::2])


@task(
    "less_than(X,Y): X is less than Y.",
    "less_than(X,Y) :- successor(X,Y). less_than(X,Y) :- successor(X,Z), less_than(Z,Y).",
    (8, 16, 40),
)
def less_than(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts, pairs(numbers), less_than={(x, y) for x, y in pairs(numbers) if x < y})


@task(
    "fizz(X): X is a multiple of 3.",
    "fizz(X) :- zero(X). fizz(X) :- fizz(A), successor(A,B), successor(B,C), successor(C,X).",
    (30, 200, 300),
)
def fizz(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts, numbers, fizz=numbers[::3])


@task(
    "buzz(X): X is a multiple of 5.",
    "buzz(X) :- zero(X). buzz(X) :- buzz(Y), plus_three(Y,Z), plus_two(Z,X).",
    (40, 250, 350),
)
def buzz(rng, scale, _):
    numbers, facts = counting(rng, scale)
    return labelled(facts + atoms(plus_two=steps(numbers, 2), plus_three=steps(numbers, 3)), numbers, buzz=numbers[::5])


def lists(lengths, prefix):
    """Each list's cells, and cons(Cell, Rest). As in the paper, 0 is the empty list."""
    chains = [[f"{prefix}l{i}_{j}" for j in range(length)] for i, length in enumerate(lengths)]
    return chains, atoms(cons=[link for chain in chains for link in zip(chain, [*chain[1:], "0"], strict=True)])


@task(
    "member_of(X,L): X is in the list L. cons(L,R) gives a list's rest, and value(L,X) its first item.",
    "member_of(X,L) :- value(L,X). member_of(X,L) :- cons(L,R), member_of(X,R).",
    (6, 8, 14),
)
def member(rng, scale, prefix):
    chains, cons = lists(rng.sample(range(2, scale + 1), scale - 1), prefix)
    items = [f"{prefix}v{i}" for i in range(scale + 2)]
    value = {cell: item for chain in chains for cell, item in zip(chain, rng.sample(items, len(chain)), strict=True)}
    held = {(value[later], cell) for chain in chains for i, cell in enumerate(chain) for later in chain[i:]}
    return labelled(cons + atoms(value=value.items()), product(items, value), member_of=held)


@task(
    "list_length(L,N): the list L has N items. cons(L,R) gives a list's rest, and 0 is the empty list.",
    "list_length(X,X) :- zero(X). list_length(L,N) :- cons(L,R), list_length(R,M), successor(M,N).",
    (6, 10, 16),
)
def length(rng, scale, prefix):
    chains, cons = lists(rng.sample(range(1, scale + 1), scale), prefix)
    numbers, facts = counting(rng, scale + 1)
    sizes = {"0": 0} | {cell: len(chain) - i for chain in chains for i, cell in enumerate(chain)}
    return labelled(cons + facts, product(sizes, numbers), list_length=sizes.items())


def family(rng, clans, prefix):
    """Clans of seven couples, in each of which one partner married in. r(X,Y) says that X is the r of Y."""
    sex, father, mother, husband, siblings = {}, set(), set(), set(), set()
    # Shuffled ids, so that their order says nothing of age or sex.
    ids = rng.sample(range(22 * clans), 22 * clans)

    def born(kind):
        name = f"{prefix}p{ids.pop()}"
        sex[name] = kind
        return name

    for _ in range(clans):
        broods = rng.sample(BROODS[1:], len(BROODS) - 1)
        broods.insert(rng.randrange(1, len(broods)), BROODS[0])
        single, only_son = [born("m")], None
        for turn, brood in enumerate(broods):
            # An only son always marries, since nothing but a child of his would show that he is male.
            heir = only_son or rng.choice([x for x in single if sex[x] == "mf"[turn % 2]] or single)
            single.remove(heir)
            man, woman = (heir, born("f")) if sex[heir] == "m" else (born("m"), heir)
            children = [born(kind) for kind in brood]
            husband.add((man, woman))
            father |= {(man, child) for child in children}
            mother |= {(woman, child) for child in children}
            siblings |= set(permutations(children, 2))
            single += children
            only_son = children[0] if brood == "m" else None
    brother, sister = ({pair for pair in siblings if sex[pair[0]] == kind} for kind in "mf")
    relations = {"father": father, "mother": mother, "husband": husband, "brother": brother, "sister": sister}
    return SimpleNamespace(sex=sex, parent=father | mother, **relations)


@task(
    "son(X,Y): X is a son of the man Y. No fact gives anyone's sex.",
    "son(X,Y) :- father(Y,X), male(X). male(X) :- brother(X,_). male(X) :- father(X,_).",
    (3, 8, 10),
)
def son(rng, scale, prefix):
    f = family(rng, scale, prefix)
    sons = {(child, man) for man, child in f.father if f.sex[child] == "m"}
    return labelled(atoms(father=f.father, brother=f.brother, sister=f.sister), pairs(f.sex), son=sons)


PARENT = " parent(X,Y) :- father(X,Y). parent(X,Y) :- mother(X,Y)."


@task("grandparent(X,Y): X is a grandparent of Y.", "grandparent(X,Y) :- parent(X,Z), parent(Z,Y)." + PARENT, (2, 4, 6))
def grandparent(rng, scale, prefix):
    f = family(rng, scale, prefix)
    return labelled(atoms(father=f.father, mother=f.mother), pairs(f.sex), grandparent=compose(f.parent, f.parent))


@task("husband(X,Y): X is the husband of Y.", "husband(X,Y) :- father(X,Z), mother(Y,Z).", (2, 8, 10))
def husband(rng, scale, prefix):
    f = family(rng, scale, prefix)
    facts = atoms(father=f.father, mother=f.mother, brother=f.brother, sister=f.sister)
    return labelled(facts, pairs(f.sex), husband=f.husband)


@task("uncle(X,Y): X is a brother of a parent of Y.", "uncle(X,Y) :- brother(X,Z), parent(Z,Y)." + PARENT, (3, 10, 12))
def uncle(rng, scale, prefix):
    f = family(rng, scale, prefix)
    facts = atoms(father=f.father, mother=f.mother, brother=f.brother, sister=f.sister)
    return labelled(facts, pairs(f.sex), uncle=compose(f.brother, f.parent))


@task(
    "related(X,Y): a chain of parents and children leads from X to Y, who may be X.",
    "related(X,Y) :- link(X,Y). related(X,Y) :- link(X,Z), related(Z,Y)."
    " link(X,Y) :- parent(X,Y). link(X,Y) :- parent(Y,X).",
    (7, 9, 16),
)
def relatedness(rng, scale, prefix):
    people = [f"{prefix}p{i}" for i in rng.sample(range(3 * scale), 3 * scale)]
    clans, parent = (people[:2], people[2:scale], people[scale : 2 * scale], people[2 * scale :]), set()
    for clan in clans:
        # Joining one of the last two makes long chains, which no few rules without recursion cover.
        for i in range(1, len(clan)):
            parent.add(tuple(rng.sample([clan[i], rng.choice(clan[max(0, i - 2) : i])], 2)))
    return labelled(atoms(parent=parent), pairs(people), related={pair for clan in clans for pair in pairs(clan)})


@task("father(X,Y): X is the father of Y.", "father(X,Y) :- husband(X,Z), mother(Z,Y).", (2, 4, 6))
def father(rng, scale, prefix):
    f = family(rng, scale, prefix)
    facts = atoms(husband=f.husband, mother=f.mother, brother=f.brother, aunt=compose(f.sister, f.parent))
    return labelled(facts, pairs(f.sex), father=f.father)


def graph(rng, scale, prefix):
    """Nodes with 0 to 3 edges out and no loops, and a colour for each."""
    nodes = [f"{prefix}n{i}" for i in range(scale)]
    degrees = rng.sample([(0, 1, 1, 2, 2, 3)[i % 6] for i in range(scale)], scale)
    edges = {(x, y) for x, n in zip(nodes, degrees, strict=True) for y in rng.sample([y for y in nodes if y != x], n)}
    return nodes, edges, {x: rng.choice(("red", "green", "blue")) for x in nodes}


@task(
    "joined(X,Y): an edge leads from X to Y or back.",
    "joined(X,Y) :- edge(X,Y). joined(X,Y) :- edge(Y,X).",
    (12, 30, 60),
)
def undirected_edge(rng, scale, prefix):
    nodes, edges, _ = graph(rng, scale, prefix)
    return labelled(atoms(edge=edges), pairs(nodes), joined=edges | inverse(edges))


@task(
    "adjacent_to_red(X): an edge leads from X to a red node.",
    "adjacent_to_red(X) :- edge(X,Y), colour(Y,C), red(C).",
    (36, 240, 400),
)
def adjacent_to_red(rng, scale, prefix):
    nodes, edges, colour = graph(rng, scale, prefix)
    facts = atoms(edge=edges, colour=colour.items(), red=["red"])
    return labelled(facts, nodes, adjacent_to_red={x for x, y in edges if colour[y] == "red"})


@task(
    "two_children(X): edges lead from X to at least two nodes. neq(X,Y) says that two nodes differ.",
    "two_children(X) :- edge(X,Y), edge(X,Z), neq(Y,Z).",
    (18, 200, 240),
)
def two_children(rng, scale, prefix):
    nodes, edges, _ = graph(rng, scale, prefix)
    parents = [x for x, _ in edges]
    facts = atoms(edge=edges, neq=permutations(nodes, 2))
    return labelled(facts, nodes, two_children={x for x in nodes if parents.count(x) >= 2})


@task(
    "badly_coloured(X): an edge leads from X to a node of the same colour.",
    "badly_coloured(X) :- edge(X,Y), colour(X,C), colour(Y,C).",
    (48, 240, 400),
)
def graph_colouring(rng, scale, prefix):
    nodes, edges, colour = graph(rng, scale, prefix)
    bad = {x for x, y in edges if colour[x] == colour[y]}
    return labelled(atoms(edge=edges, colour=colour.items()), nodes, badly_coloured=bad)


def rings(rng, lengths, prefix):
    """Rings of these lengths and as many lone nodes as they have nodes, in a row, with edges onward only.

    So some nodes lie between two rings: they have endless paths both in and out, and are on no cycle.
    """
    names = iter(rng.sample(range(2 * sum(lengths)), 2 * sum(lengths)))
    blocks = [[f"{prefix}n{next(names)}" for _ in range(n)] for n in [*lengths, *[1] * sum(lengths)]]
    rng.shuffle(blocks)
    edges = {(block[i - 1], x) for block in blocks if len(block) > 1 for i, x in enumerate(block)}
    for i in range(1, len(blocks)):
        if rng.random() < 0.9:
            edges.add((rng.choice(rng.choice(blocks[max(0, i - 2) : i])), rng.choice(blocks[i])))
    return [x for block in blocks for x in block], edges


CONNECTED = "connected(X,Y) :- edge(X,Y). connected(X,Y) :- edge(X,Z), connected(Z,Y)."


@task("connected(X,Y): a path of one edge or more leads from X to Y.", CONNECTED, (4, 8, 16))
def connectedness(rng, scale, prefix):
    nodes, edges = rings(rng, [3, scale], prefix)
    return labelled(atoms(edge=edges), pairs(nodes), connected=closure(edges))


@task("cyclic(X): a path leads from X back to X.", "cyclic(X) :- connected(X,X). " + CONNECTED, (7, 14, 18))
def cyclic(rng, scale, prefix):
    nodes, edges = rings(rng, range(2, scale + 1), prefix)
    return labelled(atoms(edge=edges), nodes, cyclic={x for x, y in closure(edges) if x == y})


def write_examples(folder):
    for name, each in TASKS.items():
        world(name).write(folder / name, f"Learn {each.about} Model-written, by benchmarks/classics.py.")


if __name__ == "__main__":
    write_examples(FOLDER)
