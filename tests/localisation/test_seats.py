import numpy as np
import pytest

from localisation.home import Home
from localisation.seats import reseated
from localisation.steps import runs
from localisation.track import UNKNOWN

HOME = Home.describe("UTC", ["hall", "bath", "bed", "living"], ["hall"], ["g"])
HALL, BATH, BED, LIVING = range(4)


def route(hall_s, moved_g, next_best):
    """Go from the bath to bed, walking for the first and last 10 s in the hall."""
    room = np.repeat([BATH, HALL, BED], [60, hall_s, 60])
    scores = 8.0 * np.eye(4)[room] + np.eye(4)[next_best]
    moved = np.repeat([0.3, moved_g, 0.3], [70, hall_s - 20, 70])
    found = reseated(room.repeat(5), scores, HOME, moved)
    return found[runs(found)[0]].tolist()


def test_long_still_stay_in_the_hall_goes_to_the_room_that_follows_and_times_no_walk():
    assert route(900, 0.02, BED) == [BATH, UNKNOWN, BED, UNKNOWN, BED]


def test_it_is_unknown_if_the_route_never_touches_the_next_best_room():
    assert route(900, 0.02, LIVING) == [BATH, UNKNOWN, BED]


@pytest.mark.parametrize(("hall_s", "moved_g"), [(61, 0.01), (300, 0.01), (900, 0.2)])
def test_a_pause_or_housework_in_the_hall_stays_there(hall_s, moved_g):
    assert route(hall_s, moved_g, BED) == [BATH, HALL, BED]
