"""The room at each step: what every localiser gives, and what labels become."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from localisation.home import Home, find_name
from localisation.steps import STEP_MS, STEP_S, runs, times_of, unix_ms

UNKNOWN = -1


class Crossing(NamedTuple):
    origin: object
    destination: object
    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return round(float(self.end_s - self.start_s), 3)


@dataclass(frozen=True)
class RoomTrack:
    """Consecutive steps of one person, each in a room or UNKNOWN."""

    start: int  # the first step, counted from the epoch
    rooms: tuple[str, ...]
    room: np.ndarray  # for each step, an index into `rooms`
    confidence: np.ndarray  # for each step, from 0 to 1: how sure its room is

    def __len__(self) -> int:
        return len(self.room)

    def between(self, start: int, stop: int) -> Self:
        """Return the steps from `start` to `stop`, UNKNOWN where this track does not reach."""
        room = np.full(stop - start, UNKNOWN, self.room.dtype)
        confidence = np.zeros(stop - start, self.confidence.dtype)
        first, last = max(start, self.start), min(stop, self.start + len(self))
        if first < last:
            source = slice(first - self.start, last - self.start)
            room[first - start : last - start] = self.room[source]
            confidence[first - start : last - start] = self.confidence[source]
        return replace(self, start=start, room=room, confidence=confidence)

    def visits(self) -> pd.DataFrame:
        """Return each unbroken stay in one room: start, end, room and mean confidence."""
        starts, stops = runs(self.room)
        confidence = np.add.reduceat(self.confidence, starts, dtype=float) / (stops - starts)
        known = self.room[starts] != UNKNOWN
        return pd.DataFrame(
            {
                "start": times_of(self.start + starts[known]),
                "end": times_of(self.start + stops[known]),
                "room": np.array(self.rooms)[self.room[starts[known]]],
                "confidence": confidence[known],
            }
        )


def crossings(room: np.ndarray, in_hub: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which stay was left and which reached, for each way through hubs to another room.

    `room` and `in_hub` have a value for each stay, in order.
    """
    in_rooms = np.flatnonzero(~in_hub)
    left, reached = in_rooms[:-1], in_rooms[1:]
    crossed = (reached > left + 1) & (room[left] != room[reached])
    return left[crossed], reached[crossed]


def timed_crossings(room: np.ndarray, is_hub: np.ndarray, cap_s: float = np.inf) -> list[Crossing]:
    """Return the `crossings` in each step's room, in seconds from the first step."""
    starts, stops = runs(room)
    stays = room[starts]
    found = (
        Crossing(int(stays[i]), int(stays[j]), stops[i] * STEP_S, starts[j] * STEP_S)
        for i, j in zip(*crossings(stays, is_hub[stays] & (stays != UNKNOWN)), strict=True)
        if UNKNOWN not in (stays[i], stays[j])
    )
    return [one for one in found if one.duration_s <= cap_s]


def label_steps(labels: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return each label's first step and the one after its last. A step's middle decides."""
    start, stop = ((unix_ms(labels[end]) + STEP_MS // 2 - 1) // STEP_MS for end in ("start", "end"))
    return start, stop


def labelled_track(labels: pd.DataFrame, home: Home, start: int, stop: int) -> RoomTrack:
    """Turn labels (start, end, room) into a track.

    Time with contradictory labels is UNKNOWN, and so is time in a room that the home lacks.
    """
    room = np.full(stop - start, UNKNOWN, np.int16)
    contradicted = np.zeros(stop - start, bool)
    indices = {name: find_name(name, home.rooms) for name in labels.room.unique()}
    firsts, lasts = (np.clip(steps - start, 0, stop - start) for steps in label_steps(labels))
    for first, last, name in zip(firsts, lasts, labels.room, strict=True):
        if known := indices[name]:
            index = home.rooms.index(known)
            contradicted[first:last] |= (room[first:last] != UNKNOWN) & (room[first:last] != index)
            room[first:last] = index
        else:
            contradicted[first:last] = True
    room[contradicted] = UNKNOWN
    return RoomTrack(start, home.rooms, room, (room != UNKNOWN).astype(np.float32))
