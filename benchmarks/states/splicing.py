"""Whole days from real radio: one person's stays, spliced with their crossings at a chosen pace."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import minimum_filter1d

from localisation.grid import DEVIATION, MEAN
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.recording import Recording, Samples, Strengths
from localisation.steps import STEP_MS, runs, steps_in
from localisation.track import UNKNOWN, RoomTrack

WINDOW = steps_in(4 * 3600)
APPROACH = steps_in(3)  # of each room, played as part of the crossing
SHORTEST_CROSSING = steps_in(2)  # any less is a sliver between labels
SHORTEST_STAY = steps_in(15)
PIECE = steps_in(30)  # of a stay, played without a cut


@dataclass(frozen=True)
class Crossing:
    """The source's time in hubs between two rooms. `leaves` > `arrives` plays it backwards."""

    origin: int
    destination: int
    leaves: int  # the edges between steps at which the hubs begin and end
    arrives: int

    @property
    def steps(self) -> int:
        return abs(self.arrives - self.leaves)

    def backwards(self) -> Crossing:
        return Crossing(self.destination, self.origin, self.arrives, self.leaves)

    def stretched(self, steps: int) -> np.ndarray:
        """Return the source's steps to play, approach and exit included, for `steps` in hubs."""
        margin = round(APPROACH * steps / self.steps)
        share = (np.arange(-margin, steps + margin) + 0.5) / steps
        return np.floor(self.leaves + share * (self.arrives - self.leaves)).astype(int)


def spliced_day(
    source: Lesson,
    home: Home,
    start: int,
    off: Sequence[bool],
    rng: np.random.Generator,
    crossings: float = 15,
    spread: float = 0.25,
    slowdown: float = 0.25,
    pace: float = 1.0,
) -> Lesson:
    """Return a 4-hour window for each of `off`, from the step `start`, labelled with the truth.

    A window has a Poisson number of crossings. Their durations are log-normal about the source's
    median for that way, times `pace`, and `slowdown` longer when OFF.
    """
    room = source.room
    walked = _sound_crossings(room, home)
    if not walked:
        raise ValueError("the source has no soundly labelled crossing")
    either_way = [*walked, *(one.backwards() for one in walked)]
    medians = _median_steps(either_way) | _median_steps(walked)
    inside = {one.origin: _well_inside(room, one.origin) for one in either_way}

    here = either_way[rng.integers(len(either_way))].origin
    shown, played = [], []  # the source's steps that give the labels, and the signals
    for is_off in off:
        rooms, walks = [here], []
        for _ in range(rng.poisson(crossings)):
            exits = [one for one in either_way if one.origin == here]
            crossing = exits[rng.integers(len(exits))]
            here = crossing.destination
            factor = pace * (1 + slowdown * is_off) * rng.lognormal(0, spread)
            walks.append(crossing.stretched(max(1, round(medians[crossing.origin, here] * factor))))
            rooms.append(here)
        lengths = _share_out(WINDOW - sum(map(len, walks)), len(rooms), rng)
        for stayed, length, walk in zip(rooms, lengths, [*walks, np.empty(0, int)], strict=True):
            stay = _pieces(inside[stayed], length, rng)
            shown += [stay, walk]
            played += [stay, _never_still(walk)]

    grid, steps, truth = source.grid, np.concatenate(played), room[np.concatenate(shown)]
    return Lesson(
        replace(
            grid,
            start=start,
            rssi_dbm=grid.rssi_dbm[steps],
            acceleration_g=grid.acceleration_g[steps],
            has_row=grid.has_row[steps],
        ),
        RoomTrack(start, home.rooms, truth, np.ones(len(truth), np.float32)),
    )


def as_recording(lesson: Lesson, wrist: int = 0) -> Recording:
    """Return what one band could have sent. Two samples a step keep its mean and deviation."""
    grid = lesson.grid
    rows = np.flatnonzero(grid.has_row[:, wrist])
    felt = np.flatnonzero(~np.isnan(grid.acceleration_g[:, wrist, MEAN, 0]))
    mean_g, deviation_g = (grid.acceleration_g[felt, wrist, one] for one in (MEAN, DEVIATION))
    time_ms = (grid.start + felt[:, None]) * STEP_MS + [0, STEP_MS // 2]
    g = np.stack([mean_g - deviation_g, mean_g + deviation_g], axis=1)
    return Recording(
        grid.wearables[wrist],
        Strengths(grid.gateways, grid.start + rows, grid.rssi_dbm[rows, wrist]),
        Samples(time_ms.ravel(), g.reshape(-1, 3)),
    )


def _sound_crossings(room: np.ndarray, home: Home) -> list[Crossing]:
    """Return each unbroken time in hubs between proper stays in two different rooms.

    Which hub is named does not matter: SPHERE often labels the hall and the stairs as one.
    """
    hubs = [home.rooms.index(hub) for hub in home.hubs]
    starts, stops = runs(room)
    stays = [one for one in zip(starts, stops, strict=True) if room[one[0]] not in hubs]
    return [
        Crossing(int(room[first]), int(room[arrives]), int(leaves), int(arrives))
        for (first, leaves), (arrives, last) in pairwise(stays)
        if UNKNOWN != room[first] != room[arrives] != UNKNOWN
        and arrives - leaves >= SHORTEST_CROSSING
        and min(leaves - first, last - arrives) >= SHORTEST_STAY
    ]


def _median_steps(crossings: Sequence[Crossing]) -> dict[tuple[int, int], float]:
    ways = defaultdict(list)
    for crossing in crossings:
        ways[crossing.origin, crossing.destination].append(crossing.steps)
    return {way: float(np.median(steps)) for way, steps in ways.items()}


def _well_inside(room: np.ndarray, index: int) -> np.ndarray:
    """Return the steps in a room that are not on the way in or out."""
    return np.flatnonzero(minimum_filter1d(room == index, 2 * APPROACH + 1, mode="constant"))


def _share_out(steps: int, stays: int, rng: np.random.Generator) -> np.ndarray:
    """Return the lengths of stays that fill `steps`, so that crossings fall at random times."""
    spare = steps - stays * SHORTEST_STAY
    if spare < 0:
        raise ValueError("so many crossings do not fit in a window")
    cuts = np.sort(rng.integers(spare + 1, size=stays - 1))
    return SHORTEST_STAY + np.diff(cuts, prepend=0, append=spare)


def _pieces(steps: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    firsts = rng.integers(len(steps), size=(length // PIECE + 1, 1))
    return steps.take((firsts + np.arange(PIECE)).ravel()[:length], mode="wrap")


def _never_still(steps: np.ndarray) -> np.ndarray:
    """Lose time by going back a step and on again, since a repeated one is a motionless wrist.

    Odd and even steps alternate, so none moves by more than one, and none follows itself.
    """
    return steps + (steps + np.arange(len(steps))) % 2
