"""MDCSA in torch: the network, its loss, and how it is stored."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.mdcsa import Mdcsa, Shape
from localisation.networks import training
from localisation.networks.crf import Crf
from localisation.networks.layers import TorchLayers
from localisation.track import UNKNOWN

# Sums split over threads round differently, and results must not depend on the machine's cores.
torch.set_num_threads(1)


class RoomNetwork(nn.Module):
    """Scaling, MDCSA and the CRF: all that is learnt, and so all that is stored."""

    mean: Tensor
    deviation: Tensor
    learnt: Tensor  # for each room, whether it had labels

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        inputs = shape.rssi_inputs + shape.acceleration_inputs
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))
        self.register_buffer("learnt", torch.ones(shape.rooms, dtype=torch.bool))
        self.layers = TorchLayers()
        self.mdcsa = Mdcsa(self.layers, shape)
        self.crf = Crf(shape.rooms)

    @classmethod
    def untrained(cls, shape: Shape, labelled_rooms: np.ndarray) -> Self:
        network = cls(shape)
        network.learnt = torch.from_numpy(np.isin(np.arange(shape.rooms), labelled_rooms))
        return network.to(training.device())

    def forward(self, inputs: np.ndarray, sure_lead: float = math.inf) -> tuple[Tensor, Tensor]:
        scaled = (torch.from_numpy(inputs).to(self.mean) - self.mean) / self.deviation
        return self.mdcsa(scaled, sure_lead)

    def loss(
        self,
        inputs: np.ndarray,
        labels: np.ndarray,
        is_hub: np.ndarray,
        sure_lead: float = math.inf,
    ) -> Tensor:
        """Equation 11, for each labelled step: each frame's CRF likelihood and the hallway loss."""
        scores, hub_logit = self(inputs, sure_lead)
        rooms = torch.from_numpy(labels).to(scores.device, torch.long)
        known = (rooms != UNKNOWN).to(scores)
        in_hub = torch.from_numpy(is_hub[labels]).to(scores)
        hallway = F.binary_cross_entropy_with_logits(hub_logit, in_hub, known, reduction="sum")
        frames = (-1, self.shape.steps)
        chains = self.crf(scores.reshape(*frames, self.shape.rooms), rooms.reshape(frames))
        return (chains.sum() + hallway) / known.sum().clamp(min=1)

    @torch.inference_mode()
    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """Return each step's log potential for each room: -inf for one that had no labels."""
        return self(inputs)[0].masked_fill(~self.learnt, -torch.inf).cpu().numpy()

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()}

    @property
    def moves(self) -> np.ndarray:
        return self.crf.moves.detach().cpu().numpy()


class NetworkMethod(Method):
    network: RoomNetwork

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        with training.seeded(seed):
            self.network = self._train(home, lessons, np.random.default_rng(seed))

    @abstractmethod
    def _train(
        self, home: Home, lessons: Sequence[Lesson], rng: np.random.Generator
    ) -> RoomNetwork: ...

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return asdict(self.network.shape), self.network.weights()

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        with training.seeded(0):
            network = RoomNetwork(Shape(**settings))
        network.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        method = cls()
        method.network = network.to(training.device()).eval()
        return method
