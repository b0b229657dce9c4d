"""TENER (Yan et al. 2019) as Jovan et al. 2023 compare with it: a transformer encoder and a CRF.

One linear layer joins the modalities. The attention is relative, knows before from after, and
is not scaled. The paper gives no depth or number of heads; this has two layers of four.
"""

import numpy as np
import torch
from torch import Tensor, nn

from localisation.mdcsa import Shape
from localisation.networks.crf import Crf
from localisation.networks.method import Network

_LAYERS, _HEADS = 2, 4


class RelativeAttention(nn.Module):
    """Each score is (query + u)·key + (query + v)·offset, and keys are not projected."""

    def __init__(self, width: int, steps: int) -> None:
        super().__init__()
        size = width // _HEADS
        self.query, self.value = (nn.Linear(width, width, bias=False) for _ in range(2))
        self.u, self.v = (nn.Parameter(torch.zeros(_HEADS, 1, size)) for _ in range(2))
        apart = torch.arange(steps)[:, None] - torch.arange(steps)
        angles = apart[..., None] / 10_000 ** (torch.arange(0, size, 2) / size)
        # A sine changes sign with the direction, which a product of two positions would lose.
        self.offsets = nn.Buffer(torch.cat([angles.sin(), angles.cos()], -1), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            one.unflatten(-1, (_HEADS, -1)).transpose(1, 2)
            for one in (self.query(x), x, self.value(x))
        )
        by_offset = torch.einsum("bhtd,tjd->bhtj", query + self.v, self.offsets)
        weights = ((query + self.u) @ key.mT + by_offset).softmax(dim=-1)
        return (weights @ value).transpose(1, 2).flatten(2)


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.attend = RelativeAttention(width, shape.steps)
        self.feed = nn.Sequential(
            nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, x: Tensor) -> Tensor:
        for part, norm in zip((self.attend, self.feed), self.norms, strict=True):
            x = norm(x + self.dropout(part(x)))
        return x


class Tener(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.layers = nn.Sequential(
            nn.Linear(shape.rssi_inputs + shape.acceleration_inputs, shape.width),
            *(Encoder(shape) for _ in range(_LAYERS)),
            nn.Linear(shape.width, shape.rooms),
        )
        self.crf = Crf(shape.rooms)

    def forward(self, inputs: np.ndarray) -> Tensor:
        return self.layers(self.scaled(inputs))
