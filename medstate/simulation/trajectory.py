"""Where a person truly was, and what they were doing."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from medstate.simulation.floor_plan import FloorPlan


class Activity(IntEnum):
    SLEEP = 0
    REST = 1
    CHORES = 2
    WALK = 3


def utc(unix_s: ArrayLike) -> pd.DatetimeIndex:
    """Return Unix times as UTC timestamps, to the millisecond."""
    unix_ms = np.rint(np.multiply(unix_s, 1000)).astype(np.int64)
    return pd.DatetimeIndex(unix_ms.view("datetime64[ms]"), tz="UTC")


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Straight legs at a steady speed, end to end. A leg on the spot is a stay."""

    plan: FloorPlan
    time_s: np.ndarray  # Unix time of each of the legs + 1 ends
    position_m: np.ndarray  # (legs + 1, 2)
    room: np.ndarray  # each leg's, by name
    activity: np.ndarray  # each leg's
    heading_rad: np.ndarray  # each leg's, anticlockwise from east

    def visits(self) -> pd.DataFrame:
        """Return `start`, `end` and `room` of each unbroken stay in a room or hub."""
        legs = {"start": utc(self.time_s[:-1]), "end": utc(self.time_s[1:]), "room": self.room}
        return join_visits(pd.DataFrame(legs))

    def sample(self, rate_hz: float, delay_s: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return evenly spaced Unix times, and the leg in which each falls."""
        first_s = self.time_s[0] + delay_s
        time_s = first_s + np.arange(np.ceil((self.time_s[-1] - first_s) * rate_hz)) / rate_hz
        per_leg = np.diff(np.searchsorted(time_s, self.time_s))
        return time_s[: per_leg.sum()], np.repeat(np.arange(len(self.room)), per_leg)

    def position_at(self, time_s: np.ndarray) -> np.ndarray:
        """Return x and y in metres, as two rows."""
        return np.array([np.interp(time_s, self.time_s, axis) for axis in self.position_m.T])

    def speed_m_s(self) -> np.ndarray:
        """Return each leg's speed."""
        return np.linalg.norm(np.diff(self.position_m, axis=0), axis=1) / np.diff(self.time_s)

    def by_activity(self, values: Mapping[Activity, float]) -> np.ndarray:
        """Return, for each leg, the value given for its activity."""
        return np.array([values[activity] for activity in Activity])[self.activity]


def join_visits(visits: pd.DataFrame) -> pd.DataFrame:
    """Make one of each run of visits that follow without a gap in the same room."""
    is_new = (visits.room != visits.room.shift()) | (visits.start != visits.end.shift())
    runs = visits.groupby(is_new.cumsum())
    return runs.agg({"start": "first", "end": "last", "room": "first"}).reset_index(drop=True)
