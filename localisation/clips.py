"""Endless clips to train on, each a few labelled seconds as they might go on another day.

One labelled walk has each crossing once, at one pace. Played faster, slower and backwards, it
teaches where the doors are, and neither how long a crossing takes nor the order of the rooms.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
lazy from scipy.ndimage import maximum_filter1d, uniform_filter1d

from localisation import features
from localisation.features import SECOND
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.steps import bridge, steps_in
from localisation.track import UNKNOWN

_SLIVER_STEPS = steps_in(1)  # annotators leave this much between two rooms
_NEAR_DOOR_STEPS = steps_in(5)
_NEAR_JUMP_STEPS = steps_in(10)
_BETWEEN_LESSONS_STEPS = steps_in(60)


@dataclass(frozen=True)
class Variation:
    """How clips differ from what was recorded. Sizes are standard deviations."""

    door_share: float = 0.4  # of the clips, centred near a change of room
    backwards_share: float = 0.5
    log_pace: float = 0.55
    hub_slowdowns: Sequence[float] = (1, 1.5, 2.2, 3)  # each clip has one of them
    band_db: float = 3.0  # or a band that is a little stronger today would seem slower
    gateway_db: float = 1.0
    posture_db: float = 1.5
    packet_db: float = 1.5
    most_packets_lost: float = 0.4
    borrowed_movement_share: float = 0.5  # or what is done in a room would give it away


@dataclass(frozen=True)
class Reel:
    """The steps of all lessons end to end, once for each wrist."""

    rssi_dbm: np.ndarray  # step, gateway
    moved_g: np.ndarray
    room: np.ndarray

    @classmethod
    def of(cls, lessons: Sequence[Lesson], home: Home) -> Self:
        parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        for lesson in lessons:
            grid, room = lesson.grid, _without_jumps(without_slivers(lesson.room), home)
            moved_g = features.movement_g(grid)
            for wrist in range(len(grid.wearables)):
                heard = replace(grid, rssi_dbm=grid.rssi_dbm[:, wrist, None]).heard
                known = np.where(heard, room, UNKNOWN)
                parts.append((grid.rssi_dbm[:, wrist], moved_g[:, wrist], known))
        rssi_dbm, moved, rooms = zip(*parts, strict=True)
        return cls(_spaced(rssi_dbm, np.nan), _spaced(moved, np.nan), _spaced(rooms, UNKNOWN))

    @property
    def near_door(self) -> np.ndarray:
        before = np.roll(self.room, 1)
        changes = (self.room != before) & (self.room != UNKNOWN) & (before != UNKNOWN)
        return maximum_filter1d(changes, 2 * _NEAR_DOOR_STEPS + 1) & (self.room != UNKNOWN)


class Clips:
    """Draws clips from a reel, favouring doors and the rooms that have few labels."""

    def __init__(
        self, reel: Reel, is_hub: np.ndarray, variation: Variation, rng: np.random.Generator
    ) -> None:
        self.reel, self.variation, self.rng = reel, variation, rng
        known = reel.room != UNKNOWN
        chance = known / np.sqrt(np.bincount(reel.room + 1)[reel.room + 1])
        chance *= (1 - variation.door_share) / chance.sum()
        chance += variation.door_share * reel.near_door / max(reel.near_door.sum(), 1)
        self.cumulative_chance = chance.cumsum() / chance.sum()
        # Eased in and out, or the change of pace would give the door away.
        in_hub = uniform_filter1d((known & is_hub[reel.room]).astype(float), 2 * SECOND - 1)
        self.clocks = [np.cumsum(slowdown**in_hub) for slowdown in variation.hub_slowdowns]

    def draw(self, count: int, seconds: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the features (clip, second, feature) and rooms (clip, second) of new clips."""
        steps = self._played_steps(count, seconds * SECOND)
        inputs = features.each_second(
            self._heard_anew(self.reel.rssi_dbm[steps]).reshape(steps.size, 1, -1),
            self._moved_anew(self.reel.moved_g[steps]).reshape(steps.size, 1),
        )
        return inputs.reshape(count, seconds, -1), self.reel.room[steps[:, SECOND // 2 :: SECOND]]

    def _played_steps(self, count: int, length: int) -> np.ndarray:
        wander = self._drift(count, length, 1, every=5 * SECOND)[..., 0]
        pace = np.exp(self.variation.log_pace * (wander + 0.6 * self._normal(count, 1)))
        pace[self.rng.random(count) < self.variation.backwards_share] *= -1
        played = pace.cumsum(axis=1)
        played = played - played[:, length // 2, None]
        middle = np.searchsorted(self.cumulative_chance[:-1], self.rng.random((count, 1)), "right")
        steps = np.empty(played.shape, int)
        for number, clock in enumerate(self.clocks):
            clips = slice(number, None, len(self.clocks))
            steps[clips] = np.searchsorted(clock, clock[middle[clips]] + played[clips])
        return steps.clip(0, len(self.reel.room) - 1)

    def _heard_anew(self, rssi_dbm: np.ndarray) -> np.ndarray:
        count, length, gateways = rssi_dbm.shape
        vary, chance = self.variation, self.rng.random
        rssi_dbm += vary.band_db * self._normal(count, 1, 1)
        rssi_dbm += vary.gateway_db * self._normal(count, 1, gateways)
        rssi_dbm += vary.posture_db * self._drift(count, length, gateways, every=3 * SECOND)
        rssi_dbm += vary.packet_db * self._normal(count, length, gateways)
        lost = chance(rssi_dbm.shape) < vary.most_packets_lost * chance((count, 1, gateways))
        lost |= rssi_dbm < features.SILENCE_DBM + 3 * self._normal(count, 1, gateways)
        return np.where(lost, np.nan, rssi_dbm)

    def _moved_anew(self, moved_g: np.ndarray) -> np.ndarray:
        borrows = self.rng.random((len(moved_g), 1)) < self.variation.borrowed_movement_share
        moved_g = np.where(borrows, np.roll(moved_g, 1, axis=0), moved_g)
        return moved_g * np.exp(0.3 * self._normal(len(moved_g), 1))

    def _normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape, dtype=np.float32)

    def _drift(self, count: int, length: int, channels: int, *, every: int) -> np.ndarray:
        """Return noise that moves in straight lines to a new value `every` so many places."""
        knot, along = np.divmod(np.arange(length) + self.rng.integers(every), every)
        knots = self._normal(count, knot[-1] + 2, channels)
        share = (along[:, None] / every).astype(np.float32)
        return knots[:, knot] * (1 - share) + knots[:, knot + 1] * share


def without_slivers(room: np.ndarray) -> np.ndarray:
    """Give a moment between two labels the earlier one, so that the door is seen."""
    known = room != UNKNOWN
    latest = np.maximum.accumulate(np.where(known, np.arange(len(room)), 0))
    return np.where(bridge(known, _SLIVER_STEPS), room[latest], UNKNOWN)


def _without_jumps(room: np.ndarray, home: Home) -> np.ndarray:
    """Drop the labels around a jump over a hub: the crossing is in there, under another name."""
    is_room = (room != UNKNOWN) & ~np.isin(home.rooms, home.hubs)[room]
    jumps = is_room & np.roll(is_room, 1) & ~home.adjacency()[np.roll(room, 1), room]
    doubted = maximum_filter1d(jumps, 2 * _NEAR_JUMP_STEPS + 1)
    # A room with no other labels keeps these, or it could not be learnt at all.
    return np.where(doubted & np.isin(room, room[~doubted]), UNKNOWN, room)


def _spaced(parts: Sequence[np.ndarray], blank: float) -> np.ndarray:
    gap = np.full((_BETWEEN_LESSONS_STEPS, *parts[0].shape[1:]), blank, parts[0].dtype)
    return np.concatenate([gap, *(piece for part in parts for piece in (part, gap))])
