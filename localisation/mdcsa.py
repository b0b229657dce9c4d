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
from dataclasses import dataclass

import numpy as np

from localisation.layers import Array, Layers, Start

KERNELS = (1, 4, 7)


@dataclass(frozen=True)
class Shape:
    rssi_inputs: int
    acceleration_inputs: int
    rooms: int
    steps: int  # in a frame
    width: int
    dropout: float
    dilations: Sequence[int] = ()


class Convolution:
    """A convolution over the steps at the given offsets. On a CPU it is faster than Conv1d."""

    def __init__(self, layers: Layers, width: int, offsets: Sequence[int]) -> None:
        self.layers, self.offsets = layers, offsets
        self.mix = layers.linear(len(offsets) * width, width)

    def __call__(self, x: Array) -> Array:
        first, steps = self.offsets[0], x.shape[1]
        padded = self.layers.pad_steps(x, -first, self.offsets[-1])
        taps = [padded[:, offset - first : offset - first + steps] for offset in self.offsets]
        return self.mix(self.layers.join(taps))


class ModalityEmbedding:
    """Equation 1: a trained projection, cut into frames. The attention takes it `placed`."""

    def __init__(
        self, layers: Layers, inputs: int, width: int, steps: int, dilations: Sequence[int] = ()
    ) -> None:
        self.layers = layers
        self.project = layers.linear(inputs, width)
        self.surroundings = [Convolution(layers, width, (-d, 0, d)) for d in dilations]
        angles = np.arange(steps)[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
        sinusoids = np.stack([np.sin(angles), np.cos(angles)], axis=-1, dtype=np.float32)
        self.sinusoids = sinusoids.reshape(steps, width)

    def __call__(self, x: Array) -> Array:
        x = self.project(x)
        for convolve in self.surroundings:
            x = x + self.layers.relu(convolve(x))
        return x.reshape(-1, *self.sinusoids.shape)

    def placed(self, frames: Array) -> Array:
        return frames + self.layers.like(self.sinusoids, frames)


class SelfAttention:
    """Scaled dot-product attention whose queries and keys may come from another view."""

    def __init__(self, layers: Layers, width: int, start: Start = "random") -> None:
        self.layers = layers
        self.query, self.key, self.value = (
            layers.linear(width, width, bias=False, start=start) for _ in range(3)
        )

    def __call__(self, view: Array, x: Array) -> Array:
        return self.layers.attend(self.query(view), self.key(view), self.value(x))


class ConvolutionalAttention:
    """Equation 3, with the skip connection and normalisation that equation 2 puts around it."""

    def __init__(self, layers: Layers, width: int, kernel: int) -> None:
        self.convolve = Convolution(layers, width, range(1 - kernel, 1))
        self.attend = SelfAttention(layers, width)
        self.norm = layers.norm(width)

    def __call__(self, x: Array) -> Array:
        return self.norm(self.attend(self.convolve(x), x) + x)


class GatedResidualNetwork:
    """Lim et al. 2021: the gate decides how much the context may change the primary input."""

    def __init__(self, layers: Layers, width: int, dropout: float) -> None:
        self.layers = layers
        self.primary = layers.linear(width, width)
        self.context = layers.linear(width, width, bias=False)
        self.hidden, self.dropout = layers.linear(width, width), layers.dropout(dropout)
        self.gate = layers.linear(width, 2 * width)
        self.norm = layers.norm(width)

    def __call__(self, primary: Array, context: Array) -> Array:
        hidden = self.hidden(self.layers.elu(self.primary(primary) + self.context(context)))
        return self.norm(primary + self.layers.glu(self.gate(self.dropout(hidden))))


class Branch:
    """Equation 2. Acceleration is only the context, so that the gate can shut out tremor."""

    def __init__(self, layers: Layers, width: int, kernel: int, dropout: float) -> None:
        self.rssi = ConvolutionalAttention(layers, width, kernel)
        self.acceleration = ConvolutionalAttention(layers, width, kernel)
        self.fuse = GatedResidualNetwork(layers, width, dropout)

    def __call__(self, rssi: Array, acceleration: Array) -> Array:
        return self.fuse(self.rssi(rssi), self.acceleration(acceleration))


class Mdcsa:
    """Equations 1 to 10: whole frames of both modalities in, room scores and a hub logit out."""

    def __init__(self, layers: Layers, shape: Shape) -> None:
        self.layers, self.shape = layers, shape
        width, steps = shape.width, shape.steps
        self.embed_rssi = ModalityEmbedding(
            layers, shape.rssi_inputs, width, steps, shape.dilations
        )
        self.embed_acceleration = ModalityEmbedding(layers, shape.acceleration_inputs, width, steps)
        self.branches = [Branch(layers, width, kernel, shape.dropout) for kernel in KERNELS]
        self.attend = SelfAttention(layers, width, "identity")
        self.merge = layers.linear(  # a convolution of that stride
            len(KERNELS) * width, width, start="zero" if shape.dilations else "random"
        )
        self.norm, self.dropout = layers.norm(width), layers.dropout(shape.dropout)
        self.room = layers.linear(width, shape.rooms)
        self.hub = layers.linear(width, 1)

    def __call__(self, inputs: Array, sure_lead: float = math.inf) -> tuple[Array, Array]:
        """A frame skips the attention if the shortcut gives a room `sure_lead` at every step.

        `inputs` are sequences of steps, each with its signal strengths and then its acceleration.
        """
        rssi = self.embed_rssi(inputs[..., : self.shape.rssi_inputs])
        acceleration = self.embed_acceleration(inputs[..., self.shape.rssi_inputs :])
        if not self.shape.dilations:
            hidden = self._attended(rssi, acceleration)
        elif not sure_lead:
            hidden = rssi
        else:
            unsure = (self.layers.lead(self.room(self.norm(rssi))) < sure_lead).any(1)
            more = self._attended(rssi[unsure], acceleration[unsure])
            hidden = self.layers.add_where(unsure, rssi, more)
        hidden = self.dropout(self.norm(hidden)).reshape(*inputs.shape[:2], -1)
        return self.room(hidden), self.hub(hidden)[..., 0]

    def _attended(self, rssi: Array, acceleration: Array) -> Array:
        placed = self.embed_rssi.placed(rssi), self.embed_acceleration.placed(acceleration)
        by_step = self.layers.join([branch(*placed) for branch in self.branches])
        # Interleaved, so that the strided convolution merges the views of one step.
        views = by_step.reshape(len(rssi), len(KERNELS) * self.shape.steps, self.shape.width)
        return self.merge(self.attend(views, views).reshape(by_step.shape))
