"""Entities that lack all their facts of the target."""

import random

import kanlp
from kanlp.ilp.newcomers import peers_of_newcomers
from kanlp.ilp.task import Task, World
from kanlp.ilp.types import infer_types
from tests import worlds


def company():
    """Each person is part of a team and of its division, and mostly talks within the team."""
    rng = random.Random(0)
    team = {person: number % 18 for number, person in enumerate(worlds.names("p", 180))}
    talks = {(a, b) for a in team for b in team if a != b and rng.random() < (0.4 if team[a] == team[b] else 0.002)}
    part_of = {(person, unit) for person, n in team.items() for unit in (f"team{n}", f"division{n % 6}")}
    return team, talks, part_of | {(f"team{n}", f"division{n % 6}") for n in range(18)}


def test_newcomers_get_rules_that_do_without_their_own_facts():
    team, talks, part_of = company()
    new = random.Random(1).sample(sorted(team), 40)
    facts = worlds.atoms(talks=talks, part_of={fact for fact in part_of if fact[0] not in new})
    program = kanlp.learn(facts, "part_of", jobs=1)
    best = (
        next((a.args[1] for a in program.query(f"part_of({person}, Y)") if a.args[1].startswith("division")), None)
        for person in new
    )
    assert sum(found == f"division{team[person] % 6}" for person, found in zip(new, best, strict=True)) >= 36


def test_facts_missing_one_by_one_make_no_newcomers():
    _, talks, part_of = company()
    facts = worlds.store(talks=talks, part_of=worlds.thinned(random.Random(0), part_of, 0.85))
    assert not peers_of_newcomers(Task(World(facts, infer_types(facts)), ("part_of", 2)))
