"""A layer's sums and gradients on the CPU, at a cost per row that does not grow with the grid.

A weight array is [in, G + k + 1, out]: the spline coefficients, then the SiLU weight. Each input value
touches k + 2 of its rows. The kernels take a few inputs and rows at a time, so that these stay in the cache.
Indexes are unsigned in the hot loops, since Numba tests a signed one for wrapping around.

`gate` is the sigmoid of x. `grids`, `powers` and `even` are those of a `Table`.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy import uintp

from kanlp.kan.lanes import load, outer, store, total, zeros
from kanlp.kernels import Floats, Ints, inlined, kernel, lean_kernel

LINE = 64  # Bytes in a cache line, and in the widest registers.
INPUTS = 8  # Inputs in a block. On a coarse grid, their weights fit the first cache with room to spare.
ROWS = 64  # Rows that a block of inputs takes at once.
SORTED_ROWS = 256  # Rows that are grouped by interval at once. More make longer runs, but overflow the cache.


class Kernels(NamedTuple):
    sweep: Callable[..., None]
    weight_gradient: Callable[..., None]
    features: Callable[..., None]


def kernels(degree: int, outputs: int, itemsize: int) -> Kernels:
    """Two tile widths serve all layers, so that a new shape seldom has to be compiled."""
    narrow = LINE // itemsize
    return _compiled(degree + 1, 1 if outputs == 1 else narrow if outputs <= 2 * narrow else 4 * narrow)


@kernel
def _aligned(like: Floats, size: int) -> Floats:
    space = np.zeros(size + LINE, like.dtype)
    start = -np.intp(space.ctypes.data) % LINE // like.itemsize
    return space[start : start + size]


@lean_kernel
def _pad(source: Floats, row: int, rows: int, column: int, target: Floats, stride: int) -> None:
    """Copy part of a matrix into rows of whole tiles."""
    for n in range(rows):
        for o in range(min(stride, source.shape[1] - column)):
            target[uintp(n * stride + o)] = source[uintp(row + n), uintp(column + o)]


@lean_kernel
def _add(source: Floats, stride: int, target: Floats, row: int, rows: int, column: int) -> None:
    """Add rows of whole tiles to part of a matrix."""
    for n in range(rows):
        for o in range(min(stride, target.shape[1] - column)):
            target[uintp(row + n), uintp(column + o)] += source[uintp(n * stride + o)]


@lean_kernel
def _locate(x: Floats, column: int, row: int, rows: int, grid: Floats, even: bool, piece: Ints, t: Floats) -> None:
    """The piece that holds each of some values of one input, and the place in it. NaN gives a place of NaN."""
    real, last = x.dtype.type, grid.shape[1] - 1
    for n in range(rows):
        t[n] = x[uintp(row + n), uintp(column)]
    if even:
        start, density, top = grid[0, 1], real(last - 1) / (grid[0, last] - grid[0, 1]), real(last)
        for n in range(rows):
            at = (t[n] - start) * density + real(1)
            whole = np.floor(at) if at > real(0) else real(0)
            whole = whole if whole < top else top
            centre = whole + real(0.5) if whole < top else top
            piece[n] = np.int32(whole)
            t[n] = real(2) * (at - (centre if whole > real(0) else real(1)))
        return
    for n in range(rows):
        piece[n] = 0
    left = last + 1
    while left > 1:  # All rows bisect in step, which needs no branch.
        half = np.int32(left >> 1)
        for n in range(rows):
            piece[n] += half * (t[n] >= grid[0, uintp(piece[n] + half)])
        left -= half
    for n in range(rows):
        t[n] = (t[n] - grid[1, uintp(piece[n])]) * grid[2, uintp(piece[n])]


@inlined
def _basis(powers: Floats, grid: int, piece: int, t: float, live: int, values: Floats, at: int) -> int:
    """Write the live B-splines' values, and return the first one's index."""
    start = (grid * powers.shape[1] + piece) * live * live
    b = load(powers, start + (live - 1) * live, live)
    for power in range(live - 2, -1, -1):
        b = t * b + load(powers, start + power * live, live)
    store(values, at, b)
    return min(max(piece - 1, 0), powers.shape[1] - 3)


@cache
def _compiled(live: int, tile: int) -> Kernels:
    terms, window = live + 1, live * tile

    @kernel
    def sweep(
        x: Floats,
        gate: Floats,
        grids: Floats,
        powers: Floats,
        even: bool,
        weight: Floats,
        y: Floats,
        dx: Floats,
        begin: int,
        end: int,
    ) -> None:
        """Fill some rows of y. Or, given the slopes' `powers` and the gradient of y, fill those rows of dx."""
        inputs, depth, outputs = weight.shape
        back, one = len(dx) > 0, x.dtype.type(1)
        wide = -(-outputs // tile) * tile
        piece, t = np.empty(ROWS, np.int32), np.empty(ROWS, x.dtype)
        first, values = np.empty(ROWS * INPUTS, np.intp), np.empty(ROWS * INPUTS * terms, x.dtype)
        sums = _aligned(x, ROWS * wide)
        padded = _aligned(x, 0 if wide == outputs else min(inputs, INPUTS) * depth * wide)
        (dx if back else y)[begin:end] = 0
        for low in range(0, inputs, INPUTS):
            block = min(INPUTS, inputs - low)
            source = weight[low:].reshape(-1) if wide == outputs else padded
            if wide != outputs:
                _pad(weight.reshape(-1, outputs), low * depth, block * depth, 0, padded, wide)
            for row in range(begin, end, ROWS):
                rows = min(ROWS, end - row)
                for i in range(block):
                    own = low + i if len(grids) > 1 else 0
                    _locate(x, low + i, row, rows, grids[own], even, piece, t)
                    for n in range(rows):
                        p = n * INPUTS + i
                        first[uintp(p)] = (
                            i * depth + _basis(powers, own, piece[n], t[n], live, values, p * terms)
                        ) * wide
                        v, s = x[uintp(row + n), uintp(low + i)], gate[uintp(row + n), uintp(low + i)]
                        values[uintp(p * terms + live)] = s + s * (one - s) * v if back else s * v
                if back:
                    _pad(y, row, rows, 0, sums, wide)
                for column in range(0, wide, tile):
                    for n in range(rows):
                        acc = load(sums, n * wide + column, tile) if back else zeros(x, tile)
                        for i in range(block):
                            p = n * INPUTS + i
                            at = first[uintp(p)] + column
                            edge = load(source, ((i + 1) * depth - 1) * wide + column, tile)
                            edge = values[uintp(p * terms + live)] * edge
                            for r in range(live):
                                edge = values[uintp(p * terms + r)] * load(source, at + r * wide, tile) + edge
                            if back:
                                dx[uintp(row + n), uintp(low + i)] += total(edge * acc)
                            else:
                                acc = acc + edge
                        store(sums, n * wide + column, acc)
                if not back:
                    _add(sums, wide, y, row, rows, 0)

    @kernel
    def weight_gradient(
        x: Floats, gate: Floats, grids: Floats, powers: Floats, even: bool, dy: Floats, dw: Floats, begin: int, end: int
    ) -> None:
        """Fill dw for some inputs. Rows in one interval form a list, and are summed in registers."""
        _, depth, outputs = dw.shape
        piece, t = np.empty(SORTED_ROWS, np.int32), np.empty(SORTED_ROWS, x.dtype)
        head, link = np.empty(depth - live, np.int32), np.empty(SORTED_ROWS, np.int32)
        values = np.empty(SORTED_ROWS * terms, x.dtype)
        gradient, sums = _aligned(x, SORTED_ROWS * tile), _aligned(x, depth * tile)
        if not len(x):
            dw[begin:end] = 0
        for row in range(0, len(x), SORTED_ROWS):
            rows = min(SORTED_ROWS, len(x) - row)
            for column in range(0, outputs, tile):
                _pad(dy, row, rows, column, gradient, tile)
                for i in range(begin, end):
                    own = i if len(grids) > 1 else 0
                    _locate(x, i, row, rows, grids[own], even, piece, t)
                    head[:] = -1
                    for n in range(rows):
                        first = uintp(_basis(powers, own, piece[n], t[n], live, values, n * terms))
                        values[n * terms + live] = x[uintp(row + n), uintp(i)] * gate[uintp(row + n), uintp(i)]
                        link[n], head[first] = head[first], n
                    sums[:] = 0
                    base = zeros(x, tile)
                    for j in range(len(head)):
                        n = int(head[j])
                        if n >= 0:
                            acc = load(sums, j * tile, window)
                            while n >= 0:
                                d = load(gradient, n * tile, tile)
                                base = values[uintp(n * terms + live)] * d + base
                                acc = outer(values, n * terms, live, d) + acc
                                n = int(link[uintp(n)])
                            store(sums, j * tile, acc)
                    store(sums, (depth - 1) * tile, base)
                    if row == column == 0:
                        dw[i] = 0
                    _add(sums, tile, dw[i], 0, depth, column)

    @kernel
    def features(x: Floats, gate: Floats, grids: Floats, powers: Floats, even: bool, out: Floats) -> None:
        """Write what each weight multiplies into zeros [rows, in, G + k + 1]."""
        rows, inputs, depth = out.shape
        piece, t, values = np.empty(rows, np.int32), np.empty(rows, x.dtype), np.empty(live, x.dtype)
        for i in range(inputs):
            own = i if len(grids) > 1 else 0
            _locate(x, i, 0, rows, grids[own], even, piece, t)
            for n in range(rows):
                first = _basis(powers, own, piece[n], t[n], live, values, 0)
                store(out, (n * inputs + i) * depth + first, load(values, 0, live))
                out[n, i, depth - 1] = x[n, i] * gate[n, i]

    return Kernels(sweep, weight_gradient, features)
