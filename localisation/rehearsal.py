"""A labelled walk, localised again with any of its gateways, each part by a model of the rest.

The default localiser takes seconds to train, and advice takes hundreds of trainings. So a linear
discriminant stands in for its network, between the same features and the same route.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
lazy from scipy.ndimage import maximum_filter1d, uniform_filter1d
lazy from scipy.special import log_softmax

from localisation import agreement, features
from localisation.clips import without_slivers
from localisation.features import SECOND
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.route import Routing
from localisation.steps import runs, true_runs
from localisation.track import UNKNOWN, Crossing, timed_crossings

_FOLDS, _BLOCK_S = 5, 20
_SMOOTHED_S = (3, 7)
_GUARD_S = max(_SMOOTHED_S)  # so that no reading is both taught and tested
_RIDGE = 0.02
_LEAST_LOG_ODDS = -6.0  # a discriminant is far too sure of itself
_MOST_S = 3600  # more would change little, and someone is waiting
_BETWEEN_STEPS = 2 * _GUARD_S * SECOND


@dataclass(frozen=True)
class Showing:
    f1: float
    found: int  # of the labelled crossings
    false: int  # crossings that are claimed, and not labelled


class Rehearsal:
    def __init__(self, home: Home, lessons: Sequence[Lesson]) -> None:
        self.home, self._shown = home, dict[frozenset[str], Showing]()
        self.rssi_dbm, self.moved_g, self.room = _end_to_end(lessons, len(home.gateways))
        self.live = frozenset(compress(home.gateways, ~np.isnan(self.rssi_dbm).all(axis=(0, 1))))
        self.crossings = self._crossings(self.room)
        self.label = self.room[SECOND // 2 :: SECOND]
        self.labelled_s = int((self.label != UNKNOWN).sum())
        fold = np.arange(len(self.label)) // _BLOCK_S % _FOLDS
        self.splits = [
            (~maximum_filter1d(tested, 2 * _GUARD_S + 1) & (self.label != UNKNOWN), tested)
            for tested in fold == np.arange(_FOLDS)[:, None]
        ]

    def using(self, gateways: Collection[str]) -> Showing:
        """Return how the walk is localised with these gateways alone."""
        if (key := self.live.intersection(gateways)) not in self._shown:
            room = self._route(key) if key else np.full_like(self.room, UNKNOWN)
            counts = agreement.confusion(self.room, room, len(self.home.rooms))
            claimed = self._crossings(room)
            found = int((agreement.match(self.crossings, claimed) != agreement.NOT_FOUND).sum())
            f1 = agreement.overall_scores(counts)["f1"]
            self._shown[key] = Showing(f1, found, len(claimed) - found)
        return self._shown[key]

    def merit(self, gateways: Collection[str]) -> float:
        """Rooms and crossings count alike."""
        shown = self.using(gateways)
        return shown.f1 + shown.found / max(len(self.crossings), 1)

    def best_addition(self, chosen: Sequence[str]) -> str:
        others = (name for name in self.home.gateways if name not in chosen)
        return max(others, key=lambda name: self.merit([*chosen, name]))

    def _route(self, gateways: frozenset[str]) -> np.ndarray:
        columns = [name in gateways for name in self.home.gateways]
        rssi_dbm = np.ascontiguousarray(self.rssi_dbm[:, :, columns])
        heard = features.each_second(rssi_dbm, self.moved_g)[:, : -features.MOVEMENT_FEATURES]
        inputs = np.hstack([uniform_filter1d(heard, s, axis=0) for s in _SMOOTHED_S], dtype=float)
        scores = np.zeros((len(inputs), len(self.home.rooms)))
        for taught, tested in self.splits:
            if taught.any():
                scores[tested] = self._discriminant(inputs, taught, tested)
        routing = Routing()
        moved_g = features.mean_movement_g(self.moved_g, routing.walking_g)
        return routing.follow(scores, self.home, moved_g, true_runs(self.room != UNKNOWN))[0]

    def _discriminant(
        self, inputs: np.ndarray, taught: np.ndarray, tested: np.ndarray
    ) -> np.ndarray:
        """Return log probabilities. scikit-learn's takes longer to load than all of this to run."""
        member = self.label[taught] == np.arange(len(self.home.rooms))[:, None]
        means = member @ inputs[taught] / member.sum(axis=1, keepdims=True).clip(1)
        apart = inputs[taught] - means[self.label[taught]]
        spread = apart.T @ apart / len(apart) + _RIDGE * np.eye(inputs.shape[1])
        weights = np.linalg.solve(spread, means.T)
        scores = inputs[tested] @ weights - (means.T * weights).sum(axis=0) / 2
        scores[:, ~member.any(axis=1)] = -np.inf
        return log_softmax(scores, axis=1).clip(_LEAST_LOG_ODDS)

    def _crossings(self, room: np.ndarray) -> list[Crossing]:
        return timed_crossings(room, np.isin(self.home.rooms, self.home.hubs))


def _end_to_end(lessons: Sequence[Lesson], gateways: int) -> tuple[np.ndarray, ...]:
    """Return the strengths, movement and labels of the labelled steps, in whole seconds."""
    stays = [
        (lesson.grid.between(lesson.grid.start + start, lesson.grid.start + stop), room[start:stop])
        for lesson in lessons
        for room in [without_slivers(lesson.room) if len(lesson.grid) else lesson.room]
        for start, stop in true_runs(room != UNKNOWN)
    ]
    length = sum(len(room) + _BETWEEN_STEPS for _, room in stays) // SECOND * SECOND
    wrists = max((len(grid.wearables) for grid, _ in stays), default=1)
    rssi_dbm = np.full((length, wrists, gateways), np.nan, np.float32)
    moved_g, rooms = np.full((length, wrists), np.nan, np.float32), np.full(length, UNKNOWN)
    at = 0
    for grid, room in stays:
        here = slice(at, at + len(room)), slice(len(grid.wearables))
        rssi_dbm[here], moved_g[here] = grid.rssi_dbm, features.movement_g(grid)
        rooms[here[0]] = room
        at += len(room) + _BETWEEN_STEPS
    kept = _thinned(rooms[::SECOND]).repeat(SECOND)
    return rssi_dbm[kept], moved_g[kept], rooms[kept]


def _thinned(label: np.ndarray) -> np.ndarray:
    """Keep the seconds nearest a change of room: a long sit says the same thing over and over."""
    starts, stops = runs(label)
    second = np.arange(len(label))
    inside = np.minimum(
        second - starts.repeat(stops - starts), stops.repeat(stops - starts) - second
    )
    reach = np.sort(inside)[:_MOST_S].max(initial=0)
    return inside <= max(reach, _GUARD_S)
