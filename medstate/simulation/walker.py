"""Builds a trajectory, one walk or stay at a time."""

from collections.abc import Sequence
from math import atan2, hypot

import numpy as np

from medstate.simulation.floor_plan import Room
from medstate.simulation.person import GAIT_SPREAD, Person
from medstate.simulation.trajectory import Activity, Trajectory

BRISK_M_S = 1.5  # a wide spread hurries nobody beyond this
DOORWAYS_M = 2.0  # turning through the doorways costs as much time as walking this far
SHORTEST_LEG_S = 0.001


class Walker:
    """A person in their home, who starts in the bedroom unless `room` says otherwise.

    Times are Unix seconds. `off_periods_s` holds the start and end of each time spent OFF.
    `pace` multiplies the duration of every walk.
    """

    def __init__(
        self,
        person: Person,
        start_s: float,
        rng: np.random.Generator,
        *,
        room: str | None = None,
        off_periods_s: Sequence[tuple[float, float]] = (),
        pace: float = 1,
    ) -> None:
        self.person = person
        self.rng = rng
        self.room = person.plan.room(room or person.plan.bedroom)
        self._off_periods_s = off_periods_s
        self._pace = pace
        self._times_s = [start_s]
        self._positions_m = [self._spot_in(self.room)]
        self._legs: list[tuple[str, Activity, float]] = []

    @property
    def now_s(self) -> float:
        return self._times_s[-1]

    @property
    def is_off(self) -> bool:
        return any(start_s <= self.now_s < end_s for start_s, end_s in self._off_periods_s)

    def stay(self, duration_s: float, activity: Activity = Activity.REST) -> None:
        """Stay on the spot, facing any way."""
        self._add_leg(self._positions_m[-1], duration_s, activity, self.rng.uniform(0, 2 * np.pi))

    def move_about(self) -> None:
        """Walk to another spot in the same room."""
        self.go_to(self.room.name)

    def go_to(self, destination: str) -> None:
        """Walk through the doors to some spot in `destination`."""
        route = self.person.plan.route(self.room.name, destination)
        waypoints: list[tuple[Room, np.ndarray]] = []
        here = self.room
        for door, there in route:
            doorway_m = np.array(door.position_m)
            waypoints += [
                (here, np.clip(doorway_m, *here.floor_m())),
                (here, doorway_m),
                (there, np.clip(doorway_m, *there.floor_m())),
            ]
            here = there
        waypoints.append((here, self._spot_in(here)))

        steps_m = np.diff([self._positions_m[-1], *(point for _, point in waypoints)], axis=0)
        lengths_m = np.linalg.norm(steps_m, axis=1)
        in_hubs_m = lengths_m * [room.is_hub for room, _ in waypoints]
        # One speed for the whole walk, or the wrist's rhythm alone would give the hall away.
        speed_m_s, pause_s = self._draw_walk(in_hubs_m.sum())
        for index, (room, point_m) in enumerate(waypoints):
            self.room = room
            if pause_s and index == in_hubs_m.argmax():
                self._walk(point_m - self.rng.random() * steps_m[index], speed_m_s)
                self.stay(pause_s, Activity.CHORES)
            self._walk(point_m, speed_m_s)

    def trajectory(self, until_s: float | None = None) -> Trajectory:
        """Return the way so far, cut off at `until_s` if that has passed."""
        end_s = self.now_s if until_s is None else min(until_s, self.now_s)
        count = int(np.searchsorted(self._times_s, end_s))
        if not count:
            raise ValueError("a trajectory needs a walk or a stay")
        time_s = np.array([*self._times_s[:count], end_s])
        axes_m = [np.interp(time_s, self._times_s, axis) for axis in np.array(self._positions_m).T]
        room, activity, heading_rad = map(np.array, zip(*self._legs[:count], strict=True))
        return Trajectory(
            self.person.plan, time_s, np.column_stack(axes_m), room, activity, heading_rad
        )

    def _draw_walk(self, hubs_m: float) -> tuple[float, float]:
        """Return a walk's speed and its pause in the hubs, which make its time there log-normal.

        Spread beyond that of gait is pauses. It also raises the median, by one deviation of the
        excess, so that the short tail is a walk with no pause and not a run.
        """
        person, luck = self.person, self.rng.standard_normal()
        gait_spread = min(person.walk_spread, GAIT_SPREAD)
        slowing = self._pace * (1 + person.off_slowdown * self.is_off)
        speed_m_s = person.speed_m_s / slowing / np.exp(gait_spread * luck)
        if not hubs_m:
            return speed_m_s, 0
        speed_m_s *= hubs_m / (hubs_m + DOORWAYS_M)
        delay = np.exp((person.walk_spread - gait_spread) * (luck + 1))
        hurried_m_s = min(speed_m_s / delay, BRISK_M_S)
        return max(speed_m_s, hurried_m_s), max(0, delay - 1) * hubs_m / speed_m_s

    def _walk(self, to_m: np.ndarray, speed_m_s: float) -> None:
        east_m, north_m = to_m - self._positions_m[-1]
        duration_s = hypot(east_m, north_m) / speed_m_s
        self._add_leg(to_m, duration_s, Activity.WALK, atan2(north_m, east_m))

    def _spot_in(self, room: Room) -> np.ndarray:
        return self.rng.uniform(*room.floor_m())

    def _add_leg(
        self, to_m: np.ndarray, duration_s: float, activity: Activity, heading_rad: float
    ) -> None:
        if duration_s >= SHORTEST_LEG_S:
            self._times_s.append(round(self.now_s + duration_s, 3))
            self._positions_m.append(to_m)
            self._legs.append((self.room.name, activity, heading_rad))
