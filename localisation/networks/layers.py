"""The `Layers` that learn."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from localisation.layers import NORM_EPSILON, Layer, Start


class TorchLayers(nn.ModuleList):
    def linear(
        self, inputs: int, outputs: int, bias: bool = True, start: Start = "random"
    ) -> Layer:
        layer = nn.Linear(inputs, outputs, bias)
        if start != "random":
            (nn.init.eye_ if start == "identity" else nn.init.zeros_)(layer.weight)
        return self.append(layer)[-1]

    def norm(self, width: int) -> Layer:
        return self.append(nn.LayerNorm(width, NORM_EPSILON))[-1]

    def dropout(self, share: float) -> Layer:
        return self.append(nn.Dropout(share))[-1]

    def like(self, constant: np.ndarray, x: Tensor) -> Tensor:
        return torch.from_numpy(constant).to(x)

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=-1)

    def pad_steps(self, x: Tensor, before: int, after: int) -> Tensor:
        return F.pad(x, (0, 0, before, after))

    def relu(self, x: Tensor) -> Tensor:
        return F.relu(x)

    def elu(self, x: Tensor) -> Tensor:
        return F.elu(x)

    def glu(self, x: Tensor) -> Tensor:
        return F.glu(x)

    def attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        head = query[:, None], key[:, None], value[:, None]
        return F.scaled_dot_product_attention(*head).squeeze(1)

    def lead(self, scores: Tensor) -> Tensor:
        best = scores.topk(2).values
        return best[..., 0] - best[..., 1]

    def add_where(self, chosen: Tensor, x: Tensor, more: Tensor) -> Tensor:
        return x.index_add(0, chosen.nonzero()[:, 0], more)
