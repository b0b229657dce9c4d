"""Seats that the labels never covered, which can sound like the hall between the rooms."""

import numpy as np

from localisation.features import SECOND
from localisation.home import Home
from localisation.steps import steps_in, true_runs
from localisation.track import UNKNOWN

LONGEST_CROSSING_S = 300  # any longer in the hall is a stay there
_SEATED_G = 0.05


def reseated(room: np.ndarray, scores: np.ndarray, home: Home, moved_g: np.ndarray) -> np.ndarray:
    """Take each long, still stay out of the hubs. `scores` and `moved_g` are for each second.

    It goes to the next best room, if the route came from there or went on to there, and is
    otherwise unknown. Its doors were never seen, so its walking stays unknown and times nothing.
    """
    is_hub, room = np.isin(home.rooms, home.hubs), room.copy()
    beside = np.pad(room, 1, constant_values=UNKNOWN)
    for start, stop in true_runs(is_hub[room] & (room != UNKNOWN)):
        seconds = slice(start // SECOND, stop // SECOND)
        if stop - start <= steps_in(LONGEST_CROSSING_S) or np.median(moved_g[seconds]) > _SEATED_G:
            continue
        best = np.where(is_hub, -np.inf, scores[seconds].mean(axis=0)).argmax()
        room[start:stop] = UNKNOWN
        if best in beside[[start, stop + 1]]:
            first, last = seconds.start + np.flatnonzero(moved_g[seconds] <= _SEATED_G)[[0, -1]]
            room[(first + 1) * SECOND : last * SECOND] = best
    return room
