"""DTML (Yoo et al. 2021) and Alt DTML, as Jovan et al. 2023 compare with them.

An attentive LSTM gives each modality a context, the contexts are aggregated, and a transformer
attends from one modality to the other. DTML was made to give one answer for a series. Here each
step asks the attention in turn, so that every step has a room, and acceleration is the context
that is added to the other.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from localisation.mdcsa import GatedResidualNetwork, Shape
from localisation.networks.crf import Crf
from localisation.networks.layers import TorchLayers
from localisation.networks.method import Network

_CONTEXT_WEIGHT = 0.1


class AttentiveLstm(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        states, _ = self.lstm(self.project(x).tanh())
        return self.norm(F.scaled_dot_product_attention(states, states, states, scale=1))


class AcrossModalities(nn.Module):
    """A transformer layer whose sequence is the modalities of one step."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(width, 3 * width, bias=False)
        self.feed = nn.Sequential(
            nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width), nn.Dropout(dropout)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + F.scaled_dot_product_attention(*self.project(x).chunk(3, dim=-1))
        return (x + self.feed(x)).tanh()


class Dtml(Network):
    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.rssi = AttentiveLstm(shape.rssi_inputs, shape.width)
        self.acceleration = AttentiveLstm(shape.acceleration_inputs, shape.width)
        self.across = AcrossModalities(shape.width, shape.dropout)
        self.room = nn.Linear(2 * shape.width, shape.rooms)
        self.crf = Crf(shape.rooms, learns=False)

    def aggregate(self, rssi: Tensor, acceleration: Tensor) -> Tensor:
        return rssi + _CONTEXT_WEIGHT * acceleration

    def forward(self, inputs: np.ndarray) -> Tensor:
        rssi, acceleration = self.scaled(inputs).tensor_split([self.shape.rssi_inputs], dim=-1)
        context = self.acceleration(acceleration)
        modalities = torch.stack([self.aggregate(self.rssi(rssi), context), context], dim=2)
        return self.room(self.across(modalities).flatten(2))


class AltDtml(Dtml):
    """A gated residual network in place of the aggregation, and a CRF."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.layers = TorchLayers()
        self.gate = GatedResidualNetwork(self.layers, shape.width, shape.dropout)
        self.crf = Crf(shape.rooms)

    def aggregate(self, rssi: Tensor, acceleration: Tensor) -> Tensor:
        return self.gate(rssi, acceleration)
