"""The networks as Jovan et al. 2023 train and use them: each frame of 5 s is decoded alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from torch import Tensor

from localisation import decoding, frames
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.mdcsa import Shape
from localisation.networks import training
from localisation.networks.dtml import AltDtml, Dtml
from localisation.networks.method import Network, RoomNetwork
from localisation.networks.tener import Tener

NETWORKS: dict[str, type[Network]] = {
    "mdcsa": RoomNetwork,
    "tener": Tener,
    "dtml": Dtml,
    "alt-dtml": AltDtml,
}
_FRAMES_AT_ONCE = 256
_AXES = 3


@dataclass
class PublishedMethod(Method):
    """Every combination of the listed settings is trained, and the validation loss chooses."""

    architecture: str = "mdcsa"
    widths: Sequence[int] = (32,)
    epochs: int = 200  # at most, and the best is kept
    learning_rates: Sequence[float] = (0.01,)
    epoch_frames: int | None = 512  # drawn afresh, so that days of labels train as fast as an hour
    patience: int = 20
    dropout: float = 0.15
    batch_frames: int = 32

    @classmethod
    def as_published(cls, architecture: str) -> Self:
        """Its search of 200 or 300 epochs is one run here: the longer holds the shorter."""
        return cls(architecture, (128, 256), 300, (0.01, 0.0001), epoch_frames=None)

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        wrists = frames.wrists_in(lessons)
        inputs, rooms = frames.labelled_frames(lessons, wrists)
        sizes = wrists * len(home.gateways), wrists * _AXES, len(home.rooms), frames.FRAME_STEPS
        is_hub, trained = np.isin(home.rooms, home.hubs), []
        for width, rate in product(self.widths, self.learning_rates):
            with training.seeded(seed):
                shape = Shape(*sizes, width, self.dropout)
                network = NETWORKS[self.architecture].untrained(shape, rooms)
                loss = self._train(network, inputs, rooms, is_hub, rate, seed)
            trained.append((loss, network, {"width": width, "learning_rate": rate}))
        _, self.network, self.chosen = min(trained, key=lambda one: one[0])

    def _train(
        self,
        network: Network,
        inputs: np.ndarray,
        rooms: np.ndarray,
        is_hub: np.ndarray,
        rate: float,
        seed: int,
    ) -> float:
        rng, held_out = np.random.default_rng(seed), training.validation_blocks(len(inputs), 4)
        taught = np.flatnonzero(~held_out)
        checked = rng.permutation(np.flatnonzero(held_out))[: self.epoch_frames]
        network.learn_scaling(inputs[taught])

        def losses(indices: np.ndarray, size: int) -> Iterator[Tensor]:
            for batch in _batches(indices, size):
                yield network.loss(inputs[batch], rooms[batch], is_hub)

        return training.train(
            network,
            lambda: losses(rng.permutation(taught)[: self.epoch_frames], self.batch_frames),
            lambda: float(sum(losses(checked, _FRAMES_AT_ONCE))),
            learning_rate=rate,
            max_epochs=self.epochs,
            patience=self.patience,
        )

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        wrists = self.network.shape.acceleration_inputs // _AXES
        inputs = frames.to_frames(frames.paper_inputs(grid, wrists), grid.start)
        scores = np.concatenate([self.network.scores(b) for b in _batches(inputs, _FRAMES_AT_ONCE)])
        moves = self.network.moves
        room = np.stack([decoding.viterbi(frame, moves) for frame in scores])
        marginal = np.stack([decoding.marginals(frame, moves) for frame in scores])
        probability = np.take_along_axis(marginal, room[..., None], axis=2)[..., 0]
        return frames.from_frames(room, grid), frames.from_frames(probability, grid)

    def choices(self) -> dict[str, Any]:
        return self.chosen

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        settings = {"architecture": self.architecture, "chosen": self.chosen}
        return settings | {"shape": asdict(self.network.shape)}, self.network.weights()

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        method = cls(settings["architecture"])
        method.network = NETWORKS[method.architecture].trained(Shape(**settings["shape"]), arrays)
        method.chosen = settings["chosen"]
        return method


def _batches(values: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (values[start : start + size] for start in range(0, len(values), size))
