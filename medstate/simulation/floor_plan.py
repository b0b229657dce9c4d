"""The geometry of a home: rectangular rooms on one storey, in metres."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Self

import numpy as np

from localisation.home import Home

CLEARANCE_M = 0.6  # people keep this far from walls, except in a doorway


@dataclass(frozen=True)
class Room:
    name: str
    south_west_m: tuple[float, float]
    north_east_m: tuple[float, float]
    is_hub: bool = False

    @property
    def middle_m(self) -> tuple[float, float]:
        (west, south), (east, north) = self.south_west_m, self.north_east_m
        return (west + east) / 2, (south + north) / 2

    def floor_m(self, margin_m: float = CLEARANCE_M) -> tuple[np.ndarray, np.ndarray]:
        """Return the two corners of the floor that is at least `margin_m` from the walls."""
        return np.add(self.south_west_m, margin_m), np.subtract(self.north_east_m, margin_m)


@dataclass(frozen=True)
class Door:
    rooms: tuple[str, str]
    position_m: tuple[float, float]  # its middle, on the wall that the rooms share


@dataclass(frozen=True)
class Gateway:
    name: str
    position_m: tuple[float, float]


@dataclass(frozen=True)
class FloorPlan:
    """One home. Its name seeds how radio spreads in it, so that is the same for all residents."""

    name: str
    rooms: tuple[Room, ...]
    doors: tuple[Door, ...]
    gateways: tuple[Gateway, ...]
    timezone: str = "Europe/London"
    bedroom: str = "bedroom"
    bathroom: str = "bathroom"

    @cached_property
    def home(self) -> Home:
        """What a study knows about this home."""
        return Home.describe(
            self.timezone,
            rooms=[room.name for room in self.rooms],
            hubs=[room.name for room in self.rooms if room.is_hub],
            gateways=[gateway.name for gateway in self.gateways],
            doors=[door.rooms for door in self.doors],
        )

    def room(self, name: str) -> Room:
        for room in self.rooms:
            if room.name == name:
                return room
        raise ValueError(f"{self.name} has no room {name!r}")

    def with_gateway_at(self, name: str, position_m: tuple[float, float]) -> Self:
        moved = (Gateway(name, position_m) if one.name == name else one for one in self.gateways)
        return replace(self, gateways=tuple(moved))

    def route(self, origin: str, destination: str) -> list[tuple[Door, Room]]:
        """Return each door to pass, and the room behind it, on the way with the fewest doors."""
        routes: dict[str, list[tuple[Door, Room]]] = {origin: []}
        queue = [origin]
        for here in queue:
            for door in self.doors:
                if (
                    here in door.rooms
                    and (there := door.rooms[door.rooms[0] == here]) not in routes
                ):
                    routes[there] = [*routes[here], (door, self.room(there))]
                    queue.append(there)
        if destination not in routes:
            raise ValueError(f"{self.name} has no way from {origin!r} to {destination!r}")
        return routes[destination]

    def clock_s(self, day: date, hour: float) -> float:
        """Return the Unix time at which the home's clocks show `hour`, from 0 to 24, on `day`."""
        return (datetime.combine(day, time(), self.home.zone) + timedelta(hours=hour)).timestamp()
