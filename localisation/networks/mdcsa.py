"""Multihead Dual Convolutional Self-Attention (Jovan et al. 2023, section 4).

Where the paper is silent: each attention has one head and no mask; convolutions are padded on
the left; and the attention of equation 5, which has no skip connection, starts near the
identity, because it trains badly from a random start.

With `dilations`, which the paper does not have, signal strength is embedded together with its
neighbours on both sides, beyond the frame. That embedding also has a shortcut past the attention,
which then starts silent and learns what to add.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

KERNELS = (1, 4, 7)


class Convolution(nn.Module):
    """A convolution over the steps at the given offsets. On a CPU it is faster than Conv1d."""

    def __init__(self, width: int, offsets: Sequence[int]) -> None:
        super().__init__()
        self.offsets = offsets
        self.mix = nn.Linear(len(offsets) * width, width)

    def forward(self, x: Tensor) -> Tensor:
        first, last = self.offsets[0], self.offsets[-1]
        padded = F.pad(x, (0, 0, -first, last))
        taps = [padded.narrow(1, offset - first, x.shape[1]) for offset in self.offsets]
        return self.mix(torch.cat(taps, dim=-1))


class ModalityEmbedding(nn.Module):
    """Equation 1: a trained projection, cut into frames. The attention adds its `sinusoids`."""

    sinusoids: Tensor

    def __init__(self, inputs: int, width: int, steps: int, dilations: Sequence[int] = ()) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, width)
        self.surroundings = nn.ModuleList(Convolution(width, (-d, 0, d)) for d in dilations)
        angles = torch.arange(steps)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
        sinusoids = torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
        self.register_buffer("sinusoids", sinusoids, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        x = self.project(x)
        for convolve in self.surroundings:
            x = x + F.relu(convolve(x))
        return x.reshape(-1, *self.sinusoids.shape)


class SelfAttention(nn.Module):
    """Scaled dot-product attention whose queries and keys may come from another view."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, view: Tensor, x: Tensor) -> Tensor:
        head = self.query(view)[:, None], self.key(view)[:, None], self.value(x)[:, None]
        return F.scaled_dot_product_attention(*head).squeeze(1)


class ConvolutionalAttention(nn.Module):
    """Equation 3, with the skip connection and normalisation that equation 2 puts around it."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.convolve = Convolution(width, range(1 - kernel, 1))
        self.attend = SelfAttention(width)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.attend(self.convolve(x), x) + x)


class GatedResidualNetwork(nn.Module):
    """Lim et al. 2021: the gate decides how much the context may change the primary input."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.primary = nn.Linear(width, width)
        self.context = nn.Linear(width, width, bias=False)
        self.gate = nn.Sequential(
            nn.ELU(),
            nn.Linear(width, width),
            nn.Dropout(dropout),
            nn.Linear(width, 2 * width),
            nn.GLU(),
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, primary: Tensor, context: Tensor) -> Tensor:
        return self.norm(primary + self.gate(self.primary(primary) + self.context(context)))


class Branch(nn.Module):
    """Equation 2. Acceleration is only the context, so that the gate can shut out tremor."""

    def __init__(self, width: int, kernel: int, dropout: float) -> None:
        super().__init__()
        self.rssi = ConvolutionalAttention(width, kernel)
        self.acceleration = ConvolutionalAttention(width, kernel)
        self.fuse = GatedResidualNetwork(width, dropout)

    def forward(self, rssi: Tensor, acceleration: Tensor) -> Tensor:
        return self.fuse(self.rssi(rssi), self.acceleration(acceleration))


class Mdcsa(nn.Module):
    """Equations 1 to 10: whole frames of both modalities in, room scores and a hub logit out."""

    def __init__(
        self,
        rssi_inputs: int,
        acceleration_inputs: int,
        rooms: int,
        *,
        steps: int,
        width: int,
        dropout: float,
        kernels: Sequence[int] = KERNELS,
        dilations: Sequence[int] = (),
    ) -> None:
        super().__init__()
        self.has_shortcut = bool(dilations)
        self.embed_rssi = ModalityEmbedding(rssi_inputs, width, steps, dilations)
        self.embed_acceleration = ModalityEmbedding(acceleration_inputs, width, steps)
        self.branches = nn.ModuleList(Branch(width, kernel, dropout) for kernel in kernels)
        self.attend = SelfAttention(width)
        for projection in (self.attend.query, self.attend.key, self.attend.value):
            nn.init.eye_(projection.weight)
        self.merge = nn.Linear(len(kernels) * width, width)  # a convolution of that stride
        if self.has_shortcut:
            nn.init.zeros_(self.merge.weight)
        self.regularise = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout))
        self.room = nn.Linear(width, rooms)
        self.hub = nn.Linear(width, 1)

    def forward(
        self, rssi: Tensor, acceleration: Tensor, *, sure_lead: float = math.inf
    ) -> tuple[Tensor, Tensor]:
        """A frame skips the attention if the shortcut gives a room `sure_lead` at every step."""
        sequences = rssi.shape[:2]
        rssi, acceleration = self.embed_rssi(rssi), self.embed_acceleration(acceleration)
        if not self.has_shortcut:
            hidden = self._attended(rssi, acceleration)
        elif not sure_lead:
            hidden = rssi
        else:
            best = self.room(self.regularise[0](rssi)).topk(2).values
            unsure = (best[..., 0] - best[..., 1] < sure_lead).any(dim=1).nonzero()[:, 0]
            hidden = rssi.index_add(0, unsure, self._attended(rssi[unsure], acceleration[unsure]))
        hidden = self.regularise(hidden).reshape(*sequences, -1)
        return self.room(hidden), self.hub(hidden).squeeze(-1)

    def _attended(self, rssi: Tensor, acceleration: Tensor) -> Tensor:
        placed = rssi + self.embed_rssi.sinusoids, acceleration + self.embed_acceleration.sinusoids
        # Interleaved, so that the strided convolution merges the views of one step.
        views = torch.stack([branch(*placed) for branch in self.branches], dim=2).flatten(1, 2)
        return self.merge(self.attend(views, views).unflatten(1, (rssi.shape[1], -1)).flatten(2))
