"""The default localiser: a small MDCSA over seconds, taught by clips and decoded as one route.

docs/localiser.md gives what each departure from Jovan et al. 2023 adds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from localisation import features
from localisation.clips import Clips, Reel, Variation
from localisation.features import SECOND
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.networks import training
from localisation.networks.method import NetworkMethod, RoomNetwork, Shape
from localisation.route import Routing
from localisation.steps import true_runs
from localisation.track import UNKNOWN

_CHUNK_FRAMES = 256
_VALIDATION_CLIPS = 96


@dataclass
class CompactMethod(NetworkMethod):
    width: int = 16
    frame_s: int = 4
    dilations_s: Sequence[int] = (1, 2, 4)
    dropout: float = 0.05
    clip_s: int = 40
    batch_clips: int = 20
    epoch_batches: int = 50
    max_epochs: int = 14
    patience: int = 4
    learning_rate: float = 0.03
    variation: Variation = field(default_factory=Variation)
    routing: Routing = field(default_factory=Routing)

    def _train(
        self, home: Home, lessons: Sequence[Lesson], rng: np.random.Generator
    ) -> RoomNetwork:
        reel, is_hub = Reel.of(lessons), np.isin(home.rooms, home.hubs)
        held_out = _held_out(reel)
        taught = Clips(reel.labelled_only(~held_out), is_hub, self.variation, rng)
        checked = Clips(reel.labelled_only(held_out), is_hub, self.variation, rng)
        checks = checked.draw(_VALIDATION_CLIPS, self.clip_s)
        shape = Shape(
            rssi_inputs=checks[0].shape[-1] - features.MOVEMENT_FEATURES,
            acceleration_inputs=features.MOVEMENT_FEATURES,
            rooms=len(home.rooms),
            steps=self.frame_s,
            width=self.width,
            dropout=self.dropout,
            dilations=self.dilations_s,
        )
        network = RoomNetwork.untrained(shape, reel.room)
        training.train(
            network,
            lambda: (
                network.loss(*taught.draw(self.batch_clips, self.clip_s), is_hub)
                for _ in range(self.epoch_batches)
            ),
            lambda: float(network.loss(*checks, is_hub)),
            learning_rate=self.learning_rate,
            max_epochs=self.max_epochs,
            patience=self.patience,
            cooling_epochs=self.max_epochs // 2,
        )
        return network

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        lead = grid.start % SECOND  # seconds of the clock, so that the grid's start does not matter
        ends = (lead, -grid.stop % SECOND)
        rssi_dbm = np.pad(grid.rssi_dbm, [ends, (0, 0), (0, 0)], constant_values=np.nan)
        moved_g = np.pad(features.movement_g(grid), [ends, (0, 0)], constant_values=np.nan)
        room, probability = self.routing.follow(
            self._scores(features.each_second(rssi_dbm, moved_g), grid.start // SECOND),
            home,
            features.mean_movement_g(moved_g, self.routing.walking_g),
            [(lead + start, lead + stop) for start, stop in true_runs(grid.heard)],
        )
        return room[lead : lead + len(grid)], probability[lead : lead + len(grid)]

    def _scores(self, inputs: np.ndarray, first_second: int) -> np.ndarray:
        """Score seconds in chunks fixed to the clock, each played forwards and backwards."""
        shape = self.network.shape
        chunk = _CHUNK_FRAMES * shape.steps
        margin = (sum(shape.dilations) // shape.steps + 2) * shape.steps
        lead = first_second % chunk
        tail = -(lead + len(inputs)) % chunk
        padded = np.pad(inputs, [(margin + lead, tail + margin), (0, 0)], mode="edge")
        scores = []
        for start in range(0, len(padded) - 2 * margin, chunk):
            part = padded[start : start + chunk + 2 * margin]
            forwards, backwards = self.network.scores(np.stack([part, part[::-1]]))
            scores.append(((forwards + backwards[::-1]) / 2)[margin:-margin])
        return np.concatenate(scores)[lead : lead + len(inputs)]


def _held_out(reel: Reel) -> np.ndarray:
    """Return the steps that decide when to stop. Crossings are too few to spare any."""
    labelled = reel.room != UNKNOWN
    spare = labelled & ~reel.near_door
    spare = spare if spare.sum() >= 10 * SECOND else labelled
    held_out = np.zeros(len(labelled), bool)
    held_out[spare] = training.validation_blocks(spare.sum(), block=5 * SECOND, every=10)
    return held_out
