"""MDCSA as Jovan et al. 2023 train and use it: each frame of 5 s is decoded alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from localisation import decoding, frames
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.mdcsa import Shape
from localisation.networks import training
from localisation.networks.method import NetworkMethod, RoomNetwork

_FRAMES_AT_ONCE = 256
_AXES = 3


@dataclass
class PublishedMethod(NetworkMethod):
    """The paper searches widths of 128 and 256, 200 or 300 epochs, and rates of 0.01 and 0.0001."""

    width: int = 128
    learning_rate: float = 0.01
    max_epochs: int = 200
    patience: int = 20
    dropout: float = 0.15
    batch_frames: int = 32

    def _train(
        self, home: Home, lessons: Sequence[Lesson], rng: np.random.Generator
    ) -> RoomNetwork:
        wrists = frames.wrists_in(lessons)
        inputs, rooms = frames.labelled_frames(lessons, wrists)
        is_hub = np.isin(home.rooms, home.hubs)
        held_out = training.validation_blocks(len(inputs), block=4)
        taught, checked = np.flatnonzero(~held_out), np.flatnonzero(held_out)

        modalities = wrists * len(home.gateways), wrists * _AXES
        shape = Shape(*modalities, len(home.rooms), frames.FRAME_STEPS, self.width, self.dropout)
        network = RoomNetwork.untrained(shape, rooms)
        deviation, mean = torch.std_mean(torch.from_numpy(inputs[taught]), dim=(0, 1))
        network.mean.copy_(mean)
        network.deviation.copy_(torch.where(deviation > 1e-3, deviation, 1.0))

        def losses(indices: np.ndarray) -> Iterator[Tensor]:
            for batch in _batches(indices, self.batch_frames):
                yield network.loss(inputs[batch], rooms[batch], is_hub)

        training.train(
            network,
            lambda: losses(rng.permutation(taught)),
            lambda: float(sum(losses(checked))),
            learning_rate=self.learning_rate,
            max_epochs=self.max_epochs,
            patience=self.patience,
        )
        return network

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        wrists = self.network.shape.acceleration_inputs // _AXES
        inputs = frames.to_frames(frames.paper_inputs(grid, wrists), grid.start)
        scores = np.concatenate([self.network.scores(b) for b in _batches(inputs, _FRAMES_AT_ONCE)])
        moves = self.network.moves
        room = np.stack([decoding.viterbi(frame, moves) for frame in scores])
        marginal = np.stack([decoding.marginals(frame, moves) for frame in scores])
        probability = np.take_along_axis(marginal, room[..., None], axis=2)[..., 0]
        return frames.from_frames(room, grid), frames.from_frames(probability, grid)


def _batches(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (values[start : start + size] for start in range(0, len(values), size))
