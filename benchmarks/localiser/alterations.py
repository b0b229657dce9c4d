"""Labelled recordings, altered to show what short scripted ones do not."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from localisation import features
from localisation.grid import MEAN
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.steps import STEP_S, steps_in
from localisation.track import UNKNOWN

TREMOR_RATE_HZ = 20


def replayed(lesson: Lesson, steps: np.ndarray) -> Lesson:
    """Return the given steps, in the given order, as a new recording."""
    grid, labels = lesson.grid, lesson.labels
    return Lesson(
        replace(
            grid,
            rssi_dbm=grid.rssi_dbm[steps],
            acceleration_g=grid.acceleration_g[steps],
            has_row=grid.has_row[steps],
        ),
        replace(labels, room=labels.room[steps], confidence=labels.confidence[steps]),
    )


def stretched(lesson: Lesson, home: Home, factor: float, approach_s: float = 0) -> Lesson:
    """Slow down the time labelled as a hub, and `approach_s` on each side of it."""
    room = lesson.labels.room
    in_hub = np.isin(home.rooms, home.hubs)[room] & (room != UNKNOWN)
    slowed = maximum_filter1d(in_hub, 2 * steps_in(approach_s) + 1)
    ends = np.where(slowed, factor, 1).cumsum()
    return replayed(lesson, np.searchsorted(ends, np.arange(int(ends[-1])) + 0.5))


def with_tremor(lesson: Lesson, size_g: float = 0.3) -> Lesson:
    """Shake every wrist all the time, at a rate that wanders between 4 and 6 Hz."""
    samples = round(TREMOR_RATE_HZ * STEP_S)
    time_s = np.arange(len(lesson.grid) * samples) / TREMOR_RATE_HZ
    phase_rad = 2 * np.pi * np.cumsum(5 + np.sin(time_s / 10)) / TREMOR_RATE_HZ
    shake_g = size_g * np.sin(phase_rad).reshape(-1, samples).mean(axis=1)
    acceleration_g = lesson.grid.acceleration_g.copy()
    acceleration_g[:, :, MEAN] += shake_g[:, None, None] * [0, 0.8, 0.6]  # all that localisers read
    return replace(lesson, grid=replace(lesson.grid, acceleration_g=acceleration_g))


def turned(lesson: Lesson, signs: tuple[int, int, int]) -> Lesson:
    """Reverse some axes of the accelerometer, and leave the radio as it was."""
    acceleration_g = lesson.grid.acceleration_g.copy()
    acceleration_g[:, :, MEAN] *= signs
    return replace(lesson, grid=replace(lesson.grid, acceleration_g=acceleration_g))


def gentler(lesson: Lesson) -> Lesson:
    """Halve every movement of the wrist, as with little arm swing."""
    return replace(lesson, grid=replace(lesson.grid, acceleration_g=lesson.grid.acceleration_g / 2))


def offset(lesson: Lesson, db: float | np.ndarray) -> Lesson:
    return replace(lesson, grid=replace(lesson.grid, rssi_dbm=lesson.grid.rssi_dbm + db))


def with_wild_gains(lesson: Lesson, deviation_db: float = 9) -> Lesson:
    """Give each gateway a new gain every minute, to make mistakes for the confidence to find."""
    minute = np.arange(len(lesson.grid)) // steps_in(60)
    shape = (minute[-1] + 1, 1, len(lesson.grid.gateways))
    return offset(lesson, np.random.default_rng(0).normal(0, deviation_db, shape)[minute])


def on_the_other_wrist(lesson: Lesson) -> Lesson:
    """Mirror the movement, and put the body in the way of other gateways as the person turns.

    4 dB is how much the simulator's two wrists differ in a minute.
    """
    return with_wild_gains(turned(lesson, (-1, 1, 1)), deviation_db=4)


def swapped(lesson: Lesson) -> Lesson:
    """Give each of two bands the radio and the movement of the other's wrist."""
    grid = lesson.grid
    signals = {
        name: getattr(grid, name)[:, ::-1].copy()
        for name in ("rssi_dbm", "acceleration_g", "has_row")
    }
    return replace(lesson, grid=replace(grid, **signals))


def on_one_wrist(lesson: Lesson, wearable: str) -> Lesson:
    hidden = np.tile(np.array(lesson.grid.wearables) != wearable, (len(lesson.grid), 1))
    return replace(lesson, grid=lesson.grid.without(hidden))


def with_outages(
    lesson: Lesson, silent_s: float = 30, every_s: float = 300, *, loudest: bool = False
) -> Lesson:
    """Silence each gateway in turn, or whichever would have been the loudest."""
    turn, into = np.divmod(np.arange(len(lesson.grid)) + steps_in(every_s / 2), steps_in(every_s))
    silent = np.flatnonzero(into < steps_in(silent_s))
    rssi_dbm = lesson.grid.rssi_dbm.copy()
    gateway = turn % len(lesson.grid.gateways)
    if loudest:
        heard_dbm = pd.DataFrame(np.nan_to_num(lesson.grid.strongest_dbm[silent], nan=-120))
        gateway[silent] = (
            heard_dbm.groupby(turn[silent]).transform("mean").to_numpy().argmax(axis=1)
        )
    rssi_dbm[silent, :, gateway[silent]] = np.nan
    return replace(lesson, grid=replace(lesson.grid, rssi_dbm=rssi_dbm))


def sitting(lesson: Lesson, room: int, hours: float, piece_s: float = 10) -> Lesson | None:
    """Join random pieces of the stillest fifth of the time in a room, if there is enough of it."""
    length = steps_in(piece_s)
    moved_g = uniform_filter1d(np.nan_to_num(features.movement_g(lesson.grid)[:, 0]), length)
    middles = np.flatnonzero(
        ~maximum_filter1d(lesson.room != room, length + 1, mode="constant", cval=1)
    )
    if len(middles) < steps_in(60):
        return None
    stillest = middles[np.argsort(moved_g[middles])[: len(middles) // 5]]
    chosen = np.random.default_rng(0).choice(stillest, round(hours * 3600 / piece_s))
    return replayed(lesson, (chosen[:, None] + np.arange(length) - length // 2).ravel())
