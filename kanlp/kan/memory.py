"""Where each layer's training rows fell, so that later training can leave the curves alone there."""

import numpy as np
import torch
from torch import Tensor

from kanlp.kan.grids import as_array
from kanlp.kan.layer import Layer
from kanlp.kan.network import Network
from kanlp.kan.penalties import Squares

BINS = 4  # For each interval and each end. Four places pin a cubic down.
MOST_ROWS = 1 << 16


def remember(network: Network, x: Tensor, forget: bool = False) -> None:
    """Count the scaled rows x in bins, each of which keeps only its mean."""
    stride = -(-len(x) // MOST_ROWS)
    for layer, inputs in network.walk(x[::stride]):
        places = as_array(inputs)
        counts = np.full_like(places, stride)
        if layer.seen is not None and not forget:
            places, counts = np.concatenate([np.stack([places, counts]), layer.seen], axis=1)
        size = BINS * layer.grid + 2
        layer.seen = np.empty((2, size, layer.in_features))
        for i, edges in enumerate(layer.grid_edges):
            bins = np.interp(places[:, i], edges, BINS * np.arange(layer.grid + 1) + 1, left=0).astype(np.intp)
            total = np.bincount(bins, counts[:, i], size)
            layer.seen[:, :, i] = np.bincount(bins, counts[:, i] * places[:, i], size) / np.maximum(total, 1), total


def anchor(layer: Layer, rows: int) -> Squares:
    """How much a change of weights moves the edges on the earlier rows, on the scale of a mean over new ones."""
    seen = np.zeros((2, 1, layer.in_features)) if layer.seen is None else layer.seen
    places, counts = torch.from_numpy(seen).to(layer.knots)
    index, values = layer.table.basis(places)  # [bins, in, k + 1]
    inputs, values = (
        torch.arange(layer.in_features, device=index.device)[:, None],
        values * (counts / rows).sqrt()[..., None],
    )
    return Squares(lambda change: (change[inputs, index] * values[..., None]).sum(2).transpose(0, 1))
