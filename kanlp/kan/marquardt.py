"""Levenberg-Marquardt, which also tunes the smoothing by MacKay's evidence rule."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from kanlp.kan.damping import SMOOTH_STEPS, Damping
from kanlp.kan.evidence import Evidence
from kanlp.kan.jacobian import NormalEquations, normal_equations
from kanlp.kan.objective import Objective, even_smoothing
from kanlp.kan.penalties import sparsity_form

TUNING_PERIOD = 3  # Steps between two looks at the evidence.
RESUMING_LOOKS = 3  # These find again the smoothing that an earlier fit ended with.


class _Quadratic(NamedTuple):
    """2 slope'd + d'(matrix)d, at a distance d from the origin."""

    origin: Tensor
    slope: Tensor
    matrix: Tensor

    def slope_at(self, point: Tensor) -> Tensor:
        return torch.addmv(self.slope, self.matrix, point - self.origin)


class Marquardt:
    """Penalties enter as quadratics. The free entries of all parameters form one vector."""

    name, patience, steps = "lm", 10, 300

    def __init__(self, objective: Objective) -> None:
        self.objective, self.layers = objective, list(objective.network.layers)
        self.damping, self.taken, self.evidence = Damping(), 0, Evidence(objective)
        free = torch.cat([mask.flatten() for mask in objective.free.values()])
        self.chosen, self.size = None if free.all() else free.nonzero()[:, 0], int(free.sum())
        places = torch.where(free, free.cumsum(0) - 1, self.size)  # Entries that are not free point past the end.
        parts = places.split([parameter.numel() for parameter in objective.free])
        self.places = {p: part.view_as(p) for p, part in zip(objective.free, parts, strict=True)}
        self.restart()

    @torch.no_grad()
    def restart(self) -> None:
        """Take note of new knots."""
        objective = self.objective
        self.rough_forms = [  # [kinds, in, R, R]
            torch.stack([rough.form(layer) for rough in kinds])
            for kinds, layer in zip(objective.roughness, self.layers, strict=True)
        ]
        self.rough = self._smoothing(objective.smoothing)
        sizes = self._flat({layer.weight: torch.full_like(layer.weight, 1 / layer.grid) for layer in self.layers}, 1)
        self.metric = torch.diag(sizes) + SMOOTH_STEPS * self._smoothing(even_smoothing(objective.network, 1)).matrix

    @torch.no_grad()
    def step(self) -> None:
        objective, start = self.objective, self._read()
        data = normal_equations(objective, self.chosen)
        self.taken += 1
        if objective.tunes_smoothing and self.taken % TUNING_PERIOD == 0:
            self._tune(data, gently=True)
        for _ in range(RESUMING_LOOKS if objective.tunes_smoothing and objective.resumes and self.taken == 1 else 0):
            self._tune(data, gently=False)
        penalty, pull = self.rough.matrix, self.rough.slope_at(start)
        if objective.sparsity:
            walk = objective.network.walk(objective.x)
            sparse = self._quadratic(
                [objective.sparsity * sparsity_form(layer, x, objective.entropy) for layer, x in walk]
            )
            penalty, pull = penalty + sparse.matrix, pull + sparse.slope

        def gain_of(move: Tensor) -> float:
            self._write(start + move)
            trial = float(objective.loss(objective.network.inner(objective.x), objective.y, objective.weights))
            return data.loss - trial - float(move @ torch.addmv(pull, penalty, move, beta=2))

        if not self.damping.descend(data.curvature + penalty, data.slope + pull, self.metric, gain_of):
            self._write(start)

    def _smoothing(self, amounts: list[Tensor]) -> _Quadratic:
        forms = [(a[..., None, None] * f).sum(0)[..., None] for a, f in zip(amounts, self.rough_forms, strict=True)]
        return self._quadratic(forms)

    def _tune(self, data: NormalEquations, gently: bool) -> None:
        objective = self.objective
        floor = 1e-12 * float(data.curvature.diagonal().max())  # Constants can move between edges at no cost.
        prior = torch.add(self.rough.matrix, self.metric, alpha=floor)
        factors, failed = torch.linalg.cholesky_ex(torch.stack([prior, prior + data.curvature]))
        if failed.any():
            return
        before, after = torch.cholesky_inverse(factors)
        settled = nn.functional.pad(before - after, (0, 1, 0, 1))  # The variance that the data take away.
        used, rough = {}, {}
        for depth, (layer, forms) in enumerate(zip(self.layers, self.rough_forms, strict=True)):
            if (places := self.places.get(layer.weight)) is not None:
                weight, blocks = layer.spline_weight(), settled[places[:, :, None], places[:, None]].sum(3)
                rough[depth] = (forms * (weight @ weight.mT)).sum((2, 3))
                used[depth] = objective.smoothing[depth] * (forms * blocks).sum((2, 3))
        self.evidence.retune(data.loss, float((after * data.curvature).sum()), used, rough, gently)
        self.rough = self._smoothing(objective.smoothing)

    def _read(self) -> Tensor:
        everything = torch.cat([parameter.flatten() for parameter in self.objective.free])
        return everything if self.chosen is None else everything[self.chosen]

    def _write(self, flat: Tensor) -> None:
        padded = nn.functional.pad(flat, (0, 1))
        for parameter, mask in self.objective.free.items():
            torch.where(mask, padded[self.places[parameter]], parameter, out=parameter.detach())

    def _flat(self, values: Mapping[nn.Parameter, Tensor], default: float = 0.0) -> Tensor:
        flat = self.objective.x.new_full((self.size + 1,), default)
        for parameter, value in values.items():
            if parameter in self.places:
                flat[self.places[parameter]] = value
        return flat[:-1]

    def _quadratic(self, forms: list[Tensor]) -> _Quadratic:
        """The sum of w'Fw over the edges, for each layer's forms [in, R, R, 1 or out]."""
        start = self._read()
        matrix, slopes = start.new_zeros(self.size + 1, self.size + 1), {}
        for layer, form in zip(self.layers, forms, strict=True):
            if (places := self.places.get(layer.weight)) is not None:
                matrix[places[:, :, None], places[:, None]] = form
                slopes[layer.weight] = (form * layer.spline_weight()[:, None]).sum(2)
        return _Quadratic(start, self._flat(slopes), matrix[:-1, :-1])
