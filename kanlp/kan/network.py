"""Layers in a row, with product nodes, between the scales of the user's inputs and targets."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.kan import shapes
from kanlp.kan.checks import as_rows, check_choice, check_count, check_index, check_input, column_names
from kanlp.kan.layer import Layer, on_rows
from kanlp.kan.memory import Memory

Knots = Literal["fitted", "uniform"]
SPREAD_ROWS = 512


class Width(NamedTuple):
    """The nodes after a layer. Its outputs are the sums, and then each product's factors side by side."""

    sums: int
    products: int


class Stage(NamedTuple):
    """What one layer saw and gave."""

    layer: Layer
    inputs: Tensor
    outputs: Tensor


class Scale(nn.Module):
    """user's value = shift + spread * the network's. It stays float64, so a float32 model takes any scale."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.set_extra_state(torch.tensor([[0.0], [1.0]], dtype=torch.float64, device="cpu").repeat(1, columns))

    def get_extra_state(self) -> Tensor:
        return torch.stack([self.shift, self.spread])

    def set_extra_state(self, state: Tensor) -> None:
        self.shift, self.spread = state.to("cpu", torch.float64, copy=True)
        self._idle = bool((self.shift == 0).all() and (self.spread == 1).all())

    def inward(self, x: Tensor) -> Tensor:
        return x if self._idle else (x - self.shift.to(x.device)) / self.spread.to(x.device)

    def outward(self, y: Tensor) -> Tensor:
        return y if self._idle else y * self.spread.to(y.device) + self.shift.to(y.device)


class Network(nn.Module):
    """What a KAN computes. Training, simplifying, plotting and saving are functions over it."""

    columns: Tensor | None  # The inputs that pruning has left, if not all.
    rotation: nn.Parameter | None  # [in, directions], between the scaled inputs and the first layer

    def __init__(
        self,
        widths: Sequence[int | Sequence[int]],
        grid: int = 5,
        degree: int = 3,
        *,
        knots: Knots = "fitted",
        grid_range: tuple[float, float] = (-1.0, 1.0),
        residual: bool = True,
        arity: int = 2,
        seed: int | None = None,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_choice("knots", knots, ("fitted", "uniform"))
        self.knots, self.arity = knots, check_count("arity", arity, 2)
        shape = _read_widths(widths)
        self.in_features, self.products = shape[0].sums, [width.products for width in shape[1:]]
        generator = None if seed is None else torch.Generator().manual_seed(check_count("seed", seed, 0))
        options: dict[str, Any] = {"grid_range": grid_range, "residual": residual, "device": device, "dtype": dtype}
        self.input_scale = Scale(self.in_features)
        self.register_buffer("columns", None)
        self.register_parameter("rotation", None)
        layers = (
            self.layer_class(
                sum(before), after.sums + arity * after.products, grid, degree, generator=generator, **options
            )
            for before, after in pairwise(shape)
        )
        self.layers = cast(list[Layer], nn.ModuleList(layers))
        self.output_scale = Scale(sum(shape[-1]))
        self.input_names: list[str] | None = None
        self.memory = Memory(self.in_features)

    layer_class: type[Layer] = Layer

    @property
    def out_features(self) -> int:
        return len(self.output_scale.shift)

    @property
    def dtype(self) -> torch.dtype:
        return next(iter(self.layers)).knots.dtype

    @property
    def widths(self) -> list[int | Width]:
        """The shape as it is now, in the form that the constructor takes."""
        after = (self.width(depth) for depth in range(len(self.layers)))
        return [self.layers[0].in_features, *(width if width.products else width.sums for width in after)]

    def width(self, depth: int) -> Width:
        return Width(self.layers[depth].out_features - self.arity * self.products[depth], self.products[depth])

    def outputs_of(self, depth: int, node: int) -> range:
        """The outputs of a layer that make one of the nodes after it."""
        sums = self.width(depth).sums
        start = sums + (node - sums) * self.arity
        return range(node, node + 1) if node < sums else range(start, start + self.arity)

    def get_extra_state(self) -> Tensor:
        return shapes.as_tensor(self.products)

    def set_extra_state(self, state: Tensor) -> None:
        self.products = shapes.from_tensor(state)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any, **kwargs: Any) -> None:
        shapes.adopt_network(self, state_dict, prefix)
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def become(self, other: "Network") -> None:
        """Take over the parts of a changed copy."""
        self.__dict__.update(other.__dict__)

    def set_scales(self, low: Any, high: Any, shift: Any = 0.0, spread: Any = 1.0) -> None:
        """Let the inputs from `low` to `high` fill the first grid, and give shift + spread * the last layer's sums."""
        box = as_rows(np.array([low, high]), self.in_features, "The box").double()
        outputs = torch.from_numpy(np.stack([np.full(self.out_features, part, float) for part in (shift, spread)]))
        if not ((box[0] < box[1]).all() and outputs.isfinite().all() and (outputs[1] > 0).all()):
            raise KanlpError("Each of low must be under that of high, and the spread must be a positive number.")
        self.input_scale.set_extra_state(torch.stack([box.mean(0), (box[1] - box[0]) / 2]))
        self.output_scale.set_extra_state(outputs)

    @classmethod
    def along(cls, directions: Any, widths: Sequence[int], *, turning: bool = True, **options: Any) -> Self:
        """A network whose first layer reads the scaled inputs along some directions [count, in], which may train."""
        rows = torch.from_numpy(np.array(directions, dtype=np.float64))
        if rows.ndim != 2 or not rows.isfinite().all():
            raise KanlpError("directions must be a table of finite numbers, with one direction in each row.")
        network = cls([len(rows), *widths], **options)
        network.in_features = inputs = rows.shape[1]
        network.input_scale, network.memory = Scale(inputs), Memory(inputs)
        network.rotation = nn.Parameter(rows.T.to(network.layers[0].knots).contiguous(), turning)
        return network

    def used_columns(self) -> list[int]:
        """The inputs that the first layer, or else the rotation, reads."""
        return list(range(self.in_features)) if self.columns is None else self.columns.tolist()

    def names(self, given: Sequence[Any] | None = None) -> list[str]:
        """The given names of the inputs, or else those of the training columns, or else x0, x1 and so on."""
        if given is None:
            return self.input_names or [f"x{column}" for column in range(self.in_features)]
        names = list(map(str, as_texts(given)))
        if not len(set(names)) == len(names) == self.in_features:
            raise KanlpError(f"The model needs {self.in_features} different names for its inputs, not {names}.")
        return names

    def layer_of(self, depth: int, i: int, j: int) -> Layer:
        """The layer of an edge, if there is such an edge."""
        layer = self.layers[check_index("layer", depth, len(self.layers))]
        check_index(f"layer {depth} input", i, layer.in_features)
        check_index(f"layer {depth} output", j, layer.out_features)
        return layer

    def forward(self, x: Tensor) -> Tensor:
        check_input(x, self.in_features)
        return on_rows(lambda rows: self.output_scale.outward(self.inner(self.scaled(rows))), x)

    def scaled(self, x: Tensor) -> Tensor:
        return self.input_scale.inward(x).to(self.dtype)

    def inner(self, x: Tensor, stages: list[Stage] | None = None) -> Tensor:
        """From scaled inputs [rows, in] to scaled outputs. A given list collects the stages."""
        x = self.entering(x)
        for layer, products in zip(self.layers, self.products, strict=True):
            y = layer.sums(x)
            if stages is not None:
                stages.append(Stage(layer, x, y))
            x = self.nodes(y, products)
        return x

    def entering(self, x: Tensor) -> Tensor:
        """The first layer's inputs."""
        if self.rotation is not None:
            return (x @ self.rotation).to(x.dtype)  # Autocast would narrow it.
        return x if self.columns is None else x[:, self.columns]

    def nodes(self, y: Tensor, products: int) -> Tensor:
        if not products:
            return y
        sums = y.shape[1] - self.arity * products
        product, *factors = y[:, sums:].unflatten(1, (products, self.arity)).unbind(2)
        for factor in factors:
            product = product * factor
        return torch.cat([y[:, :sums], product], dim=1)

    def walk(self, x: Tensor) -> Iterator[tuple[Layer, Tensor]]:
        """Each layer with its inputs, from scaled inputs. A layer that is changed on the way is used as changed."""
        x = self.entering(x)
        for layer, products in zip(self.layers, self.products, strict=True):
            yield layer, x
            x = self.nodes(layer.sums(x), products)

    def rows_of(self, x: Any, name: str = "x") -> Tensor:
        """The user's rows [..., in], checked. A data frame's columns are found by name."""
        names = column_names(x)
        if names and self.input_names and names != self.input_names:
            if missing := [column for column in self.input_names if column not in names]:
                raise KanlpError(f"{name} has no column {missing[0]!r}, which the model was trained on.")
            x = x[self.input_names]
        return as_rows(x, self.in_features, name).to(self.layers[0].knots.device)

    def scaled_sample(self, x: Any = None) -> Tensor:
        """The given rows, or else those that training kept, scaled."""
        if x is None and self.memory.sample is None:
            raise KanlpError(
                "This needs rows to look at, and the model has not been fitted since it was made or loaded. Pass x."
            )
        rows = self.rows_of(self.memory.sample if x is None else x).reshape(-1, self.in_features)
        if not len(rows):
            raise KanlpError("x has no rows.")
        return self.scaled(rows)

    def any_rows(self, x: Any = None) -> Tensor:
        """`scaled_sample` if there is one, for uses that can do without true rows."""
        return self.spread_rows() if x is None and self.memory.sample is None else self.scaled_sample(x)

    def spread_rows(self) -> Tensor:
        """Scaled rows that lie all over the first grid. They are the same each time."""
        rows = np.random.default_rng(0).uniform(-1, 1, (SPREAD_ROWS, self.in_features))
        if self.rotation is None:
            for column, edges in zip(self.used_columns(), self.layers[0].grid_edges, strict=True):
                rows[:, column] = np.interp(rows[:, column], np.linspace(-1, 1, len(edges)), edges)
        return self.layers[0].knots.new_tensor(rows)


def _read_widths(widths: Sequence[int | Sequence[int]]) -> list[Width]:
    if not hasattr(widths, "__len__") or len(widths) < 2:
        raise KanlpError(
            f"widths must list the inputs, any hidden layers and the outputs, as [2, 5, 1], not {widths!r}."
        )
    shape = []
    for width in widths:
        if not isinstance(width, Sequence):
            shape.append(Width(check_count("A width", width, 1), 0))
        elif len(width) == 2 and any(width):
            shape.append(Width(*(check_count("A count of nodes", count, 0) for count in width)))
        else:
            raise KanlpError(f"A width is a number, or a pair (sums, products) with some node, not {width!r}.")
    if shape[0].products:
        raise KanlpError("The first width counts the inputs, so it has no products.")
    return shape
