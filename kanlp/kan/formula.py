"""A network as a SymPy expression."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
import torch
from scipy.special import expit
from sympy.utilities.lambdify import implemented_function

from kanlp.kan.checks import check_amount
from kanlp.kan.constants import simpler
from kanlp.kan.functions import function
from kanlp.kan.grids import as_array
from kanlp.kan.layer import Layer
from kanlp.kan.network import Network
from kanlp.kan.splines import Spline

LARGEST_SHIFT = 20  # In an exponent, up to which it is written as a factor.


@torch.no_grad()
def formula(network: Network, names: Sequence[str] | None, tolerance: float | None) -> Any:
    symbols = [sympy.Symbol(name) for name in network.names(names)]  # Never parsed, so any text is safe.
    tolerance = torch.finfo(network.dtype).eps ** 0.75 if tolerance is None else check_amount("tolerance", tolerance)
    scales = zip(symbols, *network.input_scale.get_extra_state().tolist(), strict=True)
    nodes = [(symbol - shift) * (1 / spread) for symbol, shift, spread in scales]
    if network.rotation is not None:
        nodes = [
            sympy.Add(*(w * node for w, node in zip(row, nodes, strict=True))) for row in network.rotation.T.tolist()
        ]
    else:
        nodes = [nodes[column] for column in network.used_columns()]
    for depth, layer in enumerate(network.layers):
        terms = [[constant] for constant in layer.bias.tolist()]
        for i, j in layer.live().nonzero().tolist():
            terms[j].append(
                _spline(layer, depth, i, j)(nodes[i]) if layer.mask[i, j] else _fixed(layer, i, j, nodes[i])
            )
        sums = [sympy.Add(*parts) for parts in terms]
        nodes = [sympy.Mul(*(sums[j] for j in network.outputs_of(depth, n))) for n in range(sum(network.width(depth)))]
    scales = zip(nodes, *network.output_scale.get_extra_state().tolist(), strict=True)
    outputs = [node * spread + shift for node, shift, spread in scales]
    if tolerance and any(layer.symbols for layer in network.layers):
        rows = as_array(network.input_scale.outward(network.spread_rows().double()))
        outputs = [simpler(output, symbols, rows, tolerance) for output in outputs]
    return outputs if len(outputs) > 1 else outputs[0]


def _spline(layer: Layer, depth: int, i: int, j: int) -> Any:
    """A named function, which `lambdify` and `evalf` can compute. Written out in pieces, nobody could read it."""
    weight = as_array(layer.weight[i, :, j]).copy()
    spline, base = Spline(layer.knot_array[i].copy(), weight[:-1], layer.degree), weight[-1] * layer.residual

    def curve(u: Any) -> Any:
        u = np.asarray(u, dtype=np.float64)
        return (spline(u) + base * u * expit(u))[()]

    # SymPy caches by name and these attributes, so the identity keeps two models' edges apart.
    return implemented_function(sympy.Function(f"phi_{depth}_{i}_{j}", identity=id(curve)), curve)


def _fixed(layer: Layer, i: int, j: int, node: Any) -> Any:
    name, affine = layer.fixed()[i, j]
    (a, b, c, d), chosen = affine.tolist(), function(name)
    inner = a * node + b
    constant, rest = inner.as_coeff_Add()
    if rest == 0 or c == 0:
        return c * float(chosen.compute(torch.tensor(float(constant), dtype=torch.float64))) + d if c else d
    if name in ("sin", "cos"):
        # The phase goes to the nearest quarter turn, which SymPy turns into a sign and a choice of sin or cos.
        quarters = round(float(constant) / (math.pi / 2))
        return c * chosen.write(rest + (float(constant) - quarters * math.pi / 2) + quarters * sympy.pi / 2) + d
    if name == "exp" and abs(shift := round(float(constant) + math.log(abs(c)))) > LARGEST_SHIFT:
        # SymPy turns a float in the exponent into a factor, which would overflow. A whole number stays.
        return c * math.exp(float(constant) - shift) * chosen.write(rest + shift) + d
    if chosen.scale_free:
        # f(s u) = slope f(u) + shift, so the argument's largest term needs no factor.
        s = max((float(term.as_coeff_Mul()[0]) for term in sympy.Add.make_args(rest)), key=abs)
        f1, f2, g1, g2 = (float(chosen.write(sympy.Float(u))) for u in (1, 2, s, 2 * s))
        slope = (g2 - g1) / (f2 - f1)
        return c * slope * chosen.write(inner / s) + (d + c * (g1 - slope * f1))
    return c * chosen.write(inner) + d
