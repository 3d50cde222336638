"""Fitting c f(ax + b) + d to points on a curve."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import leastsq

from kanlp.kan.functions import function
from kanlp.kan.splines import Vector

# The starts are a (u - origin), for x mapped to u in -1 to 1. Origins just outside put a pole or root near an end.
_OUTSIDE = 1 + np.geomspace(1e-4, 30, 14)
_SLOPES = np.concatenate([np.geomspace(0.1, 3, 9)[:-1], np.arange(3, 30, 0.75)])
_ORIGINS = np.concatenate([-_OUTSIDE, np.linspace(-1, 1, 21), _OUTSIDE])
STARTS = 2  # The best ones are polished.
NOISE = 1e-5  # Splines miss a curve by about this share of its variance, so a closer match means little.
CLOSENESS = 0.5  # The powers of ten by which a match must be closer, to pay for a unit of its function's cost.


class Match(NamedTuple):
    """c f(ax + b) + d, and the share of the curve's variance that it explains."""

    function: str
    r2: float
    a: float
    b: float
    c: float
    d: float

    @property
    def merit(self) -> float:
        return -math.log10(max(1 - self.r2, 0) + NOISE) - CLOSENESS * function(self.function).cost


def match(name: str, x: Vector, y: Vector) -> Match:
    """Search a and b on a grid and polish them. For each, c and d follow from a straight-line fit."""
    chosen, middle, radius = function(name), (x.max() + x.min()) / 2, np.ptp(x) / 2
    if not radius or np.ptp(y) <= 1e-13 * np.abs(y).max():
        return Match(name, 1.0, 1.0, 0.0, 0.0, float(y.mean()))
    u, target = (x - middle) / radius, (y - y.mean()) / y.std()

    def shapes(a: Vector, b: Vector) -> Vector:
        return np.asarray(chosen.compute(torch.from_numpy(a[..., None] * u + b[..., None])).numpy())

    def misses(parameters: Vector) -> Any:
        """[..., points], for a and b [2, ...]. A shape that is flat or not finite misses everything."""
        shape = shapes(*parameters[..., None])[..., 0, :]
        centred = shape - shape.mean(-1, keepdims=True)
        size = (centred * centred).sum(-1, keepdims=True)
        usable = np.isfinite(size) & (size > 1e-10 * (shape * shape).sum(-1, keepdims=True)) & (size > 1e-30)
        return np.where(usable, target - centred * (centred @ target)[..., None] / size, target)

    slopes = np.ones(1) if chosen.scale_free else _SLOPES
    a, origin = (part.ravel() for part in np.meshgrid(np.concatenate([slopes, -slopes]), _ORIGINS))
    starts = np.stack([a, -a * origin])
    with np.errstate(all="ignore"):
        order = np.argsort((misses(starts) ** 2).sum(1) + 1e-9 * np.abs(starts[1]))  # For exp, any b would do.
        distinct = order[np.sort(np.unique(np.abs(a[order]), return_index=True)[1])][:STARTS]
        polished = [
            leastsq(misses, start, maxfev=90, diag=[1, 1], factor=1, full_output=True)[0]
            for start in starts.T[distinct]
        ]
        best = min(polished, key=lambda parameters: float((misses(parameters) ** 2).sum()))
        r2, shape = 1 - float((misses(best) ** 2).mean()), shapes(*best[:, None])[0]
    if r2 < 1e-9:
        return Match(name, 0.0, 1.0, 0.0, 0.0, float(y.mean()))
    c = np.cov(shape, y, bias=True)[0, 1] / shape.var()
    return Match(
        name, r2, *map(float, (best[0] / radius, best[1] - best[0] * middle / radius, c, y.mean() - c * shape.mean()))
    )
