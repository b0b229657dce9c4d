"""Walks from one room to another, timed by the stay in the hubs between them."""

import numpy as np
import pandas as pd

from localisation.home import Home, room_pair
from localisation.track import crossings


def find_transitions(
    visits: pd.DataFrame, home: Home, *, max_duration_s: float = 60
) -> pd.DataFrame:
    """Return each unbroken stay in hubs between two different rooms (Jovan et al. 2023, section 3).

    `visits` are in order, as `RoomTrack.visits` gives them. The result has the columns start,
    origin, destination, duration_s and confidence, which is the least of the origin's, the
    destination's and the mean over the time in hubs.
    """
    room = visits.room.to_numpy()
    left, reached = crossings(room, visits.room.isin(home.hubs).to_numpy())
    stretch = (visits.start != visits.end.shift()).cumsum().to_numpy()
    unbroken = stretch[left] == stretch[reached]
    left, reached = left[unbroken], reached[unbroken]
    start, end = visits.end.array[left], visits.start.array[reached]
    confidence, duration_s = visits.confidence.to_numpy(), (end - start).total_seconds()
    so_far = np.cumsum(confidence * (visits.end - visits.start).dt.total_seconds().to_numpy())
    in_hubs = (so_far[reached - 1] - so_far[left]) / duration_s
    found = pd.DataFrame(
        {
            "start": start,
            "origin": pd.array(room[left], dtype=str),
            "destination": pd.array(room[reached], dtype=str),
            "duration_s": duration_s,
            "confidence": np.min([confidence[left], in_hubs, confidence[reached]], axis=0),
        }
    )
    return found[found.duration_s <= max_duration_s].reset_index(drop=True)


def pair_name(one: str, other: str) -> str:
    """Name a pair of rooms whichever way it is walked, such as kitchen-living."""
    return "-".join(room_pair(one, other))


def pairs_of(transitions: pd.DataFrame) -> pd.Series:
    """Return the name of each transition's pair."""
    ways = list(zip(transitions.origin, transitions.destination, strict=True))
    names = {way: pair_name(*way) for way in set(ways)}
    return pd.Series([names[way] for way in ways], transitions.index, dtype=str)
