"""What a network is built from, so that one description of it serves torch and NumPy alike.

torch trains. NumPy runs what was learnt, because loading torch takes 3 s and 500 MB.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, Literal, Protocol

import numpy as np
lazy from scipy.special import expit, softmax

type Array = Any  # NumPy's or torch's, with features last
type Layer = Callable[[Array], Array]
type Start = Literal["random", "identity", "zero"]

STORED = "layers"  # weights are named like layers.0.weight, in the order in which they were made
NORM_EPSILON = 1e-5


class Layers(Protocol):
    def linear(self, inputs: int, outputs: int, bias: bool = ..., start: Start = ...) -> Layer: ...
    def norm(self, width: int) -> Layer: ...
    def dropout(self, share: float) -> Layer: ...

    def like(self, constant: np.ndarray, x: Array) -> Array: ...
    def join(self, parts: Sequence[Array]) -> Array: ...
    def pad_steps(self, x: Array, before: int, after: int) -> Array: ...
    def relu(self, x: Array) -> Array: ...
    def elu(self, x: Array) -> Array: ...
    def glu(self, x: Array) -> Array: ...
    def attend(self, query: Array, key: Array, value: Array) -> Array: ...
    def lead(self, scores: Array) -> Array: ...
    def add_where(self, chosen: Array, x: Array, more: Array) -> Array: ...


class LearntLayers:
    """Hands out stored weights, in NumPy."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights, self._numbers = weights, count()

    def linear(self, inputs: int, outputs: int, bias: bool = True, start: Start = "zero") -> Layer:
        weight, offset = self._next()
        # As one matrix, or each short frame would be multiplied alone.
        return lambda x: (x.reshape(-1, inputs) @ weight.T + offset).reshape(*x.shape[:-1], outputs)

    def norm(self, width: int) -> Layer:
        gain, offset = self._next()
        averaging = np.full((width, 1), 1 / width, np.float32)  # quicker than a mean along rows

        def normalise(x: np.ndarray) -> np.ndarray:
            rows = x.reshape(-1, width)
            rows = rows - rows @ averaging
            deviation = np.sqrt(rows**2 @ averaging + NORM_EPSILON)
            return (rows / deviation * gain + offset).reshape(x.shape)

        return normalise

    def dropout(self, share: float) -> Layer:
        next(self._numbers)
        return lambda x: x

    def like(self, constant: np.ndarray, x: Array) -> Array:
        return constant

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=-1)

    def pad_steps(self, x: Array, before: int, after: int) -> Array:
        return np.pad(x, [(0, 0), (before, after), (0, 0)])

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def elu(self, x: Array) -> Array:
        return np.maximum(x, 0) + np.expm1(np.minimum(x, 0))

    def glu(self, x: Array) -> Array:
        value, gate = np.split(x, 2, axis=-1)
        return value * expit(gate)

    def attend(self, query: Array, key: Array, value: Array) -> Array:
        return softmax(query @ key.mT * query.shape[-1] ** -0.5, axis=-1) @ value

    def lead(self, scores: Array) -> Array:
        ranked = np.sort(scores)
        return ranked[..., -1] - ranked[..., -2]

    def add_where(self, chosen: Array, x: Array, more: Array) -> Array:
        x = x.copy()
        x[chosen] += more
        return x

    def _next(self) -> tuple[np.ndarray, np.ndarray | float]:
        name = f"{STORED}.{next(self._numbers)}"
        return self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias", 0.0)
