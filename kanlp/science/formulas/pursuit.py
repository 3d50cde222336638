"""Choosing a few vectors, from thousands, whose weighted sum is near a target."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from kanlp.kan.splines import Vector

OVERSHOOT = 3  # Times as many atoms as are wanted, which a greedy choice takes before it prunes them.


def gains(atoms: Vector, weights: Vector, basis: Vector, misses: Vector) -> tuple[Vector, Vector]:
    """The squared error that each weighted atom would remove beside an orthonormal basis, and its coefficient."""
    misses = misses - basis @ (basis.T @ misses)
    products = atoms @ (np.column_stack([misses, basis]) * weights[:, None])
    whole = (
        np.einsum("ar,ar,r->a", atoms, atoms, weights**2) if np.ptp(weights) else (atoms**2).sum(1) * weights[0] ** 2
    )
    fresh = whole - np.einsum("ab,ab->a", products[:, 1:], products[:, 1:])
    coefficients = np.nan_to_num(np.where(fresh > 1e-12 * whole, products[:, 0] / fresh, 0))
    return np.nan_to_num(coefficients * products[:, 0]), coefficients


def span(vectors: Vector) -> Vector:
    """An orthonormal basis [rows, rank] of some vectors [count, rows]."""
    if not len(vectors):
        return vectors.T
    left, sizes, _ = np.linalg.svd(
        (vectors / (np.linalg.norm(vectors, axis=1)[:, None] + 1e-300)).T, full_matrices=False
    )
    return np.asarray(left[:, sizes > 1e-9])


class _Choice:
    """Some atoms beside the given vectors, and their least-squares fit to a target."""

    def __init__(self, atoms: Vector, target: Vector, given: Vector) -> None:
        self.atoms, self.target, self.given = atoms, target, given
        self._sizes = np.einsum("ar,ar->a", atoms, atoms)
        self.tiny = 1e-23 * (target @ target)

    def solve(self, chosen: list[int]) -> tuple[Vector, float, Vector]:
        """The coefficients, the squared error, and what each atom's absence would add to that."""
        design = np.concatenate([self.given, self.atoms[chosen]])
        inverse = np.linalg.pinv(design.T)
        solution = inverse @ self.target
        costs = (solution**2 / (inverse**2).sum(1))[len(self.given) :]
        return solution, float(((self.target - solution @ design) ** 2).sum()), costs

    def extended(self, chosen: list[int], more: int) -> Iterator[list[int]]:
        """With one more atom each time, by orthogonal least squares."""
        basis = span(np.concatenate([self.given, self.atoms[chosen]]))
        rest = self._sizes - ((self.atoms @ basis) ** 2).sum(1)
        misses = self.target - basis @ (basis.T @ self.target)
        for _ in range(min(more, len(self.target) // 3 - basis.shape[1])):
            gain = np.where(rest > 1e-12 * self._sizes, (self.atoms @ misses) ** 2 / rest, 0)
            if misses @ misses <= self.tiny or not gain.max(initial=0) > 0:
                return
            chosen, new = [*chosen, int(gain.argmax())], self.atoms[gain.argmax()]
            for _ in range(2):  # The second pass removes what rounding left.
                new = new - basis @ (basis.T @ new)
            new = new / np.linalg.norm(new)
            basis, misses = np.column_stack([basis, new]), misses - new * (new @ misses)
            rest = rest - (self.atoms @ new) ** 2
            yield chosen

    def swapped(self, chosen: list[int]) -> list[int]:
        """With each atom in turn replaced by the best one beside the others."""
        for _ in chosen:
            chosen = next(self.extended(chosen[1:], 1), chosen)
        return chosen

    def shortened(self, chosen: list[int]) -> Iterator[tuple[list[int], float]]:
        """With the least useful atom less each time, and the squared error."""
        while chosen:
            _, error, costs = self.solve(chosen)
            yield chosen, error
            chosen = [k for place, k in enumerate(chosen) if place != costs.argmin()]


def pursue(
    atoms: Vector, target: Vector, given: Vector, most: int, start: Sequence[int] = ()
) -> Iterator[tuple[list[int], Vector]]:
    """Choices of a few atoms beside the given vectors, with the coefficients of both.

    Greedy steps take look-alikes first. So they go far past the wanted length, in the hope that the true
    atoms come in, and then work back to where the error jumps.
    """
    choice = _Choice(atoms, target, given)
    path = list(choice.extended(list(start), OVERSHOOT * most))
    choices = [] if start else path[:1] + [choice.swapped(chosen) for chosen in path[1:3]]
    back = list(choice.shortened(path[-1])) if path else []
    jumps = [
        ((worse + choice.tiny) / (error + choice.tiny), chosen)
        for (chosen, error), (_, worse) in pairwise(back)
        if len(chosen) <= most
    ]
    if jumps:
        choices.append(choice.swapped(max(jumps)[1]))
    return ((chosen, choice.solve(chosen)[0]) for chosen in choices)


def pair_gains(atoms: Vector, target: Vector) -> tuple[Vector, Vector]:
    """The squared error that atoms i and j would remove together, and the coefficient of i beside j."""
    gram, products = atoms @ atoms.T, atoms @ target
    sizes = gram.diagonal()[:, None]
    shares = (sizes.T * products[:, None] - gram * products) / (sizes * sizes.T - gram**2)
    gain = shares * products[:, None]
    return np.where((gram**2 < (1 - 1e-9) * sizes * sizes.T) & (sizes * sizes.T > 1e-20), gain + gain.T, 0), shares
