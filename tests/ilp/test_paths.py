import random
from collections import Counter

import numpy as np
import pytest

from kanlp.ilp.propose.paths import graph_of, paths_between, walk_estimates
from tests import worlds


@pytest.fixture(scope="module")
def store():
    rng, names = random.Random(0), worlds.names("n", 9)
    return worlds.store(**{name: worlds.edges(rng, names, names, 12) for name in "ab"})


def all_paths(store, length):
    """The number of paths of distinct names, by their ends and their chain's code."""
    edges = [
        (*row[::way], 2 * r + (way < 0))
        for r, name in enumerate("ab")
        for row in store.rows((name, 2)).tolist()
        for way in (1, -1)
    ]
    paths = [([name], 0) for name in range(len(store.names))]
    for hop in range(length):
        paths = [
            ([*p, b], code + label * 4**hop) for p, code in paths for a, b, label in edges if a == p[-1] and b not in p
        ]
    return Counter((path[0], path[-1], code) for path, code in paths)


@pytest.mark.parametrize("length", range(2, 6))
def test_paths_are_those_of_a_plain_search(store, length):
    pairs = np.array([(x, y) for x in range(len(store.names)) for y in range(len(store.names))], dtype=np.int32)
    codes, ends = paths_between(graph_of(store, ["a", "b"]), pairs, length, 100_000, 10_000_000)
    owners = pairs[np.searchsorted(ends, np.arange(len(codes)), side="right")]
    assert Counter((x, y, code) for (x, y), code in zip(owners.tolist(), codes.tolist(), strict=True)) == all_paths(
        store, length
    )


def test_a_pair_that_takes_too_long_is_marked(store):
    codes, ends = paths_between(graph_of(store, ["a", "b"]), np.array([[0, 1]], dtype=np.int32), 5, 20, 1000)
    assert (len(codes), ends.tolist()) == (0, [-1])


def test_walks_estimate_the_number_of_paths(store):
    totals = Counter()
    for (_, _, code), count in all_paths(store, 3).items():
        totals[code] += count
    lots = np.random.default_rng(0).random((20_000, 3))
    estimates = walk_estimates(graph_of(store, ["a", "b"]), np.array(list(totals)), 3, lots)[:, 0]
    np.testing.assert_allclose(estimates, list(totals.values()), rtol=0.1)
