from dataclasses import replace

import pytest
from classics import FOLDER, SIZES, TASKS, world, write_examples
from problems import flipped

SEEDS = range(5)
each_task = pytest.mark.parametrize("name", TASKS)


@each_task
@pytest.mark.parametrize("size", SIZES)
def test_the_intended_program_gives_the_labels(name, size, fitting):
    """The large world stands beside the training worlds, as it does when a learned program is checked."""
    found = world(name, 1, size, "t")
    beside = world(name, 1, "small").facts + world(name, 1, "noisy", "u").facts if size == "large" else []
    assert fitting(TASKS[name].program, replace(found, facts=found.facts + beside)) == [TASKS[name].program]


@each_task
@pytest.mark.parametrize("seed", SEEDS)
def test_a_small_world_needs_every_part_of_the_program(name, seed, fitting):
    assert fitting(TASKS[name].program, world(name, seed), cut=True) == [TASKS[name].program]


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
