"""What the gateways heard of the labelled walk, and whether later signals still match it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
lazy from scipy.spatial import KDTree

from localisation import features
from localisation.features import SECOND
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.quality import hearing_rates
from localisation.steps import runs
from localisation.track import UNKNOWN, crossings

_MOVING_G = 0.08  # a still wrist can sit in the body's shadow for hours; a moving one cannot
_FAINT_DBM = -98.0  # below this, whether a packet is heard is chance
_PLACE_S = 5
_MAX_PLACES = 2000
_UNFAMILIAR_DB = 4.0  # beyond the walk's own variety, as a root mean square over the gateways
_THOROUGH_WALK_S = 600  # a shorter one leaves most of each room unheard
_SHORTEST_UNFAMILIAR_S = 60


@dataclass(frozen=True)
class Seconds:
    """Whole seconds of the clock, each with its room and what was heard."""

    start: int  # the first step
    room: np.ndarray
    level_dbm: np.ndarray  # second, gateway; NaN if it heard nothing
    share: np.ndarray  # second, gateway: of the packets
    reading_dbm: np.ndarray  # second, gateway: one packet's strength, as it was reported
    moving: np.ndarray

    @classmethod
    def of(cls, grid: SignalGrid, room: np.ndarray) -> Self:
        """`room` has a value for each step of the grid."""
        lead = -grid.start % SECOND
        whole = slice(lead, lead + max(0, len(grid) - lead) // SECOND * SECOND)
        level_dbm, share = features.hearing(grid.rssi_dbm[whole])
        moved_g = features.mean_movement_g(features.movement_g(grid)[whole], _MOVING_G)
        level_dbm[share == 0] = np.nan
        room, reading_dbm = room[whole][::SECOND], grid.strongest_dbm[whole][::SECOND]
        return cls(grid.start + lead, room, level_dbm, share, reading_dbm, moved_g >= _MOVING_G)

    def part(self, start: int, stop: int) -> slice:
        """Return where the seconds between two steps lie."""
        return slice(*np.maximum(np.subtract([start, stop], self.start) // SECOND, 0))

    @property
    def places_dbm(self) -> np.ndarray:
        return np.fmax(self.level_dbm, _FAINT_DBM)


@dataclass(frozen=True)
class RoomProfile:
    """For each room and gateway, what is heard of someone who moves about there."""

    level_dbm: np.ndarray
    share: np.ndarray
    moving_s: np.ndarray  # one column

    @classmethod
    def of(cls, room: np.ndarray, level_dbm: np.ndarray, share: np.ndarray, rooms: int) -> Self:
        in_room = (room == np.arange(rooms)[:, None]).astype(np.float32)
        moving_s, heard_s = in_room.sum(axis=1, keepdims=True), in_room @ (share > 0)
        above_db = in_room @ np.nan_to_num(level_dbm - _FAINT_DBM) / heard_s.clip(1)
        return cls(_FAINT_DBM + above_db.clip(0), in_room @ share / moving_s.clip(1), moving_s)


@dataclass(frozen=True)
class Calibration:
    hearing: np.ndarray  # room, gateway: how much of the labelled time it was heard
    profile: RoomProfile
    places_dbm: np.ndarray  # a few seconds of the walk, gateway
    crossings: int  # labelled walks through a hub, from one room to another

    @classmethod
    def of(cls, home: Home, grids: Sequence[SignalGrid], rooms: Sequence[np.ndarray]) -> Self:
        walks = [Seconds.of(grid, room) for grid, room in zip(grids, rooms, strict=True)]
        room, level_dbm, share, moving, places_dbm = (
            np.concatenate([getattr(walk, name) for walk in walks])
            for name in ("room", "level_dbm", "share", "moving", "places_dbm")
        )
        places_dbm = _block_means(places_dbm[room != UNKNOWN])
        return cls(
            hearing_rates(grids, rooms, len(home.rooms)),
            RoomProfile.of(room[moving], level_dbm[moving], share[moving], len(home.rooms)),
            places_dbm[:: len(places_dbm) // _MAX_PLACES + 1],
            sum(_count_crossings(room, home) for room in rooms),
        )

    def loudest_rooms(self) -> list[int | None]:
        """Return the room from which each gateway heard the walk best, if it heard any of it."""
        above_db = (self.profile.level_dbm - _FAINT_DBM) * self.profile.share
        return [int(rooms.argmax()) if rooms.any() else None for rooms in above_db.T]

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"hearing": self.hearing, "places_dbm": self.places_dbm}
        return own | vars(self.profile) | {"crossings": np.array([self.crossings])}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        profile = RoomProfile(*(arrays[field.name] for field in fields(RoomProfile)))
        return cls(arrays["hearing"], profile, arrays["places_dbm"], int(arrays["crossings"][0]))

    def unfamiliar(self, seconds: Seconds) -> np.ndarray:
        """Return the seconds of each stay that sounds like no place on the walk.

        The localiser knows only the labelled rooms, and calls the garden by the nearest.
        """
        far = np.zeros(len(seconds.room), bool)
        places, gateways = self.places_dbm.shape
        if places * _PLACE_S < _THOROUGH_WALK_S or not len(far):
            return far
        walk = KDTree(self.places_dbm)
        variety_db = np.percentile(walk.query(self.places_dbm, k=[2])[0], 90)
        limit_db = variety_db + _UNFAMILIAR_DB * np.sqrt(gateways)
        blocks = walk.query(_block_means(seconds.places_dbm))[0] > limit_db
        far[: len(blocks) * _PLACE_S] = blocks.repeat(_PLACE_S)
        starts, stops = runs(seconds.room)
        length_s = stops - starts
        mostly = 2 * np.add.reduceat(far, starts, dtype=int) > length_s
        stays = mostly & (length_s >= _SHORTEST_UNFAMILIAR_S) & (seconds.room[starts] != UNKNOWN)
        return stays.repeat(length_s)


def _block_means(places_dbm: np.ndarray) -> np.ndarray:
    blocks = len(places_dbm) // _PLACE_S
    return places_dbm[: blocks * _PLACE_S].reshape(blocks, _PLACE_S, places_dbm.shape[1]).mean(1)


def _count_crossings(room: np.ndarray, home: Home) -> int:
    """Gaps between labels are passed over: such a crossing cannot be timed, but it teaches."""
    labelled = room[room != UNKNOWN]
    stays = labelled[runs(labelled)[0]]
    left, _ = crossings(stays, np.isin(home.rooms, home.hubs)[stays])
    return len(left)
