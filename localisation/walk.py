"""The walk that teaches a home: what it should cover, and how its clock meets the recording's."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
lazy from scipy.signal import correlate

from localisation import features
from localisation.features import SECOND
from localisation.grid import SignalGrid
from localisation.home import Home, RoomPair, room_pair
from localisation.track import UNKNOWN, RoomTrack

ROOM_S, HUB_S = 90, 30  # to be spent in each
CROSSINGS_EACH_WAY = 2
LONGEST_STAY_S = 600
FURTHEST_OFFSET_S = 75 * 60  # takes in a clock that missed the change to or from summer time
CLOCKS_AGREE_S = 3  # a smaller offset is within the error of finding it, and is not applied

_LEAST_FIT = 0.25
_LEAST_DOORS = 8  # only they fix the time: a stay fits anywhere within itself
_RIVAL_FROM_S, _LEAD_OVER_RIVAL = 60, 1.25

type Tap = tuple[int, str]  # Unix ms, and the room that was entered; "" is nowhere to be learnt


def planned_pairs(home: Home) -> list[RoomPair]:
    """Return the home's own pairs, and a round that passes each door of a hub in and out."""
    is_hub, doors = np.isin(home.rooms, home.hubs), home.adjacency()
    among_hubs = np.linalg.matrix_power(doors[np.ix_(is_hub, is_hub)], len(home.hubs))
    joined = among_hubs @ doors[is_hub] & ~is_hub  # for each hub, the rooms that it leads to
    pairs = list(home.pairs)
    for reach in dict.fromkeys(map(tuple, joined)):
        rooms = [room for room, reached in zip(home.rooms, reach, strict=True) if reached]
        ring = pairwise([*rooms, *rooms[:1]])
        pairs += [room_pair(*pair) for pair in ring if len(rooms) > 1]
    return list(dict.fromkeys(pairs))


def stays_of(taps: Sequence[Tap]) -> list[tuple[int, int, str]]:
    """Return the start, end and room of each stay: it lasts until the next tap.

    One of over LONGEST_STAY_S is left out, because a tap was probably missed.
    """
    return [
        (start, end, room)
        for (start, room), (end, _) in pairwise(taps)
        if room and 0 < end - start <= 1000 * LONGEST_STAY_S
    ]


def clock_offset_s(grid: SignalGrid, labels: RoomTrack) -> float | None:
    """Return what to add to the labels' times, or None if the signals do not show it.

    It is the shift at which the rooms explain most of the variance of the signal strengths.
    """
    whole = len(grid) // SECOND * SECOND
    rooms = labels.room[SECOND // 2 :: SECOND]
    doors = (rooms[1:] != rooms[:-1]) & (np.minimum(rooms[1:], rooms[:-1]) != UNKNOWN)
    if not whole or doors.sum() < _LEAST_DOORS:
        return None
    level_dbm, share = features.hearing(grid.rssi_dbm[:whole])
    heard = share.any(axis=1).astype(float)
    level = (level_dbm - level_dbm.mean(axis=0)) * heard[:, None]
    power = (level**2).sum(axis=1)

    def explained(chosen: np.ndarray) -> np.ndarray:
        totals = correlate(level, chosen[:, None], method="fft")
        return (totals**2).sum(axis=1) / correlate(heard, chosen, method="fft").clip(1)

    labelled = (rooms != UNKNOWN).astype(float)
    by_mean = explained(labelled)
    by_room = sum(explained((rooms == one).astype(float)) for one in set(rooms) - {UNKNOWN})
    variance = correlate(power, labelled, method="fft") - by_mean
    overlap = correlate(heard, labelled, method="fft") / labelled.sum()
    fit = (by_room - by_mean) / variance.clip(1) * overlap

    best = int(fit.argmax())
    rival = fit[np.abs(np.arange(len(fit)) - best) > _RIVAL_FROM_S].max(initial=0)
    if fit[best] < max(_LEAST_FIT, _LEAD_OVER_RIVAL * rival):
        return None
    return round(best - len(rooms) + 1 + (grid.start - labels.start) / SECOND, 1)
