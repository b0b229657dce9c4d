import numpy as np
import pytest

from localisation.home import Home
from localisation.route import Routing

HOME = Home.describe("UTC", ["hall", "bath", "bed"], ["hall"], ["g"])


@pytest.mark.parametrize(
    ("hall_s", "probability", "moved_g", "untimed"),
    [
        (5, 0.2, 0.2, True),
        (5, 0.5, 0.02, True),
        (5, 0.2, 0.4, False),
        (5, 0.8, 0.05, False),
        (1, 0.8, 0.4, True),
    ],
)
def test_crossing_is_untimed_if_too_quick_or_both_doubtful_and_seated(
    hall_s, probability, moved_g, untimed
):
    room = np.repeat([1, 0, 2], [100, 5 * hall_s, 100])
    found = Routing().untimed(
        room,
        np.full(len(room), probability),
        HOME,
        np.full(len(room) // 5, moved_g),
        np.zeros(len(room), bool),
    )
    assert found.tolist() == ((room == 0) & untimed).tolist()


@pytest.mark.parametrize("hall_s", [4, 9, 25])
def test_doors_are_put_where_the_scores_change_however_long_the_crossing(hall_s):
    truth = np.repeat([1, 0, 2], [40, hall_s, 40])
    scores = 8.0 * np.eye(3)[truth]
    room, _ = Routing().follow(scores, HOME, np.ones(len(truth)), [(0, 5 * len(truth))])
    assert room.tolist() == truth.repeat(5).tolist()
