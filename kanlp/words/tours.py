"""A short path through some points."""

import numpy as np
from numpy.typing import NDArray

RESTARTS = 8


def shortest_path(distances: NDArray[np.floating], random: np.random.Generator) -> NDArray[np.intp]:
    """The best of some random orders after 2-opt and Or-opt moves. A free extra point turns the path into a tour."""
    count = len(distances)
    costs = np.pad(np.asarray(distances, dtype=np.float64), (0, 1))
    tours = [_improved(random.permutation(count + 1), costs) for _ in range(RESTARTS if count <= 128 else 1)]
    best = min(tours, key=lambda tour: costs[tour, np.roll(tour, -1)].sum())
    return np.roll(best, -int(best.argmax()))[1:]


def _improved(tour: NDArray[np.intp], costs: NDArray[np.float64]) -> NDArray[np.intp]:
    """Reverse a stretch, or move one point, while that shortens the tour."""
    count = len(tour)
    while True:
        between = costs[np.ix_(tour, tour)]
        onward = np.roll(between, -1, axis=1)  # from point i to the one after j
        edges = np.diag(onward)
        reversing = np.triu(edges[:, None] + edges - between - np.roll(onward, -1, axis=0), 2)
        freed = edges + np.roll(edges, 1) - np.diag(np.roll(onward, 1, axis=0))
        moving = freed[:, None] + edges - between - onward
        moving[np.arange(count), np.arange(count)] = moving[np.arange(count), np.arange(count) - 1] = 0
        if max(reversing.max(), moving.max()) < 1e-9:
            return tour
        if reversing.max() >= moving.max():
            i, j = divmod(int(reversing.argmax()), count)
            tour[i + 1 : j + 1] = tour[j:i:-1].copy()
        else:
            i, j = divmod(int(moving.argmax()), count)
            tour = np.insert(np.delete(tour, i), j + (j < i), tour[i])
