import re

import pytest
from classics import FOLDER, SIZES, TASKS, world, write_examples
from problems import clauses, flipped, text

SEEDS = range(5)
LITERAL = r"\w+\([^)]*\)"
each_task = pytest.mark.parametrize("name", TASKS)


def tabled(program, heads):
    """Left recursion and cycles need tables. `dynamic` lets a predicate have no clauses."""
    declared = {f"{name}/{args.count(',') + 1}" for name, args in re.findall(r"(\w+)\(([^)]*)\) :-", heads)}
    return "".join(f":- table {name}.\n:- dynamic {name}.\n" for name in sorted(declared)) + program + "\n"


def labels(found):
    return clauses(found.positive, "pos({}).") + clauses(found.negative, "neg({}).")


@each_task
@pytest.mark.parametrize("size", SIZES)
def test_the_intended_program_gives_the_labels(name, size, prolog):
    """The large world stands beside both training worlds, as it does when a learned program is checked."""
    found = world(name, 1, size, "t")
    beside = world(name, 1, "small").facts + world(name, 1, "noisy", "u").facts if size == "large" else []
    program = tabled(TASKS[name].program, TASKS[name].program) + clauses(sorted({*found.facts, *beside}))
    derived = prolog(program + labels(found), "forall(((pos(A); neg(A)), once(A)), (write(A), nl))")
    assert found.positive and found.negative and derived == list(map(text, found.positive))


def cut_down(program):
    """The program without one clause, or without one literal of a body that has others."""
    rules = [re.findall(LITERAL, rule) for rule in program.split(".")[:-1]]
    for i, rule in enumerate(rules):
        for changed in ([], *([rule[:j] + rule[j + 1 :]] for j in range(1, len(rule)) if len(rule) > 2)):
            kept = rules[:i] + changed + rules[i + 1 :]
            yield " ".join(f"{head} :- {', '.join(body)}." for head, *body in kept)


@each_task
@pytest.mark.parametrize("seed", SEEDS)
def test_a_small_world_needs_every_part_of_the_program(name, seed, prolog):
    found, program = world(name, seed), TASKS[name].program
    defined = "|".join(set(re.findall(r"(\w+)\([^)]*\) :-", program)))
    variants = [program, *cut_down(program)]
    check = "fits :- forall(pos(A), A), \\+ (neg(A), A).\n"
    copies = [
        re.sub(rf"\b({defined}|pos|neg|fits)\b", rf"\1_{i}", tabled(variant, program) + labels(found) + check)
        for i, variant in enumerate(variants)
    ]
    goal = f"forall((between(0, {len(variants) - 1}, I), atom_concat(fits_, I, F), F), (write(I), nl))"
    assert [variants[int(i)] for i in prolog(clauses(found.facts) + "".join(copies), goal)] == [program]


@each_task
def test_noisy_worlds_are_large_and_balanced_and_lose_a_tenth_of_their_labels(name):
    for seed in SEEDS:
        clean = world(name, seed, "noisy")
        noisy, count = flipped(clean, seed), len(clean.positive) + len(clean.negative)
        assert count >= 200 and 1 / 4 <= len(clean.positive) / count <= 3 / 4
        assert sorted(noisy.positive + noisy.negative) == sorted(clean.positive + clean.negative)
        assert len(set(noisy.positive) ^ set(clean.positive)) == round(count / 10)


@each_task
def test_seeds_differ_and_prefixes_keep_worlds_apart(name):
    def names(found):
        return {arg for _, args in found.facts for arg in args if not arg.isdigit()} - {"red", "green", "blue"}

    assert len({tuple(world(name, seed).facts) for seed in SEEDS}) > 1
    assert not names(world(name)) & names(world(name, 0, "large", "t"))


def test_the_example_files_are_current(tmp_path):
    def read(folder):
        return {file.relative_to(folder): file.read_text(encoding="utf-8") for file in folder.glob("*/*")}

    write_examples(tmp_path)
    assert len(read(FOLDER)) == 40 and read(FOLDER) == read(tmp_path)
