"""What the networks share in torch, their scaling, loss and storage; and MDCSA's own loss."""

import math
from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from localisation.mdcsa import Mdcsa, Shape
from localisation.networks import training
from localisation.networks.crf import Crf
from localisation.networks.layers import TorchLayers
from localisation.track import UNKNOWN

# Sums split over threads round differently, and results must not depend on the machine's cores.
torch.set_num_threads(1)


class Network(nn.Module):
    """All that is learnt, and so all that is stored. `forward` gives each step's room scores."""

    mean: Tensor
    deviation: Tensor
    learnt: Tensor  # for each room, whether it had labels
    crf: Crf

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        inputs = shape.rssi_inputs + shape.acceleration_inputs
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("deviation", torch.ones(inputs))
        self.register_buffer("learnt", torch.ones(shape.rooms, dtype=torch.bool))

    @classmethod
    def untrained(cls, shape: Shape, labelled_rooms: np.ndarray) -> Self:
        network = cls(shape)
        network.learnt = torch.from_numpy(np.isin(np.arange(shape.rooms), labelled_rooms))
        return network.to(training.device())

    @classmethod
    def trained(cls, shape: Shape, weights: Mapping[str, np.ndarray]) -> Self:
        with training.seeded(0):
            network = cls(shape)
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return network.to(training.device()).eval()

    def scaled(self, inputs: np.ndarray) -> Tensor:
        """What was not measured is taken to be the mean."""
        return ((torch.from_numpy(inputs).to(self.mean) - self.mean) / self.deviation).nan_to_num()

    def learn_scaling(self, inputs: np.ndarray) -> None:
        steps = torch.from_numpy(inputs).flatten(end_dim=1)
        mean = steps.nanmean(dim=0).nan_to_num()
        deviation = (steps - mean).square().nanmean(dim=0).sqrt()
        self.mean.copy_(mean)
        self.deviation.copy_(torch.where(deviation > 1e-3, deviation, 1.0))

    def room_scores(self, inputs: np.ndarray) -> Tensor:
        return self(inputs)

    def loss(self, inputs: np.ndarray, labels: np.ndarray, is_hub: np.ndarray) -> Tensor:
        return self._for_each_step(self(inputs), labels)

    def _for_each_step(self, scores: Tensor, labels: np.ndarray, more: Tensor | int = 0) -> Tensor:
        """Share each frame's CRF likelihood, and any more loss, among the labelled steps."""
        rooms = torch.from_numpy(labels).to(scores.device, torch.long)
        frames = (-1, self.shape.steps)
        chains = self.crf(scores.reshape(*frames, self.shape.rooms), rooms.reshape(frames))
        return (chains.sum() + more) / (rooms != UNKNOWN).to(scores).sum().clamp(min=1)

    @torch.inference_mode()
    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """Return each step's log potential for each room: -inf for one that had no labels."""
        return self.room_scores(inputs).masked_fill(~self.learnt, -torch.inf).cpu().numpy()

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy() for name, value in self.state_dict().items()}

    @property
    def moves(self) -> np.ndarray:
        return self.crf.moves.detach().cpu().numpy()


class RoomNetwork(Network):
    """MDCSA, whose `forward` gives a hub logit too."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.layers = TorchLayers()
        self.mdcsa = Mdcsa(self.layers, shape)
        self.crf = Crf(shape.rooms)

    def forward(self, inputs: np.ndarray, sure_lead: float = math.inf) -> tuple[Tensor, Tensor]:
        return self.mdcsa(self.scaled(inputs), sure_lead)

    def room_scores(self, inputs: np.ndarray) -> Tensor:
        return self(inputs)[0]

    def loss(
        self,
        inputs: np.ndarray,
        labels: np.ndarray,
        is_hub: np.ndarray,
        sure_lead: float = math.inf,
    ) -> Tensor:
        """Equation 11: the CRF likelihood and the hallway loss."""
        scores, hub_logit = self(inputs, sure_lead)
        known, in_hub = (
            torch.from_numpy(x).to(scores) for x in (labels != UNKNOWN, is_hub[labels])
        )
        hallway = F.binary_cross_entropy_with_logits(hub_logit, in_hub, known, reduction="sum")
        return self._for_each_step(scores, labels, hallway)
