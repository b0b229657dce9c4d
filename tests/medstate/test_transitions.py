import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from localisation.home import Home
from localisation.steps import times_of
from localisation.track import UNKNOWN, RoomTrack
from medstate.transitions import find_transitions
from medstate.windows import summarise_pairs

HOME = Home.describe(
    "UTC", ["Living", "kitchen", "bed", "hall", "stairs"], ["hall", "stairs"], ["a"]
)
LIVING, KITCHEN, BED, HALL, STAIRS = range(5)


def transitions(*stays):
    """Stays are (room, seconds)."""
    room = np.repeat([room for room, _ in stays], [seconds * 5 for _, seconds in stays])
    return find_transitions(RoomTrack(0, HOME.rooms, room, np.ones(len(room))).visits(), HOME)


def described(found):
    return [
        (t.start.timestamp(), t.origin, t.destination, t.duration_s) for t in found.itertuples()
    ]


def test_transition_is_the_time_in_all_the_hubs_between_two_rooms():
    found = transitions((LIVING, 10), (HALL, 4), (STAIRS, 9), (BED, 5), (STAIRS, 60), (KITCHEN, 1))
    assert described(found) == [(10, "Living", "bed", 13), (28, "bed", "kitchen", 60)]


@given(st.lists(st.tuples(st.integers(UNKNOWN, 4), st.sampled_from([1, 7, 30, 61])), min_size=1))
def test_transitions_agree_with_walking_through_the_stays(stays):
    expected, now, origin, entered = [], 0, None, None
    for room, seconds in stays:
        if room in (HALL, STAIRS):
            entered = now if entered is None else entered
        else:
            name = None if room == UNKNOWN else HOME.rooms[room]
            if origin and name and origin != name and entered is not None and now - entered <= 60:
                expected.append((entered, origin, name, now - entered))
            origin, entered = name, None
        now += seconds
    assert described(transitions(*stays)) == expected


def test_usable_window_has_a_count_for_every_pair_and_an_unusable_one_has_none():
    walks = [(LIVING, 10), (HALL, 4), (KITCHEN, 85), (HALL, 8), (LIVING, 20), (HALL, 5), (BED, 9)]
    windows = pd.DataFrame(
        {"start": times_of([0, 500]), "end": times_of([500, 1000]), "unusable_reason": ["", "Off"]}
    )
    pairs = summarise_pairs(windows, transitions(*walks), ["bed-Living", "kitchen-Living"])
    assert pairs.pair.tolist() == ["bed-Living", "kitchen-Living"]
    assert pairs["count"].tolist() == [0, 2]
    np.testing.assert_array_equal(pairs.mean_duration_s, [np.nan, 6])
