"""What a day's rooms say of daily life. None means that it was not measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from localisation.home import find_name
from localisation.steps import STEP_S, bridge, runs, step_at, true_runs
from localisation.track import UNKNOWN, RoomTrack

NIGHT_HOURS = (0, 6)
_SAME_TRIP_S = 300
_LEAST_MOVING_S = 10


def longest_stay_s(track: RoomTrack, windows: pd.DataFrame) -> float | None:
    """Return the longest unbroken time in one room within the usable windows."""
    room = np.full(len(track), UNKNOWN)
    for window in windows[windows.unusable_reason == ""].itertuples():
        steps = slice(step_at(window.start) - track.start, step_at(window.end) - track.start)
        room[steps] = track.room[steps]
    starts, stops = runs(room)
    stays = (stops - starts)[room[starts] != UNKNOWN]
    return round(float(stays.max()) * STEP_S, 1) if len(stays) else None


def toilet_visits(
    room: np.ndarray, moving: np.ndarray, rooms: Sequence[str], toilet_rooms: Sequence[str]
) -> int | None:
    """Count trips, from each second's room. To the basin next door and back is one.

    A stay with hardly any movement is a sleeper who has turned over, and sounds like elsewhere.
    """
    toilets = np.array([find_name(name, toilet_rooms) is not None for name in rooms])
    if not toilets.any():
        return None
    there = bridge(toilets[room] & (room != UNKNOWN), _SAME_TRIP_S)
    return sum(int(moving[start:stop].sum() >= _LEAST_MOVING_S) for start, stop in true_runs(there))
