"""MDCSA as a localiser: the published setting, and the compact one that runs each night."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from localisation import decoding, frames
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.networks import training
from localisation.networks.crf import Crf
from localisation.networks.mdcsa import Mdcsa
from localisation.steps import true_runs
from localisation.track import UNKNOWN

_FRAMES_AT_ONCE = 256

# Sums split over threads round differently, and results must not depend on the machine's cores.
torch.set_num_threads(1)


@dataclass(frozen=True)
class Settings:
    width: int
    learning_rate: float
    max_epochs: int
    patience: int
    dropout: float = 0.15
    batch_frames: int = 32
    # None decodes each frame alone, as published. A number decodes the whole track on the
    # home's doors, and is what each change of room costs.
    change_cost: float | None = None


# The paper searches widths of 128 and 256, 200 or 300 epochs, and rates of 0.01 and 0.0001.
PUBLISHED = Settings(width=128, learning_rate=0.01, max_epochs=200, patience=20)
COMPACT = replace(PUBLISHED, width=16, max_epochs=60, patience=15, change_cost=12.0)


class _Network(nn.Module):
    """Scaling, MDCSA and the CRF: all that is learnt, and so all that is stored."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, settings: Settings, wrists: int, gateways: int, rooms: int) -> None:
        super().__init__()
        self.shape = {"wrists": wrists, "gateways": gateways, "rooms": rooms}
        self.modalities = [wrists * gateways, wrists * 3]
        self.register_buffer("mean", torch.zeros(sum(self.modalities)))
        self.register_buffer("deviation", torch.ones(sum(self.modalities)))
        self.mdcsa = Mdcsa(
            wrists * gateways,
            wrists * 3,
            rooms,
            steps=frames.FRAME_STEPS,
            width=settings.width,
            dropout=settings.dropout,
        )
        self.crf = Crf(rooms)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        scaled = (inputs.to(self.mean.device) - self.mean) / self.deviation
        return self.mdcsa(*scaled.split(self.modalities, dim=-1))

    def loss(self, inputs: Tensor, rooms: Tensor, is_hub: Tensor) -> Tensor:
        """Equation 11, for each labelled step: the CRF's likelihood plus the hallway loss."""
        scores, hub_logit = self(inputs)
        rooms = rooms.to(scores.device)
        known = rooms != UNKNOWN
        hallway = F.binary_cross_entropy_with_logits(
            hub_logit[known], is_hub.to(scores)[rooms[known]], reduction="sum"
        )
        return (self.crf(scores, rooms).sum() + hallway) / known.sum()


class MdcsaMethod(Method):
    network: _Network
    learnt: np.ndarray  # for each room, whether it had labels

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        wrists = frames.wrists_in(lessons)
        all_inputs, all_rooms = frames.labelled_frames(lessons, wrists)
        self.learnt = np.isin(np.arange(len(home.rooms)), all_rooms)
        inputs, rooms = torch.from_numpy(all_inputs), torch.from_numpy(all_rooms).long()
        is_hub = torch.tensor([room in home.hubs for room in home.rooms])
        held_out = training.validation_blocks(len(inputs), block=4)
        taught, checked = (torch.from_numpy(np.flatnonzero(m)) for m in (~held_out, held_out))

        torch.manual_seed(seed)
        network = _Network(self.settings, wrists, len(home.gateways), len(home.rooms))
        deviation, network.mean = torch.std_mean(inputs[taught], dim=(0, 1))
        network.deviation = torch.where(deviation > 1e-3, deviation, 1.0)
        self.network = network.to(training.device())

        def losses(indices: Tensor) -> Iterator[Tensor]:
            for batch in indices.split(self.settings.batch_frames):
                yield network.loss(inputs[batch], rooms[batch], is_hub)

        training.train(
            network,
            lambda: losses(taught[torch.randperm(len(taught))]),
            lambda: float(sum(losses(checked))),
            learning_rate=self.settings.learning_rate,
            max_epochs=self.settings.max_epochs,
            patience=self.settings.patience,
        )

    @torch.inference_mode()
    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        inputs = frames.paper_inputs(grid, self.network.shape["wrists"])
        batches = torch.from_numpy(frames.to_frames(inputs, grid.start)).split(_FRAMES_AT_ONCE)
        scores = torch.cat([self.network(batch)[0] for batch in batches]).cpu().numpy()
        scores[..., ~self.learnt] = -np.inf
        moves = self.network.crf.moves.cpu().numpy()
        if self.settings.change_cost is None:
            flat = scores.reshape(-1, len(home.rooms))
            spans = [(i, i + frames.FRAME_STEPS) for i in range(0, len(flat), frames.FRAME_STEPS)]
            room, probability = (
                frames.from_frames(values.reshape(scores.shape[:2]), grid)
                for values in decoding.decode(flat, moves, spans)
            )
            return room, probability
        moves = moves - self.settings.change_cost * (1 - np.eye(len(home.rooms)))
        moves = np.where(home.adjacency(), moves, -np.inf)
        return decoding.decode(frames.from_frames(scores, grid), moves, true_runs(grid.heard))

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        weights = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        description = {"shape": self.network.shape, "learnt": self.learnt.tolist()}
        return description | {"settings": asdict(self.settings)}, weights

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        method = cls(Settings(**settings["settings"]))
        method.learnt = np.array(settings["learnt"])
        network = _Network(method.settings, **settings["shape"])
        network.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        method.network = network.to(training.device()).eval()
        return method
