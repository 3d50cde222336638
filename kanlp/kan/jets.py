"""A network's derivatives by its inputs, up to second order, and their derivatives by its parameters.

A jet is a value with some of its derivatives: the value, then the first ones, then the second ones. Jets pass forward
through the layers by the chain rule. One backward pass then gives each row's gradient of any weighted sum of them.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from kanlp.errors import KanlpError
from kanlp.kan.checks import check_index
from kanlp.kan.grids import as_array
from kanlp.kan.layer import Layer
from kanlp.kan.network import Network
from kanlp.kan.splines import Vector
from kanlp.kernels import Floats, Ints, lean_kernel

Order = tuple[int, ...]  # The inputs to differentiate by: () is the value, and (0, 0) a second derivative.
ROWS = 4096  # At once.


class Plan(NamedTuple):
    """What a jet must hold to give some derivatives."""

    firsts: list[int]  # Inputs.
    pairs: Ints  # [second derivatives, 2]: the places of their first derivatives in the jet
    places: list[int]  # Of the derivatives that were asked for.

    @classmethod
    def of(cls, orders: Sequence[Order], inputs: int) -> "Plan":
        wanted = [tuple(sorted(check_index("input", i, inputs) for i in order)) for order in orders]
        if any(len(order) > 2 for order in wanted):
            raise KanlpError(f"Derivatives go up to the second order, not {max(wanted, key=len)}.")
        firsts, seconds = sorted({i for order in wanted for i in order}), sorted({o for o in wanted if len(o) == 2})
        held = [(), *((i,) for i in firsts), *seconds]
        pairs = np.array([[held.index((i,)) for i in order] for order in seconds], dtype=np.int64).reshape(-1, 2)
        return cls(firsts, pairs, [held.index(order) for order in wanted])


class _Passed(NamedTuple):
    """What the backward pass needs of one layer."""

    inputs: Vector  # [rows, in, jet]
    live: Ints  # [rows, in, k + 2]: the live B-splines, then SiLU
    basis: Vector  # [rows, in, k + 2, 4]: their values and three derivatives
    curves: Vector  # [rows, in, out, 4]: the same for the edges


class Jets:
    """The jets of a float64 network at some rows. All is in the user's units."""

    def __init__(self, network: Network, x: Vector, plan: Plan) -> None:
        self.network, self.plan = network, plan
        self.passed: list[_Passed] = []
        shift, spread = network.input_scale.shift.numpy(), network.input_scale.spread.numpy()
        self.scaled = np.zeros((len(x), network.in_features, 1 + len(plan.firsts) + len(plan.pairs)))
        self.scaled[..., 0] = (x - shift) / spread
        self.scaled[:, plan.firsts, 1 + np.arange(len(plan.firsts))] = 1 / spread[plan.firsts]
        if network.rotation is None:
            jets = np.ascontiguousarray(self.scaled[:, network.used_columns()])
        else:
            jets = np.ascontiguousarray(np.tensordot(self.scaled, as_array(network.rotation), (1, 0)).swapaxes(1, 2))
        for layer in network.layers:
            jets = self._through(layer, jets)
        jets *= network.output_scale.spread.numpy()[:, None]
        jets[..., 0] += network.output_scale.shift.numpy()
        self.size, self.values = jets.shape[2], jets[..., plan.places]  # [rows, out, orders]

    def _through(self, layer: Layer, jets: Vector) -> Vector:
        (rows, inputs, size), live, outputs = jets.shape, layer.degree + 2, layer.out_features
        table, weight = layer.table, as_array(layer.spline_weight())
        index, basis = np.empty((rows, inputs, live), np.int64), np.zeros((rows, inputs, live, 4))
        curves, sums = np.zeros((rows, inputs, outputs, 4)), np.zeros((rows, outputs, size))
        _basis(jets, table.grids.numpy(), table.powers.numpy(), bool(layer.residual), index, basis)
        _forward(jets, index, basis, weight, self.plan.pairs, curves, sums)
        sums[..., 0] += as_array(layer.bias)
        self.passed.append(_Passed(jets, index, basis, curves))
        return sums

    def add_gradients(self, factors: Vector, jacobian: Vector, starts: dict[Tensor, int]) -> None:
        """Add each row's gradient of `(factors * values).sum()` to its row of `jacobian`.

        `starts` has the first column of each parameter that is wanted.
        """
        network = self.network
        pull = np.zeros((*factors.shape[:2], self.size))
        for n, place in enumerate(self.plan.places):
            pull[..., place] += factors[..., n] * network.output_scale.spread.numpy()
        for layer, passed in zip(reversed(network.layers), reversed(self.passed), strict=True):
            before, start = np.zeros_like(passed.inputs), starts.get(layer.weight, -1)
            _backward(*passed, self.plan.pairs, pull, layer.weight.shape[1], start, jacobian, before)
            pull = before
        if network.rotation is not None and (start := starts.get(network.rotation, -1)) >= 0:
            jacobian[:, start : start + network.rotation.numel()] += (self.scaled @ pull.mT).reshape(len(pull), -1)


def check_smooth(network: Network) -> None:
    if any(network.products) or any(layer.symbols for layer in network.layers):
        raise KanlpError("This takes a network of splines and sums. For product nodes and fixed edges, use autograd.")


def derivatives(network: Network, x: Any, orders: Sequence[Order]) -> Vector:
    """Derivatives [rows, outputs, orders] in the user's units. An order lists inputs: () gives the value itself."""
    check_smooth(network)
    plan, exact = Plan.of(orders, network.in_features), copy.deepcopy(network).cpu().double()
    rows = as_array(network.rows_of(x)).reshape(-1, network.in_features)
    return np.concatenate([Jets(exact, part, plan).values for part in np.array_split(rows, len(rows) // ROWS + 1)])


@lean_kernel
def _basis(jets: Floats, grids: Floats, powers: Floats, residual: bool, index: Ints, basis: Floats) -> None:
    """`grids` and `powers` are those of a `Table`."""
    count, live = powers.shape[1], powers.shape[2]
    for n in range(jets.shape[0]):
        for i in range(jets.shape[1]):
            x, own = jets[n, i, 0], min(i, grids.shape[0] - 1)
            piece, end = 0, count
            while end - piece > 1:
                middle = (piece + end) // 2
                piece, end = (middle, end) if x >= grids[own, 0, middle] else (piece, middle)
            zoom = grids[own, 2, piece]
            t = (x - grids[own, 1, piece]) * zoom
            for b in range(live):
                # Horner's rule, for the first four terms of the Taylor series at t.
                value = first = second = third = 0.0
                for power in range(live - 1, -1, -1):
                    third, second, first = third * t + second, second * t + first, first * t + value
                    value = value * t + powers[own, piece, power, b]
                index[n, i, b] = min(max(piece - 1, 0), count - 3) + b
                basis[n, i, b, 0], basis[n, i, b, 1] = value, first * zoom
                basis[n, i, b, 2], basis[n, i, b, 3] = 2 * second * zoom * zoom, 6 * third * zoom * zoom * zoom
            index[n, i, live] = count + live - 3
            if residual:
                gate = 1 / (1 + np.exp(-x))
                rise, bend = gate * (1 - gate), 1 - 2 * gate
                basis[n, i, live, 0], basis[n, i, live, 1] = x * gate, gate + x * rise
                basis[n, i, live, 2] = rise * (2 + x * bend)
                basis[n, i, live, 3] = rise * (3 * bend + x * (1 - 6 * rise))


@lean_kernel
def _forward(
    jets: Floats, index: Ints, basis: Floats, weight: Floats, pairs: Ints, curves: Floats, sums: Floats
) -> None:
    size = jets.shape[2]
    seconds = size - len(pairs)
    for n in range(jets.shape[0]):
        for i in range(jets.shape[1]):
            for o in range(weight.shape[2]):
                value = first = second = third = 0.0
                for b in range(index.shape[2]):
                    w = weight[i, np.uintp(index[n, i, b]), o]
                    value, first = value + w * basis[n, i, b, 0], first + w * basis[n, i, b, 1]
                    second, third = second + w * basis[n, i, b, 2], third + w * basis[n, i, b, 3]
                curves[n, i, o, 0], curves[n, i, o, 1] = value, first
                curves[n, i, o, 2], curves[n, i, o, 3] = second, third
                sums[n, o, 0] += value
                for c in range(1, size):
                    sums[n, o, c] += first * jets[n, i, c]
                for p in range(len(pairs)):
                    sums[n, o, seconds + p] += second * jets[n, i, pairs[p, 0]] * jets[n, i, pairs[p, 1]]


@lean_kernel
def _backward(
    jets: Floats,
    index: Ints,
    basis: Floats,
    curves: Floats,
    pairs: Ints,
    pull: Floats,
    depth: int,
    start: int,
    jacobian: Floats,
    before: Floats,
) -> None:
    """`pull` has the factors on the jets after the layer, and `before` gets those on the jets that enter it."""
    size, outputs = jets.shape[2], pull.shape[1]
    seconds = size - len(pairs)
    for n in range(jets.shape[0]):
        for i in range(jets.shape[1]):
            for o in range(outputs):
                first, second, third = curves[n, i, o, 1], curves[n, i, o, 2], curves[n, i, o, 3]
                on_value, on_first, on_second = pull[n, o, 0], 0.0, 0.0  # The factors on the edge's own derivatives.
                for c in range(1, size):
                    on_first += pull[n, o, c] * jets[n, i, c]
                    before[n, i, c] += pull[n, o, c] * first
                for p in range(len(pairs)):
                    left, right, factor = pairs[p, 0], pairs[p, 1], pull[n, o, seconds + p]
                    on_second += factor * jets[n, i, left] * jets[n, i, right]
                    before[n, i, left] += factor * second * jets[n, i, right]
                    before[n, i, right] += factor * second * jets[n, i, left]
                before[n, i, 0] += on_value * first + on_first * second + on_second * third
                for b in range(index.shape[2] if start >= 0 else 0):
                    jacobian[n, np.uintp(start + (i * depth + index[n, i, b]) * outputs + o)] += (
                        on_value * basis[n, i, b, 0] + on_first * basis[n, i, b, 1] + on_second * basis[n, i, b, 2]
                    )
