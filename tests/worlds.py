"""Seeded worlds with planted rules. Plain sets compute the truth, so it owes nothing to the join engine."""

import random
from collections import defaultdict

import kanlp
from kanlp import Atom
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Vocabulary


def atoms(**relations):
    return [
        Atom(name, row if isinstance(row, tuple) else (row,))
        for name, rows in relations.items()
        for row in sorted(rows)
    ]


def store(**relations):
    return Store().with_facts({name: [a.args for a in atoms(**{name: rows})] for name, rows in relations.items()})


def compose(first, *rest):
    for relation in rest:
        onward = defaultdict(set)
        for a, b in relation:
            onward[a].add(b)
        first = {(a, c) for a, b in first for c in onward[b]}
    return first


def inverse(relation):
    return {(b, a) for a, b in relation}


def edges(rng, sources, targets, count):
    return {(rng.choice(sources), rng.choice(targets)) for _ in range(count)}


def names(prefix, count):
    return [f"{prefix}{i}" for i in range(count)]


def thinned(rng, relation, share):
    return {row for row in sorted(relation) if rng.random() < share}


def family(seed, couples=12, generations=4):
    """mother, father, male and female. The founders are f0, m0, f1 ..."""
    rng = random.Random(seed)
    mother, father = set(), set()
    women, men = names("f", couples), names("m", couples)
    female, male = set(women), set(men)
    for generation in range(generations - 1):
        rng.shuffle(women)
        pairs, women, men = list(zip(women, men, strict=False))[:couples], [], []
        for number, (woman, man) in enumerate(pairs):
            for child in names(f"c{generation}_{number}_", rng.randint(2, 4)):
                mother.add((woman, child))
                father.add((man, child))
                (women if rng.random() < 0.5 else men).append(child)
        female.update(women)
        male.update(men)
    return {"mother": mother, "father": father, "female": female, "male": male}


def two_chains(seed, size=60, degree=4):
    """A target that holds where two chains both do, each of which mostly fails alone."""
    rng = random.Random(seed)
    people = names("n", size)
    relations = {name: edges(rng, people, people, degree * size) for name in "abcd"}
    both = compose(relations["a"], relations["b"]) & compose(relations["c"], relations["d"])
    return relations | {"t": {(x, y) for x, y in both if x != y}}


def noisy(rng):
    """A small world with a bit of everything: a chain, an exception, a constant, hubs and a unary target."""
    people, places = names("p", 24), names("c", 4)
    knows, lives = edges(rng, people, people, 70), {(person, rng.choice(places)) for person in people}
    avoids = edges(rng, people, people, 90)
    likes = thinned(rng, compose(knows, knows) - avoids, 0.7) | edges(rng, people, people[:3], 25)
    speaks = thinned(rng, {(person, "french") for person, place in lives if place in places[:2]}, 0.9)
    speaks |= edges(rng, people, ["danish", "dutch"], 8)
    rich = thinned(rng, {a for a, b in knows if (b, "c0") in lives}, 0.9)
    return {"knows": knows, "lives": lives, "avoids": avoids, "likes": likes, "speaks": speaks, "rich": rich}


def written(facts, text):
    """A crisp program that is just this text, over facts under their plain names."""
    relations = {}
    for name, *args in facts:
        relations.setdefault(name, []).append(tuple(args))
    vocabulary = Vocabulary.of({name: len(rows[0]) for name, rows in relations.items()}, weighted=False)
    stored = Store().with_facts({vocabulary.entries[name].stored: rows for name, rows in relations.items()})
    blank = kanlp.learn([("a", "r", "b")], proposals=False, matrix=False)._contents
    return kanlp.Program(blank._replace(text=text, facts=stored, vocabulary=vocabulary))
