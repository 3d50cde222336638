from dataclasses import replace

import pytest
from unseen import TASKS, world


@pytest.mark.parametrize("name", TASKS)
def test_the_intended_program_and_no_part_of_it_gives_the_labels(name, fitting):
    program, train, test = TASKS[name].program, world(name, clean=True), world(name, 0, "test", "t")
    assert fitting(program, train, cut=True) == [program]
    beside = replace(test, facts=train.facts + test.facts, extra=train.extra + test.extra)
    assert fitting(program, beside) == [program]
    assert not {*train.positive, *train.negative} & {*test.positive, *test.negative}
    assert 0.4 < len(test.positive) / len(test.positive + test.negative) < 0.7


def test_training_labels_are_spoiled_as_the_tasks_say():
    def both(name):
        return world(name), world(name, clean=True)

    seen, clean = both("zendo_noisy")
    assert len(set(seen.positive) ^ set(clean.positive)) == 60
    seen, clean = both("ancestor")
    assert len(seen.positive) == len(clean.positive) // 3 and set(seen.negative) < set(clean.negative)
    seen, clean = both("positives_only")
    assert seen.positive == clean.positive and not seen.negative
