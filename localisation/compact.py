"""The default localiser: a small MDCSA over seconds, taught by clips and decoded as one route.

docs/localiser.md gives what each departure from Jovan et al. 2023 adds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Self

import numpy as np

from localisation import features, outages
from localisation.clips import Clips, Reel, Variation
from localisation.features import SECOND
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.layers import LearntLayers
from localisation.localiser import Lesson, Method
from localisation.mdcsa import Mdcsa, Shape
from localisation.route import Routing
from localisation.seats import reseated
from localisation.steps import true_runs
from localisation.track import UNKNOWN
lazy from localisation.networks.method import RoomNetwork
lazy from localisation.networks.training import Descent, seeded

_CHUNK_FRAMES = 1024
_BATCHES_AT_ONCE = 10
_BETAS = (0.9, 0.97)  # RAdam's usual warm-up would outlast so short a training


@dataclass
class CompactMethod(Method):
    """It trains for a fixed time: clips never repeat, and a walk has no crossings to spare."""

    width: int = 24
    frame_s: int = 4
    dilations_s: Sequence[int] = (1, 2, 4, 8, 16)
    dropout: float = 0.15
    clip_s: int = 60
    batch_clips: int = 12
    shortcut_batches: int = 1100  # without the attention, which takes four times as long
    whole_batches: int = 150
    learning_rate: float = 0.02
    sure_lead: float = 2.0  # most of a day is spent plainly in one room, and needs no attention
    # Recordings are scored at each, backwards if negative, which blurs any usual duration.
    paces: Sequence[float] = (2 / 3, -1.5)
    variation: Variation = field(default_factory=Variation)
    routing: Routing = field(default_factory=Routing)

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        reel, is_hub = Reel.of(lessons, home), np.isin(home.rooms, home.hubs)
        clips = Clips(reel, is_hub, self.variation, np.random.default_rng(seed))
        shape = Shape(
            rssi_inputs=clips.draw(1, 1)[0].shape[-1] - features.MOVEMENT_FEATURES,
            acceleration_inputs=features.MOVEMENT_FEATURES,
            rooms=len(home.rooms),
            steps=self.frame_s,
            width=self.width,
            dropout=self.dropout,
            dilations=self.dilations_s,
        )
        total = self.shortcut_batches + self.whole_batches
        with seeded(seed):
            network = RoomNetwork.untrained(shape, reel.room)
            descent = Descent(network, _BETAS)
            for done, batch in enumerate(islice(self._batches(clips), total)):
                loss = network.loss(*batch, is_hub, 0 if done < self.shortcut_batches else math.inf)
                descent.step(loss, self.learning_rate * min(1, 2 * (1 - done / total)))
        self._take(shape, network.weights())

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return asdict(self.network.shape), self.weights

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        method = cls()
        method._take(Shape(**settings), dict(arrays))
        return method

    def _take(self, shape: Shape, weights: dict[str, np.ndarray]) -> None:
        self.weights, self.network = weights, Mdcsa(LearntLayers(weights), shape)

    def _batches(self, clips: Clips) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        while True:
            drawn = clips.draw(_BATCHES_AT_ONCE * self.batch_clips, self.clip_s)
            yield from zip(*(np.split(part, _BATCHES_AT_ONCE) for part in drawn), strict=True)

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        grid, guessed = outages.bridged(grid)
        lead = grid.start % SECOND  # seconds of the clock, so that the grid's start does not matter
        ends = (lead, -grid.stop % SECOND)
        rssi_dbm = np.pad(grid.rssi_dbm, [ends, (0, 0), (0, 0)], constant_values=np.nan)
        moved_g = np.pad(features.movement_g(grid), [ends, (0, 0)], constant_values=np.nan)
        scores = self._scores(features.each_second(rssi_dbm, moved_g), grid.start // SECOND)
        moved_g = features.mean_movement_g(moved_g, self.routing.walking_g)
        heard = [(lead + start, lead + stop) for start, stop in true_runs(grid.heard)]
        room, confidence = self.routing.follow(scores, home, moved_g, heard)
        room[self.routing.untimed(room, scores, home, moved_g, np.pad(guessed, ends))] = UNKNOWN
        routed, room = room, reseated(room, scores, home, moved_g)
        confidence = np.where(room == routed, confidence, np.minimum(confidence, 1 - confidence))
        return room[lead : lead + len(grid)], confidence[lead : lead + len(grid)]

    def _scores(self, inputs: np.ndarray, first_second: int) -> np.ndarray:
        """Score seconds in chunks fixed to the clock, each played at all of the paces."""
        shape = self.network.shape
        chunk = _CHUNK_FRAMES * shape.steps
        margin = math.ceil((sum(shape.dilations) + 2 * shape.steps) * max(map(abs, self.paces)))
        lead = first_second % chunk
        tail = -(lead + len(inputs)) % chunk
        padded = np.pad(
            inputs.astype(np.float32), [(margin + lead, tail + margin), (0, 0)], mode="edge"
        )
        scores = []
        for start in range(0, len(padded) - 2 * margin, chunk):
            part = padded[start : start + chunk + 2 * margin]
            mean = np.mean([self._played(part, pace) for pace in self.paces], axis=0)
            scores.append(mean[margin:-margin])
        wanted = np.concatenate(scores)[lead : lead + len(inputs)]
        return np.where(self.weights["learnt"], wanted, -np.inf)

    def _played(self, inputs: np.ndarray, pace: float) -> np.ndarray:
        """Return each second's scores, from `inputs` played at another pace about their middle."""
        steps, middle = self.network.shape.steps, (len(inputs) - 1) / 2
        length = math.ceil(len(inputs) / abs(pace) / steps) * steps
        played = _between(inputs, middle + (np.arange(length) - (length - 1) / 2) * pace)
        (scores,), _ = self.network(played[None], self.sure_lead)
        return _between(scores, (length - 1) / 2 + (np.arange(len(inputs)) - middle) / pace)


def _between(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Interpolate rows at fractional places."""
    before = places.astype(int).clip(0, len(rows) - 2)
    share = (places - before).clip(0, 1).astype(rows.dtype)
    return rows[before] + share[:, None] * (rows[before + 1] - rows[before])
