"""The health of each gateway, judged by what it hears from rooms that it heard in calibration."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from localisation.calibration import Calibration, RoomProfile, Seconds
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Localiser
from localisation.outages import IN_RANGE_DBM
from localisation.quality import deaf_gateways
from localisation.steps import steps_in
from localisation.track import UNKNOWN, RoomTrack

SOUND, UNTESTED = "sound", "untested"
SILENT, LOSSY, STUCK, SHIFTED = "silent", "lossy", "stuck", "shifted"
MAX_SHIFT_DB = 9.0  # in real recordings, sound gateways heard other people up to 8 dB apart
MIN_PACKETS = 0.4  # of those expected

_SPAN, _STRIDE = steps_in(2 * 3600), steps_in(3600)
_LOUD_DBM = -85.0
_RELIABLE_SHARE, _AUDIBLE_SHARE = 0.7, 0.3
_ENOUGH_S, _PASSING_S = 60, 10
_MOST_OF_A_ROOM_S = 120  # an hour at the sink is one place, and must not outvote the other rooms
_STUCK_READINGS = 600


@dataclass(frozen=True)
class Health:
    status: str
    shift_db: float | None  # its strengths against the calibration's, if there were enough

    @property
    def is_faulty(self) -> bool:
        return self.is_broken or self.status == SHIFTED

    @property
    def is_broken(self) -> bool:
        return self.status in (SILENT, LOSSY, STUCK)

    def __str__(self) -> str:
        if self.status == SHIFTED and self.shift_db:
            way = "stronger" if self.shift_db > 0 else "weaker"
            return f"read {abs(self.shift_db):.0f} dB {way} than in the labelled walk"
        return {
            SILENT: "heard nothing while in range",
            LOSSY: "lost most packets while in range",
            STUCK: "was stuck at one strength",
        }.get(self.status, self.status)


@dataclass(frozen=True)
class GatewayTest:
    """A day's evidence, which can be asked about any part of the day."""

    home: Home
    calibration: Calibration
    seconds: Seconds
    unfamiliar: np.ndarray  # for each of the seconds
    deaf: list[tuple[str, int, int]]  # a gateway, and the steps of its silence

    @classmethod
    def of(cls, grid: SignalGrid, track: RoomTrack, localiser: Localiser) -> Self:
        calibration, seconds = localiser.calibration, Seconds.of(grid, track.room)
        # Someone who sits still can hide a faint gateway for hours.
        expected = calibration.hearing * (calibration.profile.level_dbm > IN_RANGE_DBM)
        deaf = deaf_gateways(grid, track, expected)
        return cls(localiser.home, calibration, seconds, calibration.unfamiliar(seconds), deaf)

    def between(self, start: int, stop: int) -> dict[str, Health]:
        """Test the whole span, and each two hours of it, since a fault may not fill it."""
        health = self._test(start, stop)
        for first in range(start, stop - _SPAN + 1, _STRIDE):
            for name, part in self._test(first, first + _SPAN).items():
                health[name] = max(health[name], part, key=lambda h: (h.is_broken, h.is_faulty))
        for name, first, last in self.deaf:
            if first < stop and last > start:
                health[name] = Health(SILENT, None)
        if any(one.is_broken for one in health.values()):
            # It misleads the localiser, and the others are then compared with the wrong rooms.
            return {
                k: one if one.is_broken else Health(UNTESTED, None) for k, one in health.items()
            }
        return health

    def _test(self, start: int, stop: int) -> dict[str, Health]:
        part = self.seconds.part(start, stop)
        chosen = self._evidence(part)
        level_dbm, usual = self.seconds.level_dbm[chosen], self.calibration.profile
        now = RoomProfile.of(
            self.seconds.room[chosen], level_dbm, self.seconds.share[chosen], len(self.home.rooms)
        )
        weight_s = np.minimum(np.minimum(now.moving_s, 2 * usual.moving_s), _MOST_OF_A_ROOM_S)
        weight_s = weight_s * (usual.share >= _RELIABLE_SHARE)
        silent = _mean(now.share, weight_s * (usual.level_dbm > IN_RANGE_DBM)) == 0
        # A dead gateway can keep the localiser out of the very rooms that it hears well.
        reached = (usual.share >= _AUDIBLE_SHARE) & (now.moving_s >= _PASSING_S)
        silent |= (reached.sum(axis=0) >= 3) & ~self.seconds.share[part].any(axis=0)
        expected_s = weight_s * (usual.level_dbm > _LOUD_DBM)
        # What is heard in a hub depends on which end of it was walked, so only silence counts.
        is_room = ~np.isin(self.home.rooms, self.home.hubs)[:, None]
        packets = _mean(now.share / usual.share.clip(_RELIABLE_SHARE), expected_s * is_room)
        shift_db = _mean(now.level_dbm - usual.level_dbm, expected_s * is_room)
        stuck = _is_stuck(self.seconds.reading_dbm[part])
        status = np.select(
            [silent, stuck, abs(shift_db) >= MAX_SHIFT_DB, packets < MIN_PACKETS],
            [SILENT, STUCK, SHIFTED, LOSSY],
            np.where(np.isnan(shift_db), UNTESTED, SOUND),
        )
        return {
            name: Health(str(one), None if np.isnan(db) else round(float(db), 1))
            for name, one, db in zip(self.home.gateways, status, shift_db, strict=True)
        }

    def _evidence(self, part: slice) -> np.ndarray:
        """Return the seconds spent moving in a room.

        The garden, where all is faint, is no evidence against a gateway, unless the room that it
        passed for never sounded like itself.
        """
        room, strange = self.seconds.room[part], self.unfamiliar[part]
        excused = strange & np.isin(room, room[~strange])
        excused[excused] = ~(self.seconds.level_dbm[part][excused] > IN_RANGE_DBM).any(axis=1)
        return part.start + np.flatnonzero(self.seconds.moving[part] & (room != UNKNOWN) & ~excused)


def _is_stuck(reading_dbm: np.ndarray) -> np.ndarray:
    """Faint packets are heard only in a narrow band, so their sameness proves nothing."""
    by_gateway = np.ascontiguousarray(reading_dbm.T)
    highest, lowest = (f.reduce(by_gateway, axis=1, initial=np.nan) for f in (np.fmax, np.fmin))
    enough = (~np.isnan(by_gateway)).sum(axis=1) >= _STUCK_READINGS
    return enough & (highest == lowest) & (highest > IN_RANGE_DBM)


def _mean(values: np.ndarray, weight_s: np.ndarray) -> np.ndarray:
    """Average over rooms. NaN means too little evidence."""
    total_s = weight_s.sum(axis=0)
    return (values * weight_s).sum(axis=0) / np.where(total_s >= _ENOUGH_S, total_s, np.nan)
