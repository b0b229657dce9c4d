"""What a day's rooms say of daily life. None means that it was not measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from localisation.home import find_name
from localisation.steps import STEP_S, bridge, runs, step_at, steps_in, true_runs
from localisation.track import UNKNOWN, RoomTrack

NIGHT_HOURS = (0, 6)
_SAME_TRIP_S = 300
_SHORTEST_VISIT_S = 20


def longest_stay_s(track: RoomTrack, windows: pd.DataFrame) -> float | None:
    """Return the longest unbroken time in one room within the usable windows."""
    room = np.full(len(track), UNKNOWN)
    for window in windows[windows.unusable_reason == ""].itertuples():
        steps = slice(step_at(window.start) - track.start, step_at(window.end) - track.start)
        room[steps] = track.room[steps]
    starts, stops = runs(room)
    stays = (stops - starts)[room[starts] != UNKNOWN]
    return round(float(stays.max()) * STEP_S, 1) if len(stays) else None


def toilet_visits(night: RoomTrack, toilet_rooms: Sequence[str]) -> int | None:
    """Count trips: going from the toilet to the basin next door and back is one."""
    toilets = np.array([find_name(room, toilet_rooms) is not None for room in night.rooms])
    if not toilets.any():
        return None
    there = bridge(toilets[night.room] & (night.room != UNKNOWN), steps_in(_SAME_TRIP_S))
    return sum(stop - start >= steps_in(_SHORTEST_VISIT_S) for start, stop in true_runs(there))
